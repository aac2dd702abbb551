"""Ending a process together with everything that it started."""

import ctypes
import os
import signal
import struct
import sys
from contextlib import suppress

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p
    _EXTENDED_LIMITS, _KILL_ON_CLOSE, _SET_QUOTA_AND_TERMINATE = 9, 0x2000, 0x101

    class ProcessGroup:
        """A job object around a child. Windows also ends it if this process dies."""

        def __init__(self, leader: int) -> None:
            job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
            # A 64-bit JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only LimitFlags is set.
            limits = struct.pack("16xI124x", _KILL_ON_CLOSE)
            _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
            process = ctypes.c_void_p(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, leader))
            _kernel.AssignProcessToJobObject(job, process)
            _kernel.CloseHandle(process)
            self._open = [job]

        def end(self) -> None:
            with suppress(IndexError):  # Two threads may end it, and only one may close it.
                job = self._open.pop()
                _kernel.TerminateJobObject(job, 1)
                _kernel.CloseHandle(job)

else:

    class ProcessGroup:
        """The process group of a child that starts a session of its own."""

        def __init__(self, leader: int) -> None:
            self._leader = leader

        def end(self) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader, signal.SIGKILL)


def start_group(lifeline: int) -> None:
    """Keep the terminal's Ctrl-C from this process and its children."""
    if sys.platform == "win32":
        _kernel.SetConsoleCtrlHandler(None, True)
    else:
        os.setsid()
        tie_group(lifeline, os.getpid())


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
