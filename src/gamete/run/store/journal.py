"""The table of evaluations, in the order in which they finished."""

import json
import math
import struct
import threading
from itertools import chain
from typing import Any

from gamete.core.counters import Counters
from gamete.core.goals import Goals
from gamete.evaluation.failures import INFINITE, NOT_A_NUMBER, REASONS
from gamete.evaluation.queue import Ticket
from gamete.evaluation.replies import Reply
from gamete.run.store.database import Database
from gamete.run.store.encoding import decode, describe, encode
from gamete.run.store.errors import StoreError

#: An evaluation that took this long is committed at once. The others wait for the next flush.
COSTLY_SECONDS = 0.001
FLUSH_SECONDS = 0.4
_ROWS_A_STATEMENT = 256
_MESSAGE_LENGTH = 2000

#: Which evaluations something counts: {"last": the last id, "held": earlier ids that it lacks}.
Mark = dict[str, Any]


def uncounted(database: Database, mark: Mark, columns: str) -> list[Any]:
    query = f"SELECT {columns} FROM evaluations WHERE id"
    held = [row for at in sorted(mark["held"]) for row in database.execute(f"{query} = ?", at)]
    return held + database.execute(f"{query} > ? ORDER BY id", mark["last"])


def read_extras(text: str | None) -> dict[str, Any]:
    return dict(decode(json.loads(text), describe)) if text else {}


class StoredJournal:
    """Writes evaluations down, and recalls those that a resumed state does not count.

    Attributes:
        failure: Why the last flush failed. Its rows are kept, so that the run can count them first.
    """

    def __init__(self, database: Database, goals: Goals) -> None:
        self.held: dict[Ticket, int] = {}
        self.failure: StoreError | None = None
        self.counters = Counters()
        self._database, self._signs = database, goals.signs.tolist()
        self._numbers = struct.Struct(f"<{len(goals.names)}d")
        self._unwritten: list[tuple[Any, ...]] = []
        self._last = 0

    def resume(self, mark: Mark) -> None:
        rows = uncounted(self._database, mark, "id, batch, place, genes")
        self.held.clear()
        self.held.update({row[1:]: row[0] for row in rows})
        self._last, self.failure = max([mark["last"], *self.held.values()]), None
        self._unwritten.clear()

    def mark(self) -> Mark:
        return {"last": self._last, "held": list(self.held.values())}

    def record(self, ticket: Ticket, reply: Reply) -> None:
        numbers, seconds = reply.numbers, reply.seconds
        if reply.kind:
            message = reply.message[:_MESSAGE_LENGTH].encode(errors="replace").decode()
            columns: tuple[Any, ...] = None, None, reply.kind, message
        elif not reply.extras and math.isfinite(sum(numbers)):
            columns = self._numbers.pack(*numbers), None, None, None
        else:
            columns = self._columns(numbers, reply.extras)
        self.held[ticket] = self._last = self._last + 1
        self._unwritten.append((self._last, self.counters.generation, *ticket, *columns, seconds))
        if seconds >= COSTLY_SECONDS or len(self._unwritten) == _ROWS_A_STATEMENT:
            self._try_flush()

    def recall(self, ticket: Ticket) -> Reply:
        query = "SELECT outputs, extras, kind, message FROM evaluations WHERE id = ?"
        with self._database.transaction(writes=False), self._database.reading():
            [(packed, extras, kind, message)] = self._database.execute(query, self.held[ticket])
            if packed is None:
                return Reply(None, 0.0, kind, message)
            return Reply(self._numbers.unpack(packed), 0.0, extras=read_extras(extras))

    def flush(self) -> None:
        # One statement for many rows: each statement makes a thread wait again for the GIL.
        with self._database.lock:
            while rows := self._unwritten[:_ROWS_A_STATEMENT]:
                places = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"] * len(rows))
                values = chain.from_iterable(rows)
                self._database.execute(f"REPLACE INTO evaluations VALUES {places}", *values)
                del self._unwritten[: len(rows)]

    def keep_flushing(self, finished: threading.Event) -> None:
        """Run in a thread, so that cheap evaluations do not wait behind a long one."""
        while not finished.wait(FLUSH_SECONDS):
            self._try_flush()

    def _try_flush(self) -> None:
        try:
            self.flush()
        except StoreError as error:
            self.failure = error

    def _columns(self, outputs: list[float], others: Any) -> tuple[Any, ...]:
        extras = json.dumps(encode(others)) if others else None
        reason: tuple[str | None, str | None] = None, None
        if any(map(math.isnan, outputs)):
            reason = REASONS[NOT_A_NUMBER]
        elif any(sign * x == -math.inf for sign, x in zip(self._signs, outputs, strict=False)):
            reason = REASONS[INFINITE]
        return self._numbers.pack(*outputs), extras, *reason
