"""The best match cuts among a set of clips: the paper's steps 2 to 5, with recall standing in for every pair."""

from collections.abc import Callable, Iterator

import numpy as np

from segue.arrays import Floats, Integers
from segue.matching.clip import Clip, Point, Side
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.kind import Kind, product
from segue.matching.match import NO_MEDIA, Answer, Match, Wish, no_good_matches
from segue.matching.priors import priors
from segue.matching.recall import CueIndex
from segue.matching.reel import Reel
from segue.matching.scope import Scope

_QUERIES_AT_ONCE = 512
_RECALLS = (64, 1024)
_PARTNERS = 16
_MOST_RERANKED = 50_000
_RERANKED_AT_ONCE = 2048
# One plain centred figure matches a dozen others, and would otherwise be the whole list.
_MOST_USES_OF_A_SETUP = 2

_Ranked = tuple[float, "_KindPairs", int, int]


def find_pairs(
    corpus: Corpus,
    wish: Wish,
    scope: Scope,
    clips: list[Clip],
    open_record: OpenRecord,
    report: Callable[[float], None],
) -> Answer:
    """`report` is given the share done, and may raise to stop the search."""
    if not clips:
        return NO_MEDIA
    ranked: list[_Ranked] = []
    for done, kind in enumerate(wish.kinds):
        pairs = _KindPairs(corpus, kind, wish)
        for share in pairs.gather(clips, scope, open_record):
            report((done + share) / len(wish.kinds))
        ranked += pairs.scored()
    matches = list(_choose(corpus, wish, sorted(ranked, key=lambda one: -one[0])))
    return Answer(matches, wish.ranking.note) if matches else no_good_matches(wish, scope.goes_by_frame)


class _KindPairs:
    def __init__(self, corpus: Corpus, kind: Kind, wish: Wish) -> None:
        self._corpus, self._kind, self._wish = corpus, kind, wish
        self._outgoing, self._incoming = CueIndex(kind), CueIndex(kind)
        self._likeliest: Floats = np.empty((0, 3))
        """Rows of a likeness, an outgoing row and an incoming one."""

    def gather(self, clips: list[Clip], scope: Scope, open_record: OpenRecord) -> Iterator[float]:
        """Yields the share done."""
        for done, clip in enumerate(clips):
            yield 0.45 * done / len(clips)
            with open_record(clip.media.id) as record:
                for side, index in ((Side.OUTGOING, self._outgoing), (Side.INCOMING, self._incoming)):
                    cues = self._corpus.store.cues(self._kind, Reel(clip, record), side)
                    if scope.goes_by_frame:
                        cues = cues[
                            np.array([scope.admits(Point(clip, at), side) for at in cues["frame"].tolist()], bool)
                        ]
                    index.add(self._corpus.moments_near(clip, cues["frame"]), cues)
        self._incoming.partition_if_large()
        vectors = self._outgoing.vectors()
        for start in range(0, len(vectors), _QUERIES_AT_ONCE):
            yield 0.45 + 0.5 * start / len(vectors)
            self._recall(vectors, list(range(start, min(start + _QUERIES_AT_ONCE, len(vectors)))))

    def scored(self) -> Iterator[_Ranked]:
        for start in range(0, len(self._likeliest), _RERANKED_AT_ONCE):
            a, b = self._likeliest[start : start + _RERANKED_AT_ONCE, 1:].astype(np.intp).T
            parts = self._kind.calibrated_parts(self._outgoing.details.rows[a], self._incoming.details.rows[b])
            moments = self._outgoing.moments.rows[a], self._incoming.moments.rows[b]
            parts |= priors(self._corpus, self._kind, *moments)
            worths, is_good = self._wish.ranking.worth(self._kind.name, parts), product(parts) >= self._wish.least_score
            yield from ((worths[one], self, a[one], b[one]) for one in np.flatnonzero(is_good))

    def moments(self, a: int, b: int) -> Integers:
        return np.array([self._outgoing.moments.rows[a], self._incoming.moments.rows[b]])

    def match(self, a: int, b: int) -> Match:
        points = self._corpus.point(self._outgoing, a), self._corpus.point(self._incoming, b)
        details = self._outgoing.details.rows[a : a + 1].copy(), self._incoming.details.rows[b : b + 1].copy()
        return Match.scored(self._corpus, self._kind, points, details, Side.INCOMING)

    def _recall(self, vectors: Floats, queries: list[int]) -> None:
        floor = self._likeliest[-1, 0] if len(self._likeliest) == _MOST_RERANKED else 0
        found = [self._likeliest]
        for count in _RECALLS:
            crowded_out = []
            for query, (rows, likeness) in zip(queries, self._incoming.nearest(vectors[queries], count), strict=True):
                if len(rows := rows[likeness > floor]):
                    partners = self._partners(query, rows)
                    if len(partners) < _PARTNERS // 2 and len(rows) == count < _RECALLS[-1]:
                        crowded_out.append(query)
                    else:
                        found.append(
                            np.column_stack([likeness[partners], np.full(len(partners), query), rows[partners]])
                        )
            queries = crowded_out
        both = np.vstack(found)
        self._likeliest = both[np.argsort(-both[:, 0], kind="stable")[:_MOST_RERANKED]]

    def _partners(self, query: int, rows: Integers) -> Integers:
        """Where in `rows` the two nearest cues of each other shot are."""
        corpus, moment, moments = (
            self._corpus,
            self._outgoing.moments.rows[query : query + 1],
            self._incoming.moments.rows[rows],
        )
        shots = corpus.shots(moments)
        by_shot = np.argsort(shots, kind="stable")
        is_early = np.append([True, True], shots[by_shot][2:] != shots[by_shot][:-2])[: len(rows)]
        places = np.sort(by_shot[is_early])
        places = places[shots[places] != corpus.shots(moment)]
        if not self._wish.everything:
            places = places[~corpus.setups(moments[places]).same_as(corpus.setups(moment))]
        return places[:_PARTNERS]


def _choose(corpus: Corpus, wish: Wish, ranked: list[_Ranked]) -> Iterator[Match]:
    chosen = np.empty(0, np.intp)
    seen = set()
    for _, pairs, a, b in ranked:
        moments = pairs.moments(a, b)
        if (shots := frozenset(corpus.shots(moments).tolist())) in seen:
            continue
        seen.add(shots)
        if not wish.everything:
            setups = corpus.setups(np.append(moments, chosen))
            first, second = (setups[2:].same_as(setups[one : one + 1]).reshape(-1, 2).any(axis=1) for one in (0, 1))
            if (first & second).any() or max(first.sum(), second.sum()) >= _MOST_USES_OF_A_SETUP:
                continue
        yield pairs.match(a, b)
        chosen = np.append(chosen, moments)
        if len(chosen) == 2 * wish.top:
            return
