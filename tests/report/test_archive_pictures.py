"""An archive's heat map, its section of the report, and its export."""

import csv
import io

import numpy as np
import pytest
from typer.testing import CliRunner

import gamete as gm
from gamete.cli import app
from gamete.report import canvas

BINS = {"a": gm.Bins(0, 2, 2), "b": gm.Bins(0, 3, 3), "c": gm.Bins(0, 2, 2)}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "study.gamete"
    study = gm.Study(gm.Real(0, 9), objectives={"cost": "min"}, descriptors=BINS, store=path)
    for outputs in [(5, 0, 0, 0), (4, 0, 0, 1), (7, 1, 2, 0), (8, 1, 2, 0)]:
        study.add(outputs[0], outputs)
    return path


def test_the_heat_map_shows_the_best_over_the_other_descriptors(path):
    r = gm.load(path)
    image = r.plot(ax=canvas.offscreen()).images[0].get_array().filled(0)
    assert image.tolist() == [[4, 0], [0, 0], [0, 7]]
    curve = r.plot("archive", ax=canvas.offscreen(), descriptors=["b"]).patches[0].get_data()
    assert np.array_equal(curve.values, [4, np.nan, 7], equal_nan=True)
    with pytest.raises(ValueError, match="descriptors must be"):
        r.plot("archive", ax=canvas.offscreen(), descriptors=["z"])


def test_the_report_has_the_archive(path):
    assert "3 of 12 cells" in gm.load(path).report(path.with_suffix(".html")).read_text("utf-8")


def test_export_writes_a_row_for_each_filled_cell(path):
    written = CliRunner().invoke(app, ["export", str(path), "--archive"]).stdout
    assert [row["cost"] for row in csv.DictReader(io.StringIO(written))] == ["5.0", "4.0", "7.0"]


def test_a_study_file_takes_descriptors(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text(
        '[space]\nx = {type = "real", low = 0, high = 1}\n[objectives]\ncost = "min"\n'
        "[descriptors]\nwidth = {low = 0, high = 1, count = 4}\n"
    )
    for arguments in ["ask", str(file)], ["tell", str(file), "0", "cost=1", "width=0.6"]:
        assert CliRunner().invoke(app, arguments).exit_code == 0
    CliRunner().invoke(app, ["ask", str(file.with_suffix(".gamete"))], catch_exceptions=False)
    assert gm.load(file.with_suffix(".gamete")).archive.cells.tolist() == [2]
