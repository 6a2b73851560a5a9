"""Findings as events that cover the whole video."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from segue.analysis.record import Mark
from segue.sources.certainty import event_of
from segue.sources.claims import Finding
from segue.sources.panes import area, overlap
from segue.sources.pieces import Piece, pieces_of
from segue.sources.scan import Scan, runs
from segue.sources.spans import Event, Status
from segue.sources.walking import LEAST_FRAMES


def events_of(findings: list[Finding], scan: Scan) -> list[Event]:
    pieces = pieces_of(findings, scan.frames)
    events = _on_tracks([*map(event_of, pieces), *_missing_parts(pieces)])
    gaps = _between(scan.frames, [event.frames for event in events if not event.track])
    events += [Event(gap, Status.MISSING, why=_why_missing(gap, scan)) for gap in gaps]
    return sorted(events, key=lambda event: (event.frames.start, event.track))


def _between(frames: range, taken: list[range]) -> list[range]:
    is_open = np.ones(len(frames), bool)
    for some in taken:
        is_open[max(some.start - frames.start, 0) : max(some.stop - frames.start, 0)] = False
    return runs(is_open, frames.start)


def _missing_parts(pieces: list[Piece]) -> Iterator[Event]:
    """The largest first, since the lines within one may be the scene's."""
    taken = [(piece.pane, piece.frames) for piece in pieces]
    parts = [(pane, piece.frames) for piece in pieces for pane in piece.finding.beside]
    for pane, frames in sorted(parts, key=lambda part: -area(part[0])):
        for gap in _between(frames, [some for other, some in taken if overlap(other, pane) > 0.5]):
            if len(gap) >= LEAST_FRAMES:
                taken.append((pane, gap))
                yield Event(gap, Status.MISSING, why="no source was found for this part of the split screen", pane=pane)


def _on_tracks(events: list[Event]) -> list[Event]:
    stops: list[int] = []
    placed = []
    for event in sorted(events, key=lambda one: (one.frames.start, round(one.pane.top, 1), one.pane.left)):
        track = next(track for track in itertools.count() if track == len(stops) or stops[track] <= event.frames.start)
        follows = stops[track : track + 1] == [event.frames.start]
        stops[track : track + 1] = [event.frames.stop]
        placed.append(dataclasses.replace(event, track=track, dissolve_frames=event.dissolve_frames * follows))
    return placed


def _why_missing(frames: range, scan: Scan) -> str:
    marks = scan.marks(np.array(frames))
    if (marks & Mark.BLANK.value).all():
        return "it is blank"
    if (marks & (Mark.BLANK | Mark.CARD | Mark.BARS).value > 0).mean() > 0.7:
        return "it is a title, bars or blank"
    return "no source was found in the library"
