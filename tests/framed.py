"""Placing a picture in a frame."""

import cv2
import numpy as np

SIZE = (480, 270)


def shown(picture, across=0.0, zoom=1.0):
    """At the frame's height and centred, and then moved by a share of its width."""
    scale = zoom * SIZE[1] / len(picture)
    shift = np.array(SIZE) * (0.5 + across, 0.5) - scale * np.array(picture.shape[1::-1]) / 2
    return cv2.warpAffine(picture, np.column_stack([scale * np.eye(2), shift]), SIZE, borderMode=cv2.BORDER_REPLICATE)
