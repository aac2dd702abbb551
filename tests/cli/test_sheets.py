"""`gamete ask --sheet`, `tell --sheet`, `add` and `amend`, as a laboratory uses them."""

import csv
import json
import shutil
import subprocess
import zipfile

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import gamete as gm
from tests.cli.test_run import gamete

STUDY = """
[space]
temp = { type = "real", low = 20, high = 80 }
dose = { type = "real", low = 0, high = 1, step = 0.05 }
salt = { type = "choice", options = ["=Na", "007", "Ké"] }
stirs = { type = "integer", low = 1, high = 9, when = { salt = "=Na" } }

[objectives]
yield = "max"

[constraints]
cost = { at_most = 10 }

[algorithm]
type = "GA"
population = 6

[run]
seed = 1
"""


class Lab:
    def __init__(self, folder):
        self.file, self.store = folder / "lab.toml", folder / "lab.gamete"
        self.sheet = folder / "runs.csv"
        self.file.write_text(STUDY, "utf-8")
        assert self.run("ask", "-n", 4, "--sheet", self.sheet).stdout.endswith("4 new, 4 pending\n")
        self.asked = [
            t["solution"] for t in json.loads(self.run("status", "--json").stdout)["pending"]
        ]
        self.rows = self.read()

    def run(self, command, *words):
        return gamete(command, self.file, *words)

    def read(self, separator=","):
        with self.sheet.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=separator))

    def save(self, separator=",", encoding="utf-8"):
        titles = list({title: 0 for row in self.rows for title in row})
        with self.sheet.open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, titles, delimiter=separator)
            writer.writeheader()
            writer.writerows(self.rows)

    def tell(self, *saved_as):
        self.save(*saved_as)
        return self.run("tell", "--sheet", self.sheet)

    def fill(self, *yields):
        for row, value in zip(self.rows, yields, strict=False):
            row |= {"yield": value, "cost": 1}

    def exported(self):
        return {row["id"]: row for row in json.loads(self.run("export", "--format", "json").stdout)}

    def yields(self):
        return {at: row["outputs"].get("yield") for at, row in self.exported().items()}

    def records(self):
        return len(list(gm.load(self.store).store.records()))


UTF8_CSV = "csv:Text - txt - csv (StarCalc):44,34,76"
OWN = {"temp": 50, "dose": 0.5, "salt": "007", "yield": 7, "cost": 2}


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_filled_rows_are_taken_once_in_any_order_and_the_rest_stay_pending(lab):
    assert list(lab.rows[0]) == ["id", "temp", "dose", "salt", "stirs", "yield", "cost"]
    lab.fill(45.5, "Failed")
    lab.rows[0]["who"], lab.rows[2]["yield"] = "=Zoë", 3
    lab.rows = [OWN, *lab.rows[::-1], OWN]
    told = lab.tell()
    assert told.stdout.splitlines()[0] == 'trial 0: yield=45.5, cost=1, who="=Zoë"'
    assert told.stdout.endswith("4 taken, 0 told before, 2 pending\n")
    assert "column 'cost': it is empty, so the row is not taken yet" in told.stderr
    assert lab.tell().stdout.endswith("0 taken, 4 told before, 2 pending\n")
    assert lab.yields() == {0: 45.5, 1: None, 2: None, 3: None, 4: 7, 5: 7}
    statuses = [row["status"] for _, row in sorted(lab.exported().items())]
    assert statuses == ["done", "failed", "pending", "pending", "done", "done"]
    assert (gm.load(lab.store).best, lab.records()) == (lab.asked[0], 4)


@pytest.mark.parametrize("form", [".15g", ".2f", ".0f", ".2E"])
def test_rounding_and_decimal_commas_change_no_setting(lab, form):
    lab.fill("45,5", "1,25", "3", "4")
    for row in lab.rows:
        row["temp"] = format(float(row["temp"]), form).replace(".", ",")
        row["dose"], row["salt"] = row["dose"].replace(".", ","), row["salt"].replace("007", "7")
    assert "in place of" not in lab.tell(";", "cp1252").stdout
    assert [row["solution"] for row in lab.exported().values()] == lab.asked
    assert lab.yields() == {0: 45.5, 1: 1.25, 2: 3, 3: 4}
    lab.run("ask", "--sheet", lab.sheet)
    assert "," in lab.read(";")[4]["temp"]


def test_settings_that_were_changed_are_recorded(lab):
    lab.fill(5)
    dose = round(abs(lab.asked[0]["dose"] - 0.05), 2)
    lab.rows[0] |= {"temp": 20, "dose": dose}
    assert f"at temp=20, dose={dose:g} in place of temp=" in lab.tell().stdout
    assert gm.load(lab.store).best == lab.asked[0] | {"temp": 20, "dose": dose}
    assert "0 taken" in lab.tell().stdout


