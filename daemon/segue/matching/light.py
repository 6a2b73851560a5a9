"""Light: where the light and the colour sit in the frame, whatever the exposure."""

import numpy as np

from segue.arrays import Array, Floats
from segue.matching.canvas import Placed, coverage, overlap
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio, unit_rows
from segue.matching.still import StillKind

CANVAS = ROWS, COLUMNS = 10, 24
_NEUTRAL = np.array([0, 128, 128], np.float32)[:, None, None]
# Standard deviations of lightness, out of 255.
_FLAT, _STRIKING = 6, 35
# Nearly every exterior is brighter at the top, so that says little.
_SKY_DISCOUNT = 0.5
_HEIGHTS = np.linspace(-1, 1, ROWS, dtype=np.float32)[:, None]
_HUES = ("red", "amber", "yellow-green", "green", "teal", "blue", "violet", "magenta")


class Light(StillKind):
    name = "light"
    dimensions = ROWS * COLUMNS // 4 + 2
    detail = np.dtype([("colours", np.uint8, (3, *CANVAS)), ("window", np.float32, 4)])
    strictness = 0.9
    nothing_here = "The light is too even in this frame to match on. Try another frame or another kind."

    def followed(self, placed: Placed) -> Array:
        return np.ones(placed.rows("colours").shape[:3])

    def see(self, placed: Placed) -> Cues:
        lab = placed.rows("colours").transpose(0, 3, 1, 2)
        painted = placed.painted(np.hstack([lab, np.ones_like(lab[:, :1])]), CANVAS)
        colours = painted[:, :3] / np.maximum(painted[:, 3:], 1e-6)
        weights = _weights(placed.windows)
        pattern = _pattern(colours[:, 0], weights)
        blocks = (pattern * np.sqrt(weights)).reshape(-1, ROWS // 2, 2, COLUMNS // 2, 2).sum(axis=(2, 4))
        tint = _mean((colours - _NEUTRAL)[:, 1:], weights[:, None])[..., 0, 0]
        return self.cues_where(
            _deviation(pattern, weights) >= _FLAT,
            np.hstack([unit_rows(blocks.reshape(len(lab), -1)), np.tanh(tint / 25) * 0.5]),
            colours=colours.round(),
            window=placed.windows,
        )

    def parts(self, query: Array, others: Array) -> Parts:
        shared = overlap(query["window"], others["window"])
        weights = _weights(shared)
        first, second = query["colours"] - _NEUTRAL, others["colours"] - _NEUTRAL
        patterns = _pattern(first[:, 0], weights), _pattern(second[:, 0], weights)
        contrasts = [_deviation(pattern, weights) for pattern in patterns]
        agreement = _mean(patterns[0] * patterns[1], weights)[:, 0, 0] / (contrasts[0] * contrasts[1])
        apart, *vivid = (
            np.sqrt(_mean(np.square(chroma[:, 1:]).sum(axis=1), weights)[:, 0, 0])
            for chroma in (first - second, first, second)
        )
        exposure = _mean(first[:, 0] - second[:, 0], weights)[:, 0, 0]
        return {
            "light": agreement.clip(0) ** 2 * np.sqrt(_area(shared) / _area(query["window"])),
            "colour": at_least(0.4, nearness(apart, 4 + 0.35 * (vivid[0] + vivid[1]))),
            "exposure": at_least(0.7, nearness(exposure, 50) * np.sqrt(ratio(*contrasts))),
            "strength": (np.minimum(*contrasts) / _STRIKING) ** 0.3,
        }

    def why(self, outgoing: Array, incoming: Array) -> str:
        weights = _weights(overlap(outgoing["window"], incoming["window"]))
        both = (outgoing["colours"] / 2 + incoming["colours"] / 2 - _NEUTRAL)[0]
        glow = (_pattern(both[:1], weights).clip(0) ** 3 * weights)[0] + 1e-12
        down = glow.sum(axis=1) @ _HEIGHTS[:, 0] / glow.sum()
        across = glow.sum(axis=0) @ np.linspace(-1, 1, COLUMNS) * COLUMNS / ROWS / glow.sum()
        sides = [
            ways[int(at > 0)] for at, ways in ((down, ("top", "bottom")), (across, ("left", "right"))) if abs(at) > 0.3
        ]
        parts = {name: part[0] for name, part in self.parts(outgoing, incoming).items()}
        green_to_red, blue_to_yellow = _mean(both[1:], weights).ravel()
        hue = _HUES[int(np.arctan2(blue_to_yellow, green_to_red) // (np.pi / 4)) % 8]
        tint = f"both {hue}" if np.hypot(green_to_red, blue_to_yellow) > 8 else "colours alike"
        return (
            f"brightest at the {' '.join(sides) or 'centre'}, {tint if parts['colour'] > 0.7 else 'in other colours'}; "
            f"light and shade agree {np.sqrt(parts['light']):.0%}"
        )


def _weights(windows: Floats) -> Floats:
    cells = coverage(windows, CANVAS)
    return cells / np.maximum(cells.sum(axis=(1, 2), keepdims=True), 1e-6)


def _mean(cells: Floats, weights: Floats) -> Floats:
    return (cells * weights).sum(axis=(-2, -1), keepdims=True)


def _pattern(lightness: Floats, weights: Floats) -> Floats:
    centred, heights = lightness - _mean(lightness, weights), _HEIGHTS - _mean(_HEIGHTS, weights)
    slope = _mean(centred * heights, weights) / (_mean(heights**2, weights) + 1e-6)
    return centred - _SKY_DISCOUNT * slope * heights


def _deviation(pattern: Floats, weights: Floats) -> Floats:
    return np.sqrt(_mean(pattern**2, weights)[:, 0, 0] + 1e-3)


def _area(boxes: Floats) -> Floats:
    return (boxes[:, 2:] - boxes[:, :2]).clip(1e-6).prod(axis=1)
