"""What two shots' lengths, and their distance in one film, say of a cut between them."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Floats

# In seconds. The labels have too few pairs outside these to say anything.
_LENGTHS, _DISTANCES = (0.5, 120), (10, 7200)


def pacing(first: Floats, second: Floats) -> Floats:
    """Four features for each pair of shots, which are given as rows of a start and an end in seconds."""
    lengths = sum(_parabola(shots[:, 1] - shots[:, 0], _LENGTHS) for shots in (first, second))
    between = np.maximum(second[:, 0] - first[:, 1], first[:, 0] - second[:, 1])
    return np.hstack([lengths, _parabola(between, _DISTANCES)])


def _parabola(seconds: Floats, limits: tuple[float, float]) -> Floats:
    logarithms = np.log(seconds.clip(*limits))
    return np.column_stack([logarithms, logarithms**2])


_EVERY_LENGTH = 2 * _parabola(np.geomspace(*_LENGTHS), _LENGTHS)
_EVERY_DISTANCE = _parabola(np.geomspace(*_DISTANCES), _DISTANCES)


class Prior(NamedTuple):
    """The weights of a logistic model of whether editors accept a pair."""

    score: float
    length: float
    length_squared: float
    distance: float
    distance_squared: float

    def factors(self, features: Floats) -> tuple[Floats, Floats]:
        """For the lengths and for the distance: how far short of the best they fall, in the model's units of score."""

        def factor(own: Floats, every: Floats, *weights: float) -> Floats:
            return np.exp(np.minimum(own @ weights - (every @ weights).max(), 0) / self.score)

        return (
            factor(features[:, :2], _EVERY_LENGTH, self.length, self.length_squared),
            factor(features[:, 2:], _EVERY_DISTANCE, self.distance, self.distance_squared),
        )


# `segue evaluate netflix --json` fits these on the training films, and gives them with h3+priors and h4+priors.
FRAME = Prior(6.4156, 0.31126, -0.088135, 0.010359, 0.0037719)
MOTION = Prior(10.438, 1.555, -0.32026, -0.31323, 0.015811)
