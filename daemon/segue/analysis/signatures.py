"""Comparing luma signatures."""

import cv2
import numpy as np

from segue.arrays import Array, Bytes, Floats

# A signature that varies by less than this many levels shows nothing: grain on black, or a plain card.
_NOISE_LEVEL = 1.5
_BLUR_CELLS = 4.0
_BRIGHTNESS_WEIGHT = 0.1


def structure(signature: Bytes) -> Floats:
    """A vector of where the picture's shapes are, with broad shading taken out. It is linear in the picture."""
    luma = signature.astype(np.float32)
    shapes = luma - cv2.GaussianBlur(luma, (0, 0), _BLUR_CELLS)
    return np.append(shapes / np.float32(np.sqrt(luma.size)), _BRIGHTNESS_WEIGHT * luma.mean())


def brightness(structures: Floats) -> Array:
    return structures[..., -1] / _BRIGHTNESS_WEIGHT


def contrast(structures: Floats) -> Array:
    """The variance of the shapes, in squared luma levels."""
    return np.square(structures[..., :-1]).sum(axis=-1)


def is_blank(structures: Floats) -> Array:
    return contrast(structures) < _NOISE_LEVEL**2


def unlikeness(first: Floats, second: Floats) -> Array:
    """0 for the same picture, and about 1 for two that have nothing to do with each other."""
    lighting = np.square(first[..., -1] - second[..., -1])
    scale = contrast(first) + contrast(second) + lighting + 2 * _NOISE_LEVEL**2
    return np.square(first - second).sum(axis=-1) / scale
