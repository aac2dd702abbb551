"""Reading a store without a lock and without a write, so that no reader can harm it.

Locks cannot be trusted: on a network disk they may hold for one machine only, and closing any
descriptor of a file drops a process's own. SQLite, seeing no lock, takes a writer for dead and
tidies its files away. So SQLite is told that the file is immutable, and a read counts only if the
file did not change meanwhile. What must be recovered first is recovered in a private copy.
"""

import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from gamete.run.store.errors import StoreAccessError, StoreBusyError, StoreError
from gamete.run.store.file.database import (
    BUSY_SECONDS,
    Database,
    companion,
    connected,
    interpreting,
)

T = TypeVar("T")

#: SQLite's record of a commit that has not finished, and format 1's log of finished ones.
_LOGS = ("-journal", "-wal")
_HEADER_BYTES, _SECTOR_BYTES = 32, 512  # The first 32 bytes of each file identify its version.
_POLL_SECONDS, _COMMIT_SECONDS = 0.001, 0.1


class _Version(NamedTuple):
    headers: tuple[bytes, bytes]
    logs: dict[str, bytes]
    size: int
    modified: int


class SnapshotReader:
    """Reads a store. Once it has had to make a copy, it goes on reading that."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._copy: Path | None = None

    def read(self, query: Callable[[Database], T]) -> T:
        """What `query` finds in one version of the store. It may be called more than once."""
        started = time.monotonic()
        while not self._copy:
            before, waited = self._version(), time.monotonic() - started
            if waited > BUSY_SECONDS:
                raise StoreBusyError(f"{self._path}: changes too often to be read")
            if not before.logs:
                try:
                    found = self._ask(query, self._path, "mode=ro&immutable=1")
                    if self._version() == before:
                        return found
                except StoreError:
                    if self._version() == before:
                        raise
            elif waited > _COMMIT_SECONDS or "-wal" in before.logs:
                self._make_copy(before)
            time.sleep(_POLL_SECONDS)
        return self._ask(query, self._copy, "mode=rw")

    def _ask(self, query: Callable[[Database], T], file: Path, options: str) -> T:
        with connected(self._path, options, file) as database, interpreting(self._path):
            if not database.format and file.stat().st_size % _SECTOR_BYTES:
                raise StoreError(f"{self._path}: is not a Gamete store")
            return query(database)

    def _make_copy(self, version: _Version) -> None:
        copy = Path(tempfile.mkdtemp(prefix="gamete-")) / "store"
        remove = weakref.finalize(self, shutil.rmtree, copy.parent, ignore_errors=True)
        try:
            for ending in ("", *version.logs):
                shutil.copyfile(companion(self._path, ending), companion(copy, ending))
        except OSError as error:
            if self._version() == version:
                raise self._unreadable(error) from error
        if self._version() == version:
            self._copy = copy
        else:
            remove()

    def _version(self) -> _Version:
        try:
            first, logs = _header(self._path), {}
            for ending in _LOGS:
                with suppress(OSError):
                    # SQLite fills in a log's first bytes only when the store starts to need it.
                    if any((header := _header(companion(self._path, ending)))[:1]):
                        logs[ending] = header
            status = self._path.stat()
            return _Version((first, _header(self._path)), logs, status.st_size, status.st_mtime_ns)
        except OSError as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: OSError) -> StoreAccessError:
        if not os.access(self._path, os.F_OK):
            return StoreAccessError(f"{self._path}: there is no such file")
        return StoreAccessError(f"{self._path}: cannot be opened: {error.strerror}")


def _header(path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        return file.read(_HEADER_BYTES)
