"""The paper's section 5.1: five seeds, and every choice made on the validation films."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segue.arrays import Floats
from segue.learning.examples import Examples, Split
from segue.learning.models import Model
from segue.learning.precision import average_precision

SEEDS = 5

Scorer = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Figures:
    """Average precisions: the mean and deviation over the seeds, and then those of the best seed."""

    method: str
    validation_ap: float
    validation_deviation: float
    test_ap: float
    labelled_test_ap: float


def best_of_seeds(examples: Examples, train: Callable[[int], Model]) -> tuple[Model, Figures]:
    models = [train(seed) for seed in range(SEEDS)]
    best, figures = measure(examples, models[0].name, [model.scores for model in models])
    return models[best], figures


def measure(examples: Examples, method: str, scorers: list[Scorer]) -> tuple[int, Figures]:
    """Which scorer is best. Only that one sees the test films."""
    validation, test = (examples.pairs.of(split) for split in (Split.VALIDATION, Split.TEST))
    precisions = np.array([average_precision(validation.labels, one(*examples.sides(validation))) for one in scorers])
    best = int(precisions.argmax())
    scores = scorers[best](*examples.sides(test))
    return best, Figures(
        method,
        float(precisions.mean()),
        float(precisions.std(ddof=len(scorers) > 1)),
        average_precision(test.labels, scores),
        average_precision(test.labels[~test.is_random], scores[~test.is_random]),
    )
