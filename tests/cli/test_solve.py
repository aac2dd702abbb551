import csv
import itertools
import json
import math
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

import gamete as gm
from gamete.cli import app

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.tsp"


def solve(*arguments):
    return CliRunner().invoke(app, ["solve", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def stops(tmp_path):
    (tmp_path / "stops.csv").write_text("name,x,y\nB,1,0\n=D(),7,0\nA,0,0\nC,3,0\n")
    return tmp_path / "stops.csv"


def test_json_has_a_tour_of_that_length_and_a_seed_repeats_it():
    first = json.loads(solve(SAMPLE, "--json", "--max-evals", 3_000).stdout)
    again = json.loads(
        solve(SAMPLE, "--json", "--max-evals", 3_000, "--seed", first["seed"]).stdout
    )
    points = [tuple(map(int, line.split()[1:])) for line in SAMPLE.read_text().splitlines()[6:-1]]
    route = [points[city] for city in first["solution"]]
    legs = itertools.pairwise(route + route[:1])
    assert first["value"] == sum(int(math.dist(*leg) + 0.5) for leg in legs)
    assert sorted(first["solution"]) == list(range(200))
    assert first["evaluations"] == 3_000
    assert {**first, "seconds": 0} == {**again, "seconds": 0}


@pytest.mark.parametrize(("option", "value"), [("max_time", 0.01), ("target", 10**6)])
def test_each_budget_stops_the_run(option, value):
    printed = solve(SAMPLE, "--json", "--" + option.replace("_", "-"), value).stdout
    assert json.loads(printed)["stop_reason"] == option


def test_an_open_route_from_a_named_start_is_printed_and_saved(stops):
    output = stops.with_name("route.csv")
    printed = solve(stops, "--start", "b", "--open", "--output", output).stdout
    assert printed.startswith("route: B > A > C > =D()\nvalue: 8\n")
    assert list(csv.reader(output.read_text("utf-8-sig").splitlines()))[1:] == [
        ["1", "B", "0", "1", "1", "0"],
        ["2", "A", "2", "3", "0", "0"],
        ["3", "C", "3", "4", "3", "0"],
        ["4", "'=D()", "1", "", "7", "0"],
    ]


CUSTOMERS = """Kunde;Phone;lat;lon;Demand
Café;+49 89 1;0;10,5;3
=Home;007;0;11,5;1
Depot;;0;9,5;0
Far;12;0;12,5;2
"""
DEGREE = math.pi / 180 * 6371.0088


def test_a_saved_route_keeps_the_columns_the_separator_and_the_unit(stops):
    stops.write_bytes(CUSTOMERS.encode("cp1252"))
    output = stops.with_name("route.csv")
    ended = solve(stops, "--start", "Depot", "--end", "=Home", "--output", output)
    assert ended.stdout.startswith("route: Depot > Café > Far > =Home\nvalue: 444.78")
    assert " km\n" in ended.stdout
    assert "line 1: the route ignores 'Demand'" in ended.stderr
    header, *rows = csv.reader(output.read_text("utf-8-sig").splitlines(), delimiter=";")
    assert ";".join(header) == "stop;Kunde;position;distance to next (km);Phone;lat;lon;Demand"
    assert rows[1][:3] + rows[1][4:] == ["2", "Café", "0", "'+49 89 1", "0", "10,5", "3"]
    assert float(rows[1][3].replace(",", ".")) == pytest.approx(2 * DEGREE)

    again = stops.with_name("again.csv")
    solve(output, "--start", "Depot", "--end", "=Home", "--output", again)
    lines = again.read_text("utf-8-sig").splitlines()
    assert (lines[0], lines[4]) == (";".join(header), "4;'=Home;3;;007;0;11,5;1")


def test_a_route_is_saved_as_a_workbook(stops):
    stops.write_text(CUSTOMERS, "utf-8")
    output = stops.with_name("route.xlsx")
    ended = solve(stops, "--json", "--start", "Depot", "--end", "=Home", "--output", output)
    assert json.loads(ended.stdout)["unit"] == "km"
    last = openpyxl.load_workbook(output).active[5]
    assert [cell.value for cell in last[:7]] == [4, "=Home", 1, None, "007", 0, 11.5]
    assert last[1].data_type == "s"


def test_stops_that_no_route_joins_are_refused(stops):
    stops.write_text("from,to,km\nHub,A,1\nHub,B,1\nHub,C,1\n")
    ended = solve(stops, "--output", stops.with_name("route.csv"))
    assert (ended.exit_code, ended.stdout) == (2, "")
    assert "no route was found" in ended.stderr
    assert not stops.with_name("route.csv").exists()


def test_a_tsplib_tour_counts_from_one(stops):
    output = stops.with_name("route.tour")
    order = json.loads(solve(stops, "--json", "--output", output).stdout)["solution"]
    listed = output.read_text().split("TOUR_SECTION")[1].split()
    assert listed == [*(str(city + 1) for city in order), "-1", "EOF"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--start", "E"], "stops.csv: start must name one stop"),
        (["--format", "tsplib"], "stops.csv, line 5: DIMENSION is missing"),
        (["--max-time", "0"], "max_time must be"),
        (["--output", "stops.csv"], "would overwrite the problem"),
        (["--output", "none/route.csv"], "cannot be written"),
        (["--output", "route.pdf"], "must end in .csv"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(stops, monkeypatch, arguments, message):
    monkeypatch.chdir(stops.parent)
    before, ended = stops.read_text(), solve(stops, *arguments)
    assert (ended.exit_code, ended.stdout, ended.stderr.count("\n")) == (2, "", 1)
    assert message in ended.stderr
    assert stops.read_text() == before


def test_a_store_resumes_its_own_problem_and_no_other(stops):
    options = "--json", "--store", stops.with_name("run.gamete")
    first = json.loads(solve(stops, *options, "--max-evals", 3).stdout)
    again = json.loads(solve(stops, *options, "--max-evals", 5).stdout)
    assert (again["seed"], again["evaluations"]) == (first["seed"], 5)
    stops.write_text(stops.read_text().replace("7", "8"))
    assert "it holds another problem" in solve(stops, *options).stderr


def test_an_encoding_can_be_named(stops):
    stops.write_bytes("name,x,y\nŁódź,0,0\n".encode("cp1250"))
    assert json.loads(solve(stops, "--json", "--encoding", "cp1250").stdout)["names"] == ["Łódź"]


def test_ctrl_c_prints_the_best_so_far_and_exits_with_130(stops, monkeypatch):
    def press(view):
        raise KeyboardInterrupt

    real = gm.solve
    monkeypatch.setattr(gm, "solve", lambda *given, **more: real(*given, **more, callback=press))
    ended = solve(stops, "--json")
    assert (ended.exit_code, json.loads(ended.stdout)["value"]) == (130, 14)


def test_help_loads_neither_numpy_nor_numba():
    command = [sys.executable, "-X", "importtime", "-m", "gamete", "--help"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "solve" in ended.stdout
    assert "numpy" not in ended.stderr
    assert "numba" not in ended.stderr
