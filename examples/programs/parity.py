"""Even parity: find a circuit that tells whether an even number of its six inputs are on."""

import itertools
import operator

import gamete as gm

CASES = [(bits, 1 - sum(bits) % 2) for bits in itertools.product((0, 1), repeat=6)]


def cases_right(program):
    return sum(program(*bits) == wanted for bits, wanted in CASES)


functions = {"AND": operator.and_, "OR": operator.or_, "XOR": operator.xor, "NOT": operator.not_}
space = gm.Tree(functions, list("abcdef"), [0, 1])

if __name__ == "__main__":
    r = gm.maximize(cases_right, space, max_evals=20_000, target=len(CASES), seed=1)
    print(f"{r.best} gets {r.value:.0f} of 64 right, after {r.evaluations} evaluations")
