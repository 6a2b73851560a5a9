"""Cues as points for recall. The squared distance between two stands for what their score loses, as a logarithm."""

import numpy as np

from segue.arrays import Array, Floats

# So an axis may run from -4 to 4.
_STEPS_TO_A_UNIT = 32
# FAISS compares eight bytes at a time, and is several times as slow if any are left over.
_WIDTH_STEP = 8
_STEPS_OF_A_COST = 4


class Chart:
    """Each method takes a value, or a row of them, for each cue."""

    def __init__(self, count: int) -> None:
        self._axes: list[Array] = []
        self._costs = np.zeros(count, np.float32)

    def squared(self, values: Array, weight: float = 1) -> None:
        """Two cues lose that much for the square of their distance."""
        self._axes.append(np.float32(weight**0.5) * values.reshape(len(values), -1))

    def absolute(self, values: Array, span: tuple[float, float], steps: int, weight: float = 1) -> None:
        """They lose that much for their distance itself."""
        self.squared(ladder(values, span, steps), weight)

    def own(self, costs: Array) -> None:
        """Each loses so much, whatever it is matched with."""
        self._costs += costs.clip(0)

    def greater(self, costs: Array, most: float) -> None:
        """They lose the greater of their costs, which is half the sum and half the difference."""
        self.own(costs / 2)
        self.absolute(costs, (0, most), _STEPS_OF_A_COST, 0.5)

    def codes(self) -> Array:
        """A cue's own cost is on the last axis. The one before it is left for a query's."""
        axes = np.hstack(self._axes)
        spare = np.zeros((len(axes), 1 + -(axes.shape[1] + 2) % _WIDTH_STEP), np.float32)
        points = np.hstack([axes, spare, np.sqrt(self._costs)[:, None]])
        return np.round(_STEPS_TO_A_UNIT * points).clip(-127, 127).astype(np.int8)


def as_queries(codes: Array) -> Floats:
    queries = codes.astype(np.float32)
    queries[:, [-2, -1]] = queries[:, [-1, -2]]
    return queries


def ladder(values: Array, span: tuple[float, float], steps: int) -> Floats:
    """A new last axis of rungs that fill in turn, so that the squared distance of two is about their difference."""
    step = (span[1] - span[0]) / steps
    rungs = (values[..., None].astype(np.float32) - span[0]) / step - np.arange(steps, dtype=np.float32)
    return rungs.clip(0, 1) * step**0.5


def cost_of(part: Array) -> Floats:
    return -np.log(part.astype(np.float32).clip(1e-3, 1))
