"""The multiplexer: find a circuit in which three address bits pick one of eight data bits."""

import itertools
import operator

import gamete as gm

CASES = [
    (bits, bits[3 + bits[0] + 2 * bits[1] + 4 * bits[2]])
    for bits in itertools.product((0, 1), repeat=11)
]


def choose(test, yes, no):
    return yes if test else no


def cases_right(program):
    return sum(program(*bits) == wanted for bits, wanted in CASES)


functions = {"AND": operator.and_, "OR": operator.or_, "NOT": operator.not_, "IF": choose}
space = gm.Tree(functions, ["a0", "a1", "a2", *(f"d{line}" for line in range(8))], [0, 1])

if __name__ == "__main__":  # To get all right, select by an error for each case: see Lexicase.
    r = gm.maximize(cases_right, space, max_evals=1000, seed=1)
    print(f"{r.best} gets {r.value:.0f} of 2048 right")
