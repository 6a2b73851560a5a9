"""Which of the places that fit is the source, and whether that is sure. A wrong relink is worse than none."""

import math

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.sources.claims import Finding
from segue.sources.following import Trace
from segue.sources.lines import Line
from segue.sources.spans import Event, Span, Status

_LEAST_MARGIN = 0.13
_MOST_DOUBT = 0.7
_SAME_PICTURES_DOUBT = 0.5
_SNAP = 0.012


def event_of(finding: Finding, frames: range, has_sure_ends: bool) -> Event:
    found = finding.trace
    others = [one for one in finding.others if _covers(one, found) and _is_elsewhere(one, found)]
    copies = [one for one in others if _holds_the_same_pictures(one, found)]
    rivals = [one for one in others if all(one is not copy for copy in copies) and one.fit.cost < found.fit.cost + 0.7]
    best, *copies = sorted([found, *copies], key=_rank_as_original, reverse=True)
    lines = [(one, one.line) for one in (*copies, *rivals)]
    why = ""
    if rivals:
        why = "other footage fits about as well"
    elif best.fit.margin < _LEAST_MARGIN and best.fit.rival:
        why, lines = "too little moves to tell the frame", [*lines, (best, best.fit.rival)]
    elif found.verdict.doubt > _MOST_DOUBT:
        why = "the pictures differ in places, so it may be another take or version"
    score = (1 - found.verdict.doubt / 2) * (0.6 if why else 1)
    if not why and not has_sure_ends:
        why = "it is in sync, but an end lies in a transition and may be a few frames out"
    span, alternatives = _span(best, best.line, frames, score), tuple(_span(*one, frames, score) for one in lines)
    return Event(frames, Status.AMBIGUOUS if why else Status.EXACT, span, alternatives, why, span.pane)


def _covers(other: Trace, trace: Trace) -> bool:
    return bool(((trace.core >= other.extent.start - 1) & (trace.core <= other.extent.stop)).mean() > 0.9)


def _is_elsewhere(other: Trace, trace: Trace) -> bool:
    return other.media_id != trace.media_id or np.abs(other.line.at(trace.core) - trace.line.at(trace.core)).max() > 2


def _holds_the_same_pictures(other: Trace, trace: Trace) -> bool:
    frame, other_frame = (int(one.line.at(trace.core[0])) for one in (trace, other))
    if other.media_id == trace.media_id and other_frame in trace.comparison.rushes.shot_around(trace.media_id, frame):
        return False
    return other.verdict.source_moving > 2 and other.verdict.movement_doubt < _SAME_PICTURES_DOUBT


def _rank_as_original(trace: Trace) -> tuple[float, ...]:
    """More pixels in what is seen, then a whole take before a piece of an edit, then more colour, then the better fit."""
    rushes, window = trace.comparison.rushes, _window(trace)
    source, frame = rushes.sources[trace.media_id], int(trace.line.at(trace.core[0]))
    rows = source.info.height * (window.bottom - window.top)
    shot_seconds = len(rushes.shot_around(trace.media_id, frame)) / source.info.clock.rate
    return round(math.log(rows, 1.2)), round(math.log(shot_seconds, 1.3)), -trace.verdict.misfit


def _window(trace: Trace) -> Region:
    picture = np.array(trace.comparison.rushes.picture(trace.media_id, int(trace.line.at(trace.core[0]))))
    return _tidied(np.tile(picture[:2], 2) + np.array(trace.placement.window()) * np.tile(picture[2:] - picture[:2], 2))


def _tidied(edges: np.ndarray) -> Region:
    return Region(*np.where(np.abs(edges - WHOLE_PICTURE) < _SNAP, WHOLE_PICTURE, edges).round(4).tolist())


def _span(trace: Trace, line: Line, frames: range, score: float) -> Span:
    pane, position = _tidied(np.array(trace.placement.shown())), float(line.positions(frames.start))
    return Span(
        frames, trace.media_id, position, line.step, round(score, 4), pane, _window(trace), trace.placement.width < 0
    )
