"""The disk cache of compiled kernels.

Numba's own cache misses edits to a callee in another file, fails where no folder is writable, runs
damaged code, and lets two processes that compile different signatures claim one file. This one does
none of that.
"""

import contextlib
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import llvmlite
import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys

#: Called before a kernel is compiled, so that a front end can explain the wait.
on_compile: ContextVar[Callable[[], None]] = ContextVar("on_compile", default=lambda: None)

_DIGEST_BYTES = 32
_sources: dict[str, bytes] = {}


def note_source(module: str) -> None:
    """Record a module's text as it is imported: the file may be edited while it runs."""
    if module not in _sources:
        with contextlib.suppress(AttributeError, KeyError, OSError):
            _sources[module] = Path(str(sys.modules[module].__file__)).read_bytes()


def _reachable(module: str, seen: set[str]) -> Iterator[str]:
    if module in _sources and module not in seen:
        seen.add(module)
        yield module
        for value in list(vars(sys.modules[module]).values()):
            is_module = isinstance(value, ModuleType)
            origin = value.__name__ if is_module else getattr(value, "__module__", "")
            yield from _reachable(origin, seen)


@cache
def _stamp(*modules: str) -> str:
    """A digest of the modules, the kernel modules that they import, and all their constants."""
    digest = hashlib.sha256()
    seen: set[str] = set()
    for name in sorted(found for module in modules for found in _reachable(module, seen)):
        names = vars(sys.modules[name]).items()
        constants = [item for item in names if isinstance(item[1], int | float)]
        digest.update(_sources[name] + repr(constants).encode())
    return digest.hexdigest()


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """One file a signature, in the first writable folder of those that Numba would use.

    A file begins with a digest of its code and of all that the code was made from. So a file that
    is out of date and one that is damaged are alike: neither is loaded.
    """

    def __init__(self, function: Callable[..., Any], *depends_on: str) -> None:
        self._function = function
        self._modules = (function.__module__, *depends_on)

    def _open(self, signature: Any, context: Any) -> tuple[Any, Path] | None:
        try:
            codec = caching.CompileResultCacheImpl(self._function)
        except RuntimeError:
            return None  # Nowhere to write: compile in every process.
        variant = hashlib.sha256(repr((signature, context.codegen().magic_tuple())).encode())
        name = f"{codec.filename_base}-{variant.hexdigest()[:16]}.nbc"
        return codec, Path(codec.locator.get_cache_path(), name)

    def _digest(self, path: Path, code: bytes) -> bytes:
        origin = path.name, numba.__version__, llvmlite.__version__, _stamp(*self._modules)
        return hashlib.sha256(repr(origin).encode() + code).digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if opened := self._open(tuple(sig), target_context):
            (codec, path), stored = opened, b""
            with contextlib.suppress(OSError):
                stored = path.read_bytes()
            digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if digest == self._digest(path, code):
                # Loading needs only the runtime. Numba would also import all that it can compile.
                rtsys.initialize(target_context)
                return codec.rebuild(target_context, pickle.loads(code))
        on_compile.get()()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        opened = self._open(tuple(sig), cres.target_context)
        if opened and opened[0].check_cachable(cres):
            codec, path = opened
            code, unfinished = serialize.dumps(codec.reduce(cres)), path.with_name(uuid.uuid4().hex)
            with contextlib.suppress(OSError):  # A full disk costs the next run time, no more.
                try:
                    unfinished.write_bytes(self._digest(path, code) + code)
                    unfinished.replace(path)
                finally:
                    unfinished.unlink(missing_ok=True)
