"""Choosing a picture's main object, which may be a person."""

import cv2
import numpy as np

from segue.analysis.record import PEOPLE_SIZE
from segue.arrays import Bytes, Flags, Floats

_SMALLEST_OBJECT = 0.008
_LEAST_CONFIDENCE = 0.7


def label_objects(chance: Floats, size: tuple[int, int] = PEOPLE_SIZE) -> Bytes:
    """A map where 1 is what draws the eye most, by its size, its place and the confidence in it."""
    chances = cv2.resize(chance, size, interpolation=cv2.INTER_AREA)
    count, blobs, stats, centres = cv2.connectedComponentsWithStats((chances > 0.5).astype(np.uint8), connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA]
    confidence = np.bincount(blobs.ravel(), chances.ravel(), count) / np.maximum(areas, 1)
    off_centre = np.linalg.norm(np.nan_to_num(centres) / size - 0.5, axis=1)
    appeal = areas * confidence**2 * (1 - off_centre)
    large = (areas >= _SMALLEST_OBJECT * blobs.size) & (confidence >= _LEAST_CONFIDENCE)
    kept = [blob for blob in np.argsort(-appeal) if blob and large[blob]]
    label_of = np.zeros(count, np.uint8)
    label_of[kept] = np.arange(1, len(kept) + 1)
    return label_of[np.asarray(blobs, np.intp)]


def main_object(chance: Floats, size: tuple[int, int] = PEOPLE_SIZE) -> Flags:
    return label_objects(chance, size) == 1
