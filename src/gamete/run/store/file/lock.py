"""One writer at a time, also where the system's locks do not reach from one machine to the next.

The lock is a file, which only one process can create. It names its owner, who touches it every so
often. It is stale if the owner is known to be dead or, where that cannot be seen, has been silent.
"""

import json
import os
import socket
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil

from gamete.run.store.errors import StoreAccessError, StoreBusyError
from gamete.run.store.file.database import BUSY_SECONDS, CANNOT_OPEN, companion
from gamete.run.ticker import in_background

HEARTBEAT_SECONDS, SILENT_SECONDS = 0.5, 10.0
_UNSIGNED_SECONDS = 1.0  # An owner writes its name at once, so an empty lock is soon stale.
_POLL_SECONDS = 0.003

#: The tokens of this process's locks.
_held: set[str] = set()


@contextmanager
def locked(store: Path, *, brief: bool) -> Iterator[None]:
    """Hold a store's lock. A brief owner, which is a study, is waited for; an optimiser is not."""
    path, token = companion(store, "-lock"), uuid.uuid4().hex
    owner = {"machine": _machine(), "pid": os.getpid(), "started": psutil.Process().create_time()}
    file: IO[bytes] | None = None

    def keep_touching(finished: threading.Event) -> None:
        while file and not finished.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(file.fileno() if os.utime in os.supports_fd else path)

    try:
        _held.add(token)
        file = _create(store, path)
        inode = os.fstat(file.fileno()).st_ino
        file.write(json.dumps(owner | {"token": token, "brief": brief, "inode": inode}).encode())
        _take_system_lock(file)
        with in_background(keep_touching):
            yield
    finally:
        _held.discard(token)
        if file:
            _release(file, path)


def _create(store: Path, path: Path) -> IO[bytes]:
    started = since = time.monotonic()
    last: tuple[dict[str, Any], int] | None = None
    while (now := time.monotonic()) < started + BUSY_SECONDS:
        try:
            return path.open("xb", buffering=0)
        except OSError as error:
            # Windows denies access to a file that is being deleted.
            is_passing = sys.platform == "win32" and now < started + _UNSIGNED_SECONDS
            if not (isinstance(error, FileExistsError) or is_passing):
                raise StoreAccessError(f"{store}: {CANNOT_OPEN}") from error
        with suppress(FileNotFoundError, PermissionError):
            owner, touched, is_alive = _inspect(path)
            if (owner, touched) != last:
                if last and owner and owner == last[0]:  # A heartbeat.
                    is_alive = True
                last, since = (owner, touched), now
            if is_alive and not owner.get("brief", not owner):
                break
            is_silent = now - since > (SILENT_SECONDS if owner else _UNSIGNED_SECONDS)
            is_stale = is_silent if is_alive is None else not is_alive
            if is_stale and _inspect(path)[:2] == last:
                path.unlink()
        time.sleep(_POLL_SECONDS)
    raise StoreBusyError(
        f"{store}: is in use by another optimiser, which is still running."
        " gm.load and `gamete status` can read it meanwhile"
    )


def _inspect(path: Path) -> tuple[dict[str, Any], int, bool | None]:
    """A lock's owner, when it was touched, and whether the owner lives (None if unknown)."""
    owner: dict[str, Any] = {}
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        with suppress(ValueError, TypeError):
            owner = dict(json.load(file))
        is_alive = _is_alive(owner, status.st_ino) if owner.get("machine") == _machine() else None
        if is_alive is None and not _take_system_lock(file):
            is_alive = True
    return owner, status.st_mtime_ns, is_alive


def _is_alive(owner: dict[str, Any], inode: int) -> bool | None:
    if owner["inode"] != inode:
        return False  # The lock came here with a copy of the store's folder.
    try:
        process = psutil.Process(owner["pid"])
        if process.create_time() != owner["started"]:
            return None  # Another process has its number, or else the clock was set.
        if process.pid == os.getpid():
            return owner["token"] in _held
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return None if owner["brief"] else True  # Ctrl-C may have kept a study from letting go.
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return None


def _take_system_lock(file: IO[bytes]) -> bool:
    """False if another process has it: where it works, it vouches for an owner that is silent.

    Windows needs none, since it does not delete a file that is open.
    """
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX if file.writable() else fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError | PermissionError)
    return True


def _machine() -> str:
    """Containers may share a host's name, but not the numbers of its processes."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"


def _release(file: IO[bytes], path: Path) -> None:
    """Delete the lock, unless another process has taken it over."""
    with suppress(OSError), file:
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            if sys.platform == "win32":
                file.close()
            _delete(path)


def _delete(path: Path) -> None:
    # On Windows this fails for the moment in which a process that waits has the file open.
    deadline = time.monotonic() + _UNSIGNED_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            path.unlink()
            return
