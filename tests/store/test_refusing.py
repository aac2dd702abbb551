"""A store that cannot be used gets a clear error, and nothing is damaged."""

import functools
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import gamete as gm
from gamete.run.store import saving
from gamete.run.store.file import database
from gamete.run.store.file.arrays import PagedArrays
from tests.support.fitness import assert_same_run, sphere, weighted

CALL = {"fitness": sphere, "space": gm.Real(-5, 5, shape=4), "objectives": {"value": "min"}}
CALL |= {"algorithm": gm.GA(10), "seed": 1, "max_evals": 25}


def run(path, **changes):
    return gm.optimize(**CALL | changes, store=path)


def edit(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


def assert_refused(path, message, attempt):
    before = path.read_bytes()
    with pytest.raises(gm.StoreError, match=message):
        attempt()
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "run"
    run(path)
    return path.read_bytes()


@pytest.fixture
def path(tmp_path, stored):
    (tmp_path / "a run?#").write_bytes(stored)
    return tmp_path / "a run?#"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"space": gm.Real(-5, 6, shape=4)}, r"space\.high was 5\.0 and is now 6\.0"),
        ({"space": gm.Bits(4)}, r"space was Real\(.* and is now Bits\("),
        ({"objectives": {"value": "max"}}, r"objectives\['value'\] was 'min' and is now 'max'"),
        ({"constraints": {"value": gm.AtMost(1)}}, r"constraints had \[\] and now has \['value'\]"),
        ({"algorithm": gm.GA(12)}, r"algorithm\.population was 10 and is now 12"),
        ({"algorithm": gm.GA(10, mutation=lambda x, rng: x)}, r"algorithm\.mutation was"),
        ({"seed": 2, "horizon": 9}, "seed was 1 and is now 2; horizon was 25 and is now 9"),
        ({"initial": [np.zeros(4)]}, "initial has other solutions"),
        ({"fitness": weighted}, "source of the fitness has changed.*accept_changes"),
        ({"repair": abs}, "source of repair has changed"),
        ({"seed": 2, "accept_changes": True}, "seed was 1"),
    ],
)
def test_the_store_of_another_run_is_refused_with_the_difference(path, changes, message):
    assert_refused(path, message, lambda: run(path, **changes))


def test_a_study_does_not_take_an_optimisers_store(path):
    study = functools.partial(gm.Study, CALL["space"], objectives=CALL["objectives"], store=path)
    assert_refused(path, "it is a plain run, and this is a Study", study)


def test_a_change_that_was_accepted_is_remembered(path):
    run(path, fitness=weighted, accept_changes=True)
    assert run(path, fitness=weighted, max_evals=30).evaluations == 30


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("name,value\n" * 99), "is not a Gamete store"),
        (lambda path: path.write_text("x"), "is not a Gamete store"),
        (lambda path: edit(path, "PRAGMA application_id = 0"), "is not a Gamete store"),
        (lambda path: edit(path, "PRAGMA user_version = 99"), "format 99, which is newer"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: edit(path, "UPDATE pages SET data = substr(data, 1, 9)"), "checksum"),
        (lambda path: edit(path, "UPDATE documents SET json = '[]'"), "damaged"),
        (lambda path: edit(path, "UPDATE arrays SET dtype = '\"O\"'"), "not an array of numbers"),
    ],
)
def test_a_file_that_is_no_good_store_is_left_alone(path, spoil, message):
    spoil(path)
    assert_refused(path, message, lambda: run(path))
    assert_refused(path, message, lambda: gm.load(path))


def test_loading_makes_nothing_but_gametes_own_settings(path):
    with database.connected(path, "mode=rw") as store:
        settings = store.get("settings")
        store.put("settings", settings | {"space": settings["space"] | {"name": "Command"}})
    assert_refused(path, "has no Command", lambda: gm.load(path))


def test_a_state_that_no_search_fits_goes_on_from_its_evaluations(path):
    with database.connected(path, "mode=rw") as store, store.transaction():
        PagedArrays("state/").write(store, {"renamed": np.zeros(3)})
    before = gm.load(path)
    assert (run(path).value, gm.load(path).evaluations) == (before.value, 25)


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(gm.StoreError, match="absent: there is no such file"):
        gm.load(tmp_path / "absent")
    with pytest.raises(gm.StoreError, match="cannot be opened"):
        run(tmp_path / "absent" / "run")
    with pytest.raises(ValueError, match="initial has 11 solutions"):
        run(tmp_path / "run", initial=np.zeros((11, 4)))
    assert not list(tmp_path.iterdir())


def test_a_second_optimiser_is_refused(path):
    def intrude(view):
        with pytest.raises(gm.StoreError, match="in use by another optimiser"):
            run(path)

    assert_same_run(run(path, max_evals=45, callback=intrude), run(None, max_evals=45))


def test_a_full_disk_stops_the_run_with_its_result_and_the_store_resumes(path, monkeypatch):
    def migrate_with_no_room(store):
        [(pages,)] = store.execute("PRAGMA page_count")
        store.execute(f"PRAGMA max_page_count = {pages + 8}")  # It then fails as on a full disk.

    with monkeypatch.context() as patch:
        patch.setattr(saving, "migrate", migrate_with_no_room)
        with pytest.raises(gm.StoreError, match="the disk is full") as caught:
            run(path, max_evals=2000)
    assert caught.value.result.evaluations == gm.load(path).evaluations > 25
    assert_same_run(run(path, max_evals=2000), run(None, max_evals=2000))
