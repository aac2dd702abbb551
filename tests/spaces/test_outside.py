"""Spaces that are written outside the package."""

import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import gamete as gm
from gamete.extend import PlainSpace, Space


class Seats(PlainSpace):
    def __init__(self, seats, parties):
        self.seats, self.parties = seats, parties

    def sample(self, rng):
        return rng.multinomial(self.seats, rng.dirichlet(np.ones(self.parties)))

    def mutate(self, x, rng):
        x[rng.choice(np.flatnonzero(x))] -= 1
        x[rng.integers(self.parties)] += 1
        return x


@dataclass(frozen=True)
class Ratio(PlainSpace):
    largest: int
    when: dict | None = None

    def sample(self, rng):
        return Fraction(*rng.integers(1, self.largest, 2).tolist())

    def mutate(self, x, rng):
        return self.sample(rng)

    def cross(self, a, b, rng):
        return Fraction(a.numerator, b.denominator), Fraction(b.numerator, a.denominator)

    def to_numbers(self, x):
        return x.numerator, x.denominator

    def from_numbers(self, numbers):
        return Fraction(*numbers.tolist())


def run(space=None, max_evals=600, **keywords):
    def unfairness(x):
        assert x.sum() == 30
        return abs(x - [12, 9, 5, 3, 1]).sum()

    space = space or Seats(30, 5)
    return gm.minimize(unfairness, space, max_evals=max_evals, seed=1, **keywords)


def test_the_default_algorithm_solves_it_with_or_without_workers():
    assert run().best.tolist() == [12, 9, 5, 3, 1]
    alone, shared = run(max_evals=60), run(max_evals=60, workers=2)
    assert alone.best.tolist() == shared.best.tolist()


def test_it_is_stored_resumed_loaded_and_reported(tmp_path):
    path = tmp_path / "run.gamete"
    run(max_evals=40, horizon=90, store=path)
    resumed = run(max_evals=90, horizon=90, store=path)
    assert resumed.best.tolist() == run(max_evals=90).best.tolist()
    loaded = gm.load(path)
    assert loaded.best.tolist() == resumed.best.tolist()
    loaded.report(tmp_path / "report.html")
    assert "Seats" in (tmp_path / "report.html").read_text(encoding="utf-8")
    with pytest.raises(gm.StoreError, match="seats"):
        run(Seats(31, 5), store=path)


def test_a_store_gives_objects_where_the_class_is_defined_and_else_numbers(tmp_path):
    path = tmp_path / "run.gamete"
    space = {"on": gm.Bits(), "gear": Ratio(9, when={"on": True})}
    result = gm.minimize(
        lambda s: abs(s.get("gear", 9) - Fraction(3, 7)), space, store=path, seed=1
    )
    assert result.best == gm.load(path).best == {"on": True, "gear": Fraction(3, 7)}
    code = f"import gamete as gm; print(gm.load({str(path)!r}).best['gear'].tolist())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[3, 7]"


@pytest.mark.parametrize("algorithm", [None, gm.GA(10), gm.ES(4, 8, recombination="discrete")])
def test_it_is_one_gene_among_others(algorithm):
    def error(s):
        return float(abs(s["gear"] - 2)) + s["x"]

    space = {"x": gm.Real(0, 1), "gear": Ratio(5)}
    result = gm.minimize(error, space, algorithm=algorithm, max_evals=300, seed=1)
    assert result.best["gear"] == 2


def test_what_a_subclass_lacks_is_named():
    def attempt(base, **members):
        gm.minimize(lambda x: 0.0, type("Mine", (base,), members)(), max_evals=300)

    usual = {"sample": lambda self, rng: rng.integers(0, 99, 2), "mutate": lambda self, x, rng: x}
    rows = {"draw": lambda self, rng, count: rng.random((count, 1)), "pack": lambda self, x: x}
    typed = {"shape": (1,), "size": 1, "stored_as": np.float64, "received_as": np.float64}
    for base, members, message in [
        (PlainSpace, {"sample": usual["sample"]}, "abstract method.*mutate"),
        (PlainSpace, usual | {"sample": lambda self, rng: "ab"}, "Mine needs to_numbers"),
        (PlainSpace, usual | {"to_numbers": lambda self, x: x}, "needs from_numbers"),
        (PlainSpace, usual | {"size": 8}, "its own attribute"),
        (PlainSpace, usual | {"mutate": lambda self, x, rng: x + 0.5}, "not a whole number"),
        (Space, rows, "must set shape, size"),
        (Space, rows | typed, "Mine has no mutation"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            attempt(base, **members)


def test_improve_has_no_automatic_choice():
    for setting in ("auto", {"x": "auto"}):
        with pytest.raises(TypeError, match='improve has no "auto"'):
            gm.GA(improve=setting)
