"""From the lines in a matrix to spans of frames, and from those to events."""

import dataclasses
import itertools
import math

import numpy as np

from segue.arrays import Integers
from segue.media.timecode import Clock
from segue.sources.sam.grid import Scan
from segue.sources.sam.lines import Line
from segue.sources.sam.recall import Recalled
from segue.sources.spans import Event, Span, Status

LEAST_SCORE = 0.2
LEAST_FRAMES = 6
ONLY_TO_A_SECOND = "the sam method is good only to about a second, so check both ends"
NOT_FOUND = "the sam method found no source for it"
_MOST_ALTERNATIVES = 3


def span_of(line: Line, recalled: Recalled, scan: Scan, clock: Clock) -> Span:
    """It ends where its source does, if that is sooner."""
    info, seconds = recalled.source.info, scan.descriptors.shape[1]
    start, stop = (
        len(scan.frames) if row == seconds else math.floor(row * clock.rate)
        for row in (line.rows.start, line.rows.stop)
    )
    step = line.slope * float(info.clock.rate / clock.rate)
    middle = (line.rows.start + 0.5) * float(clock.rate)
    positions = (line.column + 0.5) * float(info.clock.rate) + step * (np.arange(start, stop) - middle)
    inside = np.flatnonzero((positions >= 0) & (positions < info.frames))
    media_id = recalled.source.media_id
    if info.is_still or not len(inside):
        position = float(positions.mean().clip(0, info.frames - 1))
        return Span(scan.frames[start:stop], media_id, position, 0, line.score, recalled.pane)
    frames = scan.frames[start + inside[0] : start + inside[-1] + 1]
    return Span(frames, media_id, float(positions[inside[0]]), step, line.score, recalled.pane)


def events_of(spans: list[Span], frames: range) -> list[Event]:
    """Each frame goes to the best span that has it, but a sliver joins its neighbour. The spans come best first."""
    spans = [span for span in spans if span.score >= LEAST_SCORE]
    owners = np.full(len(frames), -1)
    for number, span in reversed(list(enumerate(spans))):
        owners[span.frames.start - frames.start : span.frames.stop - frames.start] = number
    events = []
    for owner, start, stop in _without_slivers(owners):
        run = frames[start:stop]
        if owner < 0:
            events.append(Event(run, Status.MISSING, why=NOT_FOUND))
            continue
        best_of_media = {spans[owner].media_id: _over(spans[owner], run)}
        for span in spans[owner:]:
            if run.start in span.frames and run[-1] in span.frames:
                best_of_media.setdefault(span.media_id, _over(span, run))
        best, *others = best_of_media.values()
        events.append(
            Event(run, Status.AMBIGUOUS, best, tuple(others[:_MOST_ALTERNATIVES]), ONLY_TO_A_SECOND, best.pane)
        )
    return events


def _without_slivers(owners: Integers) -> list[tuple[int, int, int]]:
    """Each run's owner, start and stop. Spans that end on rounded seconds leave a frame or two between them."""
    edges = [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(owners)]
    firsts = [start for start, stop in itertools.pairwise(edges) if stop - start >= LEAST_FRAMES] or [0]
    firsts = [next(run) for _, run in itertools.groupby(firsts, owners.__getitem__)]
    return list(zip(owners[firsts].tolist(), [0, *firsts[1:]], [*firsts[1:], len(owners)], strict=True))


def _over(span: Span, frames: range) -> Span:
    position = span.position + span.step * (frames.start - span.frames.start)
    return dataclasses.replace(span, frames=frames, position=position)
