"""Findings as events that cover the whole video."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.analysis.record import Mark
from segue.sources import joins
from segue.sources.certainty import event_of
from segue.sources.claims import Finding
from segue.sources.joins import End
from segue.sources.panes import area, overlap
from segue.sources.scan import Scan
from segue.sources.spans import Event, Status

_MOST_AT_ONCE = 32


@dataclasses.dataclass
class _Piece:
    finding: Finding
    head: End
    tail: End | None = None
    dissolve_frames: int = 0

    @property
    def start(self) -> int:
        return self.head.frame

    @property
    def stop(self) -> int:
        return self.tail.frame if self.tail else self.finding.trace.extent.stop

    @property
    def pane(self) -> Region:
        return self.finding.trace.placement.pane


def events_of(findings: list[Finding], scan: Scan) -> list[Event]:
    pieces = _joined(_merged(_uncovered(findings)), scan)
    found = [
        dataclasses.replace(
            event_of(
                piece.finding,
                range(piece.start, piece.stop),
                all(end and end.is_sure for end in (piece.head, piece.tail)),
            ),
            dissolve_frames=piece.dissolve_frames,
        )
        for piece in pieces
    ]
    events = _on_tracks(found + _missing_parts(pieces))
    first_track = [event.frames for event in events if not event.track]
    edges = [
        scan.frames.start,
        *(edge for frames in first_track for edge in (frames.start, frames.stop)),
        scan.frames.stop,
    ]
    gaps = (range(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if start < stop)
    return sorted(
        [*events, *(_missing(gap, scan) for gap in gaps)], key=lambda event: (event.frames.start, event.track)
    )


def _shares_a_pane(first: Finding, second: Finding) -> bool:
    return overlap(first.trace.placement.pane, second.trace.placement.pane) > 0.5


def _uncovered(findings: list[Finding]) -> Iterator[Finding]:
    """Without any that a better fit has grown over since."""
    for place, finding in enumerate(findings):
        own, near = finding.trace, findings[max(place - _MOST_AT_ONCE, 0) : place + _MOST_AT_ONCE]
        better = [
            one.trace
            for one in near
            if 2 * one.trace.verdict.misfit < own.verdict.misfit and _shares_a_pane(one, finding)
        ]
        if np.mean([any(frame in one.extent for one in better) for frame in own.core.tolist()]) < 0.8:
            yield finding


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in findings:
        place = next((place for place in range(len(kept))[::-1] if _shares_a_pane(kept[place], finding)), None)
        if place is not None:
            before = kept[place]
            if whole := joins.merged(before.trace, finding.trace):
                longer = max(before, finding, key=lambda one: len(one.trace.extent))
                kept[place] = dataclasses.replace(longer, trace=whole)
                continue
        kept.append(finding)
    return kept


def _joined(findings: list[Finding], scan: Scan) -> list[_Piece]:
    pieces: list[_Piece] = []
    for finding in findings:
        reaching = [one for one in pieces[-_MOST_AT_ONCE:] if not one.tail or one.stop > finding.trace.extent.start]
        befores = [one for one in reaching if _shares_a_pane(one.finding, finding)]
        joined = [joins.join(before.finding.trace, finding.trace) for before in befores]
        for before, join in zip(befores, joined, strict=True):
            before.tail = join.outgoing
        last = max(joined, key=lambda join: join.incoming.frame, default=None)
        pieces.append(
            _Piece(
                finding,
                last.incoming if last else joins.end_of(finding.trace, -1),
                None,
                last.dissolve_frames if last else 0,
            )
        )
    kept: list[_Piece] = []
    for piece in pieces:
        tail = piece.tail or joins.end_of(piece.finding.trace, +1)
        taken = [one.stop for one in kept[-_MOST_AT_ONCE:] if _shares_a_pane(one.finding, piece.finding)]
        piece.head = piece.head._replace(frame=max([piece.start, scan.frames.start, *taken]))
        piece.tail = tail._replace(frame=min(tail.frame, scan.frames.stop))
        kept += [piece] * (piece.stop - piece.start > 1)
    return kept


def _missing_parts(pieces: list[_Piece]) -> list[Event]:
    missing: list[Event] = []
    for piece, pane in sorted(
        ((piece, pane) for piece in pieces for pane in piece.finding.beside), key=lambda one: -area(one[1])
    ):
        taken = [(one.start, one.stop) for one in pieces if overlap(one.pane, pane) > 0.5]
        taken += [(one.frames.start, one.frames.stop) for one in missing if overlap(one.pane, pane) > 0.5]
        frames = np.arange(piece.start, piece.stop)
        is_open = np.all([(frames < start) | (frames >= stop) for start, stop in [(0, 0), *taken]], axis=0)
        for start, stop in (
            piece.start + np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2)
        ).tolist():
            if stop - start > 2:
                missing.append(
                    Event(
                        range(start, stop),
                        Status.MISSING,
                        why="no source was found for this part of the split screen",
                        pane=pane,
                    )
                )
    return missing


def _on_tracks(events: list[Event]) -> list[Event]:
    stops: list[int] = []
    placed = []
    for event in sorted(events, key=lambda one: (one.frames.start, round(one.pane.top, 1), one.pane.left)):
        track = next(track for track in itertools.count() if track == len(stops) or stops[track] <= event.frames.start)
        follows = stops[track : track + 1] == [event.frames.start]
        stops[track : track + 1] = [event.frames.stop]
        placed.append(dataclasses.replace(event, track=track, dissolve_frames=event.dissolve_frames * follows))
    return placed


def _missing(frames: range, scan: Scan) -> Event:
    marks = scan.marks(np.array(frames))
    if (marks & Mark.BLANK.value).all():
        why = "it is blank"
    elif (marks & (Mark.BLANK | Mark.CARD | Mark.BARS).value > 0).mean() > 0.7:
        why = "it is a title, bars or blank"
    else:
        why = "no source was found in the library"
    return Event(frames, Status.MISSING, why=why, pane=WHOLE_PICTURE)
