"""Calling a Python fitness in this process, and writing each evaluation down."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from gamete.evaluation.queue import EvaluationQueue, Ticket
from gamete.evaluation.replies import Caller, Reply
from gamete.jit.steps import Step


class Journal(Protocol):
    """Finished evaluations. Those that the run's state does not count yet are *held*."""

    @property
    def held(self) -> dict[Ticket, Any]:
        """Removing a ticket says that the state now counts its evaluation."""

    def record(self, ticket: Ticket, reply: Reply) -> None:
        """Write an evaluation down, and hold it."""

    def recall(self, ticket: Ticket) -> Reply:
        """The reply of an evaluation that is held."""


@dataclass
class RecordedEvaluator:
    """One call for each solution that the journal does not hold."""

    fitness: Callable[[Any], Any]
    journal: Journal
    whole_batch: bool = False
    caches: bool = True

    def bind(self, queue: EvaluationQueue) -> Step:
        call, journal = Caller(self.fitness, queue.reader).call, self.journal
        held, control, in_flight = journal.held, queue.control, queue.entries.in_flight

        def evaluate() -> None:
            in_flight.calls = 1
            jobs = zip(queue.tickets(), queue.decoder.solutions(), strict=True)
            for entry, (ticket, solution) in enumerate(jobs):
                if ticket in held:
                    reply = journal.recall(ticket)
                elif not queue.is_stopped_by(reply := call(solution)):
                    journal.record(ticket, reply)
                queue.accept(entry, reply)
                del held[ticket]
                if control.paused:
                    break
            in_flight.calls = 0

        return evaluate
