"""Compiling kernels, and the functions that only they call, without work that is thrown away.

Numba optimises a callee and makes machine code of it, then links its source into the caller and
does both again. It also repeats all that for each set of options among the callers.
"""

import gc
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_compiled: dict[tuple[Any, ...], Any] = {}


class _LinkedOnly(JITCodeLibrary):  # type: ignore[misc]
    """Code that has no address of its own."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # The collector would go through the compiler's live objects again and again.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class CalleeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        key = (function, *self.state.args)
        if key not in _compiled:
            self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
            _compiled[key] = super().compile_extra(function)
        return _compiled[key]._replace(metadata={})  # Each caller notes its timers there.


class DisjointCompiler(CalleeCompiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.flags.noalias = True
        return super().compile_extra(function)
