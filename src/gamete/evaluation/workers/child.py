"""The life of a worker process. It imports little, so that it starts quickly."""

import io
import multiprocessing
import os
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from gamete.evaluation.process_groups import start_group
from gamete.evaluation.replies import Reply, failed_with
from gamete.evaluation.workers.logs import forwarding
from gamete.evaluation.workers.messages import load_fitness, pack_log, pack_reply


def detach(parent: Connection, lifeline: Connection) -> None:
    """Leave the reach of Ctrl-C, and end with all descendants when the lifeline closes."""
    start_group(lifeline.fileno())
    if os.name == "posix":
        os.set_inheritable(parent.fileno(), False)
    multiprocessing.current_process().daemon = False  # The fitness may start processes too.


def serve(parent: Connection, lifeline: Connection) -> None:
    """Ask for the fitness, say whether it loaded, and then answer each solution as it is done."""
    detach(parent, lifeline)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # A call that is ended keeps what it printed.
    sending = threading.Lock()  # Any thread of the fitness may log.

    def send(message: bytes) -> None:
        with sending:
            parent.send_bytes(message)

    with suppress(EOFError, ConnectionError):
        send(b"")
        copy, packed = parent.recv(), parent.recv_bytes()
        try:
            caller, loggers = load_fitness(packed, copy)
        except Exception as error:
            send(pack_reply(failed_with(error)))
            return
        del packed
        send(pack_reply(Reply(None, 0.0)))
        with forwarding(loggers, lambda name, record: send(pack_log(name, record))):
            while True:
                for solution in parent.recv():
                    send(pack_reply(caller.call(solution)))