def test_cells_that_change_after_telling_are_corrections(lab):
    lab.fill(450, 460, 47)
    lab.tell()
    lab.fill(45, "failed", 47, 48)
    lab.rows[2]["note"] = "cloudy"
    lines = lab.tell().stdout.splitlines()
    assert lines[0] == "trial 0 corrected: yield=45, cost=1; it was yield=450, cost=1"
    assert lines[1].startswith("trial 1 withdrawn")
    assert [point.value for point in gm.load(lab.store).top(9)] == [48, 47, 45]
    assert lab.exported()[0]["first_told"] == "yield=450, cost=1"
    assert lab.exported()[2]["outputs"]["note"] == "cloudy"
    lab.rows[3] |= {"yield": "", "cost": ""}
    assert "trial 3 has a result, which stays" in lab.tell().stderr


def test_an_old_sheet_does_not_undo_a_correction(lab):
    lab.fill(450)
    lab.rows.append(OWN)
    lab.tell()
    lab.run("amend", 0, "yield=45")
    lab.run("amend", 4, "yield=6")
    assert lab.tell().stderr.count("before its correction, which stays") == 2
    assert lab.yields() == {0: 45, 1: None, 2: None, 3: None, 4: 6}


def test_a_changed_row_without_an_id_is_not_added_again_but_a_repeat_elsewhere_is(lab):
    lab.rows.append(OWN)
    lab.tell()
    lab.rows[-1] = OWN | {"yield": 8}
    assert "give it the id 4" in lab.tell().stderr
    lab.rows[-1]["id"] = 4
    assert "trial 4 corrected" in lab.tell().stdout
    lab.rows, lab.sheet = [OWN | {"yield": 9}], lab.sheet.with_name("tuesday.csv")
    assert "trial 5 added" in lab.tell().stdout


def test_an_export_can_be_filled_in_and_told(lab):
    lab.run("tell", 0, "yield=1", "cost=2", "curve=[1, 2]")
    lab.run("tell", 1, "--fail", "spilt")
    lab.run("export", "-o", lab.sheet)
    lab.rows = lab.read()
    lab.rows[2] |= {"yield": 5, "cost": 1}
    assert lab.tell().stdout.startswith("trial 2: yield=5, cost=1\n")
    assert lab.records() == 3


