"""Where a run of CMA-ES starts, and how widely, given guesses or results from outside."""

import numpy as np

from gamete.jit.arrays import Floats, Words
from gamete.jit.kernels import kernel
from gamete.spaces.box import Box, locate, own_sizes

_GUESS_ERROR = 0.5  # Of a gene's own size.


@kernel
def points_of(box: Box, genes: Words) -> Floats:
    points = np.empty((len(genes), len(box.columns)))
    for row in range(len(genes)):
        locate(box, genes[row], points[row])
    return points


def spread_near(box: Box, guesses: Floats, widest: float) -> Floats:
    """A standard deviation for each axis that suits these guesses, however wide the bounds."""
    if not len(guesses):
        return np.full(len(box.columns), widest)
    own = np.median([own_sizes(box, guess) for guess in guesses[:20]], axis=0)
    return np.asarray(np.minimum(np.maximum(_GUESS_ERROR * own, guesses.std(axis=0)), widest))


def spread_of_best(ranked: Floats, usual: Floats) -> Floats:
    """How far the better ones of these points, best first, lie from the best.

    It has the proportions of `usual`, which it approaches where there are too few to tell.
    """
    better = ranked[1 : 1 + min(len(ranked) // 4, 2 + ranked.shape[1])]
    squares = (((better - ranked[0]) / usual) ** 2).mean(axis=1)
    share = np.sqrt((np.median(squares) / 2 if len(better) else 1.0) + 0.5 ** (len(better) + 1))
    return np.asarray(usual * np.clip(share, 0.02, 1))
