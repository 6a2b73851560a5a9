"""Adobe Premiere. It counts ticks from a sequence's first frame, and from a file's."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import PureWindowsPath
from typing import Any

from google.protobuf.json_format import MessageToDict

from segue.errors import TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.media.info import MediaInfo
from segue.media.timecode import float_rate, host_frame, seconds_ticks, snap_rate, ticks_seconds
from segue.timeline.events import RETIME_REACH, Event, Nature, Source, first_shown
from segue.timeline.paths import native_path
from segue.v1 import segue_pb2 as api

_POSITION, _SCALE, _SCALE_WIDTH, _ROTATION = 0, 1, 2, 4
_PLAIN_MOTION = {_POSITION: [0.5, 0.5], _SCALE: 100, _SCALE_WIDTH: 100, _ROTATION: 0}
_REFRAMING_EFFECTS = ("Flip", "Geometry")
_GRAPHIC_SUFFIXES = (".mogrt", ".aegraphic", ".prgraphic")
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

    def placement(self, frames: range, rate: Fraction, cut: Fraction, is_before: bool) -> api.Placement:
        # Premiere floors the in point to the sequence's frames, which could take it into the shot before.
        source_in = math.ceil(frames.start / rate * self.rate) / self.rate
        if is_before:  # the sequence's last frame must begin within the file's last
            source_out = math.ceil(frames.stop / rate * self.rate) / self.rate
            length = min(max(source_out - source_in, 1 / self.rate), cut)
            source_in, at = source_out - length, cut - length
        else:
            length, at = max(host_frame(frames.stop / rate - source_in, self.rate), 1) / self.rate, cut
        reach, sound = at + length + _SPARE_SECONDS, self.raw.audio_tracks
        video = self._free_video_track(at, reach)
        # The sound comes along, and may overwrite a track for each of its channels, which a proxy does not tell.
        audio = self._past_busy(sound, at, reach)
        lacking = ["a video track"] * (video == len(self.raw.video_tracks)) + ["an audio track below the last"] * (
            audio == len(sound)
        )
        if lacking:
            raise TimelineError(f"No track is safe at the cut, so add {' and '.join(lacking)} (Sequence > Add Tracks).")
        start, end = seconds_ticks(at), seconds_ticks(at + length)
        for track in (self.raw.video_tracks[video], *sound[audio:]):
            track.clips.add(start=start, end=end)
        return api.Placement(
            source_in=seconds_ticks(source_in),
            source_out=seconds_ticks(source_in + length),
            record_in=start,
            video_track=video,
            audio_track=audio,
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
        motion, opacity = _values(raw, "ADBE Motion"), _values(raw, "ADBE Opacity")
        is_moved = any(motion.get(index, plain) != plain for index, plain in _PLAIN_MOTION.items())
        scale = motion.get(_SCALE) or 0
        return dataclasses.replace(
            outline,
            nature=nature,
            name=raw.name,
            source=self._source(raw, outline) if nature is Nature.FOOTAGE else Source(),
            is_enabled=outline.is_enabled and not raw.disabled,
            is_translucent=opacity.get(0) not in (None, 100),
            blend=tuple(value for index, value in opacity.items() if index),
            share_per_pixel=(scale / 100) ** 2 / (self.raw.width * self.raw.height or math.inf),
            is_reframed=is_moved or any(word in name for name in names for word in _REFRAMING_EFFECTS),
            is_flopped=sum(name.endswith("Horizontal Flip") for name in names) % 2 == 1,
        )

    def _source(self, raw: api.PremiereClip, outline: Event) -> Source:
        length, lowest = outline.end - outline.start, ticks_seconds(raw.in_point)
        speed = abs(Fraction(raw.speed).limit_denominator(10_000)) * (-1 if raw.speed_reversed else 1)
        is_ramped = abs(ticks_seconds(raw.out_point) - lowest - length) > 1 / self.rate
        # Nothing tells a subclip, whose times count from its own head, except that it is not named after its file.
        file_name = PureWindowsPath(raw.media_file_path).name
        may_be_subclip = bool(self._names_by_path[raw.media_file_path] - {file_name})
        return Source(
            path=native_path(raw.media_file_path),
            proxy=native_path(raw.proxy_path),
            is_offline=raw.offline,
            # Premiere's XML counts a retimed clip's in point in retimed frames. Whether its API does is unconfirmed.
            first=first_shown(lowest * abs(speed), length, speed, self.rate),
            speed=speed,
            rate=float_rate(raw.frame_rate) if raw.frame_rate >= 1 else None,
            reach=RETIME_REACH if speed != 1 or is_ramped or may_be_subclip else Fraction(0),
            doubts_only_origin=speed == 1 and not is_ramped,
        )


def _values(clip: api.PremiereClip, match_name: str) -> dict[int, Any]:
    """An effect's parameters by number. One that has key frames is None."""
    effects = (effect for effect in clip.effects if effect.match_name.endswith(match_name))
    return next((dict(enumerate(MessageToDict(effect.values))) for effect in effects), {})
