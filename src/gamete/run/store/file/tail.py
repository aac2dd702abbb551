"""The evaluations since the last commit, as lines in a file beside the store.

A commit waits for the disk several times. Appending a line does not, and outlives `kill -9`.
"""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from gamete.run.store.errors import StoreAccessError, damaged
from gamete.run.store.file.database import Database, companion
from gamete.run.store.file.rows import Row, journal_document

_ENDING = "-tail"


class Tail:
    """The file as its writer has it. It exists from an `append` until the next `remove`."""

    def __init__(self, store: Path, writer: str) -> None:
        self._store, self._path, self._writer = store, companion(store, _ENDING), writer
        self._file: IO[bytes] | None = None

    def append(self, rows: Iterable[tuple[Any, ...]], *, sync: bool) -> None:
        try:
            self._file = self._file or self._path.open("wb")
            for row in rows:
                line = json.dumps([self._writer, *row], default=bytes.hex).encode()
                self._file.write(b"%08x %s\n" % (zlib.crc32(line), line))
            self._file.flush()
            if sync:
                os.fsync(self._file.fileno())
        except OSError as error:
            raise StoreAccessError(f"{self._store}: cannot be written: {error.strerror}") from error

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()

    def remove(self) -> None:
        self.close()
        with suppress(OSError):  # Rows that the table has are ignored, so the file may stay.
            self._path.unlink()


def read_tail(database: Database) -> list[Row]:
    """The rows that follow the table's last. A line that a kill cut short is left out."""
    path, document = companion(database.name, _ENDING), journal_document(database)
    try:
        lines = path.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StoreAccessError(f"{path}: cannot be read: {error.strerror}") from error
    rows: list[Row] = []
    for line in lines:
        if line[:9] != b"%08x " % zlib.crc32(line[9:]):
            cause = f"a line of {path.name} fails its checksum. Delete that file to go on without"
            raise damaged(database.name, f"{cause} the latest evaluations")
        writer, *values = json.loads(line[9:])
        if writer == document["writer"] and values[0] == document["last"] + len(rows) + 1:
            values[4:6] = [text and bytes.fromhex(text) for text in values[4:6]]
            rows.append(Row(*values))
    return rows
