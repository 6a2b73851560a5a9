"""Painting burn-ins out."""

import cv2
import numpy as np

from segue.arrays import Array, Bytes, Flags

_NEARBY = np.ones((9, 17), np.uint8)
_INKED_QUANTILE = 0.8
_OPAQUE = 0.7
# Smaller lettering hides little, and is too thin for its opacity to be read.
_LEAST_WATERMARK_ROWS = 32


def painted_out(rgb: Bytes, hidden: Flags | None) -> Bytes:
    if hidden is None:
        return rgb
    painted = rgb.copy()
    places = np.flatnonzero(hidden)
    marked, guesses = (one.reshape(-1, 3)[places].astype(np.float32) for one in (rgb, _blurred_over(rgb, hidden)))
    count, groups, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(hidden.view(np.uint8), _NEARBY))
    owners = groups.ravel()[places]
    for group in 1 + np.flatnonzero(boxes[1:count, cv2.CC_STAT_HEIGHT] >= _LEAST_WATERMARK_ROWS):
        own = np.flatnonzero(owners == group)
        guesses[own] = _behind(marked[own], guesses[own])
    painted.reshape(-1, 3)[places] = guesses
    return painted


def _behind(marked: Array, guesses: Array) -> Array:
    """A pale watermark lets the picture through, which can have been only so much darker. That keeps its detail."""
    seen, guessed = marked[::3].mean(axis=1), guesses[::3].mean(axis=1)
    darkening, lightening = np.quantile(seen - guessed, (0.1, 0.9))
    opacities = (seen - guessed) / np.maximum(255 - guessed, 20)
    opacity, utmost = np.quantile(opacities, (_INKED_QUANTILE, 0.93)).clip(0).tolist()
    if -darkening > lightening / 2 or utmost > _OPAQUE:
        return guesses
    return guesses.clip((marked - 255 * opacity) / (1 - opacity), marked).round()


def _blurred_over(rgb: Bytes, hidden: Flags) -> Array:
    seen = cv2.bitwise_not(255 * hidden.view(np.uint8))
    weighted = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
    half = cv2.pyrDown(cv2.bitwise_and(weighted, weighted, mask=seen).astype(np.float32))
    fill = cv2.cvtColor(cv2.convertScaleAbs(_filled(half)), cv2.COLOR_RGBA2RGB)
    return cv2.pyrUp(fill, dstsize=rgb.shape[1::-1])


def _filled(weighted: Array) -> Array:
    """Each hole takes its colour from the finest level of a pyramid that reaches into it. Alpha is the weight."""
    weights = np.maximum(weighted[..., 3:] / 255, 1e-6)
    if max(weighted.shape[:2]) <= 2:
        return weighted / weights
    coarser = cv2.pyrUp(_filled(cv2.pyrDown(weighted)), dstsize=weighted.shape[1::-1])
    trust = np.minimum(4 * weights, 1)
    return weighted * (trust / weights) + coarser * (1 - trust)
