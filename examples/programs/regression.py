"""Symbolic regression: find x⁴ + x³ + x² + x from twenty of its points."""

import math
import operator

import gamete as gm

POINTS = [(x, x**4 + x**3 + x**2 + x) for x in (step / 10 for step in range(-10, 10))]


def divide(a, b):
    return a / b if b else 1


def mean_squared_error(program):
    return sum((program(x) - y) ** 2 for x, y in POINTS) / len(POINTS)


functions = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": divide}
functions |= {"neg": operator.neg, "sin": math.sin, "cos": math.cos}
space = gm.Tree(functions, ["x"], [gm.Integer(-1, 1)])

if __name__ == "__main__":
    r = gm.minimize(mean_squared_error, space, max_evals=20_000, target=1e-20, seed=1)
    print(f"{r.best} has the error {r.value:.2g}, after {r.evaluations} evaluations")
