"""Choosing among the places that fit the same frames."""

import functools

import numpy as np

from segue.analysis.geometry import Region
from segue.sources.claims import Finding
from segue.sources.trace import Trace

_SAME_PICTURES_DOUBT = 0.5
_RIVAL_COST, _PINNED_MARGIN = 0.7, 0.5
_EXTENT_FRAMES = 2
# One is the better original if it has so many times the other's, in this order.
_PIXEL_ROWS, _SHOT_SECONDS, _COLOURS, _FIT = 1.1, 1.3, 1.5, 1.0


def finding_of(traces: list[Trace], beside: tuple[Region, ...]) -> Finding:
    """`traces` are all taken for copies, the least doubted first."""
    found, distinct = traces[0], [traces[0]]
    for other in traces[1:]:
        if _covers(other, found) and all(_is_elsewhere(other, one) for one in distinct):
            distinct.append(other)
    twins = [one for one in distinct if one is found or _holds_the_same_pictures(one, found)]
    rivals = [one for one in distinct if one not in twins and one.fit.cost < found.fit.cost + _RIVAL_COST]
    longest = max(len(one.extent) for one in twins)
    # One that has only a part of the shot is no stand-in for it.
    whole = [one for one in twins if len(one.extent) >= longest - max(_EXTENT_FRAMES, 0.1 * longest)]
    best, *copies = sorted(whole, key=functools.cmp_to_key(_order_as_originals))
    return Finding(best, tuple(copies), tuple(rivals), beside)


def _covers(other: Trace, trace: Trace) -> bool:
    return bool(((trace.core >= other.extent.start - 1) & (trace.core <= other.extent.stop)).mean() > 0.8)


def _is_elsewhere(other: Trace, trace: Trace) -> bool:
    return other.media_id != trace.media_id or np.abs(other.line.at(trace.core) - trace.line.at(trace.core)).max() > 2


def _holds_the_same_pictures(other: Trace, trace: Trace) -> bool:
    if other.media_id == trace.media_id and other.source_frame in trace.source_shot:
        return False
    is_one_freeze = not other.line.step and min(other.fit.margin, trace.fit.margin) > _PINNED_MARGIN
    has_evidence = other.verdict.moving_cells > 2 or (is_one_freeze and other.verdict.doubt < _SAME_PICTURES_DOUBT)
    return has_evidence and other.verdict.movement_doubt < _SAME_PICTURES_DOUBT


def _order_as_originals(first: Trace, second: Trace) -> int:
    for one, other, lead in zip(
        _merits(first), _merits(second), (_PIXEL_ROWS, _SHOT_SECONDS, _COLOURS, _FIT), strict=True
    ):
        if max(one, other) > lead * min(one, other):
            return -1 if one > other else 1
    return 0


def _merits(trace: Trace) -> tuple[float, float, float, float]:
    """A whole take is longer than the piece that an edit kept, and a tinted or monochrome copy has lost colours."""
    rushes, window = trace.comparison.rushes, trace.window
    info = rushes.sources[trace.media_id].info
    seconds, colours = (
        len(trace.source_shot) / info.clock.rate,
        rushes.colourfulness(trace.media_id, trace.source_frame),
    )
    return info.height * (window.bottom - window.top), float(seconds), colours + 0.5, 1 / (trace.verdict.misfit + 0.01)
