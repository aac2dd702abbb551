"""What every set of workers provides."""

from typing import Any, Protocol

from gamete.evaluation.replies import Reply

#: A ticket, which comes back with the reply, and a solution.
Job = tuple[Any, Any]


class WorkerError(RuntimeError):
    """The workers cannot go on, whatever the candidate."""


class Pool(Protocol):
    """Workers that take a chunk of jobs at a time."""

    @property
    def chunk_seconds(self) -> float:
        """How long a chunk should take, so that sending it costs little."""

    @property
    def size(self) -> int:
        """How many chunks it takes at once."""

    @property
    def free(self) -> int:
        """How many more it takes now."""

    @property
    def running(self) -> int:
        """How many evaluations have begun and not been collected."""

    def submit(self, jobs: list[Job]) -> None: ...

    def collect(self, seconds: float) -> list[tuple[Any, Reply]]:
        """The tickets and replies that have come in. It waits at most this long for the first."""

    def close(self) -> None:
        """End the calls that are running, where that is possible, and release the workers."""
