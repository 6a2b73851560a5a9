"""How much of the top ten recall keeps, of what scoring every cue would give."""

from collections.abc import Iterable

import numpy as np

from segue.arrays import Floats, Integers
from segue.library.catalogue import Library
from segue.matching.clip import Point, Side
from segue.matching.corpus import Corpus
from segue.matching.find import Search
from segue.matching.kind import Kind, product
from segue.matching.lead import Lead
from segue.matching.match import GOOD_SCORE, Query, Wish
from segue.matching.scope import Scope

TOP = 10
_ROWS_AT_ONCE = 1024
_TIE = 1e-4  # the API rounds scores to this


class _Exhaustive(Search):
    scores: Floats
    floor: float
    """The priors only lower a score, so no row that is under this can be listed."""

    def recalled(self, lead: Lead) -> Integers:
        lead.count = len(self.scores) + 1
        return np.flatnonzero(self.scores >= self.floor)


def share_kept(library: Library, corpus: Corpus, kind: Kind, points: Iterable[Point], queries: int) -> float:
    """Over the first so many points that have a match."""
    index, wish = corpus.index(kind, Side.INCOMING), Wish((kind,), TOP)
    is_allowed = np.unpackbits(corpus.allowed(kind, Side.INCOMING, None).bits, bitorder="little")[: len(index)]
    blocks = [index.details(rows) for rows in np.array_split(np.arange(len(index)), 1 + len(index) // _ROWS_AT_ONCE)]
    counts = []
    for point in points:
        arguments = corpus, (query := Query(point)), wish, Scope(), library.arrays, lambda _: True
        with library.arrays(point.clip.media.id) as record:
            reel = query.reel(point, record)
            if corpus.moment_near(point) < 0 or not (cues := kind.cues(reel, np.array([point.frame]), query.side)):
                continue
        quick, search = [one.score for one in Search(*arguments).run().matches], _Exhaustive(*arguments)
        search.scores = is_allowed * np.concatenate(
            [product(kind.calibrated_parts(cues.details, one)) for one in blocks]
        )
        search.floor = max(0.95 * quick[-1], GOOD_SCORE) if len(quick) == TOP else GOOD_SCORE
        if best := [one.score for one in search.run().matches]:
            counts.append((min(sum(score >= best[-1] - _TIE for score in quick), len(best)), len(best)))
        if len(counts) == queries:
            break
    kept, wanted = np.sum(counts, axis=0)
    return kept / wanted
