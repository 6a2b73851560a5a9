"""HLG, PQ and linear light to standard dynamic range, by fixed curves: peak-brightness metadata is too often wrong."""

import functools

import cv2
import numpy as np
from av.video.reformatter import ColorTrc

from segue.arrays import Array, Bytes

HDR_TRANSFERS = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)
_REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408
_HLG_PEAK_NITS = 1000
_KNEE = 0.5
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


def tone_map(rgb48: Array, transfer: int) -> Bytes:
    light = np.maximum(cv2.transform(_light_by_code(transfer)[rgb48 >> 4], _BT2020_TO_BT709), 0)
    over = np.maximum(light - _KNEE, 0)
    compressed = np.minimum(light, _KNEE) + (1 - _KNEE) * over / (over + 1 - _KNEE)
    return (255 * compressed ** (1 / 2.4) + 0.5).astype(np.uint8)


def from_linear(rgb48: Array) -> Bytes:
    return _code_by_light()[rgb48]


@functools.cache
def _code_by_light() -> Bytes:
    return (255 * np.linspace(0, 1, 1 << 16) ** (1 / 2.4) + 0.5).astype(np.uint8)


@functools.cache
def _light_by_code(transfer: int) -> Array:
    """Displayed light for each 12-bit code, as a share of reference white, by ITU-R BT.2100."""
    signal = np.linspace(0, 1, 4096)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = _HLG_PEAK_NITS * scene**1.2
    return (nits / _REFERENCE_WHITE_NITS).astype(np.float32)
