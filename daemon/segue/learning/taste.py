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
_REWEIGHINGS = 3
# How far ahead one fit foretells, as a multiple of what it has seen. Past a few hundred verdicts it changes slowly.
_AHEAD, _MANY, _FAR_AHEAD = 1.05, 200, 1.3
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
        given: dict[str, Floats | float] = {**parts, _SCORE: scores, _kind_name(kind): 1.0}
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
    """From verdicts in the order that they were given."""
    kept = np.array([lesson.is_kept for lesson in lessons], bool)
    counts = int(kept.sum()), int((~kept).sum())
    if not all(counts):
        return Taste(*counts)
    names, features = features_of(lessons)
    evidence, has_passed = trial(foretell(names, features, kept), features[:, 0], kept)
    return Taste(*counts, evidence, _fit(names, features, kept)[0] if has_passed else None)


def foretell(names: list[str], features: Floats, kept: Flags) -> Floats:
    """The log odds of each verdict, by a reranker that has seen only earlier ones."""
    foretold, seen = np.zeros(len(kept)), 1
    while seen < len(kept):
        ahead = slice(seen, math.ceil(seen * (_AHEAD if seen < _MANY else _FAR_AHEAD)))
        reranker, curvature = _fit(names, features[:seen], kept[:seen])
        rows = reranker.standard(features[ahead])
        doubt = (rows * np.linalg.solve(curvature, rows.T).T).sum(axis=1)
        foretold[ahead] = rows @ reranker.weights / np.sqrt(1 + np.pi / 8 * doubt)
        seen = ahead.stop
    return foretold


def trial(foretold: Floats, scores: Floats, kept: Flags) -> tuple[float, bool]:
    """The evidence for the reranker, and whether it passes.

    The score has the advantage of hindsight: it is given the curve to a chance that fits all the verdicts best. The
    ratio of the two likelihoods cannot be expected to grow unless the parts know something that the score does not,
    so by Ville's inequality it may be looked at after every verdict.
    """
    evidence = math.exp(min(logistic.log_likelihood(foretold, kept) - _best_by_score(scores, kept), 700))
    return evidence, evidence >= NEEDED_EVIDENCE and average_precision(kept, foretold) > average_precision(kept, scores)


def features_of(lessons: Sequence[Lesson]) -> tuple[list[str], Floats]:
    """The default score comes first."""
    rows = [{_SCORE: one.score, _kind_name(one.kind): 1.0} | one.parts for one in lessons]
    names = [name for name, _ in Counter(name for row in rows for name in row).most_common(_MOST_FEATURES)]
    absent = list(map(_absent, names))
    return names, np.array([list(map(row.get, names, absent)) for row in rows]).clip(0, 1)


def _fit(names: list[str], features: Floats, kept: Flags) -> tuple[Reranker, Floats]:
    is_there = ~np.isnan(features)
    counts = np.maximum(is_there.sum(axis=0), 1)
    centres = np.nansum(features, axis=0) / counts
    spreads = np.maximum(np.sqrt(np.nansum((features - centres) ** 2, axis=0) / counts), _LEAST_SPREAD)
    spreads[[_absent(name) == 0 for name in names]] = _KIND_SPREAD
    scale = names, centres, spreads, np.fmin.reduce(features), np.fmax.reduce(features)
    weights: Floats = np.zeros(len(names) + 1)
    standard = Reranker(*scale, weights).standard(features)
    # A heavy-tailed prior, since a taste is mostly for a few parts, and fifty verdicts cannot weigh thirty.
    for _ in range(_REWEIGHINGS):
        weights, curvature = logistic.fit(standard, kept, 1 / (1 + weights**2))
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
