"""Finding the picture inside black bars."""

from dataclasses import dataclass

import numpy as np

from segue.arrays import Array, Bytes, Flags

_BLACK_LEVEL = 10
_HIGHEST_LOG_BLACK = 36
_THINNEST_BAR = 0.012
_THICKEST_BAR = 0.36


@dataclass(frozen=True)
class Crop:
    """The share of the frame that each side bar, and each of the top and bottom bars, takes."""

    side: float = 0.0
    top: float = 0.0

    def apply(self, picture: Array) -> Array:
        rows, columns = picture.shape[:2]
        top, side = round(self.top * rows), round(self.side * columns)
        return picture[top : rows - top, side : columns - side]


def find_crop(luma: Bytes, previous: Crop, is_flat: bool = False) -> Crop:
    """Bars show by a straight edge. A picture too dark to show one keeps the bars it had, if they are still black."""
    lit = luma > (_log_black(luma) if is_flat else _BLACK_LEVEL)
    top = _bar(lit, previous.top)
    return Crop(_bar(Crop(0, top).apply(lit).T, previous.side), top)


def _log_black(luma: Bytes) -> float:
    """Bars that went through a log curve with the picture are grey."""
    edge = min(float(np.median(luma[[0, -1]])), float(np.median(luma[:, [0, -1]])))
    return max(edge + 3, _BLACK_LEVEL) if edge <= _HIGHEST_LOG_BLACK else _BLACK_LEVEL


def _bar(lit: Flags, previous: float) -> float:
    shares = lit.mean(axis=1)
    lines = len(shares)
    ends = (shares, shares[::-1])
    kept = round(previous * lines)
    if depth := _lettered_depth(shares) or _plain_depth(shares):
        # One more line goes, which is part bar; and a line's wobble must not shake the crop.
        return previous if abs(depth + 1 - kept) <= 1 else (depth + 1) / lines
    is_kept = kept and all(_is_bar(end, kept - 1) or _is_lettered_bar(end, kept - 1) for end in ends)
    return previous if is_kept else 0.0


def _plain_depth(shares: Array) -> int:
    """Of bars of which one has nothing in it; or 0."""
    for near, far in ((shares, shares[::-1]), (shares[::-1], shares)):
        depth = int(np.argmax(near > 0.02))
        has_edge = _THINNEST_BAR <= depth / len(shares) <= _THICKEST_BAR and near[depth + 1] > 0.5
        if has_edge and (_is_bar(far, depth) or _is_lettered_bar(far, depth)):
            return depth
    return 0


def _lettered_depth(shares: Array) -> int:
    """Of bars that may both have burn-ins; or 0. Unlike a line of text, a picture goes on after its edge."""
    lines, ends = len(shares), (shares, shares[::-1])
    rises = [end[3:] - end[:-3] for end in ends]
    edges = np.flatnonzero((np.maximum(*rises) > 0.5) & (np.minimum(*rises) > 0.15)) + 2
    for depth in edges[(edges >= _THINNEST_BAR * lines) & (edges <= _THICKEST_BAR * lines)].tolist():
        beyond = [end[depth + 1 : depth + 2 + lines // 8].min() for end in ends]
        has_begun = max(end[depth] - end[depth - 2] for end in ends) > 0.25
        if has_begun and max(beyond) > 0.4 and min(beyond) > 0.1 and all(_is_lettered_bar(end, depth) for end in ends):
            return depth
    return 0


def _is_lettered_bar(shares: Array, depth: int) -> bool:
    """Black along its inner edge and in some other lines, but for a watermark that crosses it."""
    inside = shares[: max(depth - 1, 1)]
    return bool(inside.mean() < 0.45 and inside[-1] < 0.35 and inside.min() < 0.08)


def _is_bar(shares: Array, depth: int) -> bool:
    """Black, but perhaps for a subtitle or a burnt-in counter."""
    inside = shares[: max(depth - 1, 1)]
    return bool(inside.mean() < 0.15 and inside.max() < 0.6)
