"""The paper's random and heuristic rows, worked out again from Netflix's labels, and the same with priors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segue.analysis.pacing import Prior, pacing
from segue.arrays import Flags, Floats, Integers
from segue.errors import WrongCallError
from segue.learning import logistic
from segue.learning.examples import Split
from segue.learning.netflix import TASKS, Labels, Pair
from segue.learning.precision import average_precision

TABLE_1 = {
    "frame": {"random": (0.094, 0.119), "h1": (0.006, 0.017), "h2": (0.177, 0.207), "h3": (0.234, 0.248)},
    "motion": {"random": (0.096, 0.122), "h4": (0.192, 0.163), "h5": (0.134, 0.132)},
}
"""Average precision on the validation films and on the test films."""
_WITH_PRIORS = ("h2", "h3", "h4", "h5")


@dataclass(frozen=True)
class Row:
    task: str
    method: str
    labels: Flags
    splits: Integers
    scores: Floats
    prior: Prior | None = None

    def on(self, split: Split) -> tuple[Flags, Floats]:
        return self.labels[self.splits == split], self.scores[self.splits == split]

    def average_precision(self, split: Split) -> float:
        return average_precision(*self.on(split))


def evaluate(labels: Labels) -> Iterator[Row]:
    """Without the random negatives, like Table 1. A heuristic is scored on the pairs that it has a score for."""
    for task in TASKS:
        labelled = labels.pairs(task)
        for method in TABLE_1[task]:
            pairs = labelled if method in ("random", "h3") else [one for one in labelled if method in one.scores]
            matches, splits = np.array([one.is_match for one in pairs]), np.array([one.split for one in pairs])
            if missing := set(Split) - set(splits):
                raise WrongCallError(
                    f"{labels.folder} has no {task} pairs for {method} in its {min(missing).name.lower()} films. "
                    "Name a whole copy of Netflix's labels."
                )
            if method == "random":
                scores = _random_scores(splits)
            else:
                scores = labels.instance_ious(pairs) if method == "h3" else np.array([p.scores[method] for p in pairs])
            yield (row := Row(task, method, matches, splits, scores))
            if method in _WITH_PRIORS:
                yield _with_priors(row, pairs)


def _random_scores(splits: Integers) -> Floats:
    """The paper's row is one draw, dealt out a split at a time, and this is its generator and seed."""
    scores = np.empty(len(splits))
    scores[np.argsort(splits, kind="stable")] = np.random.RandomState(0).rand(len(splits))
    return scores


def _with_priors(row: Row, pairs: list[Pair]) -> Row:
    seconds, is_taught = np.array([pair.seconds for pair in pairs]), row.splits == Split.TRAIN
    features = np.column_stack([row.scores, pacing(seconds[:, 0], seconds[:, 1])])
    taught = features[is_taught]
    spreads = taught.std(axis=0) + 1e-6
    standard = np.column_stack([(taught - taught.mean(axis=0)) / spreads, np.ones(len(taught))])
    weights = logistic.fit(standard, row.labels[is_taught], np.append(np.ones(len(spreads)), 1e-3))[0][:-1] / spreads
    return Row(row.task, f"{row.method}+priors", row.labels, row.splits, features @ weights, Prior(*weights.tolist()))
