"""Search over made-up analyses, for libraries larger than a test can index."""

from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pytest

from segue.library.catalogue import Media
from segue.matching import pairs
from segue.matching.clip import Point
from segue.matching.corpus import Corpus
from segue.matching.find import find_matches
from segue.matching.framing import Framing
from segue.matching.kind import unit_rows
from segue.matching.match import Query, Wish
from segue.matching.scope import Scope
from segue.media.info import MediaInfo
from segue.media.timecode import Clock

WISH = Wish(Framing(), top=10, everything=False)


class Take:
    """One shot of one person. Takes with the same `setup` look alike."""

    def __init__(self, name, setup, left, width, top, moments):
        people = np.zeros((moments, 48, 96), np.uint8)
        people[:, top:, left : left + width] = 1
        self.media = Media(name, MediaInfo(Clock(Fraction(24)), 24 * moments, 1920, 1080, True, ""))
        self.arrays = {
            "shot_starts": np.array([0]),
            "marks": np.zeros(24 * moments, np.uint8),
            "moment_frames": 24 * np.arange(moments),
            "crops": np.zeros((moments, 2)),
            "people": people,
            "heads": (people > 0) & (np.arange(48) < top + 10)[:, None],
            "embeddings": np.tile(unit_rows(np.random.default_rng(setup).normal(size=384)), (moments, 1)),
            "flow_known": np.empty(0),
        }

    def rows(self, name, start=0, stop=None):
        return self.arrays[name][start:stop]


@pytest.fixture(scope="module")
def library():
    random = np.random.default_rng(0)
    takes = [Take(f"take {number}", 0, 30, 30, 8, moments=18) for number in range(50)]
    takes += [Take(f"match {number}", 1, 31, 30, 10, moments=2) for number in range(3)]
    takes += [Take(f"other {n}", 2 + n, *random.integers((0, 6, 22), (80, 16, 40)), moments=4) for n in range(300)]
    corpus = Corpus()
    for take in takes:
        corpus.add(take.media, take)
    return corpus, {take.media.id: take for take in takes}


def test_a_match_is_found_once_from_behind_fifty_takes_of_the_query(library):
    corpus, takes = library
    query = Query(Point(corpus.clip("take 0"), 0))
    answer = find_matches(corpus, query, WISH, Scope(), lambda name: nullcontext(takes[name]), lambda _: True)
    assert [match.incoming.clip.media.id.split()[0] for match in answer.matches] == ["match"]


@pytest.mark.parametrize("partition_above", [10**9, 1000])
def test_pairs_list_two_setups_once_however_many_takes_they_have(library, monkeypatch, partition_above):
    monkeypatch.setattr(pairs, "_PARTITION_ABOVE", partition_above)
    corpus, takes = library
    search = pairs.PairSearch(corpus, Wish(Framing(), 500, False), Scope(), lambda _: None)
    matches = search.run(list(map(corpus.clip, takes)), lambda name: nullcontext(takes[name])).matches
    sides = [sorted(side.clip.media.id.split()[0] for side in (one.outgoing, one.incoming)) for one in matches]
    assert sides.count(["match", "take"]) == 1 and ["take", "take"] not in sides
    assert [one.score for one in matches] == sorted((one.score for one in matches), reverse=True)
