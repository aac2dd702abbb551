"""The baseline: plain simulated annealing, with its move, penalty and temperatures from a grid.

It shares no code with Gamete. Groups are labels to it, or an order with separators.
"""

# ruff: noqa: NPY002 (Numba's own generator is quick to seed and to call)
import itertools
import math

import numba
import numpy as np

import gamete as gm

SWAP, INSERT, REVERSE, RESET, EXCHANGE, REPLACE, STEP, TRANSFER, COLUMN, BLOCK = range(10)
ORDER_MOVES = [[SWAP], [INSERT], [REVERSE], [SWAP, INSERT], [SWAP, INSERT, REVERSE]]
LABEL_MOVES = [[RESET], [RESET, EXCHANGE], [RESET, EXCHANGE, EXCHANGE, EXCHANGE]]
_ROW, _PAIR = numba.int64[::1], numba.types.UniTuple(numba.float64, 2)
_FITNESS = numba.types.FunctionType(_PAIR(_ROW))


@numba.njit(cache=True)
def _move(x, move, values, width):
    i, j = np.random.randint(len(x)), np.random.randint(len(x) - 1)
    j += j >= i
    if move == EXCHANGE:
        for _ in range(20):
            j = np.random.randint(len(x)) if x[i] == x[j] else j
    if move in (SWAP, EXCHANGE):
        x[i], x[j] = x[j], x[i]
    elif move == INSERT:
        for place in range(i, j, 1 if i < j else -1):
            beside = place + (1 if i < j else -1)
            x[place], x[beside] = x[beside], x[place]
    elif move == REVERSE:
        i, j = min(i, j), max(i, j)
        for offset in range((j - i + 1) // 2):
            x[i + offset], x[j - offset] = x[j - offset], x[i + offset]
    elif move == RESET:
        x[i] = (x[i] + np.random.randint(1, values)) % values
    elif move == REPLACE:
        item = x[0]
        while item in x:
            item = np.random.randint(values)
        x[i] = item
        x.sort()
    elif move == STEP:
        x[i] = min(max(x[i] + 2 * np.random.randint(2) - 1, 0), values - 1)
    elif move == TRANSFER:
        amount = np.random.randint(min(x[i], values - 1 - x[j]) + 1)
        x[i], x[j] = x[i] - amount, x[j] + amount
    else:  # Two rows of a grid trade one column, or up to four.
        j = j - j % width + i % width
        for k in range(min(1 if move == COLUMN else np.random.randint(1, 5), width - i % width)):
            x[i + k], x[j + k] = x[j + k], x[i + k]


@numba.njit(
    numba.float64(_FITNESS, _ROW, _ROW, *[numba.int64] * 4, *[numba.float64] * 3), cache=True
)
def _anneal(fitness, x, moves, values, width, budget, seed, penalty, hot, cold):
    """The best feasible cost. A move that changes nothing costs no evaluation."""
    np.random.seed(seed)
    energy, best, y, spent = math.inf, math.inf, x.copy(), 0
    while spent < budget:
        y[:] = x
        _move(y, moves[np.random.randint(len(moves))], values, width)
        if (x == y).all():
            continue
        cost, excess = fitness(y)
        spent += 1
        best = min(best, cost) if excess == 0 else best
        temperature = hot * (cold / hot) ** (spent / budget)
        if cost + penalty * excess - energy <= -temperature * math.log(np.random.random()):
            x, y, energy = y, x, cost + penalty * excess
    return best


def _decoder(space):
    """A compiled function from the annealer's row to the solution."""
    if isinstance(space, gm.Bits):
        return numba.njit(lambda x: x != 0)
    if not isinstance(space, gm.Groups):
        shape = space.shape
        return numba.njit(lambda x: x.reshape(shape))
    count, items = space.count, space.size

    def by_separators(x):
        groups, start = [], 0
        for place in range(len(x) + 1):
            if place == len(x) or x[place] >= items:
                groups.append(x[start:place])
                start = place + 1
        return groups

    def by_labels(x):
        edges, members = np.zeros(count + 2, np.int64), np.empty(items, np.int64)
        for label in x:
            edges[label + 2] += 1
        for label in range(count):
            edges[label + 2] += edges[label + 1]
        for item, label in enumerate(x):
            members[edges[label + 1]] = item
            edges[label + 1] += 1
        return [members[edges[label] : edges[label + 1]] for label in range(count)]

    return numba.njit(by_separators if space.ordered else by_labels)


class Annealer:
    def __init__(self, kind):
        self.kind, space = kind, kind.space
        fitness, decode = kind.fitness, _decoder(space)

        def with_excess(x):
            outputs, excess = fitness(decode(x)), 0.0
            for own in outputs[1:]:
                excess += max(own, 0.0)
            return outputs[0], excess

        flat = with_excess if kind.rules else lambda x: (fitness(decode(x)), 0.0)
        self._fitness = numba.njit(_PAIR(_ROW))(flat)
        self._length, self._values, self.moves = space.size, 2, LABEL_MOVES
        if isinstance(space, gm.Permutation) or getattr(space, "ordered", False):
            self._length += space.count - 1 if isinstance(space, gm.Groups) else 0
            self._values, self.moves = self._length, ORDER_MOVES
        elif isinstance(space, gm.Subset):
            self._values, self.moves = space.count, [[REPLACE]]
        elif isinstance(space, gm.Groups):
            self._values = space.count
        elif isinstance(space, gm.Integer):
            self._values = int(space.high.max()) + 1
            grids = [[RESET, COLUMN], [RESET, BLOCK], [RESET, EXCHANGE, BLOCK, BLOCK]]
            steps = [[RESET, STEP], [RESET, STEP, TRANSFER, TRANSFER]]
            self.moves = LABEL_MOVES + (grids if len(space.shape) == 2 else steps)

    def run(self, setting, budget, seed):
        moves, *numbers = setting
        rng, width = np.random.default_rng(seed), (self.kind.space.shape or (1,))[-1]
        labels = RESET in moves
        start = rng.choice(self._values, self._length, replace=labels)
        arguments = np.array(moves), self._values, width, budget, seed
        return _anneal(self._fitness, start, *arguments, *numbers)

    def tune(self, budgets):
        """The best setting for each budget.

        The whole grid runs once at the first budget. Its best settings, and for a larger budget
        warmer and cooler copies of them, then race on more seeds.
        """
        kind = self.kind
        penalties = [kind.penalty * factor for factor in (0.4, 1, 2.5)] if kind.rules else [0.0]
        hots = [kind.scale * 2.5**power for power in range(-2, 3)]
        grid = [
            (tuple(moves), penalty, hot, hot / ratio)
            for moves, penalty, hot, ratio in itertools.product(
                self.moves, penalties, hots, (3, 10, 40)
            )
        ]
        ranked = self._race(grid, budgets[0], [(1, 24), (3, 8), (8, 8)])
        chosen = [ranked[0]]
        for budget in budgets[1:]:
            near = {(*s[:2], s[2] * f, s[3] * f) for s in ranked[:7] for f in (0.5, 1, 2)}
            chosen.append(self._race(sorted(near), budget, [(1, 6), (4, 1)])[0])
        return chosen

    def _race(self, settings, budget, rounds):
        results = {setting: [] for setting in settings}
        for seeds, kept in rounds:
            for setting in settings:
                own = results[setting]
                own += [self.run(setting, budget, 1000 + seed) for seed in range(len(own), seeds)]
            settings = sorted(settings, key=lambda s: np.minimum(results[s], 1e9).mean())[:kept]
        return settings
