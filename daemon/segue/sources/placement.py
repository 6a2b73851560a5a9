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
_HOPELESS = 0.5
_TONE_STEP = 32
_TONE_RAMPS = (np.arange(256)[:, None] - np.arange(0, 256, _TONE_STEP)).clip(0, _TONE_STEP).astype(np.float32)
_TONE_BENDS = np.diff(np.eye(_TONE_RAMPS.shape[1]), axis=0)
_ACROSS, _DOWN = np.meshgrid(*((np.arange(size, dtype=np.float32) + 0.5) / size for size in SIGNATURE_SIZE))
AS_GRADED = np.arange(256, dtype=np.float32)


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
        return down @ lumas.astype(np.float32) @ across.T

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
        pictures = lumas.astype(np.float32) / (2 * _NUDGE_CELLS)
        right, lower = down @ pictures @ (on[1] - back[1]).T, (on[0] - back[0]) @ pictures @ across.T
        return np.stack([right, lower, right * _ACROSS, lower * _DOWN])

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


class Registration(NamedTuple):
    placement: Placement
    tone: Floats
    """The video's level for each of the source's."""
    misfit: float
    """The share of the pictures' edges that is left unexplained."""


def edges(cells: Array) -> Array:
    """The differences between neighbouring cells, or for flags whether both hold."""
    join = np.logical_and if cells.dtype == bool else np.subtract
    across, down = join(cells[..., 1:], cells[..., :-1]), join(cells[..., 1:, :], cells[..., :-1, :])
    return np.concatenate([one.reshape(*cells.shape[:-2], -1) for one in (across, down)], axis=-1)


def register(placement: Placement, lumas: Bytes, hidden: Bytes, signatures: Bytes, rounds: int) -> Registration | None:
    """Moves it, and fits a tone curve, until those frames are most like those signatures. None if too little shows."""
    ramps, trust = edges(np.moveaxis(_TONE_RAMPS[signatures], -1, 0)), None
    for number in range(rounds):
        seen = edges(placement.seen(hidden))
        target = edges(placement.cells(lumas)) * seen
        if seen.sum(axis=1).min() < 40 or not target.any():
            return None
        # Frames of a fade are brought to one contrast.
        contrasts = np.linalg.norm(target, axis=1, keepdims=True) + 1
        scales = (seen * contrasts.max() / contrasts).astype(np.float32)
        terms = np.concatenate([-edges(placement.shifts(lumas)) * scales, ramps * seen]).reshape(4 + len(ramps), -1)
        target = (target * scales).ravel()
        weighted = terms if trust is None else terms * trust
        normal = (weighted @ terms.T).astype(float)
        normal[4:, 4:] += (3e-3 * np.trace(normal[4:, 4:]) + 1) * _TONE_BENDS.T @ _TONE_BENDS
        solution = np.linalg.solve(normal + 1e-3 * np.eye(len(normal)), weighted @ target)
        squares = np.square(target - solution.astype(np.float32) @ terms)
        trust = 1 / (1 + squares / (6 * np.mean(squares[seen.ravel()]) + 1e-3))
        placement = placement.moved(solution[:4].clip(-0.6, 0.6))
        if np.abs(solution[:4]).max() < 0.04 or (number and squares.sum() > _HOPELESS * (target @ target)):
            break
    slopes = solution[4:].clip(0.02 * max(solution[4:].max(), 0.05))
    return Registration(placement, _TONE_RAMPS @ slopes.astype(np.float32), float(squares.sum() / (target @ target)))


@functools.lru_cache(64)
def _overlaps(start: float, size: float, cells: int, low: float, high: float, pixels: int) -> Floats:
    """The share of each cell that each pixel covers, of the pixels that lie wholly between `low` and `high`."""
    bounds = pixels * (start + size * np.arange(cells + 1, dtype=np.float32) / cells)
    inside = bounds.clip(np.ceil(low * pixels - 0.1), np.floor(high * pixels + 0.1)).astype(np.float32)
    covered = (inside[:, None] - np.arange(pixels, dtype=np.float32)).clip(0, 1)
    return (covered[1:] - covered[:-1]) * np.float32(cells / (size * pixels))
