"""Where a source's picture lies in a video's frame, and the video's frames seen as that source's signatures."""

import functools
from typing import NamedTuple

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import SIGNATURE_SIZE
from segue.arrays import Array, Bytes, Flags, Floats

COLUMNS, ROWS = SIGNATURE_SIZE
_LEAST_COVER, _MOST_HIDDEN = 0.85, 0.03
_NUDGE_CELLS = 0.2
_ACROSS, _DOWN = np.meshgrid(*((np.arange(size, dtype=np.float32) + 0.5) / size for size in SIGNATURE_SIZE))


class Placement(NamedTuple):
    """In shares of the video's frame. The picture may overflow `pane`, which is all that can be seen of it."""

    left: float
    top: float
    width: float
    """Negative if it is flopped, and `left` is then on the right."""
    height: float
    pane: Region

    def cells(self, lumas: Array) -> Floats:
        down, across = self._averaging(lumas.shape[-2:])
        return down @ lumas.astype(np.float32, copy=False) @ across.T

    def seen(self, hidden: Bytes) -> Flags:
        """The cells that lie in the pane and under no burn-in."""
        rows, columns = hidden.shape[-2:]
        down = _overlaps(self.top, self.height, ROWS, self.pane.top, self.pane.bottom, rows)
        across = _overlaps(self.left, self.width, COLUMNS, self.pane.left, self.pane.right, columns)
        inside = np.outer(down.sum(axis=1) > _LEAST_COVER, across.sum(axis=1) > _LEAST_COVER)
        if not hidden.any():
            return np.broadcast_to(inside, (*hidden.shape[:-2], ROWS, COLUMNS))
        stacked = hidden.reshape(-1, rows, columns)
        is_new = np.r_[True, (stacked[1:] != stacked[:-1]).any(axis=(1, 2))]
        clear = down @ stacked[is_new].astype(np.float32) @ across.T < _MOST_HIDDEN
        return (inside & clear)[np.cumsum(is_new) - 1].reshape(*hidden.shape[:-2], ROWS, COLUMNS)

    def shifts(self, lumas: Array) -> Floats:
        """How the cells change with each of `left`, `top`, `width` and `height`, in cells."""
        down, across = self._averaging(lumas.shape[-2:])
        on, back = (
            self.moved(np.array([way, way, 0, 0]) * _NUDGE_CELLS)._averaging(lumas.shape[-2:]) for way in (1, -1)
        )
        pictures = lumas.astype(np.float32, copy=False)
        right, lower = down @ pictures @ (on[1] - back[1]).T, (on[0] - back[0]) @ pictures @ across.T
        return np.stack([right, lower, right * _ACROSS, lower * _DOWN]) / (2 * _NUDGE_CELLS)

    def moved(self, cells: Array) -> "Placement":
        steps = cells * np.tile([self.width / COLUMNS, self.height / ROWS], 2)
        left, top, width, height = (self[:4] + steps).tolist()
        return Placement(left, top, width, height, self.pane)

    def shown(self) -> Region:
        """The part of the pane that it fills."""
        left, right = sorted((self.left, self.left + self.width))
        starts, stops = (
            np.maximum(self.pane[:2], (left, self.top)),
            np.minimum(self.pane[2:], (right, self.top + self.height)),
        )
        return Region(*starts.tolist(), *stops.tolist())

    def window(self) -> Region:
        """The part of the picture that is seen."""
        shown = self.shown()
        left, right = sorted((edge - self.left) / self.width for edge in (shown.left, shown.right))
        return Region(left, (shown.top - self.top) / self.height, right, (shown.bottom - self.top) / self.height)

    def _averaging(self, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
        down = _overlaps(self.top, self.height, ROWS, self.pane.top, self.pane.bottom, shape[0])
        across = _overlaps(self.left, self.width, COLUMNS, self.pane.left, self.pane.right, shape[1])
        return down / (down.sum(axis=1, keepdims=True) + 1e-9), across / (across.sum(axis=1, keepdims=True) + 1e-9)


@functools.lru_cache(64)
def _overlaps(start: float, size: float, cells: int, low: float, high: float, pixels: int) -> Floats:
    """The share of each cell that each pixel covers, of the pixels that lie wholly between `low` and `high`."""
    bounds = pixels * (start + size * np.arange(cells + 1, dtype=np.float32) / cells)
    inside = bounds.clip(np.ceil(low * pixels - 0.1), np.floor(high * pixels + 0.1)).astype(np.float32)
    covered = (inside[:, None] - np.arange(pixels, dtype=np.float32)).clip(0, 1)
    return (covered[1:] - covered[:-1]) * np.float32(cells / (size * pixels))
