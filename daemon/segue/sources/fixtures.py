"""Logos and watermarks of any kind, known by staying where they are while the picture behind them changes."""

import cv2
import numpy as np

from segue.arrays import Bytes

_EDGE_LEVELS = 5
_STEADY_SHARE = 0.8
# If more of the edges than this stay put, the camera is locked off, and they are the scene's.
_MOST_FIXED_SHARE = 0.3


def find_fixtures(lumas: Bytes) -> Bytes:
    """From frames that are spread over some seconds: 1 over whatever is fixed to the screen."""
    levels = lumas.astype(np.int16)
    slopes = np.stack([np.roll(levels, -1, axis) - np.roll(levels, 1, axis) for axis in (1, 2)])[..., 1:-1, 1:-1]
    rises, falls = slopes > _EDGE_LEVELS, slopes < -_EDGE_LEVELS
    fixed = (np.maximum(rises.mean(axis=1), falls.mean(axis=1)) > _STEADY_SHARE).any(axis=0)
    if fixed.mean() > _MOST_FIXED_SHARE * np.median((rises | falls).any(axis=0).mean(axis=(1, 2))):
        return np.zeros_like(lumas[0])
    # Bars and seams run right across, and panes take care of them.
    fixed &= (fixed.mean(axis=1, keepdims=True) < 0.6) & (fixed.mean(axis=0) < 0.6)
    solid = cv2.morphologyEx(np.pad(fixed, 1).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return np.asarray(cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)))
