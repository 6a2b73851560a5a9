"""Telling title cards, credits and slates from shots."""

import cv2
import numpy as np

from segue.analysis.burn_ins import Overlays
from segue.analysis.frames import shrink
from segue.arrays import Bytes, Flags

_LEAST_CLAPPERBOARD_SHARE = 0.06
# Rows of windows can pass for a few lines of credits, so those count only on a simple ground.
_PAGE_SHARE, _FEW_LINES_SHARE, _SIMPLE_GROUND_SHARE = 0.25, 0.03, 0.75
_SIZE = (64, 36)
_PLAIN_LEVELS = 4
_MOST_PICTURE_SHARE, _MOST_PICTURE_TO_LETTERING = 0.02, 0.4
_MOST_EDGES_IN_A_ROLL = 0.05
_SHADINGS = np.polynomial.polynomial.polyvander2d(
    *np.meshgrid(np.linspace(-1, 1, _SIZE[0]), np.linspace(-1, 1, _SIZE[1])), (2, 2)
).reshape(-1, 9)
_SHADING_FIT = np.linalg.pinv(_SHADINGS)


def is_card(painted: Bytes, overlays: Overlays, follows_a_card: bool = False) -> bool:
    """A clapperboard, a page of credits, or lettering with no picture behind it."""
    if overlays.clapperboard_share >= _LEAST_CLAPPERBOARD_SHARE or overlays.credits_share >= _PAGE_SHARE:
        return True
    if overlays.hidden is None:
        return False
    levels = shrink(cv2.cvtColor(painted, cv2.COLOR_RGB2GRAY), _SIZE)
    picture = _picture_cells(levels.ravel())
    if overlays.credits_share >= _FEW_LINES_SHARE:
        return bool(picture.mean() < _SIMPLE_GROUND_SHARE)
    lettering = shrink(255 * overlays.hidden.view(np.uint8), _SIZE)
    picture &= cv2.dilate(lettering, np.ones((3, 3), np.uint8)).ravel() == 0
    if follows_a_card:  # credits thin out as they roll, over a glow that is far from even but has no edge
        edges = cv2.absdiff(levels, cv2.GaussianBlur(levels, (0, 0), 2)).ravel() > _PLAIN_LEVELS
        if (picture & edges).mean() < _MOST_EDGES_IN_A_ROLL:
            return True
    return bool(picture.mean() < min(_MOST_PICTURE_SHARE, _MOST_PICTURE_TO_LETTERING * lettering.mean() / 255))


def _picture_cells(levels: Bytes) -> Flags:
    """Where it is more than a plain or evenly shaded ground."""
    ground = np.full(len(levels), np.median(levels))
    for reach in (40, 8, 4):
        ground = _SHADINGS @ (_SHADING_FIT @ levels.clip(ground - reach, ground + reach))
    return np.abs(levels - ground) > _PLAIN_LEVELS
