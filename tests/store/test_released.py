"""The stores that 0.1.0 wrote, one for each algorithm and mode, lose nothing."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.plain_data import plain
from tests.store import released


def outputs(name, solution):
    call = released.call(name)
    value = call["fitness"](solution[None])[0] if call.get("batch") else call["fitness"](solution)
    return value if isinstance(value, dict) else {"value": value}


@pytest.mark.parametrize("name", released.CASES)
def test_it_opens_whole(name, tmp_path):
    r = gm.load(released.unpack(name, tmp_path))
    records = list(r.store.records())
    assert r.evaluations == released.EVALUATIONS
    assert len(records) == (0 if name == "batch" else released.EVALUATIONS)
    assert all(record.outputs == outputs(name, record.solution) for record in records)
    first = next(iter(released.call(name)["objectives"]))
    found = [outputs(name, solution)[first] for solution in r.front.solutions]
    np.testing.assert_allclose(r.front.values[:, 0], found)
    if name not in ("batch", "noisy"):
        feasible = [record.outputs for record in records if record.outputs.get("mass", 0) <= 7]
        assert min(found) == min(told[first] for told in feasible)


def test_a_study_opens_with_its_pending_trials(tmp_path):
    r = gm.load(released.unpack("study", tmp_path))
    assert [trial.id for trial in r.store.pending] == [2, 3, 4]
    values = [released.bowl(record.solution) for record in r.store.records()]
    assert (len(values), min(values)) == (released.EVALUATIONS, r.value)


@pytest.mark.parametrize("name", released.CASES)
def test_the_same_call_goes_on_and_evaluates_nothing_again(name, tmp_path):
    path, call = released.unpack(name, tmp_path), released.call(name)
    if name == "asynchronous":
        call["workers"] = ThreadPoolExecutor(2)
    before = gm.load(path)
    stored = {repr(plain(record.solution)) for record in before.store.records()}
    released.CALLS.clear()
    for budget in (released.EVALUATIONS, 80, released.HORIZON):
        r = gm.optimize(**call, max_evals=budget, store=path)
        assert r.evaluations == budget == released.EVALUATIONS + len(released.CALLS)
    after = gm.load(path)
    assert (after.evaluations, len(after.front)) == (r.evaluations, len(r.front))
    assert set(before.history.evaluations[:-1]) <= set(after.history.evaluations)
    if name != "noisy":
        assert not stored & {repr(plain(x)) for x in released.CALLS}
        for point in before.front.values:
            assert (r.front.values <= point).all(axis=1).any()


def test_a_study_goes_on_with_its_pending_trials(tmp_path):
    path = released.unpack("study", tmp_path)
    waiting, lab = gm.load(path).store.pending, released.study(path)
    np.testing.assert_equal(lab.pending(), waiting)
    lab.tell(waiting[0].id, -1.0)
    assert lab.ask()[0].id == released.EVALUATIONS + released.PENDING
    r = released.study(path).result()
    assert (r.evaluations, r.best.tolist()) == (46, waiting[0].solution.tolist())


def test_another_algorithm_is_still_refused(tmp_path):
    call = released.call("GA") | {"algorithm": gm.GA(20)}
    with pytest.raises(gm.StoreError, match="population was 10 and is now 20"):
        gm.optimize(**call, store=released.unpack("GA", tmp_path))
