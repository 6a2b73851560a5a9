"""The paper's steps 2, 4 and 5, on a row for each shot: dropping near-duplicates, and the best pairs of the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segue.analysis.paper.sampling import centre_frame
from segue.arrays import Array, Flags, Floats, Integers, unit_rows
from segue.matching.clip import Point
from segue.matching.match import Match
from segue.matching.methods import Method

DUPLICATE_COSINE = 0.8
_AT_ONCE = 256

Report = Callable[[float], None]


@dataclass(frozen=True)
class ShotMatch(Match):
    """Its details are the two shots' rows, and its score has one part."""

    kind: Method  # type: ignore[assignment]  # it is named, explained and drawn as a kind is

    @property
    def why(self) -> str:
        return self.kind.why(*self.details)


def centre_of(point: Point) -> Point:
    return Point(point.clip, centre_frame(point.clip.shot_around(point.frame)))


def duplicates(embeddings: Floats, report: Report) -> Flags:
    """The paper's equation 1: the shots that resemble any earlier one, be that a duplicate itself or not."""
    vectors, found = unit_rows(embeddings), np.zeros(len(embeddings), bool)
    for start in range(0, len(vectors), _AT_ONCE):
        report((start / len(vectors)) ** 2)
        stop = start + _AT_ONCE
        is_alike = vectors[start:stop] @ vectors[:stop].T >= DUPLICATE_COSINE
        found[start:stop] = np.tril(is_alike, start - 1).any(axis=1)
    return found


def best_pairs(
    method: Method, outgoing: Array, incoming: Array | None, top: int, report: Report
) -> list[tuple[int, int, float]]:
    """Two rows and their score, best first. Without `incoming`, each shot is paired with those after it."""
    is_one_set, incoming = incoming is None, outgoing if incoming is None else incoming
    pairs: Integers = np.empty((0, 2), np.intp)
    scores: Floats = np.empty(0, np.float32)
    # In one set a shot's nearest is itself, and a best pair is on both of its shots' lists.
    for shortlist in method.shortlists(outgoing, incoming, top + is_one_set):
        first, second, ceilings, share_done = shortlist
        hopeful = np.flatnonzero((ceilings > _floor(scores, top)) & ((first < second) | (not is_one_set)))
        hopeful = hopeful[np.argsort(-ceilings[hopeful], kind="stable")]
        report(share_done)
        while len(batch := hopeful[:_AT_ONCE]) and ceilings[batch[0]] > _floor(scores, top):
            pairs = np.vstack([pairs, np.column_stack([first[batch], second[batch]])])
            scores = np.append(scores, method.scores(outgoing[first[batch]], incoming[second[batch]]))
            best = np.argsort(-scores, kind="stable")[:top]
            pairs, scores, hopeful = pairs[best], scores[best], hopeful[_AT_ONCE:]
            report(share_done)
    return [(a, b, min(score, 1)) for (a, b), score in zip(pairs.tolist(), scores.tolist(), strict=True) if score > 0]


def _floor(scores: Floats, top: int) -> float:
    return max(float(scores[-1]), 0) if len(scores) == top else 0
