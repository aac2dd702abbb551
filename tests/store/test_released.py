"""The stores that 0.1.0 wrote, one for each algorithm and mode, lose nothing."""

import numpy as np
import pytest

import gamete as gm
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
