"""The best match cuts among a set of clips: the paper's steps 2 to 5, with recall standing in for every pair."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from segue.arrays import Array, Floats, Integers, turns
from segue.matching.chart import as_queries
from segue.matching.clip import Clip, Side
from segue.matching.corpus import Corpus
from segue.matching.kind import Kind, parts_where, product
from segue.matching.match import NO_MEDIA, Answer, Match, Wish, no_good_matches
from segue.matching.priors import priors
from segue.matching.recall import Neighbours, VectorIndex
from segue.matching.scope import Scope

_QUERIES_AT_ONCE = 512
_RECALLS = (64, 1024)
_PARTNERS = 16
_MOST_RERANKED = 50_000
_RERANKED_AT_ONCE = 2048
# One plain centred figure matches a dozen others, and would otherwise be the whole list.
_MOST_USES_OF_A_SETUP = 2

_Ranked = tuple[float, "_KindPairs", int, int]


def find_pairs(corpus: Corpus, wish: Wish, scope: Scope, clips: list[Clip], report: Callable[[float], None]) -> Answer:
    """`report` is given the share done, and may raise to stop the search."""
    if not clips:
        return NO_MEDIA
    ranked: list[_Ranked] = []
    for done, kind in enumerate(wish.kinds):
        pairs = _KindPairs(corpus, kind, wish)
        for share in pairs.gather(clips, scope):
            report((done + share) / len(wish.kinds))
        ranked += pairs.scored()
    matches = list(_choose(corpus, wish, sorted(ranked, key=lambda one: -one[0])))
    return Answer(matches, wish.ranking.note) if matches else no_good_matches(wish, scope.goes_by_frame)


class _KindPairs:
    def __init__(self, corpus: Corpus, kind: Kind, wish: Wish) -> None:
        self._corpus, self._kind, self._wish = corpus, kind, wish
        self._outgoing, self._incoming = (corpus.index(kind, side) for side in (Side.OUTGOING, Side.INCOMING))
        self._likeliest = Neighbours(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32))
        """Its queries are rows of the outgoing index."""

    def gather(self, clips: list[Clip], scope: Scope) -> Iterator[float]:
        """Yields the share done."""
        yield 0
        queries, codes = self._cues(clips, scope, Side.OUTGOING)
        rows, their_codes = self._cues(clips, scope, Side.INCOMING)
        index = VectorIndex(their_codes.astype(np.float32), len(queries))
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            yield 0.9 * start / len(queries)
            batch = slice(start, start + _QUERIES_AT_ONCE)
            self._recall(index, rows, queries[batch], as_queries(codes[batch]))

    def scored(self) -> Iterator[_Ranked]:
        for start in range(0, len(self._likeliest.rows), _RERANKED_AT_ONCE):
            a, b = (rows[start : start + _RERANKED_AT_ONCE] for rows in self._likeliest[:2])
            parts = self._kind.calibrated_parts(self._outgoing.details(a), self._incoming.details(b))
            hopeful = product(parts) >= self._wish.least_score
            a, b, parts = a[hopeful], b[hopeful], parts_where(parts, hopeful)
            parts |= priors(self._corpus, self._kind, self._outgoing.moments.rows[a], self._incoming.moments.rows[b])
            worths, is_good = self._wish.ranking.worth(self._kind.name, parts), product(parts) >= self._wish.least_score
            yield from zip(worths[is_good].tolist(), itertools.repeat(self), a[is_good].tolist(), b[is_good].tolist())

    def moments(self, a: int, b: int) -> Integers:
        return np.array([self._outgoing.moments.rows[a], self._incoming.moments.rows[b]])

    def match(self, a: int, b: int) -> Match:
        points = self._corpus.point(self._outgoing, a), self._corpus.point(self._incoming, b)
        details = self._outgoing.details(np.array([a])), self._incoming.details(np.array([b]))
        return Match.scored(self._corpus, self._kind, points, details, Side.INCOMING)

    def _cues(self, clips: list[Clip], scope: Scope, side: Side) -> tuple[Integers, Array]:
        rows, codes = map(
            np.concatenate, zip(*(self._corpus.cues_of(one, self._kind, side) for one in clips), strict=True)
        )
        if not scope.goes_by_frame:
            return rows, codes
        index = self._corpus.index(self._kind, side)
        admitted = np.array([scope.admits(self._corpus.point(index, row), side) for row in rows.tolist()], bool)
        return rows[admitted], codes[admitted]

    def _recall(self, index: VectorIndex, rows: Integers, queries: Integers, vectors: Floats) -> None:
        """`rows` are what the index holds."""
        farthest = self._likeliest.distances[-1] if len(self._likeliest.rows) == _MOST_RERANKED else np.inf
        found = [self._likeliest]
        for count in _RECALLS:
            near = index.nearest(vectors, count)
            near = near.only(near.distances < farthest)
            partners = near.only(self._partners(queries[near.queries], rows[near.rows]))
            recalled, kept = (np.bincount(one.queries, minlength=len(queries)) for one in (near, partners))
            is_crowded_out = (kept < _PARTNERS // 2) & (recalled == count) & (count < _RECALLS[-1])
            partners = partners.only(~is_crowded_out[partners.queries])
            found.append(Neighbours(queries[partners.queries], rows[partners.rows], partners.distances))
            queries, vectors = queries[is_crowded_out], vectors[is_crowded_out]
        every = Neighbours(*map(np.concatenate, zip(*found, strict=True)))
        self._likeliest = every.only(np.argsort(every.distances, kind="stable")[:_MOST_RERANKED])

    def _partners(self, queries: Integers, rows: Integers) -> Integers:
        """Where among those pairs each query's two nearest cues of each other shot are."""
        corpus, ours, theirs = self._corpus, self._outgoing.moments.rows[queries], self._incoming.moments.rows[rows]
        shots = corpus.shots(theirs)
        places = np.flatnonzero((turns(queries.astype(np.int64) << 32 | shots) < 2) & (shots != corpus.shots(ours)))
        if not self._wish.everything:
            places = places[corpus.closeness(ours[places], theirs[places]) < 0]
        return places[turns(queries[places]) < _PARTNERS]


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
        if not (match := pairs.match(a, b)).score >= 0.999 * wish.least_score:
            continue  # its clip has been forgotten meanwhile
        yield match
        chosen = np.append(chosen, moments)
        if len(chosen) == 2 * wish.top:
            return
