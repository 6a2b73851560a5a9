"""Match cuts as OTIO clips, and as a timeline that plays each one."""

from collections.abc import Sequence

import opentimelineio as otio

from segue.media.timecode import Clock, SourceRange, timeline_rate
from segue.seal import sealed
from segue.timeline.markers import Cut, CutSide, Note, Role, incoming_note, outgoing_note

SECONDS_EACH_SIDE = 2
_TIMELINE_START = "01:00:00:00"


def cuts_timeline(name: str, cuts: Sequence[Cut]) -> bytes:
    """Each cut's outgoing clip and then its incoming one, so that a query plays again before each of its matches."""
    sides = [side for cut in cuts for side in (cut.outgoing, cut.incoming)]
    rate = next((side for side in sides if not side.info.is_still), sides[0]).info.clock.rate
    clock = Clock.starting_at(timeline_rate(rate), _TIMELINE_START)
    track = otio.schema.Track("Match cuts", kind=otio.schema.TrackKind.Video)
    for cut in cuts:
        track.append(_outgoing_clip(cut.outgoing, [one for one in cuts if one.outgoing == cut.outgoing], clock))
        track.append(incoming_clip(cut, clock, clock.frames_in(SECONDS_EACH_SIDE)))
    return otio_bytes(otio.schema.Timeline(name, [track], _range(clock.source_range(range(1))).start_time))


def otio_bytes(root: otio.core.SerializableObject) -> bytes:
    return sealed(otio.adapters.write_to_string(root, "otio_json").encode())


def outgoing_frames(side: CutSide) -> range:
    return range(max(side.frame + 1 - side.info.clock.frames_in(SECONDS_EACH_SIDE), side.shot.start), side.frame + 1)


def incoming_frames(side: CutSide) -> range:
    if side.info.is_still:
        return range(side.info.clock.frames_in(SECONDS_EACH_SIDE))
    return range(side.frame, min(side.frame + side.info.clock.frames_in(SECONDS_EACH_SIDE), side.shot.stop))


def incoming_clip(cut: Cut, timeline: Clock, most_frames: int) -> otio.schema.Clip:
    """`most_frames` are the timeline's."""
    side = cut.incoming
    if side.info.is_still:
        used = timeline.source_range(range(most_frames))
    else:
        used = side.info.clock.fitted_range(incoming_frames(side), timeline, keep_end=False, most_frames=most_frames)
    return _clip(side, used, timeline, incoming_note(cut))


def _outgoing_clip(side: CutSide, cuts: list[Cut], timeline: Clock) -> otio.schema.Clip:
    if side.info.is_still:
        used = timeline.source_range(range(timeline.frames_in(SECONDS_EACH_SIDE)))
    else:
        used = side.info.clock.fitted_range(outgoing_frames(side), timeline, keep_end=True)
    return _clip(side, used, timeline, outgoing_note(cuts, Role.MARK))


def _clip(side: CutSide, used: SourceRange, timeline: Clock, note: Note) -> otio.schema.Clip:
    clock = side.info.clock
    if side.info.is_still:  # it has neither a rate nor a timecode of its own
        clock, used = Clock(timeline.rate), SourceRange(0, used.duration, used.rate)
    reference = otio.schema.ExternalReference(side.path.as_uri(), _range(clock.source_range(range(side.info.frames))))
    reference.name = side.path.name
    marker = note.marker(clock.start_count + side.frame, float(clock.rate), frame=side.frame)
    return otio.schema.Clip(side.path.name, reference, _range(used), markers=[marker])


def _range(source: SourceRange) -> otio.opentime.TimeRange:
    start, duration = (otio.opentime.RationalTime(value, source.rate) for value in (source.start, source.duration))
    return otio.opentime.TimeRange(start, duration)
