"""The broad edges of a signature, which outlast a regrade and half a cell's shift."""

import functools

import numpy as np
from scipy.ndimage import gaussian_filter1d

from segue.arrays import Array, Flags, Floats, unit_rows

_BLUR_CELLS, _PRINT_BLUR_CELLS = 0.9, 1.6
_NOISE_LEVELS = 0.3


def gists(signatures: Array, stride: int = 2, blur: float = _BLUR_CELLS) -> Floats:
    """The slopes across and down, between each two cells and the next two. No edge counts for more than 1."""
    rows, columns = signatures.shape[-2:]
    (down_blur, down_slope), (blur_across, slope_across) = _filters(rows, stride, blur), _filters(columns, stride, blur)
    cells = signatures.astype(np.float32)
    slopes = np.stack([down_blur @ cells @ slope_across.T, down_slope @ cells @ blur_across.T], axis=-3)
    power = np.square(slopes).sum(axis=-3, keepdims=True)
    usual = np.square(np.sqrt(power).mean(axis=(-2, -1), keepdims=True))
    return slopes / np.sqrt(power + 0.5 * usual + _NOISE_LEVELS**2)


def flopped(made: Floats) -> Floats:
    return made[..., ::-1] * np.array([[[-1]], [[1]]], np.float32)


def prints(signatures: Array) -> Floats:
    """Unit vectors short enough for a whole library's to be searched."""
    vectors = gists(signatures, 4, _PRINT_BLUR_CELLS).reshape(len(signatures), -1)
    return vectors / np.sqrt(np.square(vectors).sum(axis=1, keepdims=True) + 1)


@functools.cache
def _filters(size: int, stride: int, blur: float) -> tuple[Floats, Floats]:
    identity, kept = np.eye(size, dtype=np.float32), np.s_[stride // 4 :: stride]
    blurring, slope = (gaussian_filter1d(identity, blur, 0, order, mode="nearest") for order in (0, 1))
    return (blurring[:-1] + blurring[1:])[kept] / 2, (slope[:-1] + slope[1:])[kept] / 2


def novel(vectors: Floats, change: float) -> Flags:
    """Which of consecutive rows to keep, so that there is one for each such change in the picture."""
    units = unit_rows(vectors.reshape(len(vectors), -1))
    steps = np.linalg.norm(np.diff(units, axis=0, prepend=units[:1]), axis=1)
    return np.diff(np.cumsum(np.where(steps > change / 3, steps, 0)) // change, prepend=0) > 0
