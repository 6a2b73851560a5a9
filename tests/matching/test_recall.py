"""Search over made-up analyses."""

import numpy as np
import pytest

from segue.analysis.geometry import Reframing
from segue.arrays import unit_rows
from segue.errors import NotFoundError
from segue.matching import pairs, recall
from segue.matching.clip import Side
from segue.matching.exact import Refiner
from segue.matching.kinds import KINDS, kinds_named
from segue.matching.match import Wish
from segue.matching.recall import VectorIndex
from segue.matching.scope import Scope
from tests.matching.made_up import Library, Take, figures

WISH = Wish(kinds_named("framing"), top=10)


def names(matches):
    return [match.found.clip.media.id for match in matches]


@pytest.fixture(scope="module")
def library():
    random = np.random.default_rng(0)
    takes = [Take(figures((30, 30, 8)), f"take {number}", 0, seconds=18) for number in range(50)]
    takes += [Take(figures((31 + number, 30, 9)), f"match {number}", 1) for number in range(3)]
    takes += [Take(figures(random.integers((0, 6, 26), (80, 16, 40))), f"other {n}", 2 + n, 4) for n in range(300)]
    return Library(*takes)


def test_a_match_is_found_from_behind_fifty_takes_of_the_query_and_its_takes_form_one_row(library):
    (match,) = library.find("take 0", WISH)
    assert names([match, *match.takes]) == ["match 0", "match 1", "match 2"]


def test_a_copy_is_no_take():
    copy = Take(figures((30, 30, 8)), "copy", 1)
    original = Take(figures((31, 30, 8)), "original", 1, embeddings=copy.arrays["embeddings"][0])
    (match,) = Library(Take(figures((30, 30, 8))), copy, original).find("take", WISH)
    assert not match.takes


def test_replaced_media_is_offered_as_it_now_is():
    library = Library(Take(figures((30, 30, 8))), Take(figures((30, 30, 8)), "match", 1))
    library.corpus.add((again := Take(figures(), "match", 1)).media, again)
    assert library.find("take", WISH) == []


@pytest.mark.parametrize("most_compared", [10**12, 0])
def test_pairs_list_two_setups_once_however_many_takes_they_have(library, monkeypatch, most_compared):
    monkeypatch.setattr(recall, "_MOST_PAIRS_COMPARED", most_compared)
    clips, wish = list(map(library.corpus.clip, library.takes)), Wish(WISH.kinds, 500)
    matches = pairs.find_pairs(library.corpus, wish, Scope(), clips, lambda _: None).matches
    sides = [sorted(side.clip.media.id.split()[0] for side in (one.outgoing, one.incoming)) for one in matches]
    assert sides.count(["match", "take"]) == 1 and ["take", "take"] not in sides
    assert [one.score for one in matches] == pytest.approx(sorted((one.score for one in matches), reverse=True))


def test_auto_takes_whichever_kinds_the_query_has():
    panning = {"flow": lambda _: (0.6, 0)}
    library = Library(
        Take(figures((30, 30, 8)), **panning),
        Take(name="pan", setup=1, **panning),
        Take(figures((30, 30, 8)), "face", 2),
    )
    found = {match.found.clip.media.id: match.kind.name for match in library.find("take", Wish(kinds_named(""), 10))}
    assert found == {"pan": "motion", "face": "framing"}


def test_a_brief_shot_counts_for_less_only_within_one_film():
    film, rush = (Take(name=str(length), setup=length, seconds=length, flow=lambda _: (0.6, 0)) for length in (21, 1))
    film.arrays["shot_starts"] = 24 * np.array([0, 10, 11])
    film.arrays["embeddings"] = np.eye(384)[[0] * 10 + [1] + [2] * 10]
    other, long, brief = Library(film, rush).find("21", Wish(kinds_named("motion"), 10))
    assert (other.found.clip.media.id, other.parts["length"], other.parts["distance"]) == ("1", 1, 1)
    assert long.parts["length"] > 0.99 > 0.9 > brief.parts["length"] and brief.why.endswith("awkward shot lengths")


def test_a_reel_of_long_takes_is_no_edited_film():
    reel = Take(name="reel", seconds=200, flow=lambda _: (0.6, 0))
    reel.arrays["shot_starts"] = 24 * np.array([0, 100])
    reel.arrays["embeddings"] = np.eye(384)[[0] * 100 + [1] * 100]
    (match,) = Library(reel).find("reel", Wish(kinds_named("motion"), 10))
    assert (match.parts["length"], match.parts["distance"]) == (1, 1)


def test_a_flop_is_offered_only_on_request():
    library = Library(Take(figures((10, 24, 8)), turn=1), Take(figures((62, 24, 8)), "mirrored", 1, turn=-1))
    (match,) = library.find("take", Wish(WISH.kinds, 10, may_flop=True))
    assert match.found.reframing == Reframing(is_flopped=True) and match.score > 0.8
    assert "frame left" in match.why and match.why.endswith("flop it") and not library.find("take", WISH)


def test_the_best_frame_is_found_between_moments():
    passing = Take(figures((20, 24, 8)), "passing", 1, flow=lambda _: (16 / 9 / 4, 0))  # a cell a frame
    passing.arrays["people"] = np.array([figures((20 + 24 * second, 24, 8)) for second in range(3)])
    passing.arrays["objects"] = passing.arrays["people"] == 1
    library = Library(Take(figures((53, 24, 8))), passing)
    (match,) = library.find("take", Wish(kinds_named("shape"), 10, everything=True))
    assert Refiner(library.corpus, Scope(), library.open).followed(match).found.frame == 33


def test_a_punch_in_lines_the_two_up_and_shows_no_edge():
    library = Library(Take(figures((40, 22, 6))), Take(figures((38, 20, 9)), "smaller", 1))
    (match,) = library.find("take", WISH)
    settled = Refiner(library.corpus, Scope(), library.open).settled(match, None)
    zoom, across, down, _ = settled.found.reframing
    assert 1.06 < zoom <= 1.15 and across == pytest.approx(3 / 96, abs=0.012) and abs(down) <= (zoom - 1) / 2
    assert settled.score > match.score + 0.1 and f"punch in {zoom - 1:.0%}, move it right" in settled.why


def test_kept_cues_are_used_until_they_are_stale_or_damaged(tmp_path):
    def found(match):
        return names(Library(Take(figures((30, 30, 8))), match, folder=tmp_path).find("take", WISH))

    match, nobody = Take(figures((30, 30, 8)), "match", 1), Take(figures(), "match", 1)
    assert found(match) == found(nobody) == ["match"]
    nobody.edition = 1
    assert found(nobody) == []
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:200])
    assert found(match) == ["match"]


def test_a_search_that_outlives_its_clips_analysis_is_refused():
    library = Library(take := Take(figures((30, 30, 8))))
    take.edition = 1
    with pytest.raises(NotFoundError, match="search again"):
        library.find("take", WISH)


def test_fault_30_recall_gives_no_padding():
    vectors = unit_rows(np.tri(2, 8))
    assert VectorIndex(vectors[:0], 1).nearest(vectors[:1], 4).rows.tolist() == []
    assert VectorIndex(vectors, 1).nearest(vectors[:1], 4).rows.tolist() == [0, 1]
    corpus, kind = Library(Take(figures((30, 30, 8)))).corpus, KINDS["framing"]
    for media, rows in ((None, [0, 2, 3]), ([], [])):
        allowed = corpus.allowed(kind, Side.INCOMING, media)
        assert sorted(corpus.index(kind, Side.INCOMING).nearest(np.ones(1, kind.detail), 9, allowed)) == rows
