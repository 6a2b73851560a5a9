"""What tracing takes and gives."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from pathlib import Path

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.media.info import MediaInfo


@dataclass(frozen=True)
class Source:
    """A piece of the library's media that a video may have been cut from."""

    media_id: str
    info: MediaInfo
    arrays: Path


@dataclass(frozen=True)
class Span:
    """A run of a video's frames that was taken from one piece of media at one speed."""

    frames: range
    media_id: str
    position: float
    """Where in the source the first of them lies. It shows the frame that this rounds down to."""
    step: float
    """Source frames for each of the video's: negative in reverse, and 0 in a freeze."""
    score: float
    pane: Region = WHOLE_PICTURE
    """Where it is seen, in shares of the video's whole frame."""
    window: Region = WHOLE_PICTURE
    """What is seen there, in shares of the source's whole frame, bars and all, before any flop."""
    is_flopped: bool = False
    picture: Region = WHOLE_PICTURE
    """The part of the source's frame that lies within its own bars."""

    def source_frame(self, frame: int) -> int:
        return math.floor(self.position + self.step * (frame - self.frames.start))

    def source_frames(self, available: int) -> range:
        """Ascending, even in reverse. Like an NLE's, they go on through the frames that the last step skips."""
        first, last = self.source_frame(self.frames.start), self.source_frame(self.frames.stop - 1)
        past = self.source_frame(self.frames.stop)
        start, stop = (first, max(past, last + 1)) if self.step >= 0 else (min(past + 1, last), first + 1)
        return range(min(max(start, 0), available - 1), max(min(stop, available), 1))

    def speed(self, rate: Fraction, source_rate: Fraction) -> float:
        """Source seconds for each second of the video."""
        return round(self.step * float(rate / source_rate), 4)


class Status(Enum):
    EXACT = "exact"
    AMBIGUOUS = "ambiguous"
    MISSING = "missing"


@dataclass(frozen=True)
class Event:
    """Events follow one another without a gap, and overlap only as the parts of a split screen."""

    frames: range
    status: Status
    span: Span | None = None
    """Over the same frames. None if it is missing."""
    alternatives: tuple[Span, ...] = ()
    """Other media that holds the same pictures and, if it is ambiguous, whatever else it may be."""
    why: str = ""
    """Why it is ambiguous or missing, for the user."""
    pane: Region = WHOLE_PICTURE
    track: int = 0
    """0, but for the further parts of a split screen. Events on one track never overlap."""
    dissolve_frames: int = 0
    """The length of a dissolve from the event before on its track, which is centred on this one's start."""


def spans_of(event: Event) -> tuple[Span, ...]:
    return (event.span, *event.alternatives) if event.span else ()


def restricted(events: Iterable[Event], may_stay: Callable[[Span], bool], why: str) -> list[Event]:
    """An alternative takes the place of a source that may not stay. With none, the event is missing for that reason."""
    kept = []
    for event in events:
        if spans := tuple(filter(may_stay, spans_of(event))):
            event = dataclasses.replace(event, span=spans[0], alternatives=spans[1:])
        else:
            event = dataclasses.replace(
                event, status=Status.MISSING, span=None, alternatives=(), why=why if event.span else event.why
            )
        kept.append(event)
    return kept
