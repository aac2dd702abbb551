"""Other outputs come back from a store as they were returned."""

import collections
import datetime
import decimal
import fractions
import pathlib
import types

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import gamete as gm
from gamete.cli.export import export

Point = collections.namedtuple("Point", "x y")
DAYS = pd.date_range("2020-03-28", periods=3, tz="Europe/Paris", name="day")
FRAME = pd.DataFrame(
    {
        "real": [0.1, np.nan, np.inf],
        "text": ["a", None, "é"],
        "kind": pd.Categorical(["x", "y", "x"], ordered=True),
        "count": pd.array([1, None, 3], "Int64"),
        "bin": pd.cut([1, 2, 3], 2),
        "when": DAYS.tz_localize(None),
        "mixed": np.array([1, "b", (2, 3)], object),
        7: [1j, 2, 3],
    },
    DAYS,
)
OUTPUTS = {
    "frame": FRAME,
    "long frame": pd.DataFrame(np.arange(3000.0).reshape(-1, 3), columns=["a", "a", "b"]),
    "grouped": FRAME.groupby(["kind", "count"], observed=True)[["real"]].agg(["min", "max"]),
    "empty frame": pd.DataFrame(),
    "series": pd.Series([1.5, 2.5], pd.period_range("2020-01", periods=2, freq="M"), name="s"),
    "complex array": np.array([[1 + 2j, np.nan]], np.complex64),
    "empty array": np.zeros((0, 3)),
    "records": np.array([(1, [2.5, 3], "x")], [("a", "i2"), ("b", "f4", 2), ("c", "U3")]),
    "dates": np.array(["2020-01-02"], "M8[D]"),
    "objects": np.array([[1, "a"], [None, 2.5]], object),
    "masked": np.ma.array([1.0, 2.0], mask=[False, True]),
    "sparse": scipy.sparse.csr_array(np.eye(3)),
    "others": [
        *(1 + 2j, b"\x00\xff", {1, 2}, frozenset("a"), range(3), 10**400, {(1, 2): 3, "$": 4}),
        *(Point(1, 2), types.SimpleNamespace(a=1), pathlib.Path("a/b"), collections.deque([1])),
        *(decimal.Decimal("0.1"), fractions.Fraction(1, 3), datetime.timedelta(1, 2, 3)),
        *(datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.UTC)),
        *(DAYS[0], pd.Timedelta(5), np.datetime64("2020-01-02")),
    ],
}


def round_trips(output, path):
    def run():
        keywords = {"algorithm": gm.GA(4), "max_evals": 2, "store": path}
        return gm.minimize(lambda x: {"value": x, "other": output}, gm.Real(0, 1), **keywords)

    run()
    loaded = gm.load(path)
    return [each.outputs["other"] for each in (run(), loaded, next(loaded.store.records()))]


@pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS)
def test_an_output_comes_back_whole(output, tmp_path):
    for found in round_trips(output, tmp_path / "run"):
        assert type(found) is type(output)
        if isinstance(output, pd.DataFrame):
            pd.testing.assert_frame_equal(found, output, check_exact=True)
        elif isinstance(output, pd.Series):
            pd.testing.assert_series_equal(found, output, check_exact=True)
        elif isinstance(output, np.ndarray):
            np.testing.assert_array_equal(found, output, strict=True)
            assert repr(found) == repr(output)
        elif isinstance(output, list):
            assert found == output
            assert [type(item).__name__ for item in found] == [type(x).__name__ for x in output]
        else:
            assert (found != output).nnz == 0


def test_an_output_that_contains_itself_is_cut_there(tmp_path):
    node = {"name": "root"}
    node["left"] = node["right"] = node
    for found in round_trips(node, tmp_path / "run"):
        assert found == {"name": "root", "left": "...", "right": "..."}


def test_an_unknown_object_comes_back_as_its_text(tmp_path):
    assert round_trips(object(), tmp_path / "run") == ["<object object>"] * 3


@pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS)
def test_any_output_can_be_exported(output, tmp_path):
    round_trips(output, tmp_path / "run")
    for name in ("calls.csv", "calls.json"):
        export(tmp_path / "run", tmp_path / name)
        assert "value" in (tmp_path / name).read_text(encoding="utf-8")
