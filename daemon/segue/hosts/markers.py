"""OTIO markers that carry their place in the host's own units."""

import json
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import opentimelineio as otio

from segue.hosts.open_timeline import OpenTimeline
from segue.media.sequence import range_name
from segue.media.timecode import host_frame
from segue.timeline.events import Event
from segue.timeline.markers import CutSide, Note

Marker = dict[str, Any]


def on_timeline(timeline: OpenTimeline, note: Note, seconds: Fraction) -> Marker:
    positions = timeline.timeline_positions(seconds)
    return _marker(
        timeline, note, host_frame(seconds, timeline.rate), timeline.rate, positions, owner="timeline", id=""
    )


def on_clip(timeline: OpenTimeline, note: Note, event: Event, seconds: Fraction) -> Marker:
    """Or on the timeline, where a clip's cannot be trusted to land on the frame."""
    if not (positions := timeline.clip_positions(event, seconds)):
        return on_timeline(timeline, note, seconds)
    return _marker(timeline, note, int(positions[0]), timeline.rate, positions, owner="clip", id=event.id)


def on_media(timeline: OpenTimeline, note: Note, side: CutSide, rate: Fraction, media_id: str, item: str) -> Marker:
    positions, clock = timeline.media_positions(side.frame, side.info, rate), side.info.clock
    path = range_name(side.path, side.info.frames) or str(side.path)
    owner = {"owner": "media", "id": media_id, "item": item, "path": path}
    return _marker(timeline, note, clock.start_count + side.frame, clock.rate, positions, **owner)


def one_to_a_frame(markers: Iterable[Marker]) -> list[Marker]:
    """Stacked clips can end together, and a host may hold one marker on a frame. The topmost clip's note leads."""
    by_place: dict[tuple[str, ...], Marker] = {}
    for marker in markers:
        place = marker["metadata"]["segue"]
        if beneath := by_place.get(key := (place["owner"], place["id"], *place["positions"][:1])):
            note = marker["comment"].rpartition("\n")[0] + "\n" + beneath["comment"]
            marker["comment"] = marker["metadata"]["Resolve_OTIO"]["Note"] = note
        by_place[key] = marker
    return list(by_place.values())


def _marker(
    timeline: OpenTimeline, note: Note, start: int, rate: Fraction, positions: list[str], **owner: Any
) -> Marker:
    plain = Note(note.name, list(map(timeline.marker_text, note.lines)), note.role)
    return json.loads(
        otio.core.serialize_json_to_string(plain.marker(start, float(rate), positions=positions, **owner))
    )
