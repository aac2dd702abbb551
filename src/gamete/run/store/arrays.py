"""Arrays in pages, of which only those that changed are written. A missing page is zeros."""

import json
import math
import zlib
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from gamete.core.population import MAX_BYTES
from gamete.jit.arrays import Array
from gamete.run.store.database import Database

PAGE_BYTES = 2**14
_STRIDE = 2**24  # Comparing this many bytes at a time keeps the scratch arrays small.


class Shelf:
    """The arrays whose names start with `prefix`, and a copy of what the file has of each."""

    def __init__(self, database: Database, prefix: str) -> None:
        self._database, self._prefix = database, prefix
        self._saved: dict[str, Array] = {}

    def forget(self) -> None:
        """The file may differ from the copies, as after a transaction that failed."""
        self._saved.clear()

    def read(self) -> dict[str, Array]:
        """The arrays, read-only. They are good until the next write."""
        database, arrays = self._database, {}
        self.forget()
        listing = "SELECT name, dtype, shape FROM arrays WHERE name GLOB ?"
        with database.reading():
            for name, kind, axes in database.execute(listing, self._prefix + "*"):
                dtype, shape = descr_to_dtype(json.loads(kind)), json.loads(axes)
                size = math.prod(shape) * dtype.itemsize
                if dtype.hasobject or size > MAX_BYTES:
                    raise database.damaged(f"{name} is not an array of numbers, or is too large")
                self._saved[name] = self._read_bytes(name, size)
                array = self._saved[name].view(dtype).reshape(shape)
                array.flags.writeable = False
                arrays[name.removeprefix(self._prefix)] = array
        return arrays

    def _read_bytes(self, name: str, size: int) -> Array:
        flat = np.zeros(size, np.uint8)
        for page, packed in self._database.execute(
            "SELECT page, data FROM pages WHERE name = ?", name
        ):
            unpacker = zlib.decompressobj()
            with suppress(zlib.error):
                data = unpacker.decompress(packed, PAGE_BYTES + 1)
            if not unpacker.eof:
                raise self._database.damaged(f"page {page} of {name} fails its checksum")
            flat[page * PAGE_BYTES :][: len(data)] = np.frombuffer(data, np.uint8)
        return flat

    def write(self, arrays: Mapping[str, Array]) -> None:
        for short_name, array in arrays.items():
            name = self._prefix + short_name
            flat = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            if name not in self._saved or len(self._saved[name]) != len(flat):
                self._resize(name, array)
            saved = self._saved[name]
            for page in _changed_pages(flat, saved):
                span = slice(page * PAGE_BYTES, (page + 1) * PAGE_BYTES)
                saved[span] = flat[span]
                # Only a page that is nearly all zeros repays the time that compression takes.
                is_sparse = np.count_nonzero(saved[span]) < PAGE_BYTES // 64
                packed = zlib.compress(saved[span].data, int(is_sparse))
                self._database.execute("REPLACE INTO pages VALUES (?, ?, ?)", name, page, packed)

    def _resize(self, name: str, array: Array) -> None:
        old, new = self._saved.get(name, np.zeros(0, np.uint8)), np.zeros(array.nbytes, np.uint8)
        pages = min(len(old), len(new)) // PAGE_BYTES
        new[: pages * PAGE_BYTES] = old[: pages * PAGE_BYTES]
        self._saved[name] = new
        header = json.dumps(dtype_to_descr(array.dtype)), json.dumps(array.shape)
        self._database.execute("REPLACE INTO arrays VALUES (?, ?, ?)", name, *header)
        self._database.execute("DELETE FROM pages WHERE name = ? AND page >= ?", name, pages)


def _changed_pages(new: Array, old: Array) -> list[int]:
    whole = len(new) - len(new) % PAGE_BYTES
    pages: list[int] = []
    for start in range(0, whole, _STRIDE):
        span = slice(start, min(start + _STRIDE, whole))
        differs = new[span].view(np.uint64) != old[span].view(np.uint64)
        changed = np.flatnonzero(differs.reshape(-1, PAGE_BYTES // 8).any(axis=1))
        pages += (changed + start // PAGE_BYTES).tolist()
    if new[whole:].tobytes() != old[whole:].tobytes():
        pages.append(whole // PAGE_BYTES)
    return pages
