"""The shots that cut well from one frame, or into it: recall, rerank, and one choice for each set-up."""

import functools
from collections.abc import Callable, Iterable

import numpy as np

from segue.analysis.record import Mark
from segue.arrays import Array, Flags, Integers
from segue.matching.clip import Clip
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.kind import Side
from segue.matching.match import NO_MEDIA, Answer, Match, Query, Wish, no_good_matches
from segue.matching.scope import Scope

_FIRST_RECALL = 400
_WIDEST_RECALL = 30_000
_TAIL = 24
_NO_PICTURE = "This frame is black, blank or colour bars, so nothing can match it. Try another frame."
_NO_MOMENT = "This shot is too brief, or is all dissolve, to be matched. Try a frame in another shot."


def find_matches(
    corpus: Corpus, query: Query, wish: Wish, scope: Scope, open_record: OpenRecord, is_listable: Callable[[Clip], bool]
) -> Answer:
    """`is_listable` is asked only about clips that would otherwise be listed, so it may look at the disk."""
    if scope.media is not None and not scope.media:
        return NO_MEDIA
    kind, clip, frame, side = wish.kind, query.point.clip, query.point.frame, query.side.other
    with open_record(clip.media.id) as record:
        if record.rows("marks", frame, frame + 1)[0] & (Mark.BLANK | Mark.BARS).value:
            return Answer([], _NO_PICTURE)
        if (nearest := clip.moments_near(np.array([frame]))[0]) < 0:
            return Answer([], _NO_MOMENT)
        cues = kind.query_cues(clip, record, frame, query.side, query.playback)
        embedding = None if clip.media.id in corpus else record.rows("embeddings")[nearest]
    if not cues.details:
        return Answer([], kind.nothing_here)
    index = corpus.indexes[kind.name] if side is Side.INCOMING else corpus.outgoing_index(kind, open_record)

    @functools.cache
    def match_at(row: int) -> Match:
        found, detail = corpus.point(index.moments.rows[row], side), index.details[row]
        if side is Side.INCOMING:
            return Match(kind, query.point, found, (cues.details[0], detail))
        return Match(kind, found, query.point, (detail, cues.details[0]))

    @functools.cache
    def score_at(row: int) -> float:
        return match_at(row).score

    allowed = None if scope.media is None else corpus.belong_to(index.moments.rows, scope.media)
    count = max(_FIRST_RECALL, 8 * wish.top)
    while True:
        recalled = index.nearest(cues.vectors, count, allowed)[0].rows
        rows = recalled[~_too_like_query(corpus, query, embedding, wish, index.moments.rows[recalled])].tolist()
        ranked = (row for row in sorted(rows, key=lambda row: -score_at(row)) if wish.is_strong_enough(score_at(row)))
        admitted = (row for row in ranked if not scope.goes_by_frame or scope.admits(match_at(row).at(side), side))
        chosen = _choose(corpus, index.moments.rows, admitted, wish, is_listable)
        # Many takes of a few set-ups can fill a recall. While its far end is still good, more may lie beyond.
        is_spent = len(recalled) < count or count >= _WIDEST_RECALL or len(chosen) == wish.top
        if is_spent or not any(wish.is_strong_enough(score_at(row)) for row in recalled[-_TAIL:].tolist()):
            return Answer(list(map(match_at, chosen))) if chosen else no_good_matches(wish, scope.goes_by_frame)
        count *= 4


def _too_like_query(corpus: Corpus, query: Query, embedding: Array | None, wish: Wish, moments: Integers) -> Flags:
    """`embedding` is the query's own, if it is a still from outside the library."""
    hidden = np.zeros(len(moments), bool) if embedding is None or wish.everything else corpus.shows(embedding, moments)
    known = query.point if embedding is None else query.source
    if known and (moment := corpus.moment_near(known)) >= 0:
        hidden |= wish.hides(corpus, moment, moments)
    return hidden


def _choose(
    corpus: Corpus, moments: Integers, ranked_rows: Iterable[int], wish: Wish, is_listable: Callable[[Clip], bool]
) -> list[int]:
    """The best moment of each shot and, unless everything is wanted, the best shot of each set-up."""
    chosen: list[int] = []
    seen_shots = set()
    for row in ranked_rows:
        if (shot := int(corpus.shots(moments[row]))) in seen_shots:
            continue
        seen_shots.add(shot)
        is_repeat = wish.hides(corpus, moments[row], moments[chosen]).any()
        if not is_repeat and is_listable(corpus.point(moments[row]).clip):
            chosen.append(row)
            if len(chosen) == wish.top:
                break
    return chosen
