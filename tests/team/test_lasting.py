"""Migrations, newer formats, damage to the catalogue, and the log's size."""

import contextlib
import shutil
import sqlite3

import pytest

from segue.errors import SegueError
from segue.library import database
from segue.library.verdicts import CutKey, Judgement, Verdicts
from segue.service.logs import LARGEST_LOG_BYTES
from tests.driver import wait_until
from tests.team.production import counts, results

CUT = CutKey("a", 1, "b", 2, "framing")


def query(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def every_byte(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.fixture
def copy(machine, finished):
    segue, rig = machine()
    segue.stop()
    shutil.rmtree(segue.home.library)
    shutil.copytree(finished[0].home.library, segue.home.library)
    return segue, rig


@pytest.fixture
def format_1(tmp_path):
    with contextlib.closing(database.open_database(path := tmp_path / "catalogue.sqlite", "schema.sql")) as old, old:
        old.execute("INSERT INTO media VALUES ('id', '24/1', 0, 0, 1, 1, 1, 1, '')")
    return path


def test_a_migration_takes_a_backup_first(format_1):
    database.open_database(format_1, "schema.sql", "bins.sql").close()
    (backup,) = format_1.parent.glob("*.backup-*")
    assert [query(path, "PRAGMA user_version") for path in (backup, format_1)] == [[(1,)], [(2,)]]
    assert query(backup, "SELECT id FROM media") == query(format_1, "SELECT id FROM media") == [("id",)]


def test_a_migration_that_fails_half_way_changes_nothing(format_1):
    before = format_1.read_bytes()
    with pytest.raises(SegueError, match="cannot be opened"):
        database.open_database(format_1, "schema.sql", "bins.sql", "bins.sql")
    assert format_1.read_bytes() == before


@pytest.mark.parametrize(("newer", "older"), [("catalogue", "verdicts"), ("verdicts", "catalogue")])
def test_a_newer_format_is_refused_with_every_byte_untouched(copy, clips, newer, older):
    library = (segue := copy[0]).home.library
    query(library / f"{newer}.sqlite", "PRAGMA user_version = 99")
    query(library / f"{newer}.sqlite", "PRAGMA journal_mode = WAL")
    (library / f"{older}.sqlite").unlink()
    (library / "drafts" / "unfinished").touch()
    (library / "cues" / "of newer code").mkdir()
    (library / "arrays").rename(library / "arrays-2")
    before = every_byte(library)
    assert "format 99" in segue.refusal("index", clips[0], status=1)
    segue.stop()
    assert every_byte(library) == before


@pytest.mark.parametrize("damaged_from", [0, 4096])
def test_a_damaged_catalogue_costs_no_verdict_and_no_decoding(copy, clips, undisturbed, damaged_from):
    segue, rig = copy
    with contextlib.closing(Verdicts(segue.home.library)) as verdicts:
        verdicts.store(CUT, Judgement("keep", 1, -1), 0.5, {})
    catalogue = segue.home.library / "catalogue.sqlite"
    catalogue.write_bytes(catalogue.read_bytes()[:damaged_from].ljust(catalogue.stat().st_size, b"\xa5"))
    assert counts(segue.json("index", clips[0].parent)) == (0, 4, []) and rig.names("began") == []
    assert "was damaged" in segue.json("status")["warnings"][0]
    assert results(segue, clips) == undisturbed
    with contextlib.closing(Verdicts(segue.home.library)) as verdicts:
        assert verdicts.recall(CUT) == ("keep", 1, -1)


def test_damaged_verdicts_are_never_thrown_away(tmp_path):
    (path := tmp_path / "verdicts.sqlite").write_bytes(content := b"\xa5" * 8192)
    with pytest.raises(SegueError, match="is damaged"):
        Verdicts(tmp_path)
    assert path.read_bytes() == content


def test_the_log_is_bounded(fresh):
    fresh.client()
    for line in (b"first\n", b"second\n"):
        with fresh.home.log.open("ab") as log:
            log.write(b"x" * LARGEST_LOG_BYTES + line)
        previous = fresh.home.log.with_suffix(".previous.log")
        wait_until(lambda: previous.exists() and previous.read_bytes().endswith(line))  # noqa: B023
        assert previous.stat().st_size == LARGEST_LOG_BYTES and fresh.home.log.stat().st_size == 0
