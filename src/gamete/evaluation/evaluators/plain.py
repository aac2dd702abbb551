"""Calling a Python fitness in this process."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gamete.evaluation.failures import RETURNED
from gamete.evaluation.queue import EvaluationQueue
from gamete.jit.steps import Step

_FLOATS = frozenset({float, np.float64})
_PLAIN_NUMBERS = _FLOATS | frozenset({np.float32, np.int64, np.uint64, np.int32, bool})


@dataclass
class PlainEvaluator:
    """One call for each solution."""

    fitness: Callable[[Any], Any]
    whole_batch: bool = False
    caches: bool = True

    def bind(self, queue: EvaluationQueue) -> Step:
        fitness, control, in_flight = self.fitness, queue.control, queue.entries.in_flight
        # Writing through a memoryview takes a third of the time that NumPy does.
        outputs: Any = queue.entries.outputs.reshape(-1).data
        outcomes = queue.entries.outcomes.data
        width = -1 if queue.reader.vector else len(queue.names)  # A vector has no quick path.
        quick = _PLAIN_NUMBERS if width == 1 else frozenset()
        row, floats = struct.Struct(f"{len(queue.names)}d"), _FLOATS.issuperset

        def evaluate() -> None:
            in_flight.calls = 1
            for entry, solution in enumerate(queue.decoder.solutions()):
                try:
                    returned = fitness(solution)
                except Exception as error:
                    queue.raised(range(entry, entry + 1), error, partial(queue.solution, entry))
                else:
                    kind = type(returned)
                    if kind in quick or (kind is int and quick and abs(returned) < 1e308):
                        outputs[entry] = float(returned)
                        outcomes[entry] = RETURNED
                    elif kind is tuple and len(returned) == width and floats(map(type, returned)):
                        row.pack_into(outputs, entry * row.size, *returned)
                        outcomes[entry] = RETURNED
                    else:
                        queue.deliver(entry, returned)
                if control.paused:
                    break
            in_flight.calls = 0

        return evaluate


@dataclass
class BatchEvaluator:
    """One call for all the solutions of a generation."""

    fitness: Callable[[Any], Any]
    whole_batch: bool = True
    caches: bool = False

    def bind(self, queue: EvaluationQueue) -> Step:
        entries, stacked = queue.entries, queue.decoder.stacked

        def evaluate() -> None:
            count = entries.in_flight.calls = entries.rows.used.count
            if not count:
                return
            try:
                returned = self.fitness(stacked())
            except Exception as error:
                queue.raised(range(count), error, stacked)
            else:
                queue.deliver_batch(returned)
            entries.in_flight.calls = 0

        return evaluate
