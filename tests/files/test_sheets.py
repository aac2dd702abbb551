import csv
import math
import random
import zipfile

import openpyxl
import pytest

import gamete as gm
from gamete.files import workbook
from gamete.files.cells import Dialect
from gamete.files.table import read_table
from gamete.files.text import TextFile
from gamete.files.writing import write_sheet
from tests.files.workbooks import ods, xlsx


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / "runs.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "runs.csv", ["id", "v"])

    return write_and_read


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("word", ["Café", "Évry", "Genève", "São", "Ærø", "5€", "25°C", "µg", "à"])
@pytest.mark.parametrize("padding", [0, 50_000])
def test_text_is_decoded(tmp_path, encoding, word, padding):
    text = "name,x\n" + "a,100\n" * padding + f"{word},1\n"
    assert TextFile.decode(tmp_path, text.replace("\n", "\r\n").encode(encoding)).text == text


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("id,v\n1,1.234\n2,3", [1.234, 3]),
        ("id,v\n1,1.200\n2,3.400", [1.2, 3.4]),
        ("id;v\n1;1,234\n2;3", [1.234, 3]),
        ("id\tv\n1\t1.200\n2\t500\n3\t2,5", [1200, 500, 2.5]),
        ("id\tv\n1\t1.200\n2\t500\n3\t2.5", [1.2, 500, 2.5]),
        ("id\tv\n1\t1.200\n2\t1.200.000", [1200, 1_200_000]),
        ("id;v;w\n1;1.200;0,5\n2;500;1", [1200, 500]),
        ("id;v;w\n1;1.200;0.5\n2;500;1", [1.2, 500]),
        ('id,v,w\n1,"1,200",0.5', [1200]),
        ("id;v\n1;1 200,5\n2;−1'000\n3;1E-03", [1200.5, -1000, 0.001]),
        ("Runs of May 3, 2024, in full\n\nv;ID\n1,5;1\n;\nv;ID\n2,5;2", [1.5, 2.5]),
        ("id,tags,v\n1,a;b;c,4\n2,a;b;c,5", [4, 5]),
        ("id,tags,v\n1,1;2;3,4\n2,4;5;6,5", [4, 5]),
    ],
)
def test_a_decimal_mark_is_settled_by_the_rest_of_the_file(read, text, values):
    table = read(text)
    assert table.numbers(table.column("v")).tolist() == values


@pytest.mark.parametrize("separator", "\t;,|")
@pytest.mark.parametrize("number", ["1.200", '"1,200"', "1.275", '"1,275"'])
def test_a_number_that_reads_two_ways_is_refused(read, separator, number):
    table = read("id|v\n1|500\n2|#\n".replace("|", separator).replace("#", number))
    with pytest.raises(gm.InputError, match=r"line 3, column 'v': .* could be 1\.2\d* or 12\d\d"):
        table.numbers(1)


def test_a_blank_is_a_number_only_if_it_is_given_a_value(read):
    table = read("id,v\n1\n2,Failed\n3,4")
    assert table.numbers(1, {"": -1, "failed": math.inf}).tolist() == [-1, math.inf, 4]
    with pytest.raises(gm.InputError, match="line 2, column 'v': a number is missing"):
        table.numbers(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "no row is a header such as"),
        ("id,w\n1,2", "line 1: no column is named 'v'"),
        ("id,v,v\n1,2,3", "line 1: 2 columns are named 'v'"),
        ('id,v\n1,"a\n2,b', "line 2: a quotation mark is not closed"),
        ("id,v\n1,2,5", "line 2: there are 3 cells"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(gm.InputError, match=message):
        read(text).column("v")


@pytest.mark.parametrize("make", [lambda path, rows: xlsx(path, Notes=[["Hi"]], May=rows), ods])
def test_a_workbook_has_exact_numbers_and_names_its_cells(tmp_path, make):
    rows = [["Title"], ["id", "v", "w"], [1, 1.234, "x"], [2, "2,5", 1], [3, 500, 1]]
    table = read_table(make(tmp_path / "book", rows), ["id", "v"])
    assert (table.cells(0), table.numbers(1).tolist()) == (["1", "2", "3"], [1.234, 2.5, 500])
    with pytest.raises(gm.InputError, match="book, sheet 'May', row 3, column 'w': 'x' is not"):
        table.numbers(2)


def test_two_worksheets_that_fit_are_refused_unless_one_is_hidden(tmp_path):
    rows = [["id"], [1]]
    assert read_table(xlsx(tmp_path / "book", a=rows, hidden=rows), ["id"]).sheet.name == "a"
    with pytest.raises(gm.InputError, match="the sheets 'a' and 'b' both"):
        read_table(xlsx(tmp_path / "book", a=rows, b=rows), ["id"])


def test_a_small_file_cannot_ask_for_much_memory(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CV900000"] = "id", 1
    book.save(tmp_path / "far.xlsx")
    for path in (tmp_path / "far.xlsx", ods(tmp_path / "far.ods", [[1] * 100], repeats=900_000)):
        with pytest.raises(gm.InputError, match="spans 90,000,000 cells"):
            read_table(path, ["id"])
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("xl/sharedStrings.xml", " " * 2 * 10**6)
    with pytest.raises(gm.InputError, match="over the limit of 1 MB when it is unpacked"):
        read_table(tmp_path / "bomb.xlsx", ["id"])


def test_a_damaged_workbook_is_an_input_error(tmp_path):
    path, rng, refused = xlsx(tmp_path / "book", a=[["id"], [1]]), random.Random(0), 0
    whole = path.read_bytes()
    for _ in range(200):
        at = rng.randrange(4, len(whole))
        path.write_bytes(whole[:at] + rng.randbytes(2) + whole[at + rng.choice([2, 2, 10**6]) :])
        try:
            assert read_table(path, ["id"]).cells(0) == ["1"]
        except gm.InputError:
            refused += 1
    assert refused > 100


TEXTS = ["=1+1", "+49 89", "-x", "@A1", "'=a", "'a", "007", 'a;b,"c"\nd', "東京", "{=A1}"]
TEXTS += ["http://a.b", "<r><t>a</t></r>", "_x0041_", "a\x01b", "-5"]
NUMBERS = [0.1 + 0.2, -1.234, 1e-300, 500.0, 1e22, -3]


@pytest.mark.parametrize("dialect", [Dialect(), Dialect(";", ","), Dialect("\t", ".")])
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.XLSX"])
def test_what_is_written_is_read_back(tmp_path, name, dialect):
    def back(cells):
        write_sheet(tmp_path / name, [["id", "=v"], *enumerate(cells)], dialect)
        return read_table(tmp_path / name, ["id", "=v"])

    assert back([*TEXTS, None, 2**70]).cells(1) == [*TEXTS, "", str(2**70)]
    assert back(NUMBERS).numbers(1).tolist() == NUMBERS
    assert back([1.234, 500]).numbers(1).tolist() == [1.234, 500]
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_no_text_becomes_a_formula(tmp_path):
    texts = ["=1+1", "+A1", "-A1", "@A1", "\t=A1", " =A1"]
    write_sheet(tmp_path / "a.csv", [texts, [-1.5]])
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [[f"'{text}" for text in texts], ["-1.5"]]
    write_sheet(tmp_path / "a.xlsx", [texts])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[1]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_a_write_that_fails_leaves_the_older_file(tmp_path):
    (tmp_path / "a.xlsx").write_text("older")
    with pytest.raises(ValueError, match=r"a\.xlsx: cannot be written: row 2, column 1 is beyond"):
        write_sheet(tmp_path / "a.xlsx", [["id"], ["x" * 40_000]])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
