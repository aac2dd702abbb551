from dataclasses import dataclass

import numpy as np
import pytest

import gamete as gm


@dataclass(frozen=True)
class Counted:
    """An algorithm that notes each candidate of its own in a list."""

    algorithm: object
    seen: list

    def start(self, task, context):
        search = self.algorithm.start(task, context)
        search.later.update.append(lambda: self.seen.append(context.batch.size))
        return search


def shares(first, second, **keywords):
    seen = [], []
    race = gm.Race(Counted(first, seen[0]), Counted(second, seen[1]))
    r = gm.minimize(np.sum, gm.Bits(300), algorithm=race, cache=False, seed=1, **keywords)
    return [sum(own) / r.evaluations for own in seen]


AIMLESS = gm.Annealing(gm.mutation.BitFlip(0.5), temperature=1e9)


@pytest.mark.parametrize("limit", [{"max_evals": 20_000}, {"max_generations": 200}])
def test_the_better_algorithm_gets_most_of_the_evaluations(limit):
    assert shares(AIMLESS, gm.Annealing(), **limit)[1] > 0.8
    assert shares(gm.LinkageGA(lanes=1), AIMLESS, **limit)[0] > 0.65


def test_the_default_solves_traps_and_onemax_about_as_soon_as_linkage_alone():
    for problem in (gm.problems.Trap(12, 5), gm.problems.OneMax(500)):
        keywords = {"max_evals": 100_000, "target": problem.optimum, "cache": True}
        default, alone = (
            sum(
                gm.maximize(problem, problem.space, algorithm=a, seed=s, **keywords).evaluations
                for s in range(5)
            )
            for a in (None, gm.LinkageGA(lanes=1))
        )
        assert default < 1.6 * alone


def test_the_default_takes_whole_numbers_as_quantities_or_as_labels():
    rng, space = np.random.default_rng(0), gm.Integer(0, 40, shape=20)
    goal, prices = rng.integers(5, 35, 20), rng.random((20, 41))
    turned = np.linalg.qr(rng.normal(size=(20, 20)))[0] * np.geomspace(1, 5, 20)[:, None]
    r = gm.minimize(lambda x: np.sum((turned @ (x - goal)) ** 2), space, max_evals=20_000, seed=1)
    assert r.value == 0
    r = gm.minimize(lambda x: prices[range(20), x].sum(), space, max_evals=20_000, seed=1)
    assert r.value == pytest.approx(prices.min(axis=1).sum(), rel=0.01)


def test_it_takes_algorithms_only():
    with pytest.raises(TypeError, match="second must be an algorithm"):
        gm.Race(gm.GA(), "annealing")
