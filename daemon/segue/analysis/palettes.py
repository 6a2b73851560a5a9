"""Which colours a picture has."""

import numpy as np

from segue.arrays import Array, Bytes

# In OpenCV's 8-bit Lab. Most colours are near grey, so the steps are finest there.
_STEPS = np.sinh(np.linspace(-2, 2, 7))
_LEVELS = np.linspace(20, 235, 3), 128 + 8.3 * _STEPS, 128 + 11 * _STEPS
_SHARES = [
    np.stack([np.interp(np.arange(256), one, own) for own in np.eye(len(one))], 1, dtype=np.float32) for one in _LEVELS
]
# Any two black-and-white pictures have one palette, which says nothing of their scenes.
_WORTH_OF_GREY = 0.88


def palette_of(colours: Bytes) -> Array:
    """The roots of its shares of 147 colours, so that the product of two palettes runs from 0 to 1."""
    light, red, yellow = (shares[colours[..., channel].ravel()] for channel, shares in enumerate(_SHARES))
    palette = np.sqrt(np.einsum("cl,cr,cy->lry", light, red, yellow, optimize=True) / len(light))
    palette[:, len(_STEPS) // 2, len(_STEPS) // 2] *= _WORTH_OF_GREY
    return palette.ravel().astype(np.float16)
