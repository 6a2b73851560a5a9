"""How well scores rank labelled pairs."""

import numpy as np

from segue.arrays import Flags, Floats


def precision_and_recall(labels: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """At each distinct score from the highest down, so that the order of tied pairs counts for nothing."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    hits = np.cumsum(labels[order])[ends]
    return hits / (ends + 1), hits / max(hits[-1], 1)


def average_precision(labels: Flags, scores: Floats) -> float:
    precision, recall = precision_and_recall(labels, scores)
    return float(precision @ np.diff(recall, prepend=0))
