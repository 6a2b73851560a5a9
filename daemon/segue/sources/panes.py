"""The pictures in a frame: borders trimmed and stacked pictures split, as in the Similarity Alignment Model."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import median_filter

from segue.analysis.geometry import Region
from segue.arrays import Array, Bytes, Flags, Floats

_CANNY_THRESHOLDS = (12, 24)
_SMALLEST_PANE = 0.18
_STILL_LEVELS, _PLAIN_LEVELS = 2.5, 4
# The rest of a border's line may be a caption or a logo.
_LEAST_PLAIN_SHARE = 0.55
_LEAST_BORDER_EDGE, _LEAST_SEAM = 0.3, 0.55
_USUAL_SEAMS, _USUAL_SEAM_BONUS = np.array([1 / 3, 1 / 2, 2 / 3]), 0.15


@dataclass(frozen=True)
class _Part:
    """Part of the frame, with the paper's two features. Turning it lets one routine serve rows and columns."""

    edges: Flags
    """Canny's, for each frame."""
    deviation: Floats
    mean: Floats
    rows: range
    columns: range

    def turned(self) -> "_Part":
        return _Part(self.edges.swapaxes(1, 2), self.deviation.T, self.mean.T, self.columns, self.rows)

    def cut(self, start: int, stop: int) -> "_Part":
        kept = np.s_[start:stop]
        return _Part(self.edges[:, kept], self.deviation[kept], self.mean[kept], self.rows[kept], self.columns)

    def edge_shares(self) -> Floats:
        """How much of the line above each row is an edge, over all frames. Canny marks one side or the other."""
        return np.append(0, (self.edges[:, 1:] | self.edges[:, :-1]).mean(axis=(0, 2)))

    def plain_shares(self, level: Array) -> Floats:
        return ((self.deviation < _STILL_LEVELS) & (np.abs(self.mean - level) < _PLAIN_LEVELS)).mean(axis=1)


def find_panes(lumas: Bytes) -> tuple[Region, list[Region]]:
    """From a few frames about 320 pixels wide: what is left without borders, and the one or more pictures in that."""
    splits = find_splits(lumas)
    return splits[0][0], [region for region, is_split in splits if not is_split]


def find_splits(lumas: Bytes) -> list[tuple[Region, bool]]:
    """Every part that the recursion meets, each before its own parts, and whether it has any."""
    _, rows, columns = lumas.shape
    edges = np.stack([cv2.Canny(luma, *_CANNY_THRESHOLDS) for luma in lumas]) > 0
    least = round(_SMALLEST_PANE * rows), round(_SMALLEST_PANE * columns)
    # In a dip to white even the borders change, but they keep their place among the frame's levels.
    means, spreads = lumas.mean(axis=(1, 2), keepdims=True), lumas.std(axis=(1, 2), keepdims=True) + 1
    deviation = np.minimum(lumas.std(axis=0), ((lumas - means) / spreads).std(axis=0) * spreads.min() / 2)
    parts = _split(_Part(edges, deviation, lumas.mean(axis=0), range(rows), range(columns)), least)
    return [
        (
            Region(
                part.columns.start / columns, part.rows.start / rows, part.columns.stop / columns, part.rows.stop / rows
            ),
            is_split,
        )
        for part, is_split in parts
    ]


def part_of(picture: Array, region: Region) -> Array:
    rows, columns = picture.shape[:2]
    top, bottom, left, right = np.round(np.array(region)[[1, 3, 0, 2]] * (rows, rows, columns, columns)).astype(int)
    return picture[top:bottom, left:right]


def overlap(first: Region, second: Region) -> float:
    """As a share of the smaller."""
    width = min(first.right, second.right) - max(first.left, second.left)
    height = min(first.bottom, second.bottom) - max(first.top, second.top)
    return max(width, 0) * max(height, 0) / max(min(area(first), area(second)), 1e-6)


