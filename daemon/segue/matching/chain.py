"""A run of shots from different scenes, each of which cuts well to the next: a beam search over matches."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from segue.matching.clip import Point, Side
from segue.matching.corpus import Corpus
from segue.matching.match import Answer, Match
from segue.matching.scope import stretch_from

BRANCHES = 24
_BEAM = 24
# Cameras and editors both keep a scene's shots together, and other angles on it need not look alike.
_SAME_SCENE_SECONDS = 20

Chain = tuple[Match, ...]


def longest_chain(
    corpus: Corpus,
    starts: Sequence[Point],
    shots: int,
    seconds: float,
    matches_from: Callable[[Point], Answer],
    on_progress: Callable[[float], None],
) -> Chain:
    """Of up to that many shots, each held for `seconds`.

    `matches_from` must give only those that last so long. It is asked about the same point many times.
    """
    beam: list[Chain] = [()] * len(starts)
    best: Chain = ()
    ends = list(starts)
    for done in range(shots - 1):
        on_progress(done / (shots - 1))
        longer = []
        for chain, end in zip(beam, ends, strict=True):
            shown = [end, *(point for link in chain for point in (link.outgoing, link.incoming))]
            longer += [
                (*chain, match)
                for match in matches_from(end).matches
                if not _repeats_a_scene(corpus, match.incoming, shown)
            ]
        if not longer:
            break
        beam = _varied(sorted(longer, key=lambda chain: -math.prod(link.score for link in chain)))
        best, ends = beam[0], [last_frame(chain[-1].incoming, seconds) for chain in beam]
    return best


def last_frame(first: Point, seconds: float) -> Point:
    return Point(first.clip, stretch_from(first, Side.INCOMING, seconds)[-1])


def _varied(ranked: list[Chain]) -> list[Chain]:
    """At most two for each last shot, or one good beginning would fill the beam, dead end and all."""
    kept: list[Chain] = []
    for chain in ranked:
        if len(kept) < _BEAM and sum(other[-1].incoming == chain[-1].incoming for other in kept) < 2:
            kept.append(chain)
    return kept


def _repeats_a_scene(corpus: Corpus, point: Point, shown: list[Point]) -> bool:
    reach = point.clip.media.info.clock.frames_in(_SAME_SCENE_SECONDS)
    if any(other.clip is point.clip and abs(other.frame - point.frame) < reach for other in shown):
        return True
    moments = np.array([corpus.moment_near(other) for other in shown])
    return bool(corpus.setups(moments).same_as(corpus.setups(np.array([corpus.moment_near(point)]))).any())
