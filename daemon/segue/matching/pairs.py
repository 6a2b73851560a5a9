"""The best match cuts among a set of clips: the paper's steps 2 to 5, with recall standing in for every pair."""

import heapq
from collections.abc import Callable, Iterator

import numpy as np

from segue.arrays import Integers
from segue.matching.clip import Clip
from segue.matching.corpus import Corpus, OpenRecord, Point
from segue.matching.kind import Side
from segue.matching.match import NO_MEDIA, Answer, Match, Wish, no_good_matches
from segue.matching.recall import CueIndex
from segue.matching.scope import Scope

_PARTITION_ABOVE = 20_000
_QUERIES_AT_ONCE = 512
_RECALLS = (64, 1024)
_PARTNERS = 16
_MOST_RERANKED = 50_000
# One plain centred figure matches a dozen others, and would otherwise be the whole list.
_MOST_USES_OF_A_SETUP = 2


class PairSearch:
    """`on_progress` is given the share done, and may raise to stop the search."""

    def __init__(self, corpus: Corpus, wish: Wish, scope: Scope, on_progress: Callable[[float], None]) -> None:
        self._corpus, self._wish, self._scope, self._on_progress = corpus, wish, scope, on_progress
        self._outgoing, self._incoming = CueIndex(wish.kind.dimensions), CueIndex(wish.kind.dimensions)

    def run(self, clips: list[Clip], open_record: OpenRecord) -> Answer:
        if not clips:
            return NO_MEDIA
        kind = self._wish.kind
        for done, clip in enumerate(clips):
            self._on_progress(0.4 * done / len(clips))
            with open_record(clip.media.id) as record:
                for side, index, frames, moments in (
                    (Side.OUTGOING, self._outgoing, clip.outgoing_frames, clip.outgoing_moments()),
                    (Side.INCOMING, self._incoming, clip.moment_frames, clip.incoming_moments()),
                ):
                    if self._scope.goes_by_frame:
                        moments = moments[
                            [self._scope.admits(Point(clip, at), side) for at in frames[moments].tolist()]
                        ]
                    cues = kind.cues(clip, record, frames[moments], side)
                    index.add(self._corpus.first_moment(clip) + moments[cues.positions], cues)
        if len(self._incoming) > _PARTITION_ABOVE:
            self._incoming.partition()
        scored = [
            (kind.score(self._outgoing.details[a], self._incoming.details[b]), a, b) for _, a, b in self._recall()
        ]
        scored.sort(key=lambda one: (-one[0], *one[1:]))
        matches = list(self._choose([(a, b) for score, a, b in scored if self._wish.is_strong_enough(score)]))
        return Answer(matches) if matches else no_good_matches(self._wish, self._scope.goes_by_frame)

    def _recall(self) -> list[tuple[float, int, int]]:
        """The likeliest pairs of an outgoing and an incoming row, as a heap."""
        best: list[tuple[float, int, int]] = []
        vectors = self._outgoing.vectors()
        for start in range(0, len(vectors), _QUERIES_AT_ONCE):
            self._on_progress(0.4 + 0.5 * start / len(vectors))
            queries = list(range(start, min(start + _QUERIES_AT_ONCE, len(vectors))))
            for count in _RECALLS:
                crowded_out = []
                for query, (rows, likeness) in zip(
                    queries, self._incoming.nearest(vectors[queries], count), strict=True
                ):
                    rows = rows[likeness > (best[0][0] if len(best) == _MOST_RERANKED else 0)]
                    partners = self._partners(query, rows) if len(rows) else []
                    if len(partners) < _PARTNERS // 2 and len(rows) == count < _RECALLS[-1]:
                        crowded_out.append(query)
                        continue
                    for partner in partners:
                        push = heapq.heappushpop if len(best) == _MOST_RERANKED else heapq.heappush
                        push(best, (float(likeness[partner]), query, int(rows[partner])))
                queries = crowded_out
        return best

    def _partners(self, query: int, rows: Integers) -> list[int]:
        """Where in `rows` the two nearest moments of each other shot are."""
        moment, moments = self._outgoing.moments.rows[query], self._incoming.moments.rows[rows]
        shots = self._corpus.shots(moments)
        by_shot = np.argsort(shots, kind="stable")
        is_early = np.append([True, True], shots[by_shot][2:] != shots[by_shot][:-2])[: len(rows)]
        places = np.sort(by_shot[is_early])
        return places[~self._wish.hides(self._corpus, moment, moments[places])][:_PARTNERS].tolist()

    def _choose(self, ranked_rows: list[tuple[int, int]]) -> Iterator[Match]:
        corpus, wish = self._corpus, self._wish
        chosen = np.empty((0, 2), np.intp)
        seen = set()
        for a, b in ranked_rows:
            moments = np.array([self._outgoing.moments.rows[a], self._incoming.moments.rows[b]])
            if (shots := frozenset(corpus.shots(moments).tolist())) in seen:
                continue
            seen.add(shots)
            if not wish.everything:
                first, second = (corpus.same_setup(one, chosen.ravel()).reshape(-1, 2).any(axis=1) for one in moments)
                if (first & second).any() or max(first.sum(), second.sum()) >= _MOST_USES_OF_A_SETUP:
                    continue
            outgoing, incoming = map(corpus.point, moments, (Side.OUTGOING, Side.INCOMING))
            yield Match(wish.kind, outgoing, incoming, (self._outgoing.details[a], self._incoming.details[b]))
            chosen = np.vstack([chosen, moments])
            if len(chosen) == wish.top:
                return
