"""Giving each call of a command its own copy of the files that the arguments name.

Nothing tells an input from a file that the program writes, so each is treated as both. A copy that
a call left unchanged serves a later one, so a large mesh is copied once for each worker.
"""

import glob
import os
import shutil
import sys
import tempfile
import threading
import uuid
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

MAX_BYTES, MAX_FILES = 2**30, 10_000
_SMALL_BYTES = 2**22

#: The name, size and time of change of a file, or of everything in a folder.
Stamp = list[tuple[str, int, int]]


class _Spare(NamedTuple):
    path: Path
    stamp: Stamp  # The original's, when it was copied.


class InputFiles:
    """The files and folders at `paths`, which start from `base`. Any thread may use them."""

    def __init__(self, base: Path, paths: Collection[Path]) -> None:
        self._base, self.paths = base, paths
        self._spares: dict[Path, list[_Spare]] = {}
        self._storage: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return InputFiles, (self._base, self.paths)

    @contextmanager
    def copied(self, target: Path) -> Iterator[dict[Path, Path]]:
        """Where each is for one call: under `target`, beside links to its neighbours."""
        if not self.paths:
            yield {}
            return
        top = Path(os.path.commonpath([self._base, *(path.parent for path in self.paths)]))
        # A program may also write a file that it names after its input, as a.out for a.in.
        patterns = [(path.parent, glob.escape(path.name.split(".")[0])) for path in self.paths]
        alike = {path for folder, stem in patterns if stem for path in folder.glob(f"{stem}.*")}
        named = {*self.paths, *filter(Path.is_file, alike)}
        own = [path for path in named if named.isdisjoint(path.parents)]
        _link_around(own, top, target)
        with ExitStack() as stack:
            places = {path: target / path.relative_to(top) for path in named}
            shared = {p: p for p in own if not stack.enter_context(self._lent(p, places[p]))}
            yield places | shared

    def close(self) -> None:
        """Delete the spare copies."""
        with self._lock:
            storage, self._storage, self._spares = self._storage, None, {}
        if storage:
            storage.cleanup()

    @contextmanager
    def _lent(self, original: Path, place: Path) -> Iterator[bool]:
        """Put a copy in place, and say whether there was room for one."""
        stamp = _stamp(original)
        if not (spare := self._take_spare(original, stamp, place)) and not _fits(stamp, place):
            with suppress(OSError):
                _link(original, place)
            yield False
            if original in self.paths and _stamp(original) != stamp:
                raise RuntimeError(
                    f"{original} changed during a call, and is too large for each call to have a"
                    " copy. If the program writes it, delete it; to share it, give its full path"
                )
            return
        if not spare:
            _copy(original, place)
        of_copy = _stamp(place)
        yield True
        if stamp and _stamp(place) == of_copy:
            with self._lock, suppress(OSError):
                self._storage = self._storage or temporary_folder()
                kept = place.rename(Path(self._storage.name, uuid.uuid4().hex))
                self._spares.setdefault(original, []).append(_Spare(kept, stamp))

    def _take_spare(self, original: Path, stamp: Stamp, place: Path) -> bool:
        with self._lock:
            spares = self._spares.get(original)
            spare = spares.pop() if spares else None
            if spare and spare.stamp == stamp:
                return bool(spare.path.rename(place))
        if spare:
            spare.path.rename(place.with_name(spare.path.name))  # It goes with the call's folder.
        return False


def temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="gamete-", ignore_cleanup_errors=True)


def _stamp(path: Path) -> Stamp:
    walked = os.walk(path, followlinks=True)
    inner = (Path(folder, name) for folder, folders, files in walked for name in folders + files)
    stamp = []
    for item in islice(chain([path], inner), MAX_FILES + 1):
        with suppress(OSError):
            status = item.stat()
            stamp.append((str(item.relative_to(path)), status.st_size, status.st_mtime_ns))
    return stamp


def _fits(stamp: Stamp, place: Path) -> bool:
    size = sum(size for _, size, _ in stamp)
    return len(stamp) <= MAX_FILES and size <= min(
        MAX_BYTES, shutil.disk_usage(place.parent).free // 4
    )


def _copy(original: Path, place: Path) -> None:
    if original.is_dir():
        shutil.copytree(original, place, copy_function=_copy_file, ignore_dangling_symlinks=True)
    else:
        with suppress(FileNotFoundError):
            _copy_file(original, place)


def _copy_file(original: str | Path, place: str | Path) -> None:
    shutil.copyfile(original, place)
    shutil.copystat(original, place)  # With the old time of change, any write shows.


def _link_around(own: list[Path], folder: Path, target: Path) -> None:
    """Make `target` look like `folder`, but for the paths in `own`."""
    target.mkdir()
    leading = {parent for path in own for parent in path.parents}
    for entry in set(folder.iterdir()).difference(own):
        if entry in leading:
            _link_around(own, entry, target / entry.name)
        else:
            with suppress(OSError):
                _link(entry, target / entry.name)


def _link(original: Path, place: Path) -> None:
    if sys.platform == "win32":  # There a symbolic link needs a privilege, so it comes last.
        from _winapi import CreateJunction

        status = original.stat()
        if original.is_dir():
            return CreateJunction(str(original), str(place))
        if status.st_dev == place.parent.stat().st_dev:
            return place.hardlink_to(original)
        if status.st_size <= _SMALL_BYTES:
            return _copy_file(original, place)
    return place.symlink_to(original)
