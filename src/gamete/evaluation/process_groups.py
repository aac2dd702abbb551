"""Ending a process together with everything that it started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def end_group(leader: int) -> None:
    """Kill the process group of a child that has started a session of its own."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def tie_group(lifeline: int, leader: int) -> None:
    """Have Linux kill a group when the other end of this pipe closes, as on `kill -9`.

    The kernel sends the signal, so it works while the group is deep in native code, and unlike
    PR_SET_PDEATHSIG it reaches grandchildren. A member of the group must keep `lifeline` open.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -leader)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def how_it_ended(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
