"""What a file's headers claim, and what is known of it once all of it has been decoded."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from segue.media.timecode import Clock, timeline_rate


@dataclass(frozen=True)
class Claims:
    clock: Clock | None = None
    """None for camera raw whose container is unknown too."""
    frames: int = 0
    width: int = 0
    """As stored, like `height`."""
    height: int = 0
    reel: str = ""
    cost: float = 1
    """Of analysing it, in pixels that could be decoded in that time."""
    refusal: str = ""
    """Why its picture cannot be decoded; empty if it can."""
    has_sound: bool = False
    is_cut_short: bool = False
    """Its index points past its end. Not every format shows that before it is decoded."""

    @property
    def has_timecode(self) -> bool:
        return self.clock is not None and self.clock.start_count != 0


@dataclass(frozen=True)
class MediaInfo:
    clock: Clock
    frames: int
    width: int
    """Upright and in square pixels, like `height`."""
    height: int
    seekable: bool
    """False when timestamps restart partway, so that a frame can be reached only by counting from the head."""
    defect: str
    """What is wrong with a file that could be read only in part; empty for a sound one."""

    @property
    def is_still(self) -> bool:
        return self.frames == 1


def playing_rate(media: Iterable[MediaInfo]) -> Fraction:
    """For playing them one after another: that of the first that moves."""
    return timeline_rate(min(media, key=lambda info: info.is_still).clock.rate)
