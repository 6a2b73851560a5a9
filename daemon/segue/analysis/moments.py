"""Choosing which samples become moments."""

from segue.analysis.frames import Frame
from segue.analysis.record import UNSETTLED, Mark
from segue.analysis.signatures import unlikeness
from segue.arrays import Bytes
from segue.media.timecode import Clock

_SHORTEST_GAP_SECONDS = 0.6
_LONGEST_GAP_SECONDS = 8
# Change times seconds: a fight earns a moment as often as it may, and a talking head one every few seconds.
_CHANGE_NEEDED = 0.05


class MomentPicker:
    """Takes every frame in order. Each shot's first clean sample is a moment, and then each that has changed enough."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last: Frame | None = None

    def pick(self, frames: list[Frame], marks: Bytes) -> list[Frame]:
        picked = []
        for frame, mark in zip(frames, marks.tolist(), strict=True):
            if mark & (Mark.CUT | Mark.BLEND):
                self._last = None
            if frame.sample is not None and not mark & UNSETTLED and self._is_due(frame):
                self._last = frame
                picked.append(frame)
        return picked

    def _is_due(self, frame: Frame) -> bool:
        if self._last is None:
            return True
        seconds = float(self._clock.seconds(frame.number - self._last.number))
        change = float(unlikeness(self._last.structure, frame.structure))
        return seconds >= _LONGEST_GAP_SECONDS or (
            seconds >= _SHORTEST_GAP_SECONDS and change * seconds >= _CHANGE_NEEDED
        )
