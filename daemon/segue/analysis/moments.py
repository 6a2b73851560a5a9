"""Choosing which samples become moments."""

from dataclasses import dataclass

from segue.analysis.cleaning import Cleaned, cleaned
from segue.analysis.frames import Frame
from segue.analysis.grade import Grade
from segue.analysis.record import UNSETTLED, Mark
from segue.analysis.signatures import unlikeness
from segue.arrays import Bytes, Flags
from segue.media.timecode import Clock

_SHORTEST_GAP_SECONDS = 0.6
_LONGEST_GAP_SECONDS = 8
# Change times seconds: a fight earns a moment as often as it may, and a talking head one every few seconds.
_CHANGE_NEEDED = 0.05


@dataclass(frozen=True)
class Moment:
    number: int
    picture: Cleaned


@dataclass(frozen=True)
class Picked:
    moments: list[Moment]
    marks: Bytes
    """Now with `Mark.CARD`."""
    hidden: list[Flags | None]
    """For each frame, the burn-ins last found in its shot."""


class MomentPicker:
    """Takes every frame in order. Each shot's first clean sample is a moment, and then each that has changed enough."""

    def __init__(self, clock: Clock, grade: Grade) -> None:
        self._clock, self._grade = clock, grade
        self._last: tuple[Frame, Cleaned] | None = None

    def pick(self, frames: list[Frame], marks: Bytes) -> Picked:
        picked, shot_start = Picked([], marks.copy(), []), 0
        for place, (frame, mark) in enumerate(zip(frames, marks.tolist(), strict=True)):
            if mark & (Mark.CUT | Mark.BLEND):
                self._last, shot_start = None, place
            since = place if self._last else shot_start
            if frame.sample is not None and not mark & UNSETTLED and self._is_due(frame):
                picture = cleaned(frame.sample, self._grade, bool(self._last and self._last[1].is_card))
                self._last = frame, picture
                if not picture.is_card:
                    picked.moments.append(Moment(frame.number, picture))
            if self._last and self._last[1].is_card:
                picked.marks[since : place + 1] |= Mark.CARD.value
            picked.hidden.append(self._last[1].hidden if self._last else None)
        return picked

    def _is_due(self, frame: Frame) -> bool:
        if self._last is None:
            return True
        last, picture = self._last
        seconds = float(self._clock.seconds(frame.number - last.number))
        change = float(unlikeness(last.structure, frame.structure))
        return seconds >= _LONGEST_GAP_SECONDS or (
            seconds >= _SHORTEST_GAP_SECONDS and (picture.is_card or change * seconds >= _CHANGE_NEEDED)
        )
