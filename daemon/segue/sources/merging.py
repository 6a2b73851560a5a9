"""Mending a piece that was traced in two parts."""

import dataclasses

import numpy as np

from segue.sources.fitting import misfit_of, spread
from segue.sources.following import refitted
from segue.sources.trace import Trace

_LONGEST_BREAK_SECONDS = 1
_SAME_FRAMING = 0.06


def merged(first: Trace, second: Trace) -> Trace | None:
    """If they are one piece that a flash, a caption or a coarse key frame broke in two."""
    longer, shorter = sorted((first, second), key=lambda trace: -len(trace.extent))
    gap = np.arange(first.extent.stop, second.extent.start)
    clock = first.comparison.scan.clock
    if first.media_id != second.media_id or len(gap) > clock.frames_in(_LONGEST_BREAK_SECONDS):
        return None
    if not first.is_framed_like(second, _SAME_FRAMING):
        return None
    if len(gap) > 2 and np.median(longer.likeness(gap).misfit) > 0.7:
        return None
    extent = range(first.extent.start, max(first.extent.stop, second.extent.stop))
    whole = refitted(dataclasses.replace(longer, extent=extent, core=spread(np.union1d(first.core, second.core), 64)))
    if not whole.has_frames_for(range(whole.core[0], whole.core[-1] + 1)):
        return None
    for part in (longer, shorter):
        is_same = np.abs(whole.line.at(part.core) - part.line.at(part.core)).max() <= 1
        if not is_same and misfit_of(part.comparison, part.core, part.extent, whole.line) > part.fit.cost + 0.1:
            return None
    return whole if whole.verdict.is_copy else None
