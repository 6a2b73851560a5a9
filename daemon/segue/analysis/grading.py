"""Applying a `Grade` to pictures."""

import functools
from typing import Any

import cv2
import numpy as np

from segue.analysis.grade import Grade
from segue.arrays import Array, Bytes
from segue.media.cube import LUT_POINTS

LUMA_WEIGHTS = (0.2126, 0.7152, 0.0722)
_GAMMA = 2.3
# A pure power law is infinitely steep at black, where it would turn noise into speckle.
_FLARE = 0.0005


def graded(rgb: Bytes, grade: Grade) -> Bytes:
    if not grade.changes_pictures:
        return rgb
    if grade.lut:
        return _looked_up(rgb, grade.lut)
    gain = grade.tone.saturation
    coloured = cv2.transform(rgb, gain * np.eye(3) + (1 - gain) * np.array(LUMA_WEIGHTS))
    return np.asarray(cv2.LUT(coloured, _grey_curve(grade)))


def graded_luma(luma: Bytes, grade: Grade) -> Bytes:
    """As if the picture were grey, which is near enough for flow and far cheaper."""
    return np.asarray(cv2.LUT(luma, _grey_curve(grade))) if grade.changes_pictures else luma


def displayed(signal: Any, black: Any, white: Any, decade: Any) -> Any:
    """Undoes a log curve. It takes arrays, and in training tensors."""
    floor = 10 ** ((black - white) / decade)
    light = ((10 ** ((signal - white) / decade) - floor) / (1 - floor)).clip(0, 1)
    darkest, brightest = _FLARE ** (1 / _GAMMA), (1 + _FLARE) ** (1 / _GAMMA)
    return ((light + _FLARE) ** (1 / _GAMMA) - darkest) / (brightest - darkest)


@functools.lru_cache(8)
def _grey_curve(grade: Grade) -> Array:
    if grade.lut:
        greys = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3)
        return cv2.cvtColor(_looked_up(greys, grade.lut), cv2.COLOR_RGB2GRAY)
    tone = grade.tone
    return np.round(255 * displayed(np.linspace(0, 1, 256), tone.black, tone.white, tone.decade)).astype(np.uint8)


def _looked_up(rgb: Bytes, lut: bytes) -> Bytes:
    """Trilinear. With the table's blue slices one above another, OpenCV interpolates red and green."""
    slices = np.frombuffer(lut, np.uint8).reshape(-1, LUT_POINTS, 3)
    places = np.linspace(0, LUT_POINTS - 1, 256, dtype=np.float32)
    lower = np.minimum(np.floor(places), LUT_POINTS - 2)
    red, green, blue = cv2.split(rgb)
    columns, rows = cv2.LUT(red, places), cv2.add(cv2.LUT(green, places), cv2.LUT(blue, lower * LUT_POINTS))
    below, above = (
        cv2.remap(part, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for part in (slices, slices[LUT_POINTS:])
    )
    share = cv2.LUT(blue, places - lower)
    return np.asarray(cv2.blendLinear(below, above, 1 - share, share))
