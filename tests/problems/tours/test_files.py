"""The two readers: TSPLIB, and spreadsheets."""

import itertools
import random

import numpy as np
import pytest

import gamete as gm
from gamete.problems import Tour
from tests.files.workbooks import ods, xlsx

CITIES = """NAME : box
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 0 30
3 40 30
4 40 0
EOF
"""
FIXED = CITIES.replace("NODE", "FIXED_EDGES_SECTION\n1 3\n-1\nNODE")
MATRIX = [[0, 12, 13, 14], [12, 0, 23, 24], [13, 23, 0, 34], [14, 24, 34, 0]]
STOPS = "name,x,y\nMill,0.5,0\nCafé,1200.25,3\nPier,-4,3.5\n"
TABLE = ",Mill,Café,Pier\nMill,0,1.5,2\nCafé,3,0,4\nPier,5,6,0\n"


def explicit(layout, numbers, kind="TSP"):
    rows = "\n".join(" ".join(map(str, numbers[at : at + 3])) for at in range(0, len(numbers), 3))
    head = f"TYPE: {kind}\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout} "
    return f"{head}\nEDGE_WEIGHT_SECTION\n{rows}\nDISPLAY_DATA_SECTION\n1 5 5\nEOF\n"


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, name="stops.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return gm.problems.load(tmp_path / name, **options)

    return write_and_load


def legs(tour):
    """The length of each order of the stops."""
    return [tour(order) for order in itertools.permutations(range(tour.space.size))]


@pytest.mark.parametrize(
    "text",
    [
        CITIES,
        CITIES.replace("EOF\n", ""),
        CITIES.replace("\nEOF\n", ""),
        CITIES.replace("EOF\n", "  EOF"),
        CITIES.replace(" : ", ": ").replace("\n", " \r\n"),
        CITIES.replace("TSP", "TSP (M.~Someone)").replace("1 0 0", "0001\t0.0e+00 0"),
        "\ufeffA title\n\n" + CITIES.lower().replace("\n", "\n\n"),
        CITIES.replace("box", "b\xf6x").encode("latin-1"),
    ],
)
def test_tsplib_files_as_they_really_are(load, text):
    tour = load(text, "box")
    assert (tour([0, 1, 2, 3]), tour([0, 2, 1, 3]), tour.direction) == (140, 180, "min")


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", [n or 9999 for row in MATRIX for n in row]),
        *((name, [12, 13, 14, 23, 24, 34]) for name in ("UPPER_ROW", "LOWER_COL")),
        *((name, [12, 13, 23, 14, 24, 34]) for name in ("LOWER_ROW", "UPPER_COL")),
        ("UPPER_DIAG_ROW", [0, 12, 13, 14, 0, 23, 24, 0, 34, 0]),
        ("LOWER_DIAG_COL", [0, 12, 13, 14, 0, 23, 24, 0, 34, 0]),
        ("LOWER_DIAG_ROW", [0, 12, 0, 13, 23, 0, 14, 24, 34, 0]),
        ("UPPER_DIAG_COL", [0, 12, 0, 13, 23, 0, 14, 24, 34, 0]),
    ],
)
def test_every_matrix_layout(load, layout, numbers):
    assert load(explicit(layout, numbers), "m.tsp").metric.table.tolist() == MATRIX


def test_an_asymmetric_file_runs_from_row_to_column(load):
    tour = load(explicit("FULL_MATRIX", [2**n for n in range(16)], "ATSP"), "m.atsp")
    assert tour([0, 1, 2, 3]) == 2**1 + 2**6 + 2**11 + 2**12


