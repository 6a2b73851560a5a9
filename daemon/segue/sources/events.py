"""Findings as events that cover the whole video."""

import dataclasses
import itertools

from segue.sources.certainty import event_of
from segue.sources.claims import Finding
from segue.sources.missing import missing_frames, missing_parts
from segue.sources.pieces import pieces_of
from segue.sources.scan import Scan
from segue.sources.spans import Event


def events_of(findings: list[Finding], scan: Scan) -> list[Event]:
    pieces = pieces_of(findings, scan.frames)
    events = _on_tracks([*map(event_of, pieces), *missing_parts(scan, pieces)])
    events += missing_frames(scan, [event.frames for event in events if not event.track])
    return sorted(events, key=lambda event: (event.frames.start, event.track))


def _on_tracks(events: list[Event]) -> list[Event]:
    stops: list[int] = []
    placed = []
    for event in sorted(events, key=lambda one: (one.frames.start, round(one.pane.top, 1), one.pane.left)):
        track = next(track for track in itertools.count() if track == len(stops) or stops[track] <= event.frames.start)
        follows = stops[track : track + 1] == [event.frames.start]
        stops[track : track + 1] = [event.frames.stop]
        placed.append(dataclasses.replace(event, track=track, dissolve_frames=event.dissolve_frames * follows))
    return placed
