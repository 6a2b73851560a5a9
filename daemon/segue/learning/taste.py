"""One editor's taste: a logistic model of their keeps and rejects, and the test that it must pass to be used."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from segue.arrays import Flags, Floats
from segue.learning import logistic
from segue.learning.precision import average_precision
from segue.library.verdicts import Lesson

MOST_LESSONS = 2000
NEEDED_EVIDENCE = 20
"""Verdicts that follow nothing but the score reach this for at most one editor in as many, however often asked."""

_SCORE = "default score"
_MOST_FEATURES = 64
_LEAST_SPREAD, _KIND_SPREAD = 0.1, 0.5
_SMALL_WEIGHT, _TAIL, _REWEIGHINGS = 0.5, 1, 3
_FIRST_LESSONS, _GROWTH = 4, 1.05
_FALL_BELOW_THE_JUDGED = 4


@dataclass(frozen=True)
class Reranker:
    names: list[str]
    centres: Floats
    spreads: Floats
    lows: Floats
    highs: Floats
    weights: Floats
    """One for each name, and then the bias."""

    def chances(self, kind: str, parts: Mapping[str, Floats], scores: Floats) -> Floats:
        """That the editor keeps each match. It knows nothing of matches worse than any judged, so those sink."""
        given = {**parts, _SCORE: scores, _kind_name(kind): 1.0}
        columns = (given.get(name, _absent(name)) for name in self.names)
        features = np.column_stack([np.broadcast_to(column, scores.shape) for column in columns])
        shortfall = np.log(np.clip(scores / max(self.lows[0], 1e-9), 1e-9, 1))
        return logistic.chance(self.standard(features) @ self.weights + _FALL_BELOW_THE_JUDGED * shortfall)

    def standard(self, features: Floats) -> Floats:
        """A part that a match lacks, or that no lesson had, counts as usual."""
        standard = np.nan_to_num((features.clip(self.lows, self.highs) - self.centres) / self.spreads)
        return np.column_stack([standard, np.ones(len(features))])


@dataclass(frozen=True)
class Taste:
    keeps: int = 0
    rejects: int = 0
    evidence: float = 0
    """How many times likelier the verdicts were by the reranker, which had yet to see each, than by the default."""
    reranker: Reranker | None = None
    """Only if it has passed."""


def learn(lessons: Sequence[Lesson]) -> Taste:
    """From verdicts in the order that they were given.

    Each is first held back, and foretold from those before it. The default gets the advantage of hindsight: the curve
    from score to chance that fits all of them best. The ratio of the two likelihoods cannot be expected to grow unless
    the parts know something that the score does not, so by Ville's inequality it may be looked at after every verdict.
    """
    kept = np.array([lesson.is_kept for lesson in lessons], bool)
    counts = int(kept.sum()), int((~kept).sum())
    if len(lessons) <= _FIRST_LESSONS or not all(counts):
        return Taste(*counts)
    names, features = _features(lessons)
    foretold, seen = np.zeros(len(kept)), _FIRST_LESSONS
    while seen < len(kept):
        ahead = slice(seen, math.ceil(seen * _GROWTH))
        reranker, curvature = _fit(names, features[:seen], kept[:seen])
        rows = reranker.standard(features[ahead])
        doubt = (rows * np.linalg.solve(curvature, rows.T).T).sum(axis=1)
        foretold[ahead] = rows @ reranker.weights / np.sqrt(1 + np.pi / 8 * doubt)
        seen = ahead.stop
    foretold, held, scores = foretold[_FIRST_LESSONS:], kept[_FIRST_LESSONS:], features[_FIRST_LESSONS:, 0]
    evidence = math.exp(min(logistic.log_likelihood(foretold, held) - _best_by_score(scores, held), 700))
    has_passed = evidence >= NEEDED_EVIDENCE and average_precision(held, foretold) > average_precision(held, scores)
    return Taste(*counts, evidence, _fit(names, features, kept)[0] if has_passed else None)


def _features(lessons: Sequence[Lesson]) -> tuple[list[str], Floats]:
    """The default score comes first."""
    rows = [{_SCORE: one.score, _kind_name(one.kind): 1.0} | one.parts for one in lessons]
    names = [name for name, _ in Counter(name for row in rows for name in row).most_common(_MOST_FEATURES)]
    return names, np.array([[row.get(name, _absent(name)) for name in names] for row in rows]).clip(0, 1)


def _fit(names: list[str], features: Floats, kept: Flags) -> tuple[Reranker, Floats]:
    is_there = ~np.isnan(features)
    counts = np.maximum(is_there.sum(axis=0), 1)
    centres = np.nansum(features, axis=0) / counts
    spreads = np.maximum(np.sqrt(np.nansum((features - centres) ** 2, axis=0) / counts), _LEAST_SPREAD)
    spreads[[_absent(name) == 0 for name in names]] = _KIND_SPREAD
    scale = names, centres, spreads, np.fmin.reduce(features), np.fmax.reduce(features)
    weights = np.zeros(len(names) + 1)
    standard, variances = Reranker(*scale, weights).standard(features), np.ones(len(weights))
    # A heavy-tailed prior, since a taste is mostly for a few parts, and fifty verdicts cannot weigh thirty.
    for _ in range(_REWEIGHINGS):
        weights, curvature = logistic.fit(standard, kept, 1 / variances)
        variances = _SMALL_WEIGHT**2 + _TAIL * weights**2
    return Reranker(*scale, weights), curvature


def _best_by_score(scores: Floats, kept: Flags) -> float:
    """The log likelihood of the best curve that does not fall as the score rises."""
    standard = np.column_stack([(scores - scores.mean()) / (scores.std() + 1e-9), np.ones(len(scores))])
    weights, _ = logistic.fit(standard, kept, np.full(2, 1e-4))
    if weights[0] < 0:
        standard = standard[:, 1:]
        weights, _ = logistic.fit(standard, kept, np.full(1, 1e-4))
    return logistic.log_likelihood(standard @ weights, kept)


def _kind_name(kind: str) -> str:
    return f"kind: {kind}"


def _absent(name: str) -> float:
    return 0.0 if name.startswith(_kind_name("")) else math.nan
