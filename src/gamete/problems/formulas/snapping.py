"""Making fitted constants exact, where that shortens the description of formula and data.

An exponent may become 0, a small whole number or a simple fraction, and a coefficient 0, 1 or -1.
The normal equations predict what each change costs once the other constants have adapted, as in
Optimal Brain Surgeon (Hassibi and Stork, 1993), so many changes need only one new fit.
"""

import numpy as np

from gamete.jit.arrays import Ints, Words
from gamete.jit.kernels import routine
from gamete.problems.formulas.least_squares import EXACT, Equations, move, solve
from gamete.problems.formulas.space import (
    COEFFICIENT,
    FIRST_COLUMN,
    FITTED_LENGTH,
    LINEAR_FITTED_LENGTH,
    PLUS,
    TERM_LENGTH,
    TIMES,
    TIMES_FITTED,
    Lengths,
)
from gamete.spaces.tree.rows import constant_at, set_constant, size_of, symbol_at

_ONE_LENGTH = 2.0  # Less than all is saved, or constants that are merely near 1 would become 1.


@routine
def _best_snap(
    row: Words, equations: Equations, a: int, count: int, lengths: Lengths, price: float
) -> tuple[float, float, float]:
    """The net gain, the exact value and the length saved. `price` is in nats for unit error."""
    node, value = equations.nodes[a], equations.values[a] + equations.step[a]
    price /= abs(equations.inverse[a, a])
    if symbol_at(row, node) == TIMES_FITTED:
        gain, target, saved = -np.inf, 0.0, 0.0
        for index in range(len(lengths.exponents)):
            exact = lengths.exponents[index]
            saving = lengths.of_symbols[TIMES_FITTED] - lengths.of_exponents[index]
            saving += lengths.of_symbols[FIRST_COLUMN] * (exact == 0)
            net = saving - (price + 0.1) * (value - exact) * (value - exact)
            if net > gain:
                gain, target, saved = net, exact, saving
        return gain, target, saved
    saved = FITTED_LENGTH + TERM_LENGTH
    saved += lengths.of_symbols[FIRST_COLUMN] * (symbol_at(row, node - 1) != PLUS)
    is_alone = node > 3 and symbol_at(row, node - 4) == PLUS and symbol_at(row, node - 3) == TIMES
    if is_alone and constant_at(row, node - 2) == 1:
        saved = lengths.of_symbols[FIRST_COLUMN] + LINEAR_FITTED_LENGTH
    gain, one = saved - price * value * value, 1.0 if value > 0 else -1.0
    to_one = FITTED_LENGTH - _ONE_LENGTH - price * (value - one) * (value - one)
    has_fitted_exponents = a + 1 < count and equations.owners[a + 1] == a
    if to_one > gain and not has_fitted_exponents:
        return to_one, one, FITTED_LENGTH - _ONE_LENGTH
    return gain, 0.0, saved


@routine
def snap(
    row: Words, equations: Equations, count: int, lengths: Lengths, evidence: float, most: int
) -> tuple[int, float]:
    """Make up to `most` constants exact, the best first. Gives how many, and the length saved.

    `evidence` is the number of independent rows that the error is taken to rest on.
    """
    nodes, values, step = equations.nodes, equations.values, equations.step
    inverse, targets = equations.inverse, equations.trial[0]
    error, made, total = equations.normal[count, count] + EXACT, 0, 0.0
    solve(row, equations, count, 1e-13, error / evidence)
    for a in range(count):
        step[a], targets[a] = 0.0, np.nan
    while made < most:
        best, chosen, target, saved = 0.0, -1, 0.0, 0.0
        for a in range(count):
            if targets[a] != targets[a]:
                gain, exact, saving = _best_snap(
                    row, equations, a, count, lengths, evidence / 2 / error
                )
                if gain > best:
                    best, chosen, target, saved = gain, a, exact, saving
        if chosen < 0:
            break
        miss, variance = target - values[chosen] - step[chosen], inverse[chosen, chosen]
        targets[chosen], made, total = target, made + 1, total + saved
        for a in range(count):
            share = inverse[a, chosen] / variance
            step[a] += share * miss
            if a != chosen:
                for b in range(count):
                    inverse[a, b] -= share * inverse[chosen, b]
        for b in range(count):
            inverse[chosen, b] = 0.0
    move(row, equations, count, 1.0)
    for a in range(count):
        if targets[a] == targets[a]:
            row[2 * nodes[a]] = symbol_at(row, nodes[a]) - 1
            set_constant(row, nodes[a] + 1, targets[a])
    return made, total


@routine
def drop_zeros(row: Words, sizes: Ints) -> None:
    """Take out the terms whose coefficient is exactly 0, and the factors whose exponent is."""
    node, kept = 0, 0
    while node < size_of(row):
        symbol = symbol_at(row, node)
        last = node + sizes[node + 1] - 1 if symbol == PLUS else node
        if symbol == PLUS and symbol_at(row, last) == COEFFICIENT and row[2 * last + 3] == 0:
            node = last + 2
        elif symbol == TIMES and constant_at(row, node + 1) == 0:
            node += 2 + sizes[node + 2]
        else:
            row[2 * kept], row[2 * kept + 1] = row[2 * node], row[2 * node + 1]
            node, kept = node + 1, kept + 1
    for index in range(2 * kept, 2 * node):
        row[index] = 0
    row[-1] = kept
