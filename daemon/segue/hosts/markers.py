"""OTIO markers that carry their place in the host's own units."""

import json
from fractions import Fraction
from typing import Any

import opentimelineio as otio

from segue.hosts.open_timeline import OpenTimeline
from segue.media.timecode import host_frame
from segue.timeline.events import Event
from segue.timeline.markers import CutSide, Note

Marker = dict[str, Any]


def on_timeline(timeline: OpenTimeline, note: Note, seconds: Fraction) -> Marker:
    positions = timeline.timeline_positions(seconds)
    return _marker(timeline, note, host_frame(seconds, timeline.rate), timeline.rate, "timeline", positions)


def on_clip(timeline: OpenTimeline, note: Note, event: Event, seconds: Fraction) -> Marker:
    """Or on the timeline, where a clip's cannot be trusted to land on the frame."""
    if not (positions := timeline.clip_positions(event, seconds)):
        return on_timeline(timeline, note, seconds)
    return _marker(timeline, note, int(positions[0]), timeline.rate, "clip", positions, event.id)


def on_media(timeline: OpenTimeline, note: Note, side: CutSide, rate: Fraction, media_id: str) -> Marker:
    positions, clock = timeline.media_positions(side.frame, side.info, rate), side.info.clock
    return _marker(
        timeline, note, clock.start_count + side.frame, clock.rate, "media", positions, media_id, str(side.path)
    )


def _marker(
    timeline: OpenTimeline,
    note: Note,
    start: int,
    rate: Fraction,
    owner: str,
    positions: list[str],
    owner_id: str = "",
    path: str = "",
) -> Marker:
    plain = Note(note.name, list(map(timeline.marker_text, note.lines)), note.role)
    marker = plain.marker(start, float(rate), owner=owner, id=owner_id, path=path, positions=positions)
    return json.loads(otio.core.serialize_json_to_string(marker))
