"""Match cuts as OTIO clips, and as a timeline that plays each one."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from urllib.parse import quote

import opentimelineio as otio

from segue.media.info import playing_rate
from segue.media.sequence import first_of_clip
from segue.media.timecode import Clock, SourceRange
from segue.seal import sealed
from segue.timeline.markers import Cut, CutSide, Note, Role, match_note, query_note

SECONDS_EACH_SIDE = 2
_TIMELINE_START = "01:00:00:00"


def cuts_timeline(name: str, cuts: Sequence[Cut], seconds: float = SECONDS_EACH_SIDE) -> bytes:
    """Each cut's outgoing clip and then its incoming one, so that a query plays again before each of its matches."""
    clock = _clock_for(cuts)
    clips: list[otio.schema.Clip] = []
    for cut in cuts:
        notes = [
            query_note([one for one in cuts if (one.asked, one.is_into) == (cut.asked, cut.is_into)], Role.MARK),
            match_note(cut),
        ]
        before, after = notes[:: -1 if cut.is_into else 1]
        clips += _outgoing_clip(cut, clock, seconds, before), incoming_clip(cut, clock, seconds, after)
    return _timeline(name, clips, clock)


def chain_timeline(name: str, cuts: Sequence[Cut], seconds: float) -> bytes:
    """Each cut leads out of the shot that the one before led into, and every shot is held for that long."""
    clock = _clock_for(cuts)
    clips = [
        _outgoing_clip(cuts[0], clock, seconds, query_note(cuts[:1], Role.MARK)),
        *(incoming_clip(cut, clock, seconds) for cut in cuts),
    ]
    return _timeline(name, clips, clock)


def otio_bytes(root: otio.core.SerializableObject) -> bytes:
    return sealed(otio.adapters.write_to_string(root, "otio_json").encode())


def media_reference(path: Path, frames: int, clock: Clock) -> otio.core.MediaReference:
    available = _range(clock.source_range(range(frames)))
    if first := first_of_clip(path, frames):
        reference = otio.schema.ImageSequenceReference(
            target_url_base=path.parent.as_uri(),
            name_prefix=quote(first.prefix),
            name_suffix=first.suffix,
            start_frame=first.number,
            frame_zero_padding=first.digits,
            rate=available.duration.rate,
            available_range=available,
        )
    else:
        reference = otio.schema.ExternalReference(path.as_uri(), available)
    reference.name = path.name
    return reference


def found_frames(cut: Cut, seconds: float) -> range:
    """What to place of the match. A still holds."""
    side = cut.found
    count = side.info.clock.frames_in(max(seconds, SECONDS_EACH_SIDE))
    if side.info.is_still:
        return range(count)
    if cut.is_into:
        return range(max(side.frame + 1 - count, side.shot.start), side.frame + 1)
    return range(side.frame, min(side.frame + count, side.shot.stop))


def incoming_clip(cut: Cut, timeline: Clock, seconds: float | Fraction, note: Note | None = None) -> otio.schema.Clip:
    side, most = cut.incoming, timeline.frames_in(seconds)
    if side.info.is_still:
        used = timeline.source_range(range(most))
    else:
        frames = range(side.frame, min(side.frame + _enough_for(most, side, timeline), side.shot.stop))
        used = side.info.clock.fitted_range(frames, timeline, keep_end=False, most_frames=most)
    return _clip(side, used, timeline, note or match_note(cut))


def _outgoing_clip(cut: Cut, timeline: Clock, seconds: float, note: Note) -> otio.schema.Clip:
    side, most = cut.outgoing, timeline.frames_in(seconds)
    if side.info.is_still:
        used = timeline.source_range(range(most))
    else:
        start = max(side.frame + 1 - _enough_for(most, side, timeline), side.shot.start)
        used = side.info.clock.fitted_range(range(start, side.frame + 1), timeline, keep_end=True, most_frames=most)
    return _clip(side, used, timeline, note)


def _enough_for(timeline_frames: int, side: CutSide, timeline: Clock) -> int:
    return side.info.clock.first_frame_from(timeline.seconds(timeline_frames))


def _clock_for(cuts: Sequence[Cut]) -> Clock:
    rate = playing_rate(side.info for cut in cuts for side in (cut.outgoing, cut.incoming))
    return Clock.starting_at(rate, _TIMELINE_START)


def _timeline(name: str, clips: list[otio.schema.Clip], clock: Clock) -> bytes:
    track = otio.schema.Track("Match cuts", clips, kind=otio.schema.TrackKind.Video)
    return otio_bytes(otio.schema.Timeline(name, [track], _range(clock.source_range(range(1))).start_time))


def _clip(side: CutSide, used: SourceRange, timeline: Clock, note: Note) -> otio.schema.Clip:
    clock = side.info.clock
    if side.info.is_still:  # it has neither a rate nor a timecode of its own
        clock, used = Clock(timeline.rate), SourceRange(0, used.duration, used.rate)
    reference = media_reference(side.path, side.info.frames, clock)
    marker = note.marker(clock.start_count + side.frame, float(clock.rate), frame=side.frame)
    return otio.schema.Clip(side.path.name, reference, _range(used), markers=[marker])


def _range(source: SourceRange) -> otio.opentime.TimeRange:
    start, duration = (otio.opentime.RationalTime(value, source.rate) for value in (source.start, source.duration))
    return otio.opentime.TimeRange(start, duration)
