"""The archive holds the best feasible solution ever evaluated in each cell, whatever ran."""

import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import gamete as gm
from gamete.core import cells
from gamete.run.store.saving import Store

SPACE = gm.Real(-1, 1, 4)
BINS = {"a": gm.Bins(-1, 1, 5), "b": gm.Bins(-0.5, 0.5, 4)}
LIMIT = {"mass": gm.AtMost(0.3)}


def outputs(x):
    return {"value": x[2] + x[3] ** 2, "mass": x[3], "a": x[0], "b": x[1], "note": f"at {x[0]}"}


def best_by_cell(seen, sign=1):
    best = {}
    for x in seen:
        own = outputs(x)
        if own["mass"] <= 0.3:
            row = min(math.floor((own["a"] + 1) / 0.4), 4)
            cell = 4 * row + min(max(math.floor((own["b"] + 0.5) / 0.25), 0), 3)
            if cell not in best or sign * own["value"] < sign * best[cell]["value"]:
                best[cell] = own
    return dict(sorted(best.items()))


def assert_holds(archive, expected):
    assert archive.cells.tolist() == list(expected)
    assert archive.outputs == list(map(outputs, archive.solutions)) == list(expected.values())
    assert archive.values.tolist() == [own["value"] for own in expected.values()]
    assert archive.descriptors.tolist() == [[own["a"], own["b"]] for own in expected.values()]
    assert archive.coverage == len(expected) / 20


def run(seen, optimize=gm.minimize, **keywords):
    settings = {"descriptors": BINS, "constraints": LIMIT, "max_evals": 300, "seed": 1} | keywords
    return optimize(lambda x: seen.append(x) or outputs(x), SPACE, **settings)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"algorithm": gm.MAPElites(9)},
        {"algorithm": gm.GA(10)},
        {"algorithm": gm.CMAES()},
        {"algorithm": gm.Islands(gm.MAPElites(8), 2, every=1)},
        {"workers": ThreadPoolExecutor(2)},
        {"workers": ThreadPoolExecutor(2), "asynchronous": True},
        {"noisy": True},
    ],
)
def test_each_cell_has_its_best_feasible_evaluation(keywords):
    seen = []
    assert_holds(run(seen, **keywords).archive, best_by_cell(seen))


def test_maximising_keeps_the_highest():
    seen = []
    r = run(seen, gm.maximize)
    assert_holds(r.archive, best_by_cell(seen, -1))
    assert r.value == r.archive.values.max()


def test_every_form_of_fitness_gives_one_archive():
    def plain(x):
        return x[2] * x[3], x[0], x[1]

    forms = (
        (plain, {}),
        (numba.njit(plain), {}),
        (lambda x: np.array(plain(x.T)).T, {"batch": True}),
    )
    archives = [
        gm.minimize(f, SPACE, descriptors=BINS, max_evals=200, seed=1, cache=False, **more).archive
        for f, more in forms
    ]
    assert archives[0].outputs == archives[1].outputs == archives[2].outputs


def test_whole_numbers_fall_in_their_own_bins_and_the_ends_take_the_rest():
    study = gm.Study(
        gm.Integer(-9, 99), objectives={"value": "min"}, descriptors={"n": gm.Bins(0, 49, 49)}
    )
    for n in [*range(49), -5, 49, 99]:
        study.add(n, {"value": -abs(n), "n": math.inf if n == 99 else n})
    study.add(70, {"value": -1000, "n": math.nan})
    r = study.result()
    assert r.archive.solutions == [-5, *range(1, 48), 99]
    assert r.failure_count == 1


def test_an_output_may_be_both_a_constraint_and_a_descriptor():
    r = run([], descriptors={"mass": gm.Bins(-1, 1, 10)})
    assert r.archive.cells.tolist() == list(range(7))
    assert list(r.archive.to_frame())[:2] == ["value", "mass"]


def test_nothing_feasible_gives_an_empty_archive():
    with pytest.warns(UserWarning, match="no feasible"):
        archive = run([], constraints={"mass": gm.AtMost(-2)}, max_evals=30).archive
    assert (len(archive), archive.solutions, archive.coverage) == (0, [], 0)
    assert archive.descriptors.shape == (0, 2)
    assert archive.to_frame().empty


