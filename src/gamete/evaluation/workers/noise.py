"""Giving each worker's copy of a noisy fitness random numbers of its own."""

import copyreg
import gc
import hashlib
import pickle
import random
from typing import Any

from numpy.random import BitGenerator, RandomState, SeedSequence

#: By id: a generator, its state just after it was moved, and its pickle from before.
_moved: dict[int, tuple[Any, bytes, bytes]] = {}


def draw_apart(copy: int) -> None:
    """Move every generator in this process to a stream that its state and `copy` decide.

    Pickling would show only those that the fitness holds, and not those of the modules that it
    imports. Until a generator has been drawn from, a copy of it is a copy of what it was, so a
    fitness that copies one for common random numbers gets the same numbers in every worker.
    """
    found = [item for item in gc.get_objects() if _is_generator(type(item))]
    originals = [pickle.dumps(generator) for generator in found]
    for generator in found:
        digest = hashlib.sha256(b"%d/%b" % (copy, _state(generator))).digest()
        _reseed(generator, int.from_bytes(digest))
    for generator, original in zip(found, originals, strict=True):
        _moved[id(generator)] = generator, _state(generator), original
        copyreg.pickle(type(generator), _reduce)


def _is_generator(kind: type) -> bool:
    if issubclass(kind, random.Random):  # A subclass such as SystemRandom may have no state.
        return kind.getstate is random.Random.getstate
    return issubclass(kind, BitGenerator | RandomState | SeedSequence)


def _state(generator: Any) -> bytes:
    if isinstance(generator, RandomState):
        return pickle.dumps(generator.get_state(legacy=False))
    return pickle.dumps(
        generator.getstate() if isinstance(generator, random.Random) else generator.state
    )


def _reseed(generator: Any, seed: int) -> None:
    """A `RandomState` needs nothing, since it draws from a `BitGenerator`."""
    if isinstance(generator, random.Random):
        generator.seed(seed)
    elif isinstance(generator, BitGenerator):
        generator.state = type(generator)(seed).state
    elif isinstance(generator, SeedSequence):  # Only its children change.
        generator.__init__(**generator.state | {"n_children_spawned": seed % 2**31})  # type: ignore[misc]


def _reduce(generator: Any) -> Any:
    _, state, original = _moved.get(id(generator), (None, None, None))
    is_unused = state is not None and state == _state(generator)
    return (pickle.loads, (original,)) if is_unused else generator.__reduce__()