def are_one(first: Region, second: Region) -> bool:
    return max(abs(one - other) for one, other in zip(first, second, strict=True)) < 0.02


def area(region: Region) -> float:
    return (region.right - region.left) * (region.bottom - region.top)


def _split(bordered: _Part, least: tuple[int, int]) -> list[tuple[_Part, bool]]:
    part = _trimmed(bordered, least)
    (across, row), (down, column) = _best_seam(part, least[0]), _best_seam(turned := part.turned(), least[1])
    if max(across, down) < _LEAST_SEAM:
        return [(part, False)]
    if across > down:
        halves = [part.cut(0, row), part.cut(row + 1, len(part.rows))]
    else:
        halves = [turned.cut(0, column).turned(), turned.cut(column + 1, len(turned.rows)).turned()]
    return [(part, True), *(pane for half in halves for pane in _split(half, least))]


def _best_seam(part: _Part, least: int) -> tuple[float, int]:
    """An edge that runs right across, or a plain, still band between two pictures."""
    if len(part.rows) <= 2 * least:
        return 0, 0
    shares = part.edge_shares()
    usual = median_filter(shares, 15)
    is_plain = part.plain_shares(np.median(part.mean, axis=1, keepdims=True)) > 0.97
    is_gutter = is_plain & ~median_filter(is_plain, least)
    strengths = ((shares - usual) / (1.01 - usual) + 0.3 * is_gutter) * (shares > 0)
    strengths[np.round(len(shares) * _USUAL_SEAMS).astype(int)[:, None] + (-1, 0, 1)] += _USUAL_SEAM_BONUS
    row = least + int(strengths[least:-least].argmax())
    # The row that is part one picture and part the other, or else the one before the step.
    steps = np.abs(part.mean[row - 1 : row + 3] - part.mean[row - 3 : row + 1]).sum(axis=1)
    return float(strengths[row]), row - 2 + int(steps.argmax())


def _trimmed(part: _Part, least: tuple[int, int]) -> _Part:
    trimmed = _without_bands(_without_bands(part, least[0]).turned(), least[1]).turned()
    return part if trimmed.mean.shape == part.mean.shape else _trimmed(trimmed, least)


def _without_bands(part: _Part, least: int) -> _Part:
    shares = part.edge_shares()
    near, far = part.plain_shares(np.median(part.mean[0])), part.plain_shares(np.median(part.mean[-1]))[::-1]
    top, bottom = _band(near, shares), _band(far, np.roll(shares[::-1], 1))
    # Bars come in pairs, and a dark picture may hide the edge of one.
    depth = max(top, bottom)
    if not min(top, bottom) and depth > 4 and np.median(np.minimum(near, far)[:depth]) > _LEAST_PLAIN_SHARE:
        top = bottom = depth
    return part.cut(top, len(shares) - bottom) if len(shares) - top - bottom >= least else part


def _band(plain_shares: Floats, edge_shares: Floats) -> int:
    """How many lines of one level there are before a straight edge. Without one they are a dark or empty picture."""
    before = np.append(1, plain_shares[:-1])
    is_band = np.cumsum(before) > _LEAST_PLAIN_SHARE * np.arange(1, len(before) + 1)
    after = np.maximum.reduce([np.roll(plain_shares, -shift) for shift in (0, 2, 5)])
    drops = (np.maximum(before, np.roll(before, 1)) - after) * is_band * (edge_shares > _LEAST_BORDER_EDGE)
    drops[0] = drops[len(drops) // 2 + 1 :] = 0
    if drops.max() < _LEAST_BORDER_EDGE or plain_shares[0] < 0.75:
        return 0
    # The outermost that is plain to see: a picture may begin with a plain sky, or a table's edge.
    first = int((drops > max(0.6 * drops.max(), _LEAST_BORDER_EDGE)).argmax())
    return first + int(drops[first + 1] >= drops[first])
