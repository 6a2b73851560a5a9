"""Finding the picture inside black bars."""

from dataclasses import dataclass

import numpy as np

from segue.arrays import Array, Bytes, Flags

_BLACK_LEVEL = 10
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


def find_crop(luma: Bytes, previous: Crop) -> Crop:
    """Bars show by a straight edge. A picture too dark to show one keeps the bars it had, if they are still black."""
    lit = luma > _BLACK_LEVEL
    top = _bar(lit, previous.top)
    return Crop(_bar(Crop(0, top).apply(lit).T, previous.side), top)


def _bar(lit: Flags, previous: float) -> float:
    shares = lit.mean(axis=1)
    lines = len(shares)
    ends = (shares, shares[::-1])
    kept = round(previous * lines)
    for near, far in (ends, ends[::-1]):
        depth = int(np.argmax(near > 0.02))
        if _THINNEST_BAR * lines <= depth <= _THICKEST_BAR * lines and near[depth + 1] > 0.5 and _is_bar(far, depth):
            # One more line goes, which is part bar; and a line's wobble must not shake the crop.
            return previous if abs(depth + 1 - kept) <= 1 else (depth + 1) / lines
    return previous if kept and all(_is_bar(end, kept - 1) for end in ends) else 0.0


def _is_bar(shares: Array, depth: int) -> bool:
    """Black, but perhaps for a subtitle or a burnt-in counter."""
    inside = shares[: max(depth - 1, 1)]
    return bool(inside.mean() < 0.15 and inside.max() < 0.6)
