"""Telling a log picture from the spread of its levels and colours, and which curve would undo it."""

import functools
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from segue.analysis.checkpoints import TONE_FILE
from segue.analysis.grade import Tone
from segue.arrays import Array, Bytes, Floats

_SHARES = np.array([0.002, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.998])
_BANDS = 6
_LEAST = (0.0, 0.45, 0.15, 1.0)
_MOST = (0.22, 1.1, 0.9, 2.6)


def judge(pixels: Bytes) -> tuple[float, Tone]:
    """The chance that rows of RGB are from a log picture, and its curve if they are."""
    weights, values = _weights(), spread(pixels)
    for layer in ("0", "2"):
        values = np.maximum(weights[f"{layer}.weight"] @ values + weights[f"{layer}.bias"], 0)
    logits = weights["4.weight"] @ values + weights["4.bias"]
    flatness, *shares = ((1 + np.tanh(logits / 2)) / 2).tolist()
    return flatness, Tone(*tone_values(shares))


def spread(pixels: Bytes) -> Floats:
    red, green, blue = pixels.T.astype(np.float32) / 255
    lows, highs = np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)
    middles, chromas = (red + green + blue) / 3, np.sqrt(highs - lows)
    ranks = (_SHARES * len(pixels)).astype(int)
    quantiles = [np.sort(one)[ranks] for one in (lows, middles, highs, chromas)]
    chroma_by_level = [band.mean() for band in np.array_split(chromas[np.argsort(middles)], _BANDS)]
    return np.concatenate([*quantiles, chroma_by_level], dtype=np.float32) * 6 - 2


def tone_values(shares: Any) -> list[Any]:
    """The fields of a `Tone`, from how far each lies along its range."""
    return [least + share * (most - least) for share, least, most in zip(shares, _LEAST, _MOST, strict=True)]


@functools.cache
def _weights() -> dict[str, Array]:
    return load_file(TONE_FILE)
