"""Descriptors and vectors reach an algorithm, however the fitness is called."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numba
import numpy as np
import pytest

import gamete as gm
from tests.support.fitness import assert_same_run

SPACE = gm.Integer(0, 9, shape=3)
RUN = {"seed": 1, "max_evals": 150}
READ = []  # Pairs of solutions and the measures that an update was given for them.


@dataclass(frozen=True)
class Reading:
    """A GA that reads the measures of its candidates and of its population in each update."""

    descriptors: tuple = ()
    vector: str | None = None
    inner: object = gm.GA(10, restarts=False)

    def start(self, task, context):
        search = self.inner.start(task, context)

        def read():
            genes = np.vstack([search.candidates["genes"][: context.batch.size], search.genes])
            genes = genes if context.batch.closed else genes[: context.batch.size]
            READ.append((genes.view(np.int64), task.measures(genes)))

        opening, later = (
            replace(phase, update=[read, *phase.update]) for phase in (search.opening, search.later)
        )
        return replace(search, algorithm=self, opening=opening, later=later)


@pytest.fixture(autouse=True)
def forget():
    READ.clear()


def described(x):
    return float(x[0] + x[1] + x[2]), float(x[0] - x[1]), 2.0 * x[2]


def residuals(x):
    return np.array([x[0] - 1.0, x[1] - 2.0, x[2] - 3.0, 0.5])


def assert_read(expected):
    assert len(READ) > 5
    for solutions, measures in READ:
        np.testing.assert_array_equal(measures, [expected(x) for x in solutions])


def in_form(form, fitness):
    if form == "batch":
        return (lambda xs: np.array([fitness(x) for x in xs])), {"batch": True}
    if form == "compiled":
        return numba.njit(fitness), {}
    keywords = {
        "processes": {"workers": 2},
        "asynchronous": {"workers": ThreadPoolExecutor(2), "asynchronous": True},
    }
    return fitness, keywords.get(form, {})


FORMS = ["plain", "batch", "compiled", "processes", "asynchronous"]


@pytest.mark.parametrize("form", FORMS)
def test_descriptors_follow_the_objective(form):
    fitness, keywords = in_form(form, described)
    r = gm.minimize(fitness, SPACE, algorithm=Reading(("a", "b")), **RUN, **keywords)
    assert_read(lambda x: described(x)[1:])
    assert r.outputs == dict(zip(["value", "a", "b"], described(r.best), strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_residuals_give_their_sum_of_squares(form):
    fitness, keywords = in_form(form, residuals)
    r = gm.minimize(fitness, SPACE, algorithm=Reading(vector="residuals"), **RUN, **keywords)
    assert_read(residuals)
    assert r.value == sum((r.best - [1, 2, 3]) ** 2) + 0.25
    assert r.outputs["residuals"].tolist() == residuals(r.best).tolist()


@pytest.mark.parametrize(
    "fitness",
    [
        lambda x: {"b": x[2], "errors": [x[0], 7], "mass": x[1]},
        lambda x: ([x[0], 7], x[1], x[2]),
    ],
)
def test_all_roles_go_together_through_islands_and_the_cache(fitness):
    algorithm = Reading(("b",), "errors", gm.Islands(gm.GA(6), count=2, every=2))
    r = gm.minimize(fitness, SPACE, algorithm=algorithm, constraints={"mass": gm.AtLeast(4)}, **RUN)
    assert r.cache_hits
    assert (r.value, r.outputs["mass"]) == (r.best[0] + 7, r.best[1])
    assert_read(lambda x: [x[2], x[0], 7])


def test_a_study_carries_them_and_the_length_waits_for_the_first_success():
    study = gm.Study(
        SPACE, objectives={"fit": "min"}, algorithm=Reading(vector="residuals"), cache=False
    )
    for trial in study.ask(10):
        study.tell(trial.id, math.nan)
    assert READ.pop()[1].shape == (10, 0)
    trials = study.ask(10)
    for trial in reversed(trials):
        study.tell(trial.id, residuals(trial.solution))
    solutions, measures = READ.pop()
    np.testing.assert_array_equal(measures[:8], [residuals(x) for x in solutions[:8]])
    [trial] = study.ask()
    with pytest.raises(ValueError, match="gave 2 residuals, and an earlier call gave 4"):
        study.tell(trial.id, [1, 2])
    assert [pending.id for pending in study.pending()] == [trial.id]


def test_an_old_parent_keeps_its_vector_and_memory_is_bounded():
    def fitness(x):
        return x * (x != [1, 2, 3]).any()

    algorithm = Reading(vector="errors", inner=gm.GA(40, mutation=gm.mutation.Reset(0.9)))
    space = gm.Integer(1, 999, shape=3)
    gm.minimize(fitness, space, algorithm=algorithm, initial=[[1, 2, 3]], seed=1, max_evals=6000)
    assert [1, 2, 3] in READ[-1][0].tolist()
    assert_read(fitness)


@pytest.mark.parametrize(
    ("algorithm", "returned"),
    [(Reading(("a",)), (0.0, math.nan)), (Reading(vector="errors"), np.ma.masked_equal([0, 1], 1))],
)
def test_a_missing_measure_is_a_failure(algorithm, returned):
    r = gm.minimize(lambda x: returned if x[0] < 5 else (1, 1), SPACE, algorithm=algorithm, **RUN)
    assert r.best[0] >= 5
    assert {failure.kind for failure in r.failures} == {"nan"}


@pytest.mark.parametrize(
    ("fitness", "message"),
    [
        (lambda x: np.ones(1 + x[0]), "residuals, and an earlier call gave"),
        (lambda x: [], "1 to 100,000 residuals, not 0"),
        (lambda x: [1j], "must be real numbers"),
        (lambda x: None, "must not be None"),
        (lambda x: {"value": 1}, "no 'residuals'"),
    ],
)
def test_a_wrong_vector_stops_the_run(fitness, message):
    with pytest.raises(gm.EvaluationError, match=message):
        gm.minimize(fitness, SPACE, algorithm=Reading(vector="residuals"), **RUN)


@pytest.mark.parametrize("form", ["plain", "batch"])
def test_a_resumed_run_has_them(tmp_path, form):
    fitness, keywords = in_form(form, residuals)
    keywords |= {"algorithm": Reading(vector="residuals"), "seed": 1, "horizon": 150}
    gm.minimize(fitness, SPACE, max_evals=45, store=tmp_path / "run", **keywords)
    resumed = gm.minimize(fitness, SPACE, max_evals=150, store=tmp_path / "run", **keywords)
    assert_read(residuals)
    assert_same_run(resumed, gm.minimize(fitness, SPACE, max_evals=150, **keywords))
