"""Light: where the light and the colour sit in the frame, whatever the exposure."""

import math

import numpy as np

from segue.arrays import Array, Floats
from segue.matching.canvas import Placed, coverage, overlap, resampled
from segue.matching.chart import Chart, cost_of
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
from segue.matching.still import StillKind

CANVAS = ROWS, COLUMNS = 10, 24
_NEUTRAL = np.array([0, 128, 128], np.float32)[:, None, None]
# Most pictures have the middle 16:9 in common.
_BLOCKS, _MIDDLE = (5, 9), np.array([[-0.9, -0.5, 0.9, 0.5]], np.float32)
# Stored lightness runs to 255 and not 100, so colour is scaled as much.
_SCALES = np.array([1, 2.55, 2.55], np.float32)[:, None, None]
# Root mean squares of a pattern.
_FLAT, _STRIKING = 6, 35
# Nearly every exterior is brighter at the top, so that says little.
_SKY_DISCOUNT = 0.3
_ENOUGH_SHARED = 0.75
_HEIGHTS = np.linspace(-1, 1, ROWS, dtype=np.float32)[:, None]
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
        weights = _weights(placed.windows)
        pattern, _ = _pattern(colours, weights)
        return self.cues_where(_contrast(pattern, weights) >= _FLAT, colours=colours.round(), window=placed.windows)

    def parts(self, query: Array, others: Array) -> Parts:
        shared = overlap(query["window"], others["window"])
        weights = _weights(shared)
        (first, first_cast), (second, second_cast) = (_pattern(one["colours"], weights) for one in (query, others))
        contrasts = _contrast(first, weights), _contrast(second, weights)
        agreement = _mean(first * second, weights).sum(axis=(1, 2, 3)) / (contrasts[0] * contrasts[1])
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
        pattern, cast = _pattern(details["colours"], weights)
        contrast, box = _contrast(pattern, weights), (_MIDDLE / ([COLUMNS / ROWS, 1] * 2) + 0.5).astype(np.float32)
        blocks = resampled(pattern * np.sqrt(weights), box, _BLOCKS).reshape(len(details), -1)
        blocks *= (np.sqrt(_area(box) * ROWS * COLUMNS / math.prod(_BLOCKS)) / contrast)[:, None]
        chart.squared(blocks)
        chart.own(1 - np.vecdot(blocks, blocks))  # finer patterns seldom agree
        chart.squared(cast[:, 1:] / 40)
        chart.squared(cast[:, 0] / 100)
        chart.greater(0.3 * cost_of(contrast / _STRIKING), 0.5)
        return chart

    def why(self, outgoing: Array, incoming: Array) -> str:
        weights = _weights(overlap(outgoing["window"], incoming["window"]))
        pattern, cast = _pattern(outgoing["colours"] / 2 + incoming["colours"] / 2, weights)
        glow = (pattern.clip(0) ** 3 * weights)[0, 0] + 1e-12
        down = glow.sum(axis=1) @ _HEIGHTS[:, 0] / glow.sum()
        across = glow.sum(axis=0) @ np.linspace(-1, 1, COLUMNS) * COLUMNS / ROWS / glow.sum()
        sides = [
            ways[int(at > 0)] for at, ways in ((down, ("top", "bottom")), (across, ("left", "right"))) if abs(at) > 0.3
        ]
        parts = {name: part[0] for name, part in self.parts(outgoing, incoming).items()}
        green_to_red, blue_to_yellow = cast[0, 1:]
        hue = _HUES[int(np.arctan2(blue_to_yellow, green_to_red) // (np.pi / 4)) % 8]
        tint = f"both {hue}" if np.hypot(green_to_red, blue_to_yellow) > 16 else "colours alike"
        return (
            f"brightest at the {' '.join(sides) or 'centre'}, {tint if parts['colour'] > 0.7 else 'in other colours'}; "
            f"light and colour agree {np.sqrt(parts['light']):.0%}"
        )


def _weights(windows: Floats) -> Floats:
    cells = coverage(windows, CANVAS)[:, None]
    return cells / np.maximum(cells.sum(axis=(2, 3), keepdims=True), 1e-6)


def _mean(cells: Floats, weights: Floats) -> Floats:
    cells = np.broadcast_to(cells, (*cells.shape[:-2], *CANVAS))
    return np.einsum("...rc,...rc->...", cells, weights)[..., None, None]


def _pattern(colours: Array, weights: Floats) -> tuple[Floats, Floats]:
    """How each cell departs from the picture's overall cast, and that cast."""
    lab = (colours - _NEUTRAL) * _SCALES
    cast, heights = _mean(lab, weights), _HEIGHTS - _mean(_HEIGHTS, weights)
    slope = _mean(lab, heights * weights) / (_mean(heights**2, weights) + 1e-6)
    return lab - (cast + _SKY_DISCOUNT * slope * heights), cast[..., 0, 0]


def _contrast(pattern: Floats, weights: Floats) -> Floats:
    return np.sqrt(_mean(pattern**2, weights).sum(axis=(1, 2, 3)) + 1e-3)


def _area(boxes: Floats) -> Floats:
    return (boxes[:, 2:] - boxes[:, :2]).clip(1e-6).prod(axis=1)
