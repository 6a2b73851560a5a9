"""The matching metric of the 2022 Video Similarity Challenge (VSC22)."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from segue.arrays import Floats

Interval = tuple[float, float]


class Match(NamedTuple):
    video: str
    source: str
    seconds: Interval
    source_seconds: Interval
    score: float = 1


def average_precision(truths: Iterable[Match], answers: Iterable[Match]) -> float:
    """µAP: the answers for all videos are ranked together, and those with one score are taken at once.

    Precision and recall are each the geometric mean of the video's and the source's. Within a pair of files, time is
    counted once however many matches cover it, and a true match can be recalled only once an answer meets it on both
    axes.
    """
    pairs: dict[tuple[str, str], _Pair] = defaultdict(_Pair)
    for truth in truths:
        pairs[truth.video, truth.source].unmet.append(truth)
    wanted = sum((_covered(pair.unmet) for pair in pairs.values()), np.zeros(2))
    if not wanted.all():
        raise ValueError("there is no true match to recall")
    totals, area, recall = np.zeros((2, 2)), 0.0, 0.0
    for _, tied in itertools.groupby(sorted(answers, key=lambda one: -one.score), lambda one: one.score):
        for answer in tied:
            totals += pairs[answer.video, answer.source].add(answer)
        right, given = totals.clip(0)
        if given.all():
            before, recall = recall, math.sqrt((right / wanted).prod())
            area += math.sqrt((right / given).prod()) * (recall - before)
    return area


class _Pair:
    def __init__(self) -> None:
        self.unmet: list[Match] = []
        self._met: list[Match] = []
        self._answers: list[Match] = []
        self._totals = np.zeros((2, 2))

    def add(self, answer: Match) -> Floats:
        """What it adds to the seconds that are right, and to those given, on each axis."""
        self._answers.append(answer)
        self._met += [truth for truth in self.unmet if _meet(truth, answer)]
        self.unmet = [truth for truth in self.unmet if not _meet(truth, answer)]
        given = _covered(self._answers)
        right = given + _covered(self._met) - _covered(self._answers + self._met)
        before, self._totals = self._totals, np.array([right.round(9), given])
        return self._totals - before


def _meet(one: Match, other: Match) -> bool:
    axes = (one.seconds, other.seconds), (one.source_seconds, other.source_seconds)
    return all(max(first[0], second[0]) < min(first[1], second[1]) for first, second in axes)


def _covered(matches: list[Match]) -> Floats:
    return np.array([_union(one.seconds for one in matches), _union(one.source_seconds for one in matches)])


def _union(intervals: Iterable[Interval]) -> float:
    length, reached = 0.0, -math.inf
    for start, stop in sorted(intervals):
        length += max(stop - max(start, reached), 0)
        reached = max(reached, stop)
    return length
