"""Calling a compiled fitness from compiled code."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from numba import typeof
from numba.core import errors, types
from numba.extending import is_jitted, overload

from gamete.core.counters import Control
from gamete.evaluation.evaluators.plain import PlainEvaluator
from gamete.evaluation.failures import RETURNED
from gamete.evaluation.queue import Entries, EvaluationQueue
from gamete.jit.arrays import Array, Floats
from gamete.jit.steps import Step, StepKernel, step_around
from gamete.spaces.rows.layout import Layout


class WrongOutputCountError(Exception):
    """A compiled fitness returned more or fewer numbers than were declared."""


@dataclass
class CompiledEvaluator:
    """Calls `function(solution, *data)`, a `numba.njit` function or one of Gamete's own kernels."""

    function: Callable[..., Any]
    data: tuple[Any, ...] = ()
    whole_batch: bool = False
    caches: bool = False

    def bind(self, queue: EvaluationQueue) -> Step:
        if queue.reader.vector and not is_jitted(self.function):
            raise TypeError(f"this fitness gives one number, and no {queue.reader.vector}")
        try:
            space, solutions = queue.layout.parts[0].space, queue.decoder.buffers[0]
            function, lengths = space.taking_entries(self.function), space.lengths(solutions)
            if is_jitted(function) and (queue.reader.vector or _gives_names(function, solutions)):
                if function is not self.function:
                    function = partial(_call_on_entry, function, queue.layout)
                return PlainEvaluator(function).bind(queue)  # Only Python reads these.
            loop = _loop_around(function)
            return loop.bind(queue.entries, queue.control, solutions, lengths, self.data)
        except errors.NumbaError as error:
            raise TypeError(
                f"the fitness {self.function.__name__} does not compile, as a function that takes a"
                f" solution of {queue.layout.space} and returns a number: see Numba's error above"
            ) from error


def _gives_names(function: Callable[..., Any], solutions: Array) -> bool:
    kind, given = typeof(function), (typeof(solutions[0]),)
    signature = kind.dispatcher.typingctx.resolve_function_type(kind, given, {})
    returned = getattr(signature, "return_type", None)
    return isinstance(returned, types.BaseNamedTuple | types.DictType)


def _call_on_entry(function: Callable[..., Any], layout: Layout, solution: Any) -> Any:
    return function(layout.decode(layout.pack(solution, "it")[None]).buffers[0][0])


@lru_cache(maxsize=256)
def _loop_around(function: Callable[..., Any]) -> StepKernel[Any]:
    def evaluate(
        entries: Entries, control: Control, solutions: Array, lengths: Any, data: tuple[Any, ...]
    ) -> None:
        in_flight = entries.in_flight
        in_flight.calls = 1
        for entry in range(entries.rows.used.count):
            in_flight.entry = entry
            solution = solutions[entry] if lengths is None else solutions[entry, : lengths[entry]]
            _store(entries.outputs, entry, function(solution, *data))
            entries.outcomes[entry] = RETURNED
            if control.paused:
                break
        in_flight.calls = 0

    # The user's code may change between runs, may read globals that do, and may allocate.
    return step_around(evaluate, function, foreign=is_jitted(function))


def _store(outputs: Floats, entry: int, returned: Any) -> None:
    outputs[entry] = returned


@overload(_store, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _store_compiled(outputs: Any, entry: Any, returned: Any) -> Any:
    def is_number(kind: Any) -> bool:
        return isinstance(kind, types.Integer | types.Float | types.Boolean)

    def store_number(outputs: Any, entry: Any, returned: Any) -> None:
        if outputs.shape[1] != 1:
            raise WrongOutputCountError
        outputs[entry, 0] = returned

    def store_sequence(outputs: Any, entry: Any, returned: Any) -> None:
        if outputs.shape[1] != len(returned):
            raise WrongOutputCountError
        for index in range(len(returned)):
            outputs[entry, index] = returned[index]

    def store_mixed_tuple(outputs: Any, entry: Any, returned: Any) -> None:
        _store(outputs[entry : entry + 1, :1], 0, returned[0])
        _store(outputs[entry : entry + 1, 1:], 0, returned[1:])

    if is_number(returned):
        return store_number
    if isinstance(returned, types.Tuple) and len(returned):
        return store_mixed_tuple
    is_flat = isinstance(returned, types.UniTuple | types.List) or getattr(returned, "ndim", 0) == 1
    return store_sequence if is_flat and is_number(returned.dtype) else None
