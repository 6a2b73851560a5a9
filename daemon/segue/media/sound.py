"""A stretch of a file's sound."""

import contextlib
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from segue.arrays import Floats
from segue.media import probe

SAMPLE_RATE = 48_000
_RUN_UP_SECONDS = Fraction(1, 4)


def read_sound(path: Path, start: Fraction, seconds: Fraction) -> Floats:
    """The first sound stream in stereo from `start` on the container's clock, with silence wherever there is none."""
    sound = np.zeros((2, round(seconds * SAMPLE_RATE)), np.float32)
    with probe.open_container(path) as container, contextlib.suppress(av.FFmpegError, ValueError):
        if not container.streams.audio:
            return sound
        container.seek(max(int((start - _RUN_UP_SECONDS) * av.time_base), 0))
        resampler, place = av.AudioResampler("fltp", "stereo", SAMPLE_RATE), None
        for frame in container.decode(audio=0):
            if place is None:
                place = round(((frame.time or 0) - start) * SAMPLE_RATE)
            for samples in (block.to_ndarray() for block in resampler.resample(frame)):
                room = sound[:, max(place, 0) :]
                wanted = samples[:, max(-place, 0) :][:, : room.shape[1]]
                room[:, : wanted.shape[1]] = wanted
                place += samples.shape[1]
            if place >= sound.shape[1]:
                break
    return sound
