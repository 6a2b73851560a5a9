"""A traced video's events in terms of files, which is what its timeline and its report are made from."""

from dataclasses import dataclass
from pathlib import Path

from segue.media.info import MediaInfo
from segue.media.sequence import range_name


@dataclass(frozen=True)
class Excerpt:
    """The part of a file that an event shows."""

    path: Path
    info: MediaInfo
    frames: range
    """Ascending, even in reverse."""
    earliest: int
    """The lowest that is seen. In a fast reverse, `frames` goes on below it."""
    speed: float
    score: float
    is_flopped: bool = False
    framing: str = ""
    """In words, unless all of it is seen."""
    is_offline: bool = False

    @property
    def changes(self) -> str:
        pace = f"{round(100 * abs(self.speed), 2):g}% speed" * (abs(self.speed) != 1) if self.speed else "freeze"
        return ", ".join(filter(None, ["reverse" * (self.speed < 0), pace, "flopped" * self.is_flopped, self.framing]))

    @property
    def timecodes(self) -> tuple[str, str]:
        return self.info.clock.timecode(self.frames.start), self.info.clock.timecode(self.frames.stop)

    @property
    def whole_path(self) -> str:
        return range_name(self.path, self.info.frames) or str(self.path)

    @property
    def label(self) -> str:
        return f"{self.whole_path} {' to '.join(self.timecodes)}" + f" ({self.changes})" * bool(self.changes)


@dataclass(frozen=True)
class Shot:
    frames: range
    status: str
    source: Excerpt | None = None
    alternatives: tuple[Excerpt, ...] = ()
    why: str = ""
    pane: str = ""
    """In words, unless it fills the frame."""
    track: int = 0
    dissolve_frames: int = 0


@dataclass(frozen=True)
class Conformed:
    path: Path
    info: MediaInfo
    shots: list[Shot]
    """By their start."""
