"""A traced video as an OTIO timeline of its sources."""

import itertools
from collections import defaultdict

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from segue.media.timecode import Clock
from segue.timeline.conformed import Conformed, Excerpt, Shot
from segue.timeline.cuts import media_reference, otio_bytes
from segue.timeline.markers import Note, Role

_COLOURS = {
    "exact": otio.schema.MarkerColor.BLUE,
    "ambiguous": otio.schema.MarkerColor.YELLOW,
    "missing": otio.schema.MarkerColor.RED,
}


def rebuilt_timeline(video: Conformed) -> bytes:
    """Every length is in whole frames of the video, so each track comes out as long as it is, whatever the rates."""
    clock = video.info.clock
    numbers = range(max((shot.track for shot in video.shots), default=0) + 1)
    tracks = [*(_track(video, number) for number in numbers), _reference_track(video)]
    start = RationalTime(clock.start_count, float(clock.rate))
    timeline = otio.schema.Timeline(f"{video.path.stem} conformed", tracks, start)
    timeline.tracks.markers.extend(_warnings(video))
    return otio_bytes(timeline)


def _track(video: Conformed, number: int) -> otio.schema.Track:
    track = otio.schema.Track(f"Sources {number + 1}" if number else "Sources", kind=otio.schema.TrackKind.Video)
    clock, end, room_before = video.info.clock, 0, 0
    for shot in (one for one in video.shots if one.track == number):
        if shot.frames.start > end:
            track.append(_gap("", shot.frames.start - end, clock))
            room_before = shot.frames.start - end
        before = min(shot.dissolve_frames // 2, room_before)
        after = min(shot.dissolve_frames - shot.dissolve_frames // 2, len(shot.frames))
        if after and len(track) and (shot.source or isinstance(track[-1], otio.schema.Clip)):
            offsets = (RationalTime(count, float(clock.rate)) for count in (before, after))
            track.append(otio.schema.Transition("Dissolve", otio.schema.TransitionTypes.SMPTE_Dissolve, *offsets))
        track.append(_clip(shot, shot.source, clock) if shot.source else _gap("Missing", len(shot.frames), clock))
        end, room_before = shot.frames.stop, len(shot.frames) - after
    if end < video.info.frames:
        track.append(_gap("", video.info.frames - end, clock))
    return track


def _reference_track(video: Conformed) -> otio.schema.Track:
    """It is switched off, so that what is missing plays as black and cannot pass for conformed."""
    reference = media_reference(video.path, video.info.frames, video.info.clock)
    clip = otio.schema.Clip(video.path.name, reference, reference.available_range)
    track = otio.schema.Track("Reference", [clip], kind=otio.schema.TrackKind.Video)
    track.enabled = False
    return track


def _gap(name: str, frames: int, clock: Clock) -> otio.schema.Gap:
    return otio.schema.Gap(name, RationalTime(frames, float(clock.rate)))


def _clip(shot: Shot, source: Excerpt, timeline: Clock) -> otio.schema.Clip:
    """A reversed clip starts at the lowest frame that it shows, as in Resolve's own exports."""
    clock = Clock(timeline.rate) if source.info.is_still else source.info.clock
    start = RationalTime(clock.start_count + source.earliest, float(clock.rate))
    used = TimeRange(start, RationalTime(len(shot.frames), float(timeline.rate)))
    clip = otio.schema.Clip(source.path.name, media_reference(source.path, source.info.frames, clock), used)
    if source.speed != 1 and not source.info.is_still:
        warp = otio.schema.LinearTimeWarp(time_scalar=source.speed) if source.speed else otio.schema.FreezeFrame()
        clip.effects.append(warp)
    if lines := _remarks(shot):
        name = shot.status if shot.status != "exact" else source.changes or shot.pane or "also in another file"
        note = Note(f"Segue: {name}", lines, Role.CONFORM)
        clip.markers.append(note.marker(start.value, start.rate, colour=_COLOURS[shot.status]))
    return clip


def _warnings(video: Conformed) -> list[otio.schema.Marker]:
    """Those that start together share one, because Resolve allows only one marker on a frame."""
    by_start = defaultdict(list)
    for shot in (one for one in video.shots if one.status != "exact"):
        by_start[shot.frames.start].append(shot)
    markers = []
    for start, shots in by_start.items():
        status = "ambiguous" if all(shot.source for shot in shots) else "missing"
        note = Note(f"Segue: {status}", list(itertools.chain(*map(_remarks, shots))), Role.CONFORM)
        frames = max(len(shot.frames) for shot in shots)
        markers.append(note.marker(start, float(video.info.clock.rate), frames, _COLOURS[status]))
    return markers


def _remarks(shot: Shot) -> list[str]:
    changes, other = shot.source.changes if shot.source else "", "Also in" if shot.status == "exact" else "Or"
    lines = [
        ": ".join(filter(None, [shot.status.title(), shot.why])) * (shot.status != "exact"),
        changes and f"Changes: {changes}",
        shot.pane and f"Seen at {shot.pane}",
        *(f"{other} {one.label}" for one in shot.alternatives),
    ]
    return list(filter(None, lines))