def test_a_fixed_edge_is_honoured_whatever_the_order_of_the_cities(load):
    tour = load(FIXED.replace("1 0 0\n2 0 30", "2 0 30\n1 0 0"), "box.tsp")
    assert gm.solve(tour, seed=1).value == 50 + 30 + 50 + 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CITIES.replace("4 40 0\n", ""), "line 8: .* has 3 cities, and DIMENSION calls for 4"),
        (CITIES.replace(": 4", ": 3"), "line 9: .* has 4 cities"),
        (CITIES[: CITIES.index(" 0\nEOF")], "line 9: a city needs its number and 2 coordinates"),
        (CITIES[: CITIES.index("NODE")], "line 4: the file ends without NODE_COORD_SECTION"),
        (CITIES.replace("3 40", "2 40"), "line 8: 2 is the number of an earlier city"),
        (CITIES.replace("3 40", "7 40"), "line 8: 7 is not a city number"),
        (CITIES.replace("3 40", "3 forty"), "line 8: 'forty' .* is not a number"),
        (CITIES.replace("3 40", "3 nan"), "line 8: nan is not within"),
        (CITIES.replace(": 4", ": 1000001"), "line 3: .* limit of 1,000,000"),
        (CITIES.replace("DIMENSION : 4\n", ""), "line 4: DIMENSION is missing"),
        (CITIES.replace("TSP", "CVRP"), "line 2: TYPE must be TSP or ATSP"),
        (CITIES.replace("EUC_2D", "XRAY1"), "line 4: .* 'XRAY1' is not supported"),
        (FIXED.replace("1 3", "1 5"), "line 6: 5 is not the number of a city"),
        (FIXED.replace("1 3", "1 3\n3 2\n2 1"), "line 8: this fixed edge closes a loop"),
        (explicit("UPPER_ROW", [1] * 5), "line 7: .* has 5 numbers, and DIMENSION calls for 6"),
        (explicit("UPPER_ROW", [1, 1, 1, 1, -2, 1]), "line 7: -2 is not a distance"),
        (explicit("FULL_MATRIX", range(16)), "line 6: 1 differs from the way back"),
        (explicit("UPPER_ROW", []).replace(": 4", ": 10001"), "line 2: .* limit of 10,000"),
    ],
)
def test_a_bad_tsplib_file_is_refused_at_its_line(load, text, message):
    with pytest.raises(gm.InputError, match=rf"bad\.tsp, {message}"):
        load(text, "bad.tsp")


FORMS = [
    lambda text: text,
    lambda text: text.replace(",", ";").replace(".", ","),
    lambda text: text.replace(",", "\t"),
    lambda text: text.encode("cp1252"),
    lambda text: "sep=;\n" + text.replace(",", ";"),
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: text.replace("é", "e\N{COMBINING ACUTE ACCENT}", 1),
    lambda text: text.replace("name,x,y", " Name , X (m) , Y (m)"),
    lambda text: text.replace("\n", "\n,,\n\n"),
    lambda text: "Round of 3 May,,\n\n" + text,
    lambda text: text.replace("\n", ",note\n").replace("Pier,", '"Pier",'),
    lambda text: "".join("," + line for line in text.splitlines(keepends=True)),
    lambda text: text.replace("1200.25", '"1,200.25"'),
]


@pytest.mark.parametrize("form", FORMS)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(load, form):
    stops, table = load(form(STOPS)), load(form(TABLE))
    assert stops.names == table.names == ["Mill", "Café", "Pier"]
    assert legs(stops) == legs(Tour([(0.5, 0), (1200.25, 3), (-4, 3.5)]))
    assert table.metric.table.tolist() == [[0, 1.5, 2], [3, 0, 4], [5, 6, 0]]


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Café"), ("cp1250", "Łódź")])
def test_a_named_encoding_is_used(load, encoding, name):
    assert load(STOPS.replace("Café", name).encode(encoding), encoding=encoding).names[1] == name


@pytest.mark.parametrize(
    "text",
    [
        "0,5,7\n5,0,3\n7,3,0",
        "a,b,c\n0,5,7\n5,0,3\n7,3,0",
        "a,0,5,7\nb,5,0,3\nc,7,3,0",
        ",1,2,3\n1,0,5,7\n2,5,0,3\n3,7,3,0",
        "km,C,A,B\na,7,-,5\nb,3,5,-\nc,-,7,3",
        "c,b,a,km\n7,5,0,a\n3,0,5,b\n0,3,7,c",
        ",x,y,z\nx\ny,5\nz,7,3",
        "a,b,c\na,0,5,7\nb,,0,3\nc,,,0",
    ],
)
def test_the_forms_of_a_distance_table(load, text):
    assert load(text).metric.table.tolist() == [[0, 5, 7], [5, 0, 3], [7, 3, 0]]


