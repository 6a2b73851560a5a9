"""A timeline's pictures as every host and format has them: which part of which file is on screen when.

Times are exact seconds. They become a frame once, in `Event.frame_at`, so no rounding builds up along a track.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from pathlib import Path, PureWindowsPath

from segue.media.info import MediaInfo
from segue.media.sequence import Numbered
from segue.media.timecode import host_frame

MIXED_RATE_REACH = Fraction(1, 4)
RETIME_REACH = Fraction(600)


class Nature(Enum):
    FOOTAGE = "footage"
    COMPOSITE = "composite"
    """A picture that is no single file's: a multicam, compound or nested clip."""
    GRAPHIC = "graphic"
    """A title, a generator or an adjustment layer."""
    UNDESCRIBED = "undescribed"
    """The bridge has sent only its place."""


@dataclass(frozen=True)
class Source:
    path: str = ""
    """As its own machine spells it, like `proxy`."""
    proxy: str = ""
    names: tuple[str, ...] = ()
    """Whatever else the file may be called, likeliest first."""
    is_offline: bool = False
    """If the file is not to be found, the host cannot show it either."""
    first: Fraction = Fraction(0)
    """The source time of the first frame shown."""
    speed: Fraction = Fraction(1)
    origin: Fraction | None = Fraction(0)
    """The source time of the file's head. An EDL does not say."""
    rate: Fraction | None = None
    """At which the timeline counts the file's frames, which an editor can override."""
    frames: int | None = None
    """The file's length at that rate, if the timeline says."""
    reach: Fraction = Fraction(0)
    """How many seconds out these figures may be. 0 if they can be trusted."""
    doubts_only_origin: bool = False
    """It may be a subclip, counted from its own head. If not, the figures are right to the frame."""
    is_sequence: bool = False
    """`path` is the first of its images. The timeline counts those, whatever their headers say."""

    @property
    def files(self) -> list[Path]:
        return [Path(path) for path in (self.path, self.proxy) if path]

    def counts_other_frames(self, info: MediaInfo) -> bool:
        """As an EDL does for a file at another rate."""
        return self.rate not in (None, self.rate_in(info))

    def rate_in(self, info: MediaInfo) -> Fraction:
        own = info.clock.rate
        if self.rate is None or self.is_sequence:
            return self.rate or own
        counts_its_frames = (
            round(self.rate) == round(own) if self.origin is None else self.frames in (None, info.frames)
        )
        return self.rate if counts_its_frames else own

    def origin_in(self, info: MediaInfo) -> Fraction:
        """The timeline's word for the very file that was cut, and timecode for one that may have other handles."""
        if self.origin is not None and (self.origin == 0 or self.is_sequence or self._has_length_of(info)):
            return self.origin
        origins = (self._timecode_origin(info), self.origin or Fraction(0), Fraction(0))
        return next((origin for origin in origins if self._starts_within(origin, info)), origins[0])

    def may_be(self, info: MediaInfo) -> bool:
        """Whether a file of the right name has the right timecode too or, if it has none, the right length."""
        if self.is_sequence:
            return not info.is_still and self._starts_within(self.origin_in(info), info)
        has_timecode = info.clock.start_count != 0
        if info.is_still or (has_timecode and self._starts_within(self._timecode_origin(info), info)):
            return True
        if self.frames is None:
            return not has_timecode and self._starts_within(Fraction(0), info)
        return self._has_length_of(info) and not (has_timecode and self.origin)

    def holds_first_image(self, info: MediaInfo) -> bool:
        """As a storyboard's first panel is used: as a still, though Segue takes it for the head of a sequence."""
        if self.is_sequence or not Numbered.parse(PureWindowsPath(self.path).name):
            return False
        if self.frames is not None:
            return not self._has_length_of(info)
        return not self._starts_within(self.origin_in(info), info)

    def _timecode_origin(self, info: MediaInfo) -> Fraction:
        return info.clock.start_count / self.rate_in(info)

    def _starts_within(self, origin: Fraction, info: MediaInfo) -> bool:
        return 0 <= host_frame(self.first - origin, self.rate_in(info)) < info.frames

    def _has_length_of(self, info: MediaInfo) -> bool:
        if self.frames is None or self.rate is None:
            return False
        return abs(self.frames / self.rate * self.rate_in(info) - info.frames) <= 2


@dataclass(frozen=True)
class Event:
    id: str
    start: Fraction
    """From the head of the timeline, like `end`."""
    end: Fraction
    nature: Nature = Nature.UNDESCRIBED
    name: str = ""
    source: Source = Source()
    is_enabled: bool = True
    is_translucent: bool = False
    blend: tuple[object, ...] = ()
    """The host's own numbers for its blend mode."""
    share: float = 1.0
    """Of the frame, where a host scales a clip from the size that fits."""
    share_per_pixel: float = 0.0
    """The same for each of the file's pixels, where a host scales it from its own size."""
    is_reframed: bool = False
    """Scaled, moved, turned or flipped, so that the timeline's picture may not be the file's."""
    is_flopped: bool = False

    def frame_at(self, seconds: Fraction, info: MediaInfo) -> int:
        """The file's frame at a time on the timeline. It lies outside the file if the figures are wrong."""
        source = self.source
        if (info.is_still and not source.is_sequence) or source.holds_first_image(info):
            return 0
        source_time = source.first + (seconds - self.start) * source.speed
        return host_frame(source_time - source.origin_in(info), source.rate_in(info))


def first_shown(lowest: Fraction, length: Fraction, speed: Fraction, timeline_rate: Fraction) -> Fraction:
    """The source time at which a clip starts to play, from the earliest that it uses."""
    return lowest if speed >= 0 else lowest - (length - 1 / timeline_rate) * speed


def layers_at(events: Iterable[Event], seconds: Fraction) -> list[Event]:
    """Topmost first, given events that run from the bottom track up."""
    return [event for event in events if event.is_enabled and event.start <= seconds < event.end][::-1]
