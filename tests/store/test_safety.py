"""No reader harms a store, one writer has it at a time, and damage never passes unseen."""

import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

import gamete as gm
from gamete.run.store import journal
from gamete.run.store.file import database, lock
from tests.store import released
from tests.support.fitness import assert_same_run, sphere

SPACE = gm.Real(-5, 5, shape=4)
SECTOR = 512


def run(path, fitness=sphere, **keywords):
    keywords = {"algorithm": gm.GA(10), "seed": 1, "horizon": 99, "max_evals": 40} | keywords
    return gm.minimize(fitness, SPACE, store=path, **keywords)


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def values(path):
    return [record.outputs["value"] for record in gm.load(path).store.records()]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "live").mkdir()
    return tmp_path / "live" / "run"


@pytest.fixture
def killed(path, tmp_path, monkeypatch):
    """A store as `kill -9` leaves it after 30 costly calls, of which 29 are in the tail."""
    monkeypatch.setattr(journal, "COSTLY_SECONDS", 0)
    monkeypatch.setattr(journal, "COMMIT_SECONDS", 60)

    def copy(view):
        if view.evaluations <= 30:
            shutil.copytree(
                path.parent, tmp_path / "killed", copy_function=shutil.copy, dirs_exist_ok=True
            )

    run(path, callback=copy, algorithm=gm.GA(10, elites=0), cache=False)
    return tmp_path / "killed" / "run"


def test_a_reader_changes_no_file_and_sees_the_tail(killed, path):
    before = files(killed.parent)
    assert set(before) == {"run", "run-tail", "run-lock"}
    assert values(killed) == values(path)[:30]
    assert files(killed.parent) == before


def test_a_tail_is_taken_up_and_its_torn_last_line_is_not(killed, path):
    with Path(f"{killed}-tail").open("ab") as tail:
        tail.write(b"0123abcd [")
    run(killed, algorithm=gm.GA(10, elites=0))
    seconds = [[r.seconds for r in gm.load(p).store.records()][:30] for p in (killed, path)]
    assert (values(killed), seconds[0]) == (values(path), seconds[1])  # No call was made again.
    assert set(files(killed.parent)) == {"run"}


def test_a_damaged_tail_is_an_error(killed):
    with Path(f"{killed}-tail").open("r+b") as tail:
        tail.seek(SECTOR)
        tail.write(bytes(SECTOR))
    with pytest.raises(gm.StoreError, match="run-tail fails its checksum"):
        gm.load(killed)


def test_the_tail_of_a_deleted_store_is_not_a_new_stores(killed):
    killed.unlink()
    assert run(killed, seed=2, max_evals=5).evaluations == len(values(killed)) == 5