@pytest.mark.parametrize(
    "text",
    ["Lng;City;LAT\n-10.125;a;0\n79.875;b;0", "lat,longitude\n0° N,10.125 W\n0,79.875°E"],
)
def test_latitude_and_longitude_give_kilometres(load, text):
    assert load(text, open=True)([0, 1]) == pytest.approx(np.pi / 2 * 6371.0088)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,2\nb,3,4\nc,5,6\nd,7,8", "line 1: expected a header with x and y"),
        ("a,1,2\nb,3,4", "line 1: .* with 0 on its diagonal"),
        ("x,y,lat,lon\n1,2,3,4", "line 1: there are both x, y and latitude"),
        ("x,y,X\n1,2,3", "line 1: both 'x' and 'X' could be the x"),
        ("name,x,y", "line 1: there must be 1 to"),
        ("name,x,y\na,1,5,2,5", "line 2: there are 5 cells, and the header has 3"),
        ("name,x,y\na,1,2\nb,3", "line 3, column 'y': a number is missing"),
        ("name;x;y\na;1.234;2", "line 2, column 'x': '1.234' could be 1.234 or 1234"),
        (
            "name;x;y\na;1,5;2,5\nb;1.5;2",
            "line 3, column 'x': '1.5' is not a number with the same decimal",
        ),
        ("name,lat,lon\na,120,40", "line 2, column 'lat': the latitude 120 is not within"),
        (STOPS + "Total,1196.75,6.5", "line 5: is this a stop or a row of totals"),
        (TABLE.replace("Pier,5,6,0\n", ""), "line 1: a row is missing"),
        (TABLE.replace("Pier,5", "Peer,5"), "line 1: no column is named 'Peer'"),
        (TABLE.replace("5,6", ",6"), "line 4, column 'Mill': a number is missing"),
        (",5,7\n5,,3\n7,3,", "line 1: are these names or distances"),
        ("0,0,0\n5,0,0\n7,3,0", "line 1: one half of the table is all 0"),
    ],
)
def test_an_ambiguous_spreadsheet_is_refused_with_its_cause(load, text, message):
    with pytest.raises(gm.InputError, match=rf"stops\.csv, {message}"):
        load(text)


DEBRIS = ["", "", "\n", " ", ",", ";", '"', "-1", "0", "1", "9" * 30, "1e999", "nan", ".", "x", ":"]


@pytest.mark.parametrize(
    "text", [FIXED, explicit("UPPER_ROW", range(6)), STOPS, TABLE, "0,5\n5,0", "lat,lon\n1 N,2"]
)
def test_any_damage_gives_a_problem_or_a_clear_error(load, text):
    rng, kind, outcomes = random.Random(0), "tsplib" if "DIMENSION" in text else "csv", set()
    for _ in range(200):
        damaged = text
        for _ in range(rng.randint(1, 3)):
            at, line = rng.randrange(len(damaged) + 1), rng.choice(text.splitlines(keepends=True))
            damaged = damaged[:at] + rng.choice([*DEBRIS, line]) + damaged[at + rng.randrange(4) :]
        try:
            tour = load(damaged, format=kind, open=rng.random() < 0.5)
        except gm.InputError as error:
            outcomes.add(f"{len(str(error).splitlines())} line")
            continue
        result = gm.solve(tour, max_evals=8, seed=0)
        assert sorted(result.best) == list(range(tour.space.size))
        assert result.value == tour(result.best) < np.inf
        outcomes.add("solved")
    assert outcomes == {"1 line", "solved"}


@pytest.mark.parametrize(
    ("header", "first", "second", "names"),
    [
        ("Company,City", "Acme,Ulm", "Bolt,Kiel", ["Acme", "Bolt"]),
        ("City name,Company", "Ulm,Acme", "Kiel,Bolt", ["Acme", "Bolt"]),
        ("Bäckerei,City", "Acme,Ulm", "Bolt,Kiel", ["Acme", "Bolt"]),
        ("City,Bäckerei", "Ulm,Acme", "Ulm,Bolt", ["Acme", "Bolt"]),
        (",Kunde", "0,Acme", "1,Bolt", ["Acme", "Bolt"]),
        ("Notes,Town", "ring twice,Ulm", "dog,Kiel", ["Ulm", "Kiel"]),
        ("Company,Name", "Acme,7", "Bolt,8", ["7", "8"]),
        ("id,notes", "7,", "8,", ["7", "8"]),
    ],
)
def test_the_column_that_names_the_stops(load, header, first, second, names):
    assert load(f"{header},Lat,Lon\n{first},48,10\n{second},54,10").names == names


@pytest.mark.parametrize(
    "text",
    [
        'name,where\na,"0.0, -10.125"\nb,"0, 79.875"',
        "name,coordinates\na,0.0, -10.125\nb,0.0, 79.875",
        "name;Koordinaten;phone\na;0.0, -10.125;089 1234\nb;0.0,79.875;089 1235",
        "Lat/Long;name\n0,0, -10,125;a\n0,0, 79,875;b",
        "name\tlon, lat\na\t(-10.125, 0.0)\nb\t(79.875, 0.0)",
        "name;GPS\na;0.0° N, 10.125° W\nb;0.0° N, 79.875° E".encode("cp1252"),
    ],
)
def test_a_pair_of_coordinates_in_one_cell(load, text):
    tour = load(text, open=True)
    assert (tour.names, tour.unit) == (["a", "b"], "km")
    assert tour([0, 1]) == pytest.approx(np.pi / 2 * 6371.0088)


