"""A file's sound as log-mel rows. Row i is centred on (i + 1/2) / 50 s after the first picture."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.arrays import Array, Bytes, Floats

ROWS_PER_SECOND = 50
BANDS = 80
DECIBELS_PER_STEP, LOWEST_DECIBELS = 2, -120
"""A byte counts steps up from the lowest level. A sine at full scale is 0 dB."""
SAMPLE_RATE = 16_000
_HOP, _WINDOW = SAMPLE_RATE // ROWS_PER_SECOND, 768
_BLOCK = 200 * _HOP
# What lies this far under a row's loudest band is masked by it, and would only take room.
_DEPTH_STEPS = 30

_EDGES = 700 * (np.geomspace(1 + 40 / 700, 1 + 7400 / 700, BANDS + 2) - 1)
BAND_HERTZ = _EDGES[1:-1]
_TAPER = (np.hanning(_WINDOW) * 4 / _WINDOW).astype(np.float32)
_FILTERS = np.array(
    [
        np.interp(np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE), edges, (0, 1, 0))
        for edges in sliding_window_view(_EDGES, 3)
    ],
    np.float32,
).T


def sound_rows(path: Path, origin: Fraction) -> Iterator[dict[str, Array]]:
    """Further rows of `sound`, or none for a file without any. `origin` is the first picture's time."""
    from segue.media.sound import track_blocks, tracks_of  # matching reads this module, and loads no decoder

    tracks = [track_blocks(path, track, origin, SAMPLE_RATE, _BLOCK) for track in tracks_of(path)]
    return ({"sound": rows} for rows in log_mel(tracks))


def log_mel(tracks: Iterable[Iterable[Floats]]) -> Iterator[Bytes]:
    """From each track's blocks of (channels, samples). Powers are added, so channels out of phase do not cancel."""
    for powers in itertools.zip_longest(*map(_powers, tracks)):
        present = [one for one in powers if one is not None]
        total = np.full((max(map(len, present)), BANDS), 10 ** (LOWEST_DECIBELS / 10), np.float32)
        for one in present:
            total[: len(one)] += one
        steps = np.round((10 * np.log10(total) - LOWEST_DECIBELS) / DECIBELS_PER_STEP)
        yield np.maximum(steps, steps.max(axis=1, keepdims=True) - _DEPTH_STEPS).astype(np.uint8)


def _powers(blocks: Iterable[Floats]) -> Iterator[Floats]:
    held = None
    for block in blocks:
        if held is None:
            held = np.zeros((len(block), (_WINDOW - _HOP) // 2), np.float32)
        samples = np.hstack([held, block])
        windows = sliding_window_view(samples, _WINDOW, axis=1)[:, ::_HOP]
        powers = np.zeros((windows.shape[1], len(_FILTERS)), np.float32)
        for channel in np.flatnonzero(samples.any(axis=1)):
            powers += np.square(np.abs(np.fft.rfft(windows[channel] * _TAPER)))
        yield powers @ _FILTERS
        held = samples[:, windows.shape[1] * _HOP :]
