"""Light: where the light and the colour sit in the frame, whatever the exposure."""

import math

import numpy as np

from segue.arrays import Array, Floats
from segue.matching.canvas import Placed, coverage, overlap, resampled
from segue.matching.chart import Chart, cost_of
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
from segue.matching.still import StillKind

CANVAS = ROWS, COLUMNS = 10, 24
_NEUTRAL = np.array([0, 128, 128], np.float32)
# Most pictures have the middle 16:9 in common.
_BLOCKS, _MIDDLE = (5, 9), np.array([[-0.9, -0.5, 0.9, 0.5]], np.float32)
_MIDDLE_SHARES = (_MIDDLE / ([COLUMNS / ROWS, 1] * 2) + 0.5).astype(np.float32)
# Stored lightness runs to 255 and not 100, so colour is scaled as much.
_SCALES = np.array([1, 2.55, 2.55], np.float32)
# Root mean squares of a pattern.
_FLAT, _STRIKING = 6, 35
# Nearly every exterior is brighter at the top, so that says little.
_SKY_DISCOUNT = 0.3
_ENOUGH_SHARED = 0.75
_HEIGHTS = np.linspace(-1, 1, ROWS, dtype=np.float32)[:, None]
_CELL_HEIGHTS = _HEIGHTS.repeat(COLUMNS)
_HUES = ("red", "amber", "yellow-green", "green", "teal", "blue", "violet", "magenta")


class Light(StillKind):
    name = "light"
    detail = np.dtype([("colours", np.uint8, (3, *CANVAS)), ("window", np.float32, 4)])
    needs_networks = False
    suits_a_region = False  # a small patch of light is like some patch of nearly any picture
    strictness = 0.43
    nothing_here = "The light is too even in this frame to match on. Try another frame or another kind."

    def followed(self, placed: Placed) -> Array:
        return np.ones(placed.rows("colours").shape[:3])

    def see(self, placed: Placed) -> Cues:
        lab = placed.rows("colours").transpose(0, 3, 1, 2)
        painted = placed.painted(np.hstack([lab, np.ones_like(lab[:, :1])]), CANVAS)
        colours = painted[:, :3] / np.maximum(painted[:, 3:], 1e-6)
        is_uneven = _Pattern(colours, _weights(placed.windows)).contrast >= _FLAT
        return self.cues_where(is_uneven, colours=colours.round(), window=placed.windows)

    def parts(self, query: Array, others: Array) -> Parts:
        shared = overlap(query["window"], others["window"])
        weights = _weights(shared)
        first, second = (_Pattern(one["colours"], weights) for one in (query, others))
        first_cast, second_cast, contrasts = first.cast, second.cast, (first.contrast, second.contrast)
        agreement = first.product(second) / (first.contrast * second.contrast)
        apart, *tints = (
            np.linalg.norm(one[:, 1:], axis=1) for one in (first_cast - second_cast, first_cast, second_cast)
        )
        return {
            "light": agreement.clip(0) ** 2
            * np.sqrt(_area(shared) / _area(query["window"]) / _ENOUGH_SHARED).clip(0, 1),
            "colour": at_least(0.5, nearness(apart, 12 + 0.35 * (tints[0] + tints[1]))),
            "exposure": at_least(0.7, nearness(first_cast[:, 0] - second_cast[:, 0], 50) * np.sqrt(ratio(*contrasts))),
            "strength": (np.minimum(*contrasts) / _STRIKING) ** 0.3,
        }

    def chart(self, details: Array) -> Chart:
        chart, weights = Chart(len(details)), _weights(overlap(details["window"], _MIDDLE))
        pattern = _Pattern(details["colours"], weights)
        contrast, cast = pattern.contrast, pattern.cast
        blocks = resampled(pattern.cells() * np.sqrt(weights), _MIDDLE_SHARES, _BLOCKS).reshape(len(details), -1)
        blocks *= (np.sqrt(_area(_MIDDLE_SHARES) * ROWS * COLUMNS / math.prod(_BLOCKS)) / contrast)[:, None]
        chart.squared(blocks)
        chart.own(1 - np.vecdot(blocks, blocks))  # finer patterns seldom agree
        chart.squared(cast[:, 1:] / (17 + np.linalg.norm(cast[:, 1:], axis=1, keepdims=True)), 0.4)
        chart.squared(cast[:, 0] / 150)
        chart.greater(0.3 * cost_of(contrast / _STRIKING), 0.5)
        return chart

    def breadth(self, query: Array) -> int:
        """A picture of another shape is scored on more or less than is charted."""
        return 2 if np.allclose(query["window"], _MIDDLE, atol=0.08) else 4

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        weights = _weights(overlap(outgoing["window"], incoming["window"]))
        pattern = _Pattern(outgoing["colours"] / 2 + incoming["colours"] / 2, weights)
        glow = (pattern.cells().clip(0) ** 3 * weights)[0, 0] + 1e-12
        down = glow.sum(axis=1) @ _HEIGHTS[:, 0] / glow.sum()
        across = glow.sum(axis=0) @ np.linspace(-1, 1, COLUMNS) * COLUMNS / ROWS / glow.sum()
        sides = [
            ways[int(at > 0)] for at, ways in ((down, ("top", "bottom")), (across, ("left", "right"))) if abs(at) > 0.3
        ]
        green_to_red, blue_to_yellow = pattern.cast[0, 1:]
        hue = _HUES[int(np.arctan2(blue_to_yellow, green_to_red) // (np.pi / 4)) % 8]
        tint = f"both {hue}" if np.hypot(green_to_red, blue_to_yellow) > 16 else "colours alike"
        return (
            f"brightest at the {' '.join(sides) or 'centre'}, {tint if parts['colour'] > 0.7 else 'in other colours'}; "
            f"light and colour agree {np.sqrt(parts['light']):.0%}"
        )


def _weights(windows: Floats) -> Floats:
    cells = coverage(windows, CANVAS)[:, None]
    return cells / np.maximum(cells.sum(axis=(2, 3), keepdims=True), 1e-6)


class _Pattern:
    """How each cell departs from the picture's overall cast. Scoring needs only sums, and not the `cells`."""

    def __init__(self, colours: Array, weights: Floats) -> None:
        self._levels = colours.reshape(len(colours), 3, -1).astype(np.float32)
        self._weights = weights.reshape(len(weights), 1, -1)
        self._heights = _CELL_HEIGHTS - (self._weights @ _CELL_HEIGHTS)[..., None]
        self._weighted = self._levels * self._weights
        self._spread = np.vecdot(self._weights * self._heights, self._heights) + np.float32(1e-6)
        self._means = np.vecdot(self._levels, self._weights)
        self._slopes = np.vecdot(self._weighted, self._heights) / self._spread
        self.cast = (self._means - _NEUTRAL) * _SCALES
        self.contrast = np.sqrt(self.product(self).clip(0) + 1e-3)

    def product(self, other: "_Pattern") -> Floats:
        """The mean over the cells. Both have the same weights."""
        products = np.vecdot(self._weighted, other._levels) - self._means * other._means
        products -= (1 - (1 - _SKY_DISCOUNT) ** 2) * self._slopes * other._slopes * self._spread
        return products @ _SCALES**2

    def cells(self) -> Floats:
        ground = self._means[..., None] + _SKY_DISCOUNT * self._slopes[..., None] * self._heights
        return ((self._levels - ground) * _SCALES[:, None]).reshape(-1, 3, *CANVAS)


def _area(boxes: Floats) -> Floats:
    return (boxes[:, 2:] - boxes[:, :2]).clip(1e-6).prod(axis=1)