@pytest.mark.parametrize("form", FORMS[:6])
def test_a_list_of_distances(load, form):
    tour = load(
        form("From,To,Minutes,km\nMill,Café,9,1.5\nPier,mill,9,2\nCafé,Pier,9,4\nCafé,Mill,9,3")
    )
    assert (tour.names, tour.unit) == (["Mill", "Café", "Pier"], "km")
    assert tour.metric.table.tolist() == [[0, 1.5, 2], [3, 0, 4], [2, 4, 0]]


def test_a_list_may_have_the_coordinates_of_both_ends(load):
    tour = load("from,from lat,from lon,to,to lat,to lon,miles\na,1,2,b,3,4,7")
    assert (tour([0, 1]), tour.unit) == (14, "miles")


@pytest.mark.parametrize(("corner", "unit"), [("Drive (min)", "min"), ("Joe's", None), ("", None)])
def test_the_corner_of_a_table_gives_its_unit(load, corner, unit):
    assert load(corner + TABLE).unit == unit


def test_a_route_avoids_the_roads_that_are_missing(load):
    table = ",a,b,c,d\na,inf,9,inf,9\nb,9,inf,9,1\nc,inf,9,inf,9\nd,9,1,9,inf"
    with pytest.warns(UserWarning, match="without a distance: 1, such as 'a' and 'c'"):
        listed = load("from,to,km\na,b,9\nb,c,9\nc,d,9\nd,a,9\nb,d,1")
    for tour in (load(table), load(table.replace("inf", "∞"), "roads.txt"), listed):
        assert (gm.solve(tour, seed=1).value, tour([0, 2, 1, 3])) == (36, np.inf)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ta\tb\tc\na\t0\t500\t1.200\nb\t500\t0\t400\nc\t1.200\t400\t0", "could be 1.2 or 1200"),
        ("from,to,km\na,b,1\na,b,2", "line 3, column 'km': an earlier row gives this leg as 1"),
        ("from,to,km,miles\na,b,8,5", "both 'km' and 'miles' could be the distance"),
        ("from,to,km\na,,1", "line 2, column 'to': a name is missing"),
        ("from,to,km\na,b,-1", "line 2, column 'km': -1 is not a distance"),
        ("name;GPS\na;1.5, 2.5\nb;Ulm", "line 3, column 'GPS': 'Ulm' is not two coordinates"),
    ],
)
def test_other_faults_of_a_sheet(load, text, message):
    with pytest.raises(gm.InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,x,y,Demand (kg),tw_start\na,1,2,3,8:00", r"ignores 'Demand \(kg\)', 'tw_start'"),
        ("name,x,y,from,to\na,1,2,8:00,9:00", "ignores 'from', 'to'"),
        ("name,lat,lon\na,48,11\nb,0,0\nc,52,13", "line 3: 'b' is at 0, 0, far from all other"),
        ("name,x,y\na,691000,5334000\nb,0,0\nc,692000,5335000", "line 3: 'b' is at 0, 0"),
    ],
)
def test_what_a_route_cannot_honour_is_said(load, text, message):
    with pytest.warns(UserWarning, match=message):
        load(text)


@pytest.mark.filterwarnings("error")
def test_a_depot_at_the_origin_and_plain_columns_need_no_warning(load):
    load("name,x,y,phone,demand\nDepot,0,0,1,\na,10,10,2,\nb,14,12,3,")


def test_workbooks(tmp_path):
    stops = [["name", "x (m)", "y (m)"], ["a", 0, 1.234], ["b", 500, 1.234]]
    table = [[None, "a", "b"], ["a", 0, 1.234], ["b", 2, 0]]
    for path in (xlsx(tmp_path / "a.xlsx", Notes=[["Hi"]], May=stops), ods(tmp_path / "b", stops)):
        tour = gm.problems.load(path)
        assert (tour.names, tour([0, 1]), tour.unit) == (["a", "b"], 1000, "m")
    both = xlsx(tmp_path / "c.xlsx", May=stops, June=table)
    assert gm.problems.load(both, sheet="june")([0, 1]) == 3.234
    with pytest.raises(gm.InputError, match=r"name one of \['May', 'June'\] with --sheet"):
        gm.problems.load(both)


def test_unicode_text_is_recognised_without_a_suffix_to_tell(load):
    tour = load(TABLE.replace(",", "\t").encode("utf-16"), "table.txt")
    assert tour.names == ["Mill", "Café", "Pier"]
