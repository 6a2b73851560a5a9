"""The shots that cut well from one frame: recall, rerank, and one choice for each set-up."""

from collections.abc import Callable, Collection

import numpy as np

from segue.analysis.record import Mark, Record
from segue.arrays import Flags, Integers
from segue.matching.clip import Clip
from segue.matching.corpus import Corpus
from segue.matching.match import NO_MEDIA, Answer, Match, Query, Wish, no_good_matches

_FIRST_RECALL = 400
_WIDEST_RECALL = 30_000
_TAIL = 24
_NO_PICTURE = "This frame is black, blank or colour bars, so nothing can match it. Try another frame."
_NO_MOMENT = "This shot is too brief, or is all dissolve, to be matched. Try a frame in another shot."


def find_matches(
    corpus: Corpus,
    query: Query,
    record: Record,
    wish: Wish,
    within: Collection[str] | None,
    is_listable: Callable[[Clip], bool],
) -> Answer:
    """`is_listable` is asked only about clips that would otherwise be listed, so it may look at the disk."""
    if within is not None and not within:
        return NO_MEDIA
    kind, clip, frame = wish.kind, query.point.clip, query.point.frame
    if record.rows("marks", frame, frame + 1)[0] & (Mark.BLANK | Mark.BARS).value:
        return Answer([], _NO_PICTURE)
    if clip.moments_near(np.array([frame]))[0] < 0:
        return Answer([], _NO_MOMENT)
    cues = kind.query_cues(clip, record, frame, query.playback)
    if not cues.details:
        return Answer([], kind.nothing_here)
    (detail,) = cues.details
    index = corpus.indexes[kind.name]
    allowed = None if within is None else corpus.belong_to(index.moments.rows, within)
    count = max(_FIRST_RECALL, 8 * wish.top)
    while True:
        recalled = index.nearest(cues.vectors, count, allowed)[0].rows
        rows = recalled[~_too_like_query(corpus, query, record, wish, index.moments.rows[recalled])]
        scored = sorted(
            ((kind.score(detail, index.details[row]), row) for row in rows.tolist()), key=lambda one: -one[0]
        )
        chosen = _choose(corpus, [row for score, row in scored if wish.is_strong_enough(score)], wish, is_listable)
        # Many takes of a few set-ups can fill a recall. While its far end is still good, more may lie beyond.
        is_spent = len(recalled) < count or count >= _WIDEST_RECALL or len(chosen) == wish.top
        if is_spent or not any(wish.is_strong_enough(kind.score(detail, index.details[r])) for r in recalled[-_TAIL:]):
            break
        count *= 4
    matches = [
        Match(kind, query.point, corpus.point(index.moments.rows[row]), (detail, index.details[row])) for row in chosen
    ]
    return Answer(matches) if matches else no_good_matches(wish)


def _too_like_query(corpus: Corpus, query: Query, record: Record, wish: Wish, moments: Integers) -> Flags:
    hidden = np.zeros(len(moments), bool)
    for point in filter(None, (query.point, query.source)):
        (nearest,) = point.clip.moments_near(np.array([point.frame]))
        if point.clip.media.id not in corpus:
            hidden |= corpus.shows(record.rows("embeddings")[nearest], moments) & (not wish.everything)
        elif nearest >= 0:
            hidden |= wish.hides(corpus, corpus.first_moment(point.clip) + nearest, moments)
    return hidden


def _choose(corpus: Corpus, ranked_rows: list[int], wish: Wish, is_listable: Callable[[Clip], bool]) -> list[int]:
    """The best moment of each shot and, unless everything is wanted, the best shot of each set-up."""
    moments = corpus.indexes[wish.kind.name].moments.rows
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
