"""Getting a fitness to another process, and its replies back."""

import pickle
import traceback
from typing import Any

import cloudpickle

from gamete.evaluation.replies import Reply, failed_with


class WorkerError(RuntimeError):
    """The workers cannot go on, whatever the candidate."""


def pack_fitness(fitness: Any) -> bytes:
    try:
        packed: bytes = cloudpickle.dumps(fitness)
    except Exception as error:
        raise TypeError(
            f"the fitness cannot be sent to another process: {error}. Open what it needs inside the"
            " function, or use threads: workers=concurrent.futures.ThreadPoolExecutor(n)"
        ) from error
    return packed


def pack_reply(reply: Reply) -> bytes:
    if not (reply.kind or reply.extras):
        return pickle.dumps(reply[:2])
    if reply.error is not None:
        reply = reply._replace(error=_portable(reply.error, reply.message))
    try:
        packed: bytes = cloudpickle.dumps(tuple(reply))
    except Exception as error:
        unfit = TypeError(f"its result cannot be sent back from a worker: {error}")
        return pickle.dumps(tuple(failed_with(unfit, reply.seconds)))
    return packed


def unpack_reply(packed: bytes) -> Reply:
    return Reply(*pickle.loads(packed))


def _portable(error: BaseException, message: str) -> BaseException:
    """An exception that survives the journey, with its traceback as a note."""
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        error = RuntimeError(message)
    error.add_note(f"In the worker:\n{trace}")
    return error
