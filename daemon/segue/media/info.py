"""What is known of a file once all of it has been decoded. Nothing here is a header's claim."""

from dataclasses import dataclass

from segue.media.timecode import Clock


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
