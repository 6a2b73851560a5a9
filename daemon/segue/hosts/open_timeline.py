"""A timeline that is open in a host."""

import copy
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from segue.media.info import MediaInfo
from segue.timeline.events import Event, layers_at
from segue.v1 import segue_pb2 as api


class OpenTimeline(ABC):
    """Times are seconds from its first frame, whatever its start timecode."""

    rate: Fraction

    def __init__(self, raw: api.HostTimeline) -> None:
        self.raw = raw
        self.events = [
            self._event(
                clip, Event(clip.id, self.seconds(clip.start), self.seconds(clip.end), is_enabled=not track.disabled)
            )
            for track in raw.video_tracks
            for clip in track.clips
        ]

    @abstractmethod
    def playhead(self) -> Fraction: ...

    @abstractmethod
    def seconds(self, time: str) -> Fraction:
        """Of a clip's start or end."""

    @abstractmethod
    def playhead_text(self, seconds: Fraction) -> str: ...

    @abstractmethod
    def timeline_positions(self, seconds: Fraction) -> list[str]:
        """Where a marker goes, and then where else if that place is taken."""

    @abstractmethod
    def media_positions(self, frame: int, info: MediaInfo, rate: Fraction) -> list[str]:
        """The same for a marker on a project item, whose frames the host counts at `rate`."""

    @abstractmethod
    def placement(self, frames: range, rate: Fraction, cut: Fraction, is_before: bool) -> api.Placement:
        """A free place for some frames of a file, which start at the cut or end there. It is then no longer free."""

    def from_playhead(self) -> "OpenTimeline":
        """Only the clips under the playhead, as if they began there."""
        rest, at = copy.copy(self), self.playhead()
        rest.events = [dataclasses.replace(event, start=at) for event in reversed(layers_at(self.events, at))]
        return rest

    def clip_positions(self, event: Event, seconds: Fraction) -> list[str]:
        """For a marker that travels with a clip. Empty if the host has none, or if its units are not known."""
        return []

    def marker_text(self, text: str) -> str:
        return text

    @abstractmethod
    def _event(self, clip: api.HostClip, outline: Event) -> Event: ...

    def _is_free(self, track: api.HostTrack, start: Fraction, end: Fraction) -> bool:
        return all(self.seconds(clip.end) <= start or end <= self.seconds(clip.start) for clip in track.clips)

    def _past_busy(self, tracks: Sequence[api.HostTrack], start: Fraction, end: Fraction) -> int:
        """The index after that of the last track with a clip in that range."""
        return max((index + 1 for index, track in enumerate(tracks) if not self._is_free(track, start, end)), default=0)

    def _free_video_track(self, start: Fraction, end: Fraction) -> int:
        """The lowest that lies over every picture in that range, so that the clip is seen. It may not exist yet."""
        tracks = self.raw.video_tracks
        above = self._past_busy(tracks, start, end)
        return next(
            (at for at in range(above, len(tracks)) if not (tracks[at].locked or tracks[at].disabled)), len(tracks)
        )
