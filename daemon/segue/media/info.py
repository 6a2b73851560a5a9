"""What is known of a file once all of it has been decoded. Nothing here is a header's claim."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from segue.media.timecode import Clock, timeline_rate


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
