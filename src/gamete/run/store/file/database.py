"""A connection to a store's file: transactions, documents, and what SQLite's errors mean."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gamete.run.store.errors import StoreAccessError, StoreBusyError, StoreError, damaged

FORMAT = 2
APPLICATION = int.from_bytes(b"GAMT")
BUSY_SECONDS = 60
_IMPATIENT_SECONDS = 0.05

TABLES = {
    "documents": "name TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER",
    "arrays": "name TEXT PRIMARY KEY, dtype TEXT NOT NULL, shape TEXT NOT NULL",
    "pages": "name TEXT, page INTEGER, data BLOB, PRIMARY KEY (name, page)",
    "evaluations": "id INTEGER PRIMARY KEY, generation INTEGER, batch INTEGER, place INTEGER,"
    " genes BLOB, outputs BLOB, extras TEXT, kind TEXT, message TEXT, seconds REAL,"
    " origin TEXT, replaces INTEGER, checksum INTEGER",
}
CANNOT_OPEN = "cannot be opened: it must be a file in a folder that can be written"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full. Free some space, and run again",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk may be full. What was saved is safe",
    sqlite3.SQLITE_READONLY: "cannot be written: it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: CANNOT_OPEN,
}


def companion(path: Path, ending: str) -> Path:
    """A file that lies beside a store while it is written, whatever link the user named."""
    return Path(os.path.realpath(path) + ending)


def uri(path: str | os.PathLike[str], options: str) -> str:
    # With every slash escaped, SQLite cannot take a Windows share's server for the URI's authority.
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


@contextmanager
def connected(name: Path, options: str, file: Path | None = None) -> Iterator["Database"]:
    """The store that the user calls `name`, or a copy of it in `file`."""
    with _explained(name):
        connection = sqlite3.connect(
            uri(os.path.realpath(file or name), options),
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
    with closing(connection):
        yield Database(name, connection)


class Database:
    """An open store.

    Attributes:
        format: That of the file, or 0 if nothing is stored yet.
    """

    def __init__(self, name: Path, connection: sqlite3.Connection) -> None:
        self.name, self.connection = name, connection
        self.execute("PRAGMA trusted_schema = OFF")
        self.format = self._read_format()

    @contextmanager
    def transaction(self, *, patient: bool = True) -> Iterator[None]:
        """All or nothing. One inside another is part of it."""
        if self.connection.in_transaction:
            yield
            return
        seconds = BUSY_SECONDS if patient else _IMPATIENT_SECONDS
        self.execute(f"PRAGMA busy_timeout = {1000 * seconds:.0f}")
        try:
            self.execute("BEGIN EXCLUSIVE")
            yield
            self.execute("COMMIT")
        finally:
            # After Ctrl-C this may run when the connection has been closed.
            with _explained(self.name), suppress(sqlite3.ProgrammingError):
                self.connection.rollback()

    def execute(self, statement: str, *arguments: Any) -> list[Any]:
        with _explained(self.name):
            return self.connection.execute(statement, arguments).fetchall()

    def get(self, name: str) -> Any:
        column = "checksum" if self.format > 1 else "NULL"
        query = f"SELECT json, {column} FROM documents WHERE name = ?"
        with interpreting(self.name):
            [(text, checksum)] = self.execute(query, name)
            if self.format > 1 and checksum != text_checksum(name, text):
                raise damaged(self.name, f"its document {name} fails its checksum")
            return json.loads(text)

    def put(self, name: str, document: Any) -> None:
        """Write a document. If the file has it already, nothing is written."""
        text = json.dumps(document)
        self.execute(
            "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE"
            " SET json = excluded.json, checksum = excluded.checksum"
            " WHERE json != excluded.json OR checksum != excluded.checksum",
            *(name, text, text_checksum(name, text)),
        )

    def check_structure(self) -> None:
        """Have SQLite visit every page, since writing to a damaged tree could lose new rows."""
        [(finding,)] = self.execute("PRAGMA integrity_check(1)")
        if finding != "ok":
            raise damaged(self.name, " ".join(finding.split()))

    def _read_format(self) -> int:
        objects = self.execute("SELECT type, name FROM sqlite_master")
        [(application,)] = self.execute("PRAGMA application_id")
        [(version,)] = self.execute("PRAGMA user_version")
        if not (objects or application or version):
            return 0
        if application != APPLICATION:
            raise StoreError(f"{self.name}: is not a Gamete store")
        if version > FORMAT:
            raise StoreError(
                f"{self.name}: has format {version}, which is newer than this Gamete's ({FORMAT})."
                " Run: pip install --upgrade gamete"
            )
        # A view or a trigger in a table's place would run a stranger's SQL.
        has_tables = {("table", name) for name in TABLES} <= set(objects)
        if version < 1 or not has_tables or any(kind == "trigger" for kind, _ in objects):
            raise damaged(self.name, "its tables are not a store's")
        return int(version)


def text_checksum(*texts: object) -> int:
    return zlib.crc32(" ".join(map(str, texts)).encode())


@contextmanager
def interpreting(name: Path) -> Iterator[None]:
    """Blame the file for contents that make no sense."""
    try:
        yield
    except StoreError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(name, f"{type(error).__name__}: {error}") from error


@contextmanager
def _explained(name: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote the damage.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise StoreBusyError(f"{name}: is held by another program") from error
        if code in _CAUSES:
            raise StoreAccessError(f"{name}: {_CAUSES[code]}") from error
        if code == sqlite3.SQLITE_NOTADB:
            raise StoreError(f"{name}: is not a Gamete store, or its start is damaged") from error
        raise damaged(name, error) from error
