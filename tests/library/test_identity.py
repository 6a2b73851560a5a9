"""Media is known by its content. The daemon here has no model, so any attempt to analyse would fail."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from segue.analysis.record import MAKERS
from segue.cli.demo import SAMPLES
from tests.driver import Segue, tally
from tests.footage import A, encode


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed")
    driver = Segue(folder / "home")
    for name in ("rooftop.mp4", "gym_front.mp4"):
        (folder / "bin").mkdir(exist_ok=True)
        shutil.copy(SAMPLES / name, folder / "bin")
    assert driver.json("index", folder / "bin") == tally(2, 0)
    driver.stop()
    shutil.copytree(folder, kept := tmp_path_factory.mktemp("kept") / "copy")
    return folder, kept


@pytest.fixture
def restarted(indexed):
    folder, kept = indexed
    shutil.rmtree(folder)
    shutil.copytree(kept, folder)
    driver = Segue(folder / "home", {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(folder / "no-cache")})
    yield driver, folder / "bin"
    driver.stop()


def best_match(segue, bin_):
    return segue.json("find", bin_ / "rooftop.mp4", "--all", "--by", "framing")["matches"][:1]


def test_known_moved_touched_and_copied_files_decode_nothing(restarted):
    segue, bin_ = restarted
    assert segue.json("index", bin_) == tally(0, 2)
    moved = bin_.rename(bin_.with_name("moved"))
    assert segue.json("index", moved) == tally(0, 2)
    assert segue.workers() == []
    assert best_match(segue, moved)[0]["path"] == str(moved / "gym_front.mp4")
    shutil.copy(moved / "rooftop.mp4", moved / "copy of rooftop.mov")
    os.utime(moved / "gym_front.mp4", (1, 1))
    assert segue.json("index", moved) == tally(0, 3)
    assert segue.json("status")["media"] == 2


def test_missing_media_is_offline_and_still_drawn(restarted, tmp_path):
    segue, bin_ = restarted
    (bin_ / "gym_front.mp4").unlink()
    assert best_match(segue, bin_)[0]["offline"] is True
    assert segue.json("status")["offline"] == 1
    assert "(offline)" in segue.run("find", bin_ / "rooftop.mp4", "--all", "--sheet", tmp_path / "s.jpg").stdout
    assert (tmp_path / "s.jpg").stat().st_size > 10_000


def test_an_overwritten_file_is_never_offered_for_what_it_was(restarted, a):
    segue, bin_ = restarted
    shutil.copy(a, bin_ / "gym_front.mp4")
    for command, key in ((("find", bin_ / "rooftop.mp4"), "matches"), (("pairs",), "pairs")):
        result = segue.json(*command, "--all", status=1)
        assert result[key] == [] and result["failed"][0]["reason"].startswith("changed")


def test_two_cards_may_take_turns_at_one_path(restarted):
    segue, bin_ = restarted
    segue.variables = {}
    first_card = (bin_ / "gym_front.mp4").rename(bin_.parent / "first card")
    shutil.copy(SAMPLES / "plant.mp4", bin_ / "gym_front.mp4")
    assert segue.json("index", bin_)["indexed"] == 1 and best_match(segue, bin_) == []
    first_card.replace(bin_ / "gym_front.mp4")
    assert best_match(segue, bin_)[0]["offline"] is False


def test_the_library_records_its_format_and_makers_and_a_newer_one_is_left_alone(restarted):
    segue, _ = restarted
    catalogue = segue.home.library / "catalogue.sqlite"
    with closing(sqlite3.connect(catalogue)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
        assert dict(database.execute("SELECT name, maker FROM arrays")) == MAKERS
        database.execute("PRAGMA user_version = 99")
    before = catalogue.read_bytes()
    assert "format 99" in segue.refusal("status", status=1)
    assert catalogue.read_bytes() == before


def test_renders_of_one_size_that_differ_in_one_frame_are_different_media(segue, tmp_path):
    graphs = (A, f"{A},drawbox=w=8:h=8:t=fill:enable='eq(n,50)'")
    paths = [encode(tmp_path / f"v{number}.y4m", graph, "rawvideo") for number, graph in enumerate(graphs)]
    assert paths[0].stat().st_size == paths[1].stat().st_size
    assert segue.json("index", *paths)["indexed"] == 2


def test_a_library_of_format_1_opens_and_its_media_is_analysed_again(fresh, a):
    fresh.run("index", a)
    fresh.stop()
    with closing(sqlite3.connect(fresh.home.library / "catalogue.sqlite")) as database:
        database.executescript(
            "DROP TABLE bins; DROP TABLE failures; ALTER TABLE locations DROP reel; "
            "ALTER TABLE locations DROP twin; UPDATE arrays SET maker = 'earlier'; PRAGMA user_version = 1;"
        )
    assert fresh.json("index", a)["indexed"] == 1 and fresh.json("status")["media"] == 1


def test_an_answer_says_that_what_older_models_analysed_was_not_searched(restarted):
    segue, bin_ = restarted
    with closing(sqlite3.connect(segue.home.library / "catalogue.sqlite")) as database, database:
        old = "SELECT media_id FROM locations WHERE path LIKE '%gym_front.mp4'"
        database.execute(f"UPDATE arrays SET maker = 'older' WHERE name = 'flow' AND media_id IN ({old})")
    assert "Searched 1 of 2 clips" in segue.json("find", bin_ / "rooftop.mp4")["note"]
