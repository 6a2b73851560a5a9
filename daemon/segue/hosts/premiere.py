"""Adobe Premiere. It counts ticks from a sequence's first frame, and from a file's."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from google.protobuf.json_format import MessageToDict

from segue.errors import TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.media.info import MediaInfo
from segue.media.timecode import float_rate, host_frame, seconds_ticks, snap_rate, ticks_seconds
from segue.timeline.events import RETIME_REACH, Event, Nature, Source, first_shown
from segue.timeline.paths import native_path
from segue.v1 import segue_pb2 as api

# Position, scale, scale width, uniform scale and rotation.
_PLAIN_MOTION = {0: [0.5, 0.5], 1: 100, 4: 0}
_REFRAMING_EFFECTS = ("Flip", "Geometry")
_GRAPHIC_SUFFIXES = (".mogrt", ".aegraphic", ".prgraphic")
_STILL_SECONDS = 2
# Premiere rounds the marks, and the panel accepts them if they read back within a tenth of a second each.
_SPARE_SECONDS = Fraction(1, 5)
# In a marker, these raise an error dialog on Windows.
_PLAIN_PUNCTUATION = str.maketrans(
    {"\u2013": "-", "\u2014": "-", "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2026": "..."}
)


class Premiere(OpenTimeline):
    def __init__(self, raw: api.HostTimeline, project: Sequence[api.ProjectItem] = ()) -> None:
        self.rate = snap_rate(1 / ticks_seconds(raw.rate))
        self._playhead = ticks_seconds(raw.playhead or "0")
        self._names_by_path: dict[str, set[str]] = defaultdict(set)
        for item in project:
            self._names_by_path[item.path].add(item.name)
        super().__init__(raw)

    def playhead(self) -> Fraction:
        """It can stand between frames when the ruler shows audio samples."""
        return host_frame(self._playhead, self.rate) / self.rate

    def seconds(self, time: str) -> Fraction:
        return ticks_seconds(time)

    def playhead_text(self, seconds: Fraction) -> str:
        return seconds_ticks(seconds)

    def timeline_positions(self, seconds: Fraction) -> list[str]:
        return [seconds_ticks(host_frame(seconds, self.rate) / self.rate)]

    def media_positions(self, frame: int, info: MediaInfo, rate: Fraction) -> list[str]:
        return [seconds_ticks(frame / rate)]

    def marker_text(self, text: str) -> str:
        return text.translate(_PLAIN_PUNCTUATION)

    def placement(self, frames: range, info: MediaInfo, rate: Fraction, at: Fraction, channels: int) -> api.Placement:
        # Premiere floors the in point to the sequence's frames, which could take it into the shot before.
        source_in = math.ceil(frames.start / rate * self.rate) / self.rate
        seconds = Fraction(_STILL_SECONDS) if info.is_still else frames.stop / rate - source_in
        length = max(host_frame(seconds, self.rate), 1) / self.rate
        reach = at + length + _SPARE_SECONDS
        video, audio = self._free_video_track(at, reach), self._free_audio_track(at, reach, channels)
        if video == len(self.raw.video_tracks) or audio is None:
            kinds = ["a video track"] * (video == len(self.raw.video_tracks))
            kinds += [f"{channels} audio tracks" if channels > 1 else "an audio track"] * (audio is None)
            raise TimelineError(f"Nothing is free at the cut, so add {' and '.join(kinds)} (Sequence > Add Tracks).")
        start, end = seconds_ticks(at), seconds_ticks(at + length)
        for track in (self.raw.video_tracks[video], *self.raw.audio_tracks[audio : audio + channels]):
            track.clips.add(start=start, end=end)
        return api.Placement(
            source_in=seconds_ticks(source_in),
            source_out=seconds_ticks(source_in + length),
            record_in=start,
            video_track=video,
            audio_track=audio,
        )

    def _free_audio_track(self, start: Fraction, end: Fraction, channels: int) -> int | None:
        """The sound comes along, and may take a track for each channel, overwriting whatever is on them."""
        free = [self._is_free(track, start, end) for track in self.raw.audio_tracks]
        return (
            next((first for first in range(len(free)) if all(free[first : first + channels])), None) if channels else 0
        )

    def _event(self, clip: api.HostClip, outline: Event) -> Event:
        if not clip.HasField("premiere"):
            return outline
        raw = clip.premiere
        if raw.composite:
            nature = Nature.COMPOSITE
        elif raw.adjustment_layer or not raw.media_file_path or raw.media_file_path.lower().endswith(_GRAPHIC_SUFFIXES):
            nature = Nature.GRAPHIC
        else:
            nature = Nature.FOOTAGE
        names = [effect.match_name for effect in raw.effects]
        has_reframing_effect = any(word in name for name in names for word in _REFRAMING_EFFECTS)
        return dataclasses.replace(
            outline,
            nature=nature,
            name=raw.name,
            source=self._source(raw, outline) if nature is Nature.FOOTAGE else Source(),
            is_enabled=outline.is_enabled and not raw.disabled,
            is_translucent=any(
                _differs(one, {0: 100})
                for one in raw.effects
                if one.match_name.endswith("ADBE Opacity") and not one.time_varying
            ),
            is_reframed=has_reframing_effect
            or any(
                one.time_varying or _differs(one, _PLAIN_MOTION)
                for one in raw.effects
                if one.match_name.endswith("ADBE Motion")
            ),
            is_flopped=sum(name.endswith("Horizontal Flip") for name in names) % 2 == 1,
        )

    def _source(self, raw: api.PremiereClip, outline: Event) -> Source:
        length, lowest = outline.end - outline.start, ticks_seconds(raw.in_point)
        speed = abs(Fraction(raw.speed).limit_denominator(10_000)) * (-1 if raw.speed_reversed else 1)
        is_ramped = abs(ticks_seconds(raw.out_point) - lowest - length) > 1 / self.rate
        # Nothing tells a subclip, whose times count from its own head, except that it shares its master's file.
        may_be_subclip = len(self._names_by_path[raw.media_file_path]) > 1
        return Source(
            path=native_path(raw.media_file_path),
            proxy=native_path(raw.proxy_path),
            is_offline=raw.offline,
            # Premiere's XML counts a retimed clip's in point in retimed frames. Whether its API does is unconfirmed.
            first=first_shown(lowest * abs(speed), length, speed, self.rate),
            speed=speed,
            rate=float_rate(raw.frame_rate) if raw.frame_rate >= 1 else None,
            reach=RETIME_REACH if speed != 1 or is_ramped or may_be_subclip else Fraction(0),
        )


def _differs(effect: api.PremiereEffect, plain: dict[int, object]) -> bool:
    values = list(MessageToDict(effect.values))
    return any(values[index] != value for index, value in plain.items() if index < len(values))
