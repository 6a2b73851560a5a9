"""How much of the top ten recall keeps, of what scoring every cue would give."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from segue.arrays import Array, Floats, Integers
from segue.library.catalogue import Library
from segue.matching.clip import Point, Side
from segue.matching.corpus import Corpus
from segue.matching.find import Search
from segue.matching.kind import Kind, product
from segue.matching.kinds import CHOICES, kinds_named
from segue.matching.lead import Lead
from segue.matching.match import GOOD_SCORE, Query, Wish
from segue.matching.scope import Scope

TOP = 10
_ROWS_AT_ONCE = 1024
_TIE = 1e-4  # the API rounds scores to this


class Scorer:
    """Scores every cue of a kind. It remembers the good ones, since `auto` asks what each kind has been asked."""

    def __init__(self, corpus: Corpus) -> None:
        self.good_rows, self._details = functools.cache(self._good_rows), functools.cache(self._all_details)
        self._corpus = corpus

    def _good_rows(self, kind: Kind, detail: bytes) -> tuple[Integers, Floats]:
        query, allowed = np.frombuffer(detail, kind.detail), self._corpus.allowed(kind, Side.INCOMING, None)
        scores = np.concatenate([product(kind.calibrated_parts(query, some)) for some in self._details(kind)])
        rows = np.flatnonzero(
            (scores >= GOOD_SCORE) & np.unpackbits(allowed.bits, count=len(scores), bitorder="little")
        )
        return rows, scores[rows]

    def _all_details(self, kind: Kind) -> list[Array]:
        index = self._corpus.index(kind, Side.INCOMING)
        return list(map(index.details, np.array_split(np.arange(len(index)), 1 + len(index) // _ROWS_AT_ONCE)))


class _Exhaustive(Search):
    scorer: Scorer
    floor: float
    """The priors only lower a score, so no row that is under this can be listed."""

    def recalled(self, lead: Lead) -> Integers:
        rows, scores = self.scorer.good_rows(lead.kind, lead.cues.details.tobytes())
        lead.count = len(rows) + 1
        return rows[scores >= self.floor]


def shares_kept(library: Library, corpus: Corpus, points: list[Point], queries: int) -> Iterator[str]:
    """For each choice of kind, over the first so many points that have a match."""
    scorer = Scorer(corpus)

    def count(point: Point, wish: Wish) -> tuple[int, int]:
        arguments = corpus, Query(point), wish, Scope(), library.arrays, lambda _: True
        quick, search = [one.score for one in Search(*arguments).run().matches], _Exhaustive(*arguments)
        search.scorer, search.floor = scorer, 0.95 * quick[-1] if len(quick) == TOP else 0
        best = [one.score for one in search.run().matches]
        return min(sum(score >= min(best, default=0) - _TIE for score in quick), len(best)), len(best)

    for choice in CHOICES:
        counts = (count(point, Wish(kinds_named(choice), TOP)) for point in points)
        kept, wanted = np.sum(list(itertools.islice(filter(any, counts), queries)), axis=0)
        yield f"{kept / wanted:.1%} of {wanted}"
