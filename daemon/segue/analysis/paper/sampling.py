"""Which frames of a shot are looked at, counted from its first: the paper's sections 3.3 and 5.2.1."""

from collections.abc import Callable

import numpy as np

from segue.arrays import Integers
from segue.media.timecode import Clock

FLOW_STEP = 4
VIEW_FRAMES = 32
_VIEWS, _VIEW_STRIDE = 4, 2
_MOST_SECONDS = 100

Sampling = Callable[[int, Clock], Integers]
"""Takes the shot's length in frames."""


def centre_frame(shot: range) -> int:
    return shot[len(shot) // 2]


def centre(length: int, _: Clock) -> Integers:
    return np.array([centre_frame(range(length))])


def every_fourth(length: int, _: Clock) -> Integers:
    return np.arange(0, length, FLOW_STEP)


def each_second(length: int, clock: Clock) -> Integers:
    frames = np.arange(0, length, clock.frames_in(1))
    return frames[np.linspace(0, len(frames) - 1, min(len(frames), _MOST_SECONDS)).astype(np.intp)]


def four_views(length: int, _: Clock) -> Integers:
    """One view after another, without any that repeats. A shot that is shorter than a view is looped."""
    room = max(length - VIEW_FRAMES * _VIEW_STRIDE + 1, 0)
    starts = np.unique((2 * np.arange(_VIEWS) + 1) * room // (2 * _VIEWS))
    return (starts[:, None] + _VIEW_STRIDE * np.arange(VIEW_FRAMES)).ravel() % length


def each_sound_patch(length: int, clock: Clock) -> Integers:
    """YAMNet looks at no frame. These say how much there is to hear."""
    return np.arange(0, length, clock.frames_in(0.48))