def test_a_sheet_may_lack_the_genes_or_the_ids(lab):
    lab.fill(1, 2)
    whole, lab.rows = lab.rows, [{"ID": 0, "Yield": 1, "cost": 1}]
    lab.tell()
    lab.rows = [{k: v for k, v in row.items() if k != "id"} for row in whole]
    lab.tell()
    assert lab.yields() == {0: 1, 1: 2, 2: None, 3: None}


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("yield", "4o", "'4o' is not a number"),
        ("temp", 95, "it is 95.0, outside 20.0 to 80.0"),
        ("dose", 0.52, "it is 0.52, not a multiple"),
        ("salt", "Mg", "'Mg' is not one of"),
        ("id", 9, "the study has no trial 9"),
        ("id", 0, "trial 0 is in row 2 too"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_taken(lab, column, cell, cause):
    lab.fill(1, 2, 3)
    lab.rows[2][column], before = cell, lab.store.read_bytes()
    refused = lab.tell()
    assert (refused.exit_code, refused.stdout, lab.store.read_bytes()) == (2, "", before)
    assert f"line 4, column {column!r}: {cause}" in refused.stderr


def test_asking_again_keeps_what_was_typed_and_shows_what_was_told_elsewhere(lab):
    lab.rows[1] |= {"yield": "4o", "who": "Zoë"}
    lab.rows.append(OWN)
    lab.save()
    lab.run("tell", 0, 12.5, 1)
    lab.run("ask", "-n", 2, "--sheet", lab.sheet)
    rows = lab.read()
    assert [row["id"] for row in rows] == ["0", "1", "2", "3", "", "4", "5"]
    assert (rows[0]["yield"], rows[1]["yield"], rows[1]["who"]) == ("12.5", "4o", "Zoë")


@pytest.mark.parametrize("name", ["runs.ods", "no/runs.csv", "other.csv"])
def test_no_trial_is_asked_if_the_sheet_cannot_be_written(lab, name):
    lab.sheet.with_name("other.csv").write_text("id,temp,dose,salt\n4,30,0,007\n")
    assert lab.run("ask", "--sheet", lab.sheet.parent / name).exit_code == 2
    assert list(lab.exported()) == [0, 1, 2, 3]


def test_a_workbook_keeps_its_formulas_and_its_other_worksheets(lab):
    path = lab.sheet.with_suffix(".xlsx")
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Protocol").write("A1", "Stir well")
        sheet = book.add_worksheet("Runs")
        sheet.write_column("A1", ["May", None, "id", 0])
        sheet.write_row("B3", ["temp", "dose", "salt", "yield", "cost"])
        sheet.write_row("B4", [round(lab.asked[0]["temp"]), None, None, None, 1])
        sheet.write_formula("E4", "=40+5", value=45)
        sheet.write_blank("B6", None, book.add_format({"bold": True}))
    lab.run("ask", "-n", 0, "--sheet", path)
    book = CalamineWorkbook.from_path(path)
    assert book.get_sheet_by_name("Protocol", load_merged_cells=False).to_python() == [
        ["Stir well"]
    ]
    rows = book.get_sheet_by_name("Runs", load_merged_cells=False).to_python()
    assert [row[:4] for row in rows[4:]] == [
        [at, x["temp"], x["dose"], x["salt"]] for at, x in enumerate(lab.asked) if at
    ]
    with zipfile.ZipFile(path) as parts:
        assert b"<f>40+5</f>" in parts.read("xl/worksheets/sheet2.xml")
    lab.run("tell", "--sheet", path)
    r = gm.load(lab.store)
    assert (r.value, r.best["temp"]) == (45, round(lab.asked[0]["temp"]))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_a_sheet_that_libreoffice_has_saved(lab, tmp_path):
    def saved(path, form):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        options = "--headless", "--convert-to", form, "--outdir", tmp_path / "saved"
        subprocess.run(["soffice", profile, *options, path], check=True, timeout=120)
        return tmp_path / "saved" / f"runs.{form.partition(':')[0]}"

    lab.run("ask", "-n", 0, "--sheet", path := tmp_path / "runs.xlsx")
    lab.run("tell", 0, 12.5, 1)
    lab.run("ask", "-n", 8, "--sheet", path := saved(path, "xlsx"))
    lab.sheet, asked = saved(path, UTF8_CSV), [row["solution"] for row in lab.exported().values()]
    lab.rows = lab.read()
    lab.fill(12.5, *range(11))
    assert lab.tell().stdout.endswith("11 taken, 1 told before, 0 pending\n")
    assert [row["solution"] for row in lab.exported().values()] == asked


def test_tell_add_amend_and_withdraw_say_what_they_understood(lab):
    assert lab.run("tell", 0, 450, 2).stdout == "trial 0: yield=450, cost=2\n"
    assert lab.run("add", *(f"{k}={v}" for k, v in OWN.items()), "lot=A").stdout == (
        'trial 4 added: yield=7, cost=2, lot="A", at temp=50, dose=0.5, salt="007"\n'
    )
    assert lab.run("status").stdout.startswith("yield: 450\ncost: 2\nbest: {")
    assert lab.run("amend", 0, "yield=4.5").stdout.startswith(
        "trial 0 corrected: yield=4.5, cost=2"
    )
    lab.run("amend", 4, "temp=51")
    r = gm.load(lab.store)
    assert (r.best["temp"], r.outputs) == (51, {"yield": 7, "cost": 2, "lot": "A"})
    assert "trial 4 withdrawn" in lab.run("tell", 4, "--fail", "wrong jar").stdout
    lab.run("amend", 1, '{"temp": 33, "yield": 5, "cost": 0}')
    assert gm.load(lab.store).best == lab.asked[1] | {"temp": 33}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tell", 0, 1, 1], "told already. Use `gamete amend`"),
        (["tell"], "give a trial's id and outputs, or else --sheet"),
        (["amend", 0, "yeild=4"], "Did you mean 'yield'?"),
        (["amend", 0, "temp=5"], "'temp': it is 5.0, outside"),
        (["add", "temp=30", "salt=Ké", "yield=1", "cost=1"], "give 'dose'"),
        (["add", "temp=30", "dose=0", "salt=Ké", "yield=1"], "'cost'"),
    ],
)
def test_a_slip_on_the_command_line_changes_nothing(lab, words, message):
    lab.run("tell", 0, 450, 2)
    refused = lab.run(*words)
    assert (refused.exit_code, message in refused.stderr, lab.records()) == (2, True, 1)


def test_a_study_file_knows_a_sheet_beside_it(tmp_path):
    (tmp_path / "old.csv").write_text(
        "temp,dose,salt,yield,cost\n30,0,Ké,5,1\n90,0,Ké,9,1", "utf-8"
    )
    (file := tmp_path / "lab.toml").write_text(f'{STUDY}known = "old.csv"', "utf-8")
    for _ in range(2):
        assert gamete("ask", file).stderr.startswith("gamete: 1 of 2 known results lie outside")
    assert gm.load(tmp_path / "lab.gamete").to_frame()["yield"].tolist() == [5]