def test_many_descriptors_get_voronoi_cells():
    seen, bins = [], {f"d{axis}": gm.Bins(0, 2, 10) for axis in range(8)}
    r = gm.minimize(
        lambda x: seen.append(x) or (x.sum(), *x),
        gm.Real(0, 2, 8),
        descriptors=bins,
        max_evals=1500,
        seed=1,
    )
    sites, best = cells._sites((10.0,) * 8).T / 5, {}
    for x in sorted(seen, key=sum, reverse=True):
        best[int(np.linalg.norm(sites - x, axis=1).argmin())] = x.sum()
    assert dict(zip(r.archive.cells.tolist(), r.archive.values, strict=True)) == best
    assert r.archive.cell_count == len(np.unique(sites, axis=0)) == 2000
    assert sites.mean(axis=0) == pytest.approx(np.ones(8), abs=0.05)


@pytest.mark.parametrize("algorithm", [None, gm.MAPElites(7)])
def test_a_resumed_and_a_loaded_archive_equal_an_unbroken_one(algorithm, tmp_path):
    path, seen = tmp_path / "run.gamete", []
    settings = {"algorithm": algorithm, "horizon": 300}
    run([], **settings, store=path, max_evals=101)
    resumed = run([], **settings, store=path)
    run(seen, **settings)
    assert_holds(resumed.archive, best_by_cell(seen))
    assert_holds(gm.load(path).archive, best_by_cell(seen))
    assert gm.load(path).archive.bins == BINS
    with pytest.raises(gm.StoreError, match=r"descriptors\['a'\].count was 5 and is now 6"):
        run([], **settings, store=path, descriptors=BINS | {"a": gm.Bins(-1, 1, 6)})


def test_a_reader_sees_evaluations_that_came_after_the_last_save(tmp_path, monkeypatch):
    path, seen = tmp_path / "run.gamete", []
    run(seen, store=path, max_evals=20, horizon=300)
    save = Store.save
    monkeypatch.setattr(Store, "save", lambda *_, **__: None)
    run(seen, store=path, max_evals=90, horizon=300)
    monkeypatch.setattr(Store, "save", save)
    assert_holds(gm.load(path).archive, best_by_cell(seen))


@pytest.mark.parametrize("stored", [False, True])
def test_a_study_follows_corrections(stored, tmp_path):
    path = tmp_path / "study.gamete" if stored else None
    study = gm.Study(
        SPACE, objectives={"value": "min"}, descriptors=BINS, constraints=LIMIT, seed=1, store=path
    )
    trials = study.ask(40)
    study.tell(trials[0].id, outputs(trials[0].solution) | {"value": -99, "mass": 0, "a": 0.99})
    for trial in trials[:0:-1]:
        study.tell(trial.id, outputs(trial.solution))
    assert study.result().archive.values.min() == -99
    study.amend(trials[0].id, outputs(trials[0].solution))
    assert_holds(study.result().archive, best_by_cell([trial.solution for trial in trials]))


def test_known_results_enter_the_archive():
    seen = list(np.random.default_rng(0).uniform(-1, 1, (50, 4)))
    r = run(seen, known=[(x, outputs(x)) for x in seen], max_evals=10)
    assert_holds(r.archive, best_by_cell(seen))


def test_the_frame_has_a_row_for_each_entry():
    archive = run([]).archive
    frame = archive.to_frame()
    assert frame[["a", "b"]].to_numpy().tolist() == archive.descriptors.tolist()
    assert frame["x[2]"].tolist() == [x[2] for x in archive.solutions]
    assert frame["note"].tolist() == [f"at {x[0]}" for x in archive.solutions]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"descriptors": ["a"]}, "descriptors must be a dict such as"),
        ({"descriptors": {"a": (0, 1, 5)}}, "descriptors must be a dict such as"),
        ({"descriptors": {}}, "the number of descriptors"),
        ({"descriptors": dict.fromkeys("ab", gm.Bins(0, 1, 1001))}, "the limit is 1,000,000"),
        ({"dynamic": True}, "descriptors takes no dynamic"),
        ({"descriptors": None, "algorithm": gm.MAPElites()}, "takes only runs with descriptors"),
    ],
)
def test_bad_settings_are_refused_before_any_call(keywords, message):
    seen = []
    with pytest.raises((TypeError, ValueError), match=message):
        run(seen, **keywords)
    assert not seen


@pytest.mark.parametrize("arguments", [(1, 1, 5), (0, math.inf, 5), (0, 1, 0), (-1e308, 1e308, 2)])
def test_bad_bins_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        gm.Bins(*arguments)


def test_a_run_without_descriptors_says_how_to_get_an_archive():
    with pytest.raises(AttributeError, match="give descriptors="):
        _ = run([], descriptors=None, algorithm=gm.GA(), max_evals=5).archive
