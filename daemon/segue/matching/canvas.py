"""Pictures of all shapes are compared at one height and centred, because shot size and headroom go by height.

Places on the canvas are in picture heights from its centre, right and down. A box is (left, top, right, bottom).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segue.analysis.geometry import Region
from segue.arrays import Array, Flags, Floats, Integers

Shape = tuple[int, int]


@dataclass(frozen=True)
class Placed:
    """Some moments, each with its place on the canvas."""

    rows: Callable[[str], Array]
    aspects: Floats
    reframings: Floats
    """Each row is a `Reframing`."""
    region: Region

    def only(self, wanted: Flags | Integers) -> "Placed":
        return Placed(lambda name: self.rows(name)[wanted], self.aspects[wanted], self.reframings[wanted], self.region)

    def drifted(self, drifts: Floats) -> "Placed":
        """With each picture's contents zoomed and shifted, before it is reframed."""
        moves = np.hstack([self.reframings[:, :1] * drifts, self.reframings[:, 3:]])
        moves[:, 1:3] += self.reframings[:, 1:3]
        return replace(self, reframings=moves)

    @property
    def is_flopped(self) -> Flags:
        return self.reframings[:, 3] > 0

    @cached_property
    def scales(self) -> Floats:
        """The canvas's measure of each picture's width, which is negative if it is flopped, and of its height."""
        return self.reframings[:, :1] * np.stack([self.aspects * (1 - 2 * self.reframings[:, 3]), self._ones], axis=1)

    @cached_property
    def windows(self) -> Floats:
        """The box that each picture shows in."""
        frames = (np.array(self.region, np.float32) - 0.5) * np.tile(self._frame_sizes, 2)
        reach = np.abs(self.scales) / 2
        return overlap(frames, np.hstack([self._shifts - reach, self._shifts + reach]))

    def places(self, shares: Floats) -> Floats:
        """From (moments, ..., 2) in shares of the picture."""
        spare = tuple(range(1, shares.ndim - 1))
        return (shares - 0.5) * np.expand_dims(self.scales, spare) + np.expand_dims(self._shifts, spare)

    def painted(self, maps: Array, shape: Shape) -> Floats:
        """(moments, channels, rows, columns) over each picture, as cells of the canvas. Outside its window is 0."""
        reach = np.array([shape[1] / shape[0], 1], np.float32) / 2
        boxes = np.hstack([(corner - self._shifts) / self.scales + 0.5 for corner in (-reach, reach)])
        return resampled(maps, boxes, shape) * (coverage(self.windows, shape) > 0)[:, None]

    @property
    def _ones(self) -> Floats:
        return np.ones_like(self.aspects)

    @property
    def _frame_sizes(self) -> Floats:
        return np.stack([self.aspects, self._ones], axis=1)

    @cached_property
    def _shifts(self) -> Floats:
        return self.reframings[:, 1:3] * self._frame_sizes


def resampled(maps: Array, boxes: Floats, shape: Shape) -> Floats:
    """The part of each (channels, rows, columns) map in a box, given in shares of it, as the means of new cells."""
    boxes = boxes[:1] if (boxes == boxes[:1]).all() else boxes
    down = _shares(boxes[:, 1], boxes[:, 3], shape[0], maps.shape[2])
    across = _shares(boxes[:, 0], boxes[:, 2], shape[1], maps.shape[3])
    return down[:, None] @ maps.astype(np.float32) @ across[:, None].mT


def coverage(boxes: Floats, shape: Shape, aspect: float | None = None) -> Floats:
    """How much of each cell of the canvas lies in each box."""
    size = np.array([aspect or shape[1] / shape[0], 1] * 2, np.float32)
    left, top, right, bottom = ((boxes / size + 0.5) * np.array(shape[::-1] * 2, np.float32)).T[..., None]
    down, across = (np.arange(count, dtype=np.float32) for count in shape)
    rows = (np.minimum(bottom, down + 1) - np.maximum(top, down)).clip(0)
    columns = (np.minimum(right, across + 1) - np.maximum(left, across)).clip(0)
    return rows[:, :, None] * columns[:, None]


def overlap(first: Floats, second: Floats) -> Floats:
    return np.hstack([np.maximum(first[:, :2], second[:, :2]), np.minimum(first[:, 2:], second[:, 2:])])


def centres_and_sizes(weights: Floats, width: float | Floats) -> tuple[Floats, Floats]:
    """Of (..., rows, columns) weights over a picture that wide: their mean place, and their distance from it."""
    total = weights.sum(axis=(-2, -1)) + 1e-9
    means, variance = [], 0
    for profile, extent in ((weights.sum(axis=-2), width), (weights.sum(axis=-1), 1)):
        steps = (np.arange(profile.shape[-1], dtype=np.float32) + 0.5) / profile.shape[-1] - 0.5
        mean = profile @ steps / total
        means.append(mean * extent)
        variance += (profile @ (steps**2 + 1 / (12 * len(steps) ** 2)) / total - mean**2) * extent**2
    return np.stack(means, axis=-1), np.sqrt(np.maximum(variance, 1e-8))


def place_in_words(across: float) -> str:
    return f"frame {'centre' if abs(across) < 1 / 6 else 'left' if across < 0 else 'right'}"


def _shares(starts: Floats, stops: Floats, count: int, stored: int) -> Floats:
    """(boxes, count, stored): what share of each new cell each stored cell makes up."""
    edges = (np.linspace(starts, stops, count + 1, axis=1, dtype=np.float32) * stored)[..., None]
    return np.diff((edges - np.arange(stored, dtype=np.float32)).clip(0, 1), axis=1) / np.diff(edges, axis=1)
