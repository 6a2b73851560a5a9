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
    """From a few frames about 256 pixels wide: what is left without borders, and the one or more pictures in that."""
    _, rows, columns = lumas.shape
    edges = np.stack([cv2.Canny(luma, *_CANNY_THRESHOLDS) for luma in lumas]) > 0
    least = round(_SMALLEST_PANE * rows), round(_SMALLEST_PANE * columns)
    inside = _trimmed(_Part(edges, lumas.std(axis=0), lumas.mean(axis=0), range(rows), range(columns)), least)
    whole, *panes = (
        Region(part.columns.start / columns, part.rows.start / rows, part.columns.stop / columns, part.rows.stop / rows)
        for part in (inside, *_split(inside, least))
    )
    return whole, panes


def part_of(picture: Array, region: Region) -> Array:
    rows, columns = picture.shape[:2]
    top, bottom, left, right = np.round(np.array(region)[[1, 3, 0, 2]] * (rows, rows, columns, columns)).astype(int)
    return picture[top:bottom, left:right]


def overlap(first: Region, second: Region) -> float:
    """As a share of the smaller."""
    width = min(first.right, second.right) - max(first.left, second.left)
    height = min(first.bottom, second.bottom) - max(first.top, second.top)
    return max(width, 0) * max(height, 0) / max(min(area(first), area(second)), 1e-6)


def area(region: Region) -> float:
    return (region.right - region.left) * (region.bottom - region.top)


def _split(part: _Part, least: tuple[int, int]) -> list[_Part]:
    (across, row), (down, column) = _best_seam(part, least[0]), _best_seam(turned := part.turned(), least[1])
    if max(across, down) < _LEAST_SEAM:
        return [part]
    if across > down:
        halves = [part.cut(0, row), part.cut(row, len(part.rows))]
    else:
        halves = [turned.cut(0, column).turned(), turned.cut(column, len(turned.rows)).turned()]
    return [pane for half in halves for pane in _split(_trimmed(half, least), least)]


def _best_seam(part: _Part, least: int) -> tuple[float, int]:
    """An edge that runs right across, or a plain, still band between two pictures."""
    if len(part.rows) <= 2 * least:
        return 0, 0
    shares = part.edge_shares()
    usual = median_filter(shares, 15)
    is_plain = part.plain_shares(np.median(part.mean, axis=1, keepdims=True)) > 0.97
    is_gutter = is_plain & ~median_filter(is_plain, least)
    strengths = ((shares - usual) / (1.01 - usual) + 0.3 * is_gutter) * (shares > 0)
    # The last of the two lines that an edge counts for is no nearer to it, so the sharper step decides.
    row = least + int(strengths[least:-least].argmax())
    return float(strengths[row]), row - 1 + int(np.abs(np.diff(part.mean[row - 2 : row + 2], axis=0)).sum(1).argmax())


def _trimmed(part: _Part, least: tuple[int, int]) -> _Part:
    trimmed = _without_bands(_without_bands(part, least[0]).turned(), least[1]).turned()
    return part if trimmed.mean.shape == part.mean.shape else _trimmed(trimmed, least)


def _without_bands(part: _Part, least: int) -> _Part:
    shares = part.edge_shares()
    top = _band(part.plain_shares(np.median(part.mean[:2])), shares)
    bottom = _band(part.plain_shares(np.median(part.mean[-2:]))[::-1], np.roll(shares[::-1], 1))
    return part.cut(top, len(shares) - bottom) if len(shares) - top - bottom >= least else part


def _band(plain_shares: Floats, edge_shares: Floats) -> int:
    """How many lines of one level there are before a straight edge. Without one they are a dark or empty picture."""
    before = np.append(1, plain_shares[:-1])
    is_band = np.cumsum(before) > _LEAST_PLAIN_SHARE * np.arange(1, len(before) + 1)
    after = np.maximum.reduce([np.roll(plain_shares, -shift) for shift in (0, 2, 5)])
    drops = (np.maximum(before, np.roll(before, 1)) - after) * is_band * (edge_shares > _LEAST_BORDER_EDGE)
    drops[0] = drops[len(drops) // 2 + 1 :] = 0
    return int(drops.argmax()) if drops.max() > _LEAST_BORDER_EDGE and plain_shares[0] > 0.85 else 0
