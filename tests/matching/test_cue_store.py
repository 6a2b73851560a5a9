"""Cues on disk, and recall among many of them."""

import contextlib
import sqlite3

import numpy as np
import pytest

from segue.errors import SegueError
from segue.matching import corpus, cue_index
from segue.matching.clip import Clip, Point, Side
from segue.matching.find import Search
from segue.matching.kinds import KINDS
from segue.matching.match import Query, Wish
from segue.matching.scope import Scope
from tests.matching.made_up import Library, Take, figures

MOTION = KINDS["motion"]
WISH = Wish((MOTION,), 5)


def pan(number, seconds=3):
    velocity = np.random.default_rng(number).normal(size=2)
    return Take(figures((30, 30, 8)), f"pan {number}", number, seconds, flow=lambda _: 0.5 * velocity)


def scores(library):
    return [[one.score for one in library.find(f"pan {number}", WISH)] for number in range(5)]


def test_cells_are_drawn_once_and_kept_and_lose_no_match(tmp_path, monkeypatch):
    takes = [pan(number, 8) for number in range(70)]
    expected = scores(Library(*takes))
    assert sum(map(len, expected)) > 10
    monkeypatch.setattr(cue_index, "_DRAWN_AT", (1100,))
    monkeypatch.setattr(cue_index, "_LEAST_ROWS_READ", 400)
    monkeypatch.setattr(cue_index, "_READ_FOR_EACH_RECALLED", 0)
    library = Library(*takes, folder=tmp_path)
    index = library.corpus.index(MOTION, Side.INCOMING)
    recalled = index.nearest(takes[0].detail(MOTION), 2000, library.corpus.allowed(MOTION, Side.INCOMING, None))
    assert 0 < len(recalled) < len(index) and scores(library) == expected
    library.corpus.close()
    monkeypatch.setattr(corpus, "entry_and_details", None)
    monkeypatch.setattr(cue_index.faiss, "Kmeans", None)
    library = Library(*takes, folder=tmp_path)
    assert scores(library) == expected
    library.corpus.erase(["pan 9"])
    assert library.corpus._store.cells(index.table) is None


def test_removed_media_leaves_no_byte_on_disk_and_nor_does_media_that_is_not_restored(tmp_path):
    library = Library(*(takes := [pan(0), pan(1), pan(2)]), folder=tmp_path)
    details = [take.detail(MOTION).tobytes() for take in takes]

    def on_disk():
        return [any(one in path.read_bytes() for path in tmp_path.iterdir()) for one in details]

    assert on_disk() == [True, True, True]
    library.corpus.remove(["pan 0"])
    library.corpus.erase(["pan 0"])
    assert on_disk() == [False, True, True]
    library.corpus.close()
    Library(takes[2], folder=tmp_path)
    assert on_disk() == [False, False, True]


def test_cues_that_cannot_be_written_are_searched_all_the_same(tmp_path):
    takes = [pan(number) for number in range(30)]
    library = Library(*takes[:15], folder=tmp_path)
    library.corpus._store._databases[0].execute("PRAGMA max_page_count = 1")
    size = sum(path.stat().st_size for path in tmp_path.iterdir())
    for take in takes[15:]:
        library.add(take)
    assert size == sum(path.stat().st_size for path in tmp_path.iterdir())
    (tmp_path / "a file").touch()
    assert scores(library) == scores(Library(*takes)) == scores(Library(*takes, folder=tmp_path / "a file" / "cues"))


def test_cues_that_cannot_be_erased_are_reported_and_go_at_the_next_try(tmp_path):
    library = Library(take := pan(0), folder=tmp_path)
    database, path = library.corpus._store._databases[0], next(tmp_path.iterdir())
    database.execute("PRAGMA query_only = ON")
    with pytest.raises(SegueError, match="cannot be written"):
        library.corpus.erase(["pan 0"])
    library.add(take)
    database.execute("PRAGMA query_only = OFF")
    library.corpus.erase(["pan 0"])
    assert take.detail(MOTION).tobytes() not in path.read_bytes()


def spoil(folder, statement):
    with contextlib.closing(sqlite3.connect(next(folder.iterdir()))) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE details SET detail = zeroblob(length(detail))",
        "UPDATE details SET detail = x'01'",
        "DELETE FROM details",
    ],
)
def test_damage_that_only_a_search_meets_is_reported_and_mended_on_opening(tmp_path, damage):
    library = Library(*(takes := [pan(number) for number in range(12)]), folder=tmp_path)
    assert any(expected := scores(library))
    spoil(tmp_path, damage)
    with pytest.raises(SegueError, match="cues cannot be read"):
        scores(library)
    library.corpus.close()
    library = Library(*takes, folder=tmp_path)
    assert scores(library) == expected
    library.corpus.close()
    spoil(tmp_path, "UPDATE parts SET rows = zeroblob(length(rows))")
    assert scores(Library(*takes, folder=tmp_path)) == expected


def test_a_frame_from_outside_an_empty_library_has_no_match():
    library, take = Library(), pan(0)
    library.takes["pan 0"] = take
    query = Query(Point(Clip.read(take.media, take), 24))
    assert Search(library.corpus, query, WISH, Scope(), library.open, lambda _: True).run().none_good
