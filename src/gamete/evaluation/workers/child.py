"""The life of a worker process. It imports little, so that it starts quickly."""

import importlib
import multiprocessing
import os
import pickle
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from gamete.evaluation.process_groups import tie_group
from gamete.evaluation.replies import Reply, failed_with
from gamete.evaluation.workers.shipping import pack_reply


def leave_home(parent: Connection, lifeline: Connection) -> None:
    """Start a process group, which Ctrl-C does not reach and which ends with the lifeline."""
    if os.name == "posix":
        os.setsid()
        tie_group(lifeline.fileno(), os.getpid())
        os.set_inheritable(parent.fileno(), False)
    multiprocessing.current_process().daemon = False  # The fitness may start processes too.


def serve(parent: Connection, lifeline: Connection, is_timed: bool) -> None:
    """Ask for the fitness, say whether it loaded, and then answer each solution as it is done."""
    leave_home(parent, lifeline)
    if is_timed:
        importlib.import_module("numpy")  # Or the first call would be charged for it.
    with suppress(EOFError, ConnectionError):
        parent.send_bytes(b"")
        packed = parent.recv_bytes()
        try:
            caller = pickle.loads(packed)
        except Exception as error:
            parent.send_bytes(pack_reply(failed_with(error)))
            return
        parent.send_bytes(pack_reply(Reply(None, 0.0)))
        while True:
            for solution in parent.recv():
                parent.send_bytes(pack_reply(caller.call(solution)))
            sys.stdout.flush()
