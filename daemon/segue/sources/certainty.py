"""Whether a finding is sure. A wrong relink is worse than none."""

import dataclasses

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.sources.following import refitted
from segue.sources.lines import Line, is_likely
from segue.sources.pieces import Piece
from segue.sources.spans import Event, Span, Status
from segue.sources.trace import Trace

_LEAST_MARGIN, _LEAST_MARGIN_IF_BRIEF_AND_UNROUND = 0.1, 2
_MOST_DOUBT = 0.65
_NEARLY_NORMAL = 0.04
_SNAP = 0.012


def event_of(piece: Piece) -> Event:
    finding, frames, best = piece.finding, piece.frames, piece.finding.trace
    if frames.start < best.extent.start or frames.stop > best.extent.stop:  # ends that lie further out are less sure
        best = dataclasses.replace(best, fit=refitted(dataclasses.replace(best, extent=frames)).fit)
    lines = [(one, one.line) for one in (*finding.copies, *finding.rivals) if one.has_frames_for(frames)]
    why = ""
    if finding.rivals:
        why = "other footage fits about as well"
    elif best.verdict.doubt > _MOST_DOUBT:
        why = "the pictures differ in places, so it may be another take or version"
    elif best.fit.margin < _margin_needed(best) and best.fit.rival:
        why, lines = "too little changes to tell the very frame", [*lines, (best, best.fit.rival)]
    score = max(1 - best.verdict.doubt / 2, 0) * (0.6 if why else 1)
    if (
        not why
        and not _has_likely_speed(best)
        and abs(best.line.step / best.comparison.normal_step - 1) < _NEARLY_NORMAL
    ):
        why = "it is slightly off speed, or a frame or two have been cut out of it"
    if not why and not (piece.has_sure_ends and best.has_frames_for(frames)):
        why = "it is in sync, but an end is unclear and may be a few frames out"
    span, alternatives = _span(best, best.line, frames, score), tuple(_span(*one, frames, score) for one in lines)
    status = Status.AMBIGUOUS if why else Status.EXACT
    return Event(frames, status, span, alternatives, why, span.pane, dissolve_frames=piece.dissolve_frames)


def _has_likely_speed(trace: Trace) -> bool:
    return bool(is_likely(np.array([trace.line.step]), trace.comparison.normal_step)[0])


def _margin_needed(trace: Trace) -> float:
    """More for a rougher fit, and for a retime: there are many speeds for chance to choose from."""
    if not _has_likely_speed(trace) and len(trace.core) < trace.comparison.scan.clock.frames_in(0.6):
        return _LEAST_MARGIN_IF_BRIEF_AND_UNROUND
    return _LEAST_MARGIN * (1 if trace.is_at_normal_speed else 2) + 4 * trace.verdict.misfit


def _span(trace: Trace, line: Line, frames: range, score: float) -> Span:
    pane, window, picture = map(_tidied, (trace.placement.shown(), trace.window, trace.picture))
    position, is_flopped = float(line.positions(frames.start)), trace.placement.width < 0
    return Span(frames, trace.media_id, position, line.step, round(score, 4), pane, window, is_flopped, picture)


def _tidied(region: Region) -> Region:
    is_at_the_edge = np.abs(np.subtract(region, WHOLE_PICTURE)) < _SNAP
    return Region(*np.where(is_at_the_edge, WHOLE_PICTURE, region).round(4).tolist())
