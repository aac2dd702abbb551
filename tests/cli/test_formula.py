import json

import pytest
from typer.testing import CliRunner

from gamete.cli import app

ROWS = [(mass, speed) for mass in (1.5, 2, 3.25, 7, 9) for speed in (0.5, 1, 2, 4.5, 6, 8)]
LINES = [f"{mass},{speed},{mass * speed**2 / 2}" for mass, speed in ROWS]


def formula(folder, lines, *arguments):
    (folder / "data.csv").write_text("\n".join(lines))
    arguments = "formula", str(folder / "data.csv"), "--max-evals", "2000", *arguments
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_table_has_the_sheet_s_names_and_marks_one_formula(tmp_path):
    lines = formula(tmp_path, ["m,v (m/s),yield", *LINES], "--target", "yield").stdout.splitlines()
    marked, advice = (line for line in lines if line.startswith("*"))
    assert marked.endswith("1.000000  0.5*m*`v (m/s)`**2")
    assert advice == "* Use yield = 0.5*m*`v (m/s)`**2"
    assert lines.index(marked) > 1


def test_json_has_python_s_names_also_from_a_european_sheet(tmp_path):
    rows = [
        f"run {at};" + line.replace(",", ";").replace(".", ",") for at, line in enumerate(LINES)
    ]
    lines = ["Energies", "", "id;m;exit();E", *rows]
    answer = json.loads(
        formula(tmp_path, lines, "--target", "e", "--ignore", "id", "--json").stdout
    )
    assert answer["formula"] == "0.5*m*exit**2"
    assert answer["columns"] == {"m": "m", "exit": "exit()"}
    assert [entry["formula"] for entry in answer["front"] if entry["chosen"]] == [answer["formula"]]


@pytest.mark.parametrize(
    ("lines", "arguments", "cause"),
    [
        (["m,v,E", *LINES, "1,,3"], [], "line 32, column 'v': a number is missing"),
        (["m,v,E", "1,2,many", *LINES], [], "line 2, column 'E': 'many' is not a number"),
        (["id,v,E", "a,2,3", "b,3,4"], [], "--ignore 'id'"),
        (["v,v,E", *LINES], [], "2 columns are named 'v'"),
        (["m,v,F", *LINES], [], "such as ['E']: it starts ['m', 'v', 'F']"),
        (["m,v,E"], [], "no rows"),
        (["m,v,E", *LINES], ["--ignore", "m", "--ignore", "v"], "no column besides 'E'"),
        (["m,v,E", *LINES], ["--functions", "exp,sinc"], "'sinc'"),
    ],
)
def test_bad_input_is_named(tmp_path, lines, arguments, cause):
    result = formula(tmp_path, lines, "--target", "E", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
