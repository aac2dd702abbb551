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
from gamete.run.store.errors import damaged
from gamete.run.store.file.database import Database, interpreting, text_checksum

PAGE_BYTES = 2**14
_STRIDE = 2**24  # Comparing this many bytes at a time keeps the scratch arrays small.


class PagedArrays:
    """The arrays whose names start with `prefix`, and a copy of what the file has of each."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._saved: dict[str, Array] = {}
        # By array and page, with the header as page -1. Their sum shows that none has gone missing.
        self._checksums: dict[str, dict[int, int]] = {}

    def forget(self) -> None:
        """The file may differ from the copies, as after a transaction that failed."""
        self._saved.clear()
        self._checksums.clear()

    def read(self, database: Database) -> dict[str, Array]:
        """The arrays, read-only. They are good until the next write."""
        arrays = {}
        self.forget()
        listing = "SELECT name, dtype, shape FROM arrays WHERE name GLOB ?"
        with interpreting(database.name):
            for name, kind, axes in database.execute(listing, self._prefix + "*"):
                dtype, shape = descr_to_dtype(json.loads(kind)), json.loads(axes)
                size = math.prod(shape) * dtype.itemsize
                if dtype.hasobject or size > MAX_BYTES:
                    raise damaged(database.name, f"{name} is too large, or not an array of numbers")
                self._checksums[name] = {-1: text_checksum(name, kind, axes)}
                self._saved[name] = self._read_bytes(database, name, size)
                array = self._saved[name].view(dtype).reshape(shape)
                array.flags.writeable = False
                arrays[name.removeprefix(self._prefix)] = array
        if database.format > 1 and database.get(self._prefix + "checksum") != self._checksum():
            raise damaged(database.name, f"its arrays {self._prefix}* fail their checksum")
        return arrays

    def write(self, database: Database, arrays: Mapping[str, Array]) -> None:
        """Make these the only arrays with the prefix."""
        named = {self._prefix + name: array for name, array in arrays.items()}
        if not self._saved or self._saved.keys() - named.keys():
            self.forget()
            for table in ("arrays", "pages"):
                database.execute(f"DELETE FROM {table} WHERE name GLOB ?", self._prefix + "*")
        for name, array in named.items():
            flat = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            if name not in self._saved or len(self._saved[name]) != len(flat):
                self._resize(database, name, array)
            saved = self._saved[name]
            for page in _changed_pages(flat, saved):
                span = slice(page * PAGE_BYTES, (page + 1) * PAGE_BYTES)
                saved[span] = flat[span]
                # Only a page that is nearly all zeros repays the time that compression takes.
                is_sparse = np.count_nonzero(saved[span]) < PAGE_BYTES // 64
                packed = zlib.compress(saved[span].data, int(is_sparse))
                self._checksums[name][page] = _page_checksum(name, page, packed)
                database.execute("REPLACE INTO pages VALUES (?, ?, ?)", name, page, packed)
        self.write_checksum(database)

    def write_checksum(self, database: Database) -> None:
        database.put(self._prefix + "checksum", self._checksum())

    def _checksum(self) -> int:
        return sum(sum(pages.values()) for pages in self._checksums.values())

    def _read_bytes(self, database: Database, name: str, size: int) -> Array:
        flat = np.zeros(size, np.uint8)
        for page, packed in database.execute("SELECT page, data FROM pages WHERE name = ?", name):
            unpacker = zlib.decompressobj()
            with suppress(zlib.error):
                data = unpacker.decompress(packed, PAGE_BYTES + 1)
            if not unpacker.eof:
                raise damaged(database.name, f"page {page} of {name} fails its checksum")
            self._checksums[name][page] = _page_checksum(name, page, packed)
            flat[page * PAGE_BYTES :][: len(data)] = np.frombuffer(data, np.uint8)
        return flat

    def _resize(self, database: Database, name: str, array: Array) -> None:
        old, new = self._saved.get(name, np.zeros(0, np.uint8)), np.zeros(array.nbytes, np.uint8)
        pages = min(len(old), len(new)) // PAGE_BYTES
        new[: pages * PAGE_BYTES] = old[: pages * PAGE_BYTES]
        self._saved[name] = new
        header = json.dumps(dtype_to_descr(array.dtype)), json.dumps(array.shape)
        kept = {at: value for at, value in self._checksums.get(name, {}).items() if at < pages}
        self._checksums[name] = kept | {-1: text_checksum(name, *header)}
        database.execute("REPLACE INTO arrays VALUES (?, ?, ?)", name, *header)
        database.execute("DELETE FROM pages WHERE name = ? AND page >= ?", name, pages)


def _page_checksum(name: str, page: int, packed: bytes) -> int:
    return text_checksum(name, page, packed[-4:].hex())  # zlib's format ends with a checksum.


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
