"""Nodes times rows evaluated in a processor second, for the same random formulas.

python -m benchmarks.formulas.throughput

Nodes are those of each formula's text. Operon works in single precision, the others in double.
"""

import ast
import importlib.util
import time
from contextlib import suppress
from functools import reduce
from random import Random

import numpy as np

from benchmarks.formulas.accuracy import nodes_in
from gamete.problems.formulas.expression import Term, values_of
from gamete.problems.formulas.fitting import Fitter
from gamete.problems.formulas.parts import FormulaParts
from gamete.problems.formulas.sample import new_sample
from gamete.problems.formulas.simplification import simplified
from gamete.problems.formulas.space import FormulaSpace
from gamete.problems.formulas.text import text_of

SPACE = FormulaSpace(5, ["div", "sqrt", "log", "sin", "cos"])  # What all three have.
NAMES = [f"X{column + 1}" for column in range(5)]
COUNT = 200


def random_formulas(table):
    parts, formulas = FormulaParts(SPACE, table, Random(0)), []
    while len(formulas) < COUNT:
        with suppress(ArithmeticError, ValueError):
            formula = simplified(tuple(Term(parts.product(), 1.7) for _ in range(4)), range(5))
            if np.isfinite(values_of(formula, table)).all():
                formulas.append(formula)
    return formulas


class _PowersAsProducts(ast.NodeTransformer):
    """gplearn has no power, and Operon's is a general one, which is slow for a square."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            return node
        whole, root = int(node.right.value), ast.Call(ast.Name("sqrt"), [node.left], [])
        factors = [node.left] * whole + [root] * (whole != node.right.value)
        return reduce(lambda a, b: ast.BinOp(a, ast.Mult(), b), factors)


def parsed(formula):
    return _PowersAsProducts().visit(ast.parse(text_of(formula, NAMES), mode="eval").body)


def gamete(formulas, table):
    fitter, rows = Fitter(SPACE, 1), SPACE.rows_of(formulas)
    sample = new_sample(table, table[:, 0], np.ones(len(table)))
    return lambda: fitter.errors(rows, sample)


def pyoperon(formulas, table):
    import pyoperon as operon

    data = operon.Dataset(np.asfortranarray(table, np.float32))
    variables = {variable.Name: variable.Hash for variable in data.Variables}
    texts = (ast.unparse(parsed(formula)) for formula in formulas)
    trees = [operon.InfixParser.Parse(text, variables) for text in texts]
    out, rows = np.zeros(len(trees) * len(table), np.float32), operon.Range(0, len(table))
    operon.EvaluateTrees(trees, data, rows, out, 1)
    expected = np.concatenate([values_of(formula, table) for formula in formulas])
    assert np.isclose(out, expected, rtol=1e-2).mean() > 0.9
    return lambda: operon.EvaluateTrees(trees, data, rows, out, 1)


def gplearn(formulas, table):
    from gplearn._program import _Program
    from gplearn.functions import _function_map as functions

    def prefix(node):
        if isinstance(node, ast.Call):
            return [functions[node.func.id], *prefix(node.args[0])]
        if isinstance(node, ast.Name):
            return [NAMES.index(node.id)]
        if isinstance(node, ast.Constant):
            return [float(node.value)]
        if isinstance(node, ast.UnaryOp):
            return [functions["neg"], *prefix(node.operand)]
        name = type(node.op).__name__.lower()[:3]
        return [functions[name], *prefix(node.left), *prefix(node.right)]

    programs = [_Program.__new__(_Program) for _ in formulas]
    for program, formula in zip(programs, formulas, strict=True):
        program.program = prefix(parsed(formula))
    return lambda: [program.execute(table) for program in programs]


def main():
    for rows in (512, 10_240):
        table = np.asfortranarray(np.random.default_rng(0).uniform(1, 3, (rows, 5)))
        formulas = random_formulas(table)
        nodes = sum(nodes_in(text_of(formula, NAMES)) for formula in formulas)
        for contender in (gamete, pyoperon, gplearn):
            if importlib.util.find_spec(contender.__name__):
                run, repeats = contender(formulas, table), 400_000 // rows
                repeats //= 10 if contender is gplearn else 1
                run()
                started = time.process_time()
                for _ in range(repeats):
                    run()
                rate = nodes * rows * repeats / (time.process_time() - started)
                print(f"{rows:6} rows, {contender.__name__}: {rate:.2e}")


if __name__ == "__main__":
    main()
