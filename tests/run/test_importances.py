"""`r.importances()` against total effects that a formula gives, and the knee's weights."""

from itertools import product

import numpy as np
import pytest

import gamete as gm

WEIGHTS = np.array([10, 3, 1, 0])


def ishigami(x):
    return np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])


def with_penalty(x):
    return 1e12 if x[3] > 0.95 else 2 * x[0] + x[1]


_ALONE, _JOINT = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 0.01 * np.pi**8 * 8 / 225
CASES = {
    "ishigami": (ishigami, np.pi, [_ALONE + _JOINT, 49 / 8, _JOINT, 0]),
    "bowl": (lambda x: WEIGHTS @ x**2, 1, WEIGHTS**2),
    "product": (lambda x: 3 * x[0] * x[1] + x[2], 1, [1, 1, 1 / 3, 0]),
}


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [("bowl", None), ("product", None), *product(CASES, [gm.GA(40), gm.CMAES()])],
)
def test_the_shares_are_the_total_effects_however_a_search_crowds(name, algorithm):
    fitness, bound, effects = CASES[name]
    budget = 1200 if algorithm else 150
    r = gm.minimize(
        fitness, gm.Real(-bound, bound, 4), algorithm=algorithm, max_evals=budget, seed=1
    )
    shares = r.importances()
    assert list(shares.values()) == sorted(shares.values(), reverse=True)
    expected = np.divide(effects, sum(effects))
    assert [shares[f"x[{at}]"] for at in range(4)] == pytest.approx(expected, abs=0.1)


def randomly(fitness, space, count=200, **keywords):
    study = gm.Study(space, algorithm=gm.NSGA2(count), seed=1, **keywords)
    for trial in study.ask(count):
        study.tell(trial.id, fitness(trial.solution))
    return study.result()


def test_a_rare_penalty_does_not_hide_the_rest():
    shares = randomly(with_penalty, gm.Real(0, 1, 4), objectives={"v": "min"}).importances()
    assert (next(iter(shares)), shares["x[2]"] < 0.05) == ("x[0]", True)


def test_any_space_and_each_objective():
    space = {
        "kind": gm.Choice(["a", "b"]),
        "depth": gm.Real(0, 1, when={"kind": "a"}),
        "order": gm.Permutation(3),
        "list": gm.Sequence(gm.Real(0, 1), 1, 3),
        "rate": gm.Real(1e-4, 1, log=True),
    }

    def fitness(x):
        return x.get("depth", 0), len(x["list"]) + np.log10(x["rate"])

    r = randomly(fitness, space, objectives={"a": "min", "b": "max"})
    none = dict.fromkeys(space, 0)
    # Half the mean square change: 1/24 for depth and 1/12 for kind; then 2/3 and 4/3.
    assert r.importances("a") == pytest.approx(none | {"kind": 2 / 3, "depth": 1 / 3}, abs=0.05)
    assert r.importances("b") == pytest.approx(none | {"rate": 2 / 3, "list": 1 / 3}, abs=0.05)
    assert r.importances()["kind"] == pytest.approx(1 / 3, abs=0.05)
    with pytest.raises(ValueError, match="objective must be one of"):
        r.importances("c")


def test_many_genes_a_constant_and_too_few_results():
    weights, keywords = np.append([2, 1], np.zeros(98)), {"objectives": {"v": "max"}}
    shares = randomly(lambda x: weights @ x, gm.Bits(100), 400, **keywords).importances()
    assert (shares["x[0]"], shares["x[1]"]) == pytest.approx((0.8, 0.2), abs=0.05)
    assert not any(randomly(lambda x: 1, gm.Real(0, 1, 2), 9, **keywords).importances().values())
    with pytest.raises(ValueError, match=r"needs 5 recorded evaluations .* there are 4"):
        randomly(sum, gm.Real(0, 1, 2), 4, **keywords).importances()


@pytest.mark.parametrize("bend", [1, 2])
def test_weights_move_the_knee(bend):
    """3x² + (1 - x)² is least at 1/4, and on a straight front 3x = 1 - x there."""
    known = [(x, (x**bend, -100 * (1 - x) ** bend)) for x in np.linspace(0, 1, 101)]
    front = gm.Study(gm.Real(0, 1), objectives={"a": "min", "b": "max"}, known=known).result().front
    assert front.knee().solution == 0.5
    assert front.knee([3, 1]).solution == front.knee(weights={"a": 3}).solution == 0.25
    assert front.knee({"a": 0}).solution == 1
    for weights in ([1], [0, 0], [-1, 2], {"c": 1}):
        with pytest.raises(ValueError, match="weights must"):
            front.knee(weights)
