import bz2
import gzip
import lzma
import tracemalloc

import pytest

import gamete as gm
from gamete.files import delimited
from gamete.files import text as source


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" \n", {}, "line 1: the file is empty"),
        ("Dear Sir,\n", {}, "no format that Gamete recognises; name one with --format: .*tsplib"),
        ("x,y\n1,2\n", {"index": 1}, "the option 'index' does not apply to a csv file"),
        ("x,y\n1,2\n", {"encoding": "rot13"}, "cannot be read with the encoding 'rot13'"),
        ("x,y\n" + "1,2\n" * 3, {}, "more than the limit of 3 rows"),
        ("PK\3\4\24\0", {}, "cannot be read as a workbook"),
        ("\0\1\2\0\0\3x", {}, "is not plain text"),
        ("x,y\n1,2\n" * 20, {}, "over the limit"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, monkeypatch, text, options, message):
    monkeypatch.setattr(source, "MAX_BYTES", 100)
    monkeypatch.setattr(delimited, "MAX_ROWS", 3)
    (tmp_path / "letter").write_text(text)
    with pytest.raises(gm.InputError, match=f"letter.*{message}"):
        gm.problems.load(tmp_path / "letter", **options)


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_a_packed_file_is_read_within_the_limit(tmp_path, monkeypatch, suffix, packer):
    monkeypatch.setattr(source, "MAX_BYTES", 1_000)
    path, whole = tmp_path / f"roads.csv.{suffix}", packer.compress(b"0,2\n3,0\n")
    path.write_bytes(whole)
    assert gm.problems.load(path)([0, 1]) == 5
    for data, message in [
        (whole[:-9], "cannot be read"),
        (whole[:10] + b"\xff" * 40, "cannot be read"),
        (packer.compress(b"0" * 1_001), "is over the limit"),
    ]:
        path.write_bytes(data)
        with pytest.raises(gm.InputError, match=f"roads.*{message}"):
            gm.problems.load(path)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("tsplib", "DIMENSION: 1000000\nEDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 0 0"),
        (
            "tsplib",
            "DIMENSION: 10000\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
            "EDGE_WEIGHT_SECTION\n1",
        ),
        ("qaplib", "2000\n1 2"),
        ("knapsack", "10000\n100000 10 0\n1 2"),
        ("cnf", "p cnf 10000000 50000000\n1 0"),
    ],
)
def test_a_size_that_a_file_only_claims_takes_no_memory(tmp_path, format, text):
    (tmp_path / "short").write_text(text)
    tracemalloc.start()
    try:
        with pytest.raises(gm.InputError, match=r"calls for|the file ends|the header says"):
            gm.problems.load(tmp_path / "short", format=format)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "none.tsp", tmp_path):
        with pytest.raises(gm.InputError, match=f"{path.name}: cannot be read"):
            gm.problems.load(path)


def test_a_format_settles_a_file(tmp_path):
    (tmp_path / "roads").write_text("0,2\n3,0\n")
    assert gm.problems.load(tmp_path / "roads", format="csv")([0, 1]) == 5
    with pytest.raises(ValueError, match=r"format must be one of .* not 'xls'"):
        gm.problems.load(tmp_path / "roads", format="xls")


def test_solve_ends_by_itself_though_a_target_is_out_of_reach():
    tour = gm.problems.Tour([(0, 0), (3, 4)])
    result = gm.solve(tour, target=1)
    assert (result.value, result.stop_reason) == (10, "patience")


def test_solve_takes_only_a_problem():
    with pytest.raises(TypeError, match=r"gm\.problems\.load\(path\), not 'a\.tsp'"):
        gm.solve("a.tsp")
