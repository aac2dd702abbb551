"""The disk cache of compiled kernels.

Numba's own cache misses edits to a callee in another file, fails where no folder is writable, and
lets two processes that compile different signatures claim one file. This one does none of that.
"""

import contextlib
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

#: Called before a kernel is compiled, so that a front end can explain the wait.
on_compile: ContextVar[Callable[[], None]] = ContextVar("on_compile", default=lambda: None)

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
    """One file a signature, in the first writable folder of those that Numba would use."""

    def __init__(self, function: Callable[..., Any], *depends_on: str) -> None:
        self._function = function
        self._modules = (function.__module__, *depends_on)

    def _open(self, signature: Any, context: Any) -> tuple[Any, Any] | None:
        try:
            codec = caching.CompileResultCacheImpl(self._function)
        except RuntimeError:
            return None  # Nowhere to write: compile in every process.
        variant = hashlib.sha256(repr((signature, context.codegen().magic_tuple())).encode())
        name = f"{codec.filename_base}-{variant.hexdigest()[:16]}"
        folder = codec.locator.get_cache_path()
        return codec, caching.IndexDataCacheFile(folder, name, _stamp(*self._modules))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        opened = self._open(tuple(sig), target_context)
        payload = opened and opened[1].load("code")
        if not opened or payload is None:
            on_compile.get()()
            return None
        # Loading needs only the runtime. Numba would also import every routine that it can compile.
        rtsys.initialize(target_context)
        return opened[0].rebuild(target_context, payload)

    def save_overload(self, sig: Any, cres: Any) -> None:
        opened = self._open(tuple(sig), cres.target_context)
        if opened and opened[0].check_cachable(cres):
            with contextlib.suppress(OSError):  # A full disk costs the next run time, no more.
                opened[1].save("code", opened[0].reduce(cres))
