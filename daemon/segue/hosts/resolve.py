"""DaVinci Resolve. It counts frames, and gives the playhead as timecode."""

import dataclasses
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from google.protobuf.json_format import MessageToDict

from segue.errors import TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.media.info import MediaInfo
from segue.media.timecode import Clock, host_frame, parse_rate
from segue.timeline.events import MIXED_RATE_REACH, RETIME_REACH, Event, Nature, Source
from segue.timeline.sequences import with_sequence
from segue.v1 import segue_pb2 as api

_NEIGHBOURS = (0, -1, 1, -2, 2, -3, 3)
_PLAIN_FRAMING = {"ZoomX": 1, "ZoomY": 1, "Pan": 0, "Tilt": 0, "RotationAngle": 0, "FlipX": False, "FlipY": False}
_PLAIN_BLENDING = {"Opacity": 100, "CompositeMode": 0}
_GRAPHIC_TYPES = ("title", "generator", "adjustment", "matte")


class Resolve(OpenTimeline):
    def __init__(self, raw: api.HostTimeline, project: Sequence[api.ProjectItem] = ()) -> None:
        self.rate = parse_rate(raw.rate)
        words = raw.rate.upper().split()
        self._clock = Clock(self.rate, int(raw.start), ";" in raw.playhead or "DF" in words)
        super().__init__(raw)

    def playhead(self) -> Fraction:
        if not self.raw.playhead:
            raise TimelineError("Resolve has no playhead on this page, so go to the Edit or Cut page and try again.")
        return self._clock.seconds(self._clock.frame_labelled(self.raw.playhead))

    def seconds(self, time: str) -> Fraction:
        return (Fraction(time) - self._clock.start_count) / self.rate

    def playhead_text(self, seconds: Fraction) -> str:
        return self._clock.timecode(host_frame(seconds, self.rate))

    def timeline_positions(self, seconds: Fraction) -> list[str]:
        """From the first frame. Resolve takes an absolute frame too, and shows the marker an hour late."""
        return _around(min(host_frame(seconds, self.rate), self._frames - 1), range(self._frames))

    def media_positions(self, frame: int, info: MediaInfo, rate: Fraction) -> list[str]:
        return _around(frame, range(info.frames))

    def clip_positions(self, event: Event, seconds: Fraction) -> list[str]:
        if event.source.reach:
            return []
        first, last = (host_frame(event.source.first + at - event.start, self.rate) for at in (event.start, seconds))
        return _around(last, range(first, last + 1))

    def placement(self, frames: range, rate: Fraction, cut: Fraction, is_before: bool) -> api.Placement:
        if is_before:
            # Resolve samples from the head and floors the length, so the head is chosen to land on the last frame.
            step = rate / self.rate
            length = max(math.floor(len(frames) / step), 1)
            first = frames[-1] - math.floor((length - 1) * step)
            frames, at = range(first, first + math.ceil(length * step)), cut - length / self.rate
        else:
            # Some versions take the end as inclusive, so a frame is spared at the end of the shot and on the track.
            frames, at = frames[:-1] or frames, cut
        start, end = (
            self._clock.start_count + host_frame(time, self.rate) for time in (at, at + (len(frames) + 1) / rate)
        )
        track = self._free_video_track(at, self.seconds(str(end)))
        if track == len(self.raw.video_tracks):
            self.raw.video_tracks.add()
        self.raw.video_tracks[track].clips.add(start=str(start), end=str(end))
        return api.Placement(
            source_in=str(frames.start), source_out=str(frames.stop), record_in=str(start), video_track=track
        )

    @cached_property
    def _frames(self) -> int:
        return host_frame(max(event.end for event in self.events), self.rate)

    def _event(self, clip: api.HostClip, outline: Event) -> Event:
        if not clip.HasField("resolve"):
            return outline
        raw = clip.resolve
        settings, media = MessageToDict(raw.properties), MessageToDict(raw.clip_properties)
        if media.get("File Path"):
            nature = Nature.FOOTAGE
        elif not media or any(word in str(media.get("Type")).lower() for word in _GRAPHIC_TYPES):
            nature = Nature.GRAPHIC
        else:
            nature = Nature.COMPOSITE
        event = dataclasses.replace(
            outline,
            nature=nature,
            name=raw.name,
            source=self._source(raw, media, outline) if nature is Nature.FOOTAGE else Source(),
            is_enabled=outline.is_enabled and not raw.disabled,
            is_translucent=_differs(settings, _PLAIN_BLENDING),
            share=abs(settings.get("ZoomX", 1) * settings.get("ZoomY", 1)),
            is_reframed=_differs(settings, _PLAIN_FRAMING),
            is_flopped=bool(settings.get("FlipX")),
        )
        return with_sequence(event)

    def _source(self, raw: api.ResolveClip, media: dict[str, Any], outline: Event) -> Source:
        rate = parse_rate(str(media["FPS"])) if media.get("FPS") else self.rate
        start, end = Fraction(raw.source_start_frame), Fraction(raw.source_end_frame)
        at_normal_speed = (outline.end - outline.start) * rate
        stated = Fraction(raw.speed_percentage) / 100 if raw.HasField("speed_percentage") else None
        # The start is one low on some clips, and where the rates differ the end is inclusive and the length floored.
        slack = (0, 1) if rate == self.rate else (-2 - rate / self.rate, 2 + rate / self.rate)
        is_normal = slack[0] <= end - start - at_normal_speed <= slack[1] and stated in (None, 1)
        if start == end == 0 and at_normal_speed > 1:  # imported from XML, and unknown
            speed = Fraction(1) if stated is None else stated
            first, reach = Fraction(raw.left_offset) * abs(speed) / self.rate, RETIME_REACH
        elif is_normal and rate == self.rate:
            first, speed = Fraction(raw.left_offset) / rate, Fraction(1)
            # A subclip's figures may count from its own head or from the file's.
            is_subclip = str(media.get("Start", "0")) not in ("0", "")
            reach = RETIME_REACH if is_subclip or abs(raw.left_offset - raw.source_start_frame) > 1 else Fraction(0)
        elif is_normal:
            first, speed, reach = start / rate, Fraction(1), MIXED_RATE_REACH
        else:
            speed = (
                (end - start) / (at_normal_speed or 1) if stated is None else abs(stated) * (-1 if end < start else 1)
            )
            # A ramp shows only its two ends.
            first, reach = start / rate, abs(end - start) / rate + MIXED_RATE_REACH
        return Source(
            path=str(media["File Path"]),
            proxy=str(media.get("Proxy Media Path") or ""),
            is_offline=str(media.get("Online Status")).lower() == "offline",
            first=first,
            speed=speed,
            rate=rate,
            reach=reach,
            doubts_only_origin=is_normal and rate == self.rate,
        )


def _around(frame: int, allowed: range) -> list[str]:
    return [str(frame + step) for step in _NEIGHBOURS if frame + step in allowed]


def _differs(settings: dict[str, Any], plain: dict[str, Any]) -> bool:
    return any(settings.get(name, value) != value for name, value in plain.items())
