"""Telling title cards, credits and slates from shots."""

import cv2
import numpy as np

from segue.analysis.burn_ins import Overlays
from segue.analysis.frames import shrink
from segue.arrays import Bytes

_LEAST_CLAPPERBOARD_SHARE = 0.04
_LEAST_CREDITS_SHARE = 0.06
_SIZE = (64, 36)
_PLAIN_LEVELS = 4
_MOST_PICTURE_SHARE, _MOST_PICTURE_TO_LETTERING = 0.015, 0.3
_SHADINGS = np.polynomial.polynomial.polyvander2d(
    *np.meshgrid(np.linspace(-1, 1, _SIZE[0]), np.linspace(-1, 1, _SIZE[1])), (2, 2)
).reshape(-1, 9)


def is_card(painted: Bytes, overlays: Overlays) -> bool:
    """A clapperboard, a page of credits, or lettering with no picture behind it."""
    if overlays.clapperboard_share >= _LEAST_CLAPPERBOARD_SHARE or overlays.credits_share >= _LEAST_CREDITS_SHARE:
        return True
    if overlays.hidden is None:
        return False
    return _picture_share(painted) < min(
        _MOST_PICTURE_SHARE, _MOST_PICTURE_TO_LETTERING * float(overlays.hidden.mean())
    )


def _picture_share(rgb: Bytes) -> float:
    """How much of it is more than a plain or evenly shaded ground."""
    levels = shrink(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _SIZE).ravel().astype(float)
    ground = np.ones(len(levels), bool)
    for _ in range(2):
        departures = np.abs(levels - _SHADINGS @ np.linalg.lstsq(_SHADINGS[ground], levels[ground])[0])
        ground = departures <= np.quantile(departures, 0.9)
    return float((departures > _PLAIN_LEVELS).mean())