def test_a_commit_that_was_cut_short_is_undone_only_in_a_readers_copy(path, tmp_path):
    run(path)
    expected = values(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM evaluations")
        writer.execute("UPDATE pages SET data = zeroblob(99999)")
        before = files(path.parent)  # This also drops the writer's POSIX locks.
        assert any(before["run-journal"][:8])
        assert values(path) == expected
        assert files(path.parent) == before
        shutil.copytree(path.parent, tmp_path / "killed", copy_function=shutil.copy)
    assert_same_run(run(tmp_path / "killed" / "run", max_evals=60), run(None, max_evals=60))


def test_a_backup_from_a_callback_is_a_store_that_resumes(path, tmp_path):
    run(path, callback=lambda view: shutil.copy(path, tmp_path / "backup"))
    assert_same_run(run(tmp_path / "backup", max_evals=60), run(None, max_evals=60))


def test_another_programs_open_query_does_not_stop_a_run(path, monkeypatch):
    monkeypatch.setattr(journal, "COSTLY_SECONDS", 0)
    monkeypatch.setattr(journal, "COMMIT_SECONDS", 0.001)
    monkeypatch.setattr(journal, "MAX_SHARE", 100)
    monkeypatch.setattr(database, "_IMPATIENT_SECONDS", 0.002)
    seen = []
    with closing(sqlite3.connect(path, isolation_level=None)) as other:

        def browse(view):
            seen.append(gm.load(path).evaluations == view.evaluations)
            if view.generation in (0, 2):
                other.execute("COMMIT" if view.generation else "BEGIN")
                other.execute("SELECT * FROM evaluations").fetchall()

        run(path, callback=browse)
    assert all(seen)
    assert len(values(path)) == 40


def test_readers_see_whole_versions_while_studies_write(path):
    def work():
        study = gm.Study(SPACE, objectives={"value": "min"}, algorithm=gm.GA(10), store=path)
        for _ in range(8):
            [trial] = study.ask()
            study.tell(trial.id, sphere(trial.solution))
            r = gm.load(path)
            assert r.value == min(record.outputs["value"] for record in r.store.records())

    with ThreadPoolExecutor(3) as threads:
        for future in [threads.submit(work) for _ in range(3)]:
            future.result()
    assert len(set(values(path))) == 24


def test_a_released_store_keeps_what_only_its_wal_file_has(path):
    store, call = released.unpack("killed", path.parent), released.call("killed")
    before = files(path.parent)
    first = values(store)
    assert files(path.parent) == before
    released.CALLS.clear()
    gm.optimize(**call, max_evals=50, store=store)
    assert (len(released.CALLS), values(store)[:45]) == (5, first)
    assert set(files(path.parent)) == {store.name}
    with closing(sqlite3.connect(store)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


@pytest.fixture
def on_another_machine(monkeypatch):
    """From the call on, this process sees neither the owner's process nor its system lock."""
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 0.02)
    monkeypatch.setattr(lock, "_take_system_lock", lambda file: True)
    return lambda: monkeypatch.setattr(lock, "_machine", lambda: "node2")


def test_an_optimiser_on_another_machine_is_refused(path, on_another_machine):
    def intrude(view):
        on_another_machine()
        with pytest.raises(gm.StoreError, match="in use by another optimiser"):
            run(path)

    assert_same_run(run(path, callback=intrude), run(None))


@pytest.mark.skipif(sys.platform == "win32", reason="there, a lock that is open cannot be taken")
def test_a_silent_owner_loses_the_store_and_can_write_no_more(
    path, on_another_machine, monkeypatch
):
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 99)
    monkeypatch.setattr(lock, "SILENT_SECONDS", 0.05)

    def take_over(view):
        if view.generation == 1:
            on_another_machine()
            run(path, max_evals=70)

    with pytest.raises(gm.StoreError, match="another optimiser has taken it over"):
        run(path, callback=take_over)
    assert_same_run(gm.load(path), run(None, max_evals=70))
    assert len(values(path)) == 70


def test_the_lock_outlives_a_backup_and_not_its_owner(path, monkeypatch):
    monkeypatch.setattr(lock, "SILENT_SECONDS", 999)
    holding = (
        "import pathlib, sys; from gamete.run.store.file.lock import locked\n"
        "with locked(pathlib.Path(sys.argv[1]), brief=False):\n"
        " open(sys.argv[1] + '-lock').close(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding, path], **pipes) as owner:
        owner.stdout.readline()
        with pytest.raises(gm.StoreError, match="in use by another optimiser"):
            run(path)
        owner.kill()
    assert run(path).evaluations == 40


def test_a_windows_share_is_no_authority_in_the_uri():
    share = r"\\server\share\a run?#.gamete"
    parts = urlsplit(database.uri(share, "mode=rw"))
    assert (parts.netloc, unquote(parts.path), parts.query) == ("", share, "mode=rw")


def test_a_damaged_sector_is_an_error_or_changes_nothing(path):
    run(path, max_evals=200)
    whole, expected, rng = path.read_bytes(), values(path), random.Random(1)
    longer = run(None, max_evals=210)
    errors = 0
    for start in rng.sample(range(0, len(whole), SECTOR), 60):
        fill = rng.choice([bytes(SECTOR), rng.randbytes(SECTOR)])
        path.write_bytes(whole[:start] + fill + whole[start + SECTOR :])
        try:
            assert values(path) == expected
        except gm.StoreError:
            errors += 1
        try:
            resumed = run(path, max_evals=210)
        except gm.StoreError:
            continue
        assert_same_run(resumed, longer)
        assert values(path)[:200] == expected
    assert errors > 10
