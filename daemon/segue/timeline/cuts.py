"""Match cuts as an OTIO timeline that plays each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import opentimelineio as otio

from segue.media.info import MediaInfo
from segue.media.timecode import Clock, SourceRange, timeline_rate
from segue.seal import BLANK_SEAL, sealed

_SECONDS_EACH_SIDE = 2
_TIMELINE_START = "01:00:00:00"


@dataclass(frozen=True)
class CutSide:
    path: Path
    info: MediaInfo
    frame: int
    """The last frame before the cut, or the first after it."""
    shot: range

    @property
    def label(self) -> str:
        return f"{self.path.name} {self.info.clock.timecode(self.frame)}"


@dataclass(frozen=True)
class Cut:
    outgoing: CutSide
    incoming: CutSide
    kind: str
    score: float
    why: str


def cuts_timeline(name: str, cuts: Sequence[Cut]) -> bytes:
    """Each cut's outgoing clip and then its incoming one, so that a query plays again before each of its matches."""
    sides = [side for cut in cuts for side in (cut.outgoing, cut.incoming)]
    rate = next((side for side in sides if not side.info.is_still), sides[0]).info.clock.rate
    clock = Clock.starting_at(timeline_rate(rate), _TIMELINE_START)
    track = otio.schema.Track("Match cuts", kind=otio.schema.TrackKind.Video)
    for cut in cuts:
        track.append(_outgoing_clip(cut.outgoing, [one for one in cuts if one.outgoing == cut.outgoing], clock))
        track.append(_incoming_clip(cut, clock))
    timeline = otio.schema.Timeline(
        name, [track], _range(clock.source_range(range(1))).start_time, {"segue": {"seal": BLANK_SEAL}}
    )
    return sealed(otio.adapters.write_to_string(timeline, "otio_json").encode())


def _outgoing_clip(side: CutSide, cuts: list[Cut], timeline: Clock) -> otio.schema.Clip:
    start = max(side.frame + 1 - side.info.clock.frames_in(_SECONDS_EACH_SIDE), side.shot.start)
    clip = _clip(side, range(start, side.frame + 1), timeline, keep_end=True)
    # One marker for them all, because Resolve allows only one on a frame.
    name = f"Segue: {len(cuts)} {cuts[0].kind} match{'es' if len(cuts) > 1 else ''}"
    note = "\n".join(f"{rank}. {_note(cut.incoming, cut)}" for rank, cut in enumerate(cuts, start=1))
    clip.markers.append(_marker(side, timeline, name, note, otio.schema.MarkerColor.PURPLE))
    return clip


def _incoming_clip(cut: Cut, timeline: Clock) -> otio.schema.Clip:
    side = cut.incoming
    stop = min(side.frame + side.info.clock.frames_in(_SECONDS_EACH_SIDE), side.shot.stop)
    clip = _clip(side, range(side.frame, stop), timeline, keep_end=False)
    note = f"Cuts from {_note(cut.outgoing, cut)}"
    clip.markers.append(_marker(side, timeline, f"Segue: {cut.kind} match", note, otio.schema.MarkerColor.GREEN))
    return clip


def _note(other: CutSide, cut: Cut) -> str:
    return f"{other.label} ({cut.kind} {cut.score:.2f}): {cut.why}"


def _clip(side: CutSide, frames: range, timeline: Clock, keep_end: bool) -> otio.schema.Clip:
    clock = _clock(side, timeline)
    if side.info.is_still:
        used = clock.source_range(range(timeline.frames_in(_SECONDS_EACH_SIDE)))
    else:
        used = clock.fitted_range(frames, timeline, keep_end)
    reference = otio.schema.ExternalReference(side.path.as_uri(), _range(clock.source_range(range(side.info.frames))))
    reference.name = side.path.name
    return otio.schema.Clip(side.path.name, reference, _range(used))


def _marker(side: CutSide, timeline: Clock, name: str, note: str, colour: str) -> otio.schema.Marker:
    marked = _range(_clock(side, timeline).source_range(range(side.frame, side.frame + 1)))
    metadata = {"Resolve_OTIO": {"Keywords": [], "Note": note}, "segue": {"frame": side.frame}}
    return otio.schema.Marker(name, marked, colour, metadata, note)


def _clock(side: CutSide, timeline: Clock) -> Clock:
    """A still has no rate of its own."""
    return Clock(timeline.rate) if side.info.is_still else side.info.clock


def _range(source: SourceRange) -> otio.opentime.TimeRange:
    start, duration = (otio.opentime.RationalTime(value, source.rate) for value in (source.start, source.duration))
    return otio.opentime.TimeRange(start, duration)
