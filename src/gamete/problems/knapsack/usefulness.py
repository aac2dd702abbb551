"""Ranking items by profit over weight, with each capacity priced by the linear relaxation."""

import numpy as np

from gamete.jit.arrays import Floats, Ints

_MOST_COLUMNS = 4_000  # The simplex method's time grows with the square of their number.


def by_usefulness(profits: Floats, weights: Floats, capacities: Floats) -> Ints:
    """The items, from the most useful to the least."""
    can_fit = (weights <= capacities[:, None]).all(axis=0)
    shares = weights * can_fit / np.where(capacities > 0, capacities, 1)[:, None]
    gains, count = profits * can_fit / (profits.max() or 1), len(profits)
    sample = np.random.default_rng(0).permutation(count)[:_MOST_COLUMNS]
    order = _rank(gains, shares, sample, np.full(len(shares), len(sample) / count))
    if count > len(sample):
        # The sample shows which items are in doubt, and those settle the prices.
        first = max(0, fitting(shares[:, order], np.ones(len(shares))) - _MOST_COLUMNS // 2)
        room = np.maximum(0, 1 - shares[:, order[:first]].sum(axis=1))
        order = _rank(gains, shares, order[first : first + _MOST_COLUMNS], room)
    return order


def fitting(weights: Floats, capacities: Floats) -> int:
    """How many of the first items fit together."""
    return int((np.cumsum(weights, axis=1) <= capacities[:, None]).all(axis=0).sum())


def _rank(gains: Floats, shares: Floats, items: Ints, room: Floats) -> Ints:
    """All items, by the duals of the relaxation that has only `items` to fill `room` with."""
    from scipy.optimize import linprog  # Its import takes longer than many a search.

    options = {"presolve": False}
    relaxed = linprog(-gains[items], shares[:, items], room, bounds=(0, 1), options=options)
    duals = -relaxed.ineqlin.marginals if relaxed.success else np.zeros(len(shares))
    # A slack capacity has a small price too, or items that use no other would all tie.
    prices = np.maximum(duals, 1e-6 * (duals.max() or 1))
    return np.argsort(-gains / np.maximum((prices[:, None] * shares).sum(0), 1e-300), kind="stable")
