"""Where one trace gives way to the next: at a cut, in the middle of a dissolve, or at the bottom of a dip."""

import dataclasses
from typing import NamedTuple

import numpy as np

from segue.arrays import Floats, Integers
from segue.sources.comparison import Likeness
from segue.sources.fitting import misfit_of, spread
from segue.sources.following import Trace, refitted

LONGEST_BLEND_SECONDS = 2.5
_LONGEST_BREAK_SECONDS = 1
_SAME_FRAMING = 0.04


class Join(NamedTuple):
    stop: int
    """Of the outgoing trace."""
    start: int
    """Of the incoming."""
    dissolve_frames: int = 0


class _Ramp(NamedTuple):
    """Between two frames, in neither of which the pictures are mixed."""

    start: int
    stop: int
    is_dip: bool

    @property
    def middle(self) -> int:
        return (self.start + self.stop + 1) // 2


def merged(first: Trace, second: Trace) -> Trace | None:
    """If they are one piece that a flash, a caption or a coarse key frame broke in two."""
    longer, shorter = sorted((first, second), key=lambda trace: -len(trace.extent))
    gap = np.arange(first.extent.stop, second.extent.start)
    clock, framings = first.comparison.scan.clock, np.subtract(first.placement[:4], second.placement[:4])
    if first.media_id != second.media_id or len(gap) > clock.frames_in(_LONGEST_BREAK_SECONDS):
        return None
    if np.abs(framings).max() > _SAME_FRAMING * max(abs(first.placement.width), 1):
        return None
    if len(gap) > 2 and np.median(_likeness(longer, gap).misfit) > 0.7:
        return None
    extent = range(first.extent.start, max(first.extent.stop, second.extent.stop))
    whole = refitted(dataclasses.replace(longer, extent=extent, core=spread(np.union1d(first.core, second.core), 64)))
    for part in (longer, shorter):
        is_same = np.abs(whole.line.at(part.core) - part.line.at(part.core)).max() <= 1
        if not is_same and misfit_of(part.comparison, part.core, whole.line) > part.fit.cost + 0.1:
            return None
    return whole if whole.verdict.doubt < longer.verdict.doubt else dataclasses.replace(whole, verdict=longer.verdict)


def join(outgoing: Trace, incoming: Trace) -> Join:
    stop, start = outgoing.extent.stop, incoming.extent.start
    out, into = _ramp(outgoing, None), _ramp(None, incoming)
    is_near = start - stop < outgoing.comparison.scan.clock.frames_in(LONGEST_BLEND_SECONDS)
    is_dip = out and into and out.is_dip and into.is_dip and into.start >= out.stop - 3
    if is_near and not is_dip and (both := _ramp(outgoing, incoming)):
        return Join(both.middle, both.middle, both.stop - both.start - 1)
    stop, start = _end(out, stop, +1), _end(into, start, -1)
    if start - stop > 2 and not _is_shared(outgoing, incoming, np.arange(stop, start)):
        return Join(stop, start)
    if start >= stop and (is_dip or start == stop):
        return Join(stop, start)
    frames = np.arange(
        max(min(stop, start) - 1, outgoing.extent.start + 1), min(max(stop, start) + 1, incoming.extent.stop - 1)
    )
    if not len(frames):
        return Join(stop, stop)
    leaning = np.log(_likeness(outgoing, frames).misfit + 1e-4) - np.log(_likeness(incoming, frames).misfit + 1e-4)
    cut = int(frames[0] + np.r_[0, np.cumsum(leaning)].argmin())
    return Join(cut, cut)


def head(trace: Trace) -> int:
    return _end(_ramp(None, trace), trace.extent.start, -1)


def tail(trace: Trace) -> int:
    return _end(_ramp(trace, None), trace.extent.stop, +1)


def _end(ramp: _Ramp | None, otherwise: int, way: int) -> int:
    if not ramp:
        return otherwise
    return ramp.middle if not ramp.is_dip else ramp.stop if way > 0 else ramp.start + 1


def _is_shared(outgoing: Trace, incoming: Trace, frames: Integers) -> bool:
    """A dissolve within one set-up, in which neither picture is seen to fade."""
    if len(frames) > outgoing.comparison.scan.clock.frames_in(1.5):
        return False
    leaving, coming = (_likeness(trace, frames).misfit for trace in (outgoing, incoming))
    return bool(np.minimum(leaving, coming).max() < 0.3 and np.corrcoef(leaving, coming)[0, 1] < -0.7)


def _likeness(trace: Trace, frames: Integers) -> Likeness:
    return trace.comparison.likeness(trace.comparison.seen(frames), trace.line.at(frames))


def _ramp(outgoing: Trace | None, incoming: Trace | None) -> _Ramp | None:
    """The straight fall of the one's gain and rise of the other's. None for a cut."""
    sides = [(trace, way) for trace, way in ((outgoing, 1), (incoming, -1)) if trace]
    scan = sides[0][0].comparison.scan
    reach = scan.clock.frames_in(LONGEST_BLEND_SECONDS)
    first = max(outgoing.extent.stop - reach, _peak(outgoing)) if outgoing else sides[0][0].extent.start - reach
    last = min(incoming.extent.start + reach, _peak(incoming)) if incoming else sides[0][0].extent.stop + reach
    frames = np.arange(max(first, scan.frames.start), min(last + 1, scan.frames.stop))
    if len(frames) < 4:
        return None
    starts, stops = (frames[0] - 1 + one for one in np.triu_indices(len(frames) + 2, 1))
    is_possible = (stops - starts <= reach) & (stops - starts > 0)
    if outgoing:
        is_possible &= (starts < outgoing.extent.stop + 2) & (stops >= outgoing.extent.stop - 1)
    if incoming:
        is_possible &= (stops >= incoming.extent.start - 2) & (starts <= incoming.extent.start)
    if not is_possible.any():
        return None
    starts, stops = starts[is_possible], stops[is_possible]
    shares = ((frames - starts[:, None]) / (stops - starts)[:, None]).clip(0, 1).astype(np.float32)
    likenesses = [_likeness(trace, frames) for trace, _ in sides]
    fits = [_ramp_fit(one, 1 - shares if way > 0 else shares) for one, (_, way) in zip(likenesses, sides, strict=True)]
    best = int(sum(costs for costs, _ in fits).argmin())  # type: ignore[union-attr]
    mixed = (shares[best] > 0) & (shares[best] < 1)
    if mixed.sum() < 2:
        return None
    around = np.convolve(mixed, np.ones(3), "same") > 0
    if min(np.abs(errors[best][around]).mean() for _, errors in fits) > 0.14:
        return None
    faint = mixed & (np.abs(shares[best] - 0.5 - 0.1 * sides[0][1]) <= max(0.15, 0.6 / mixed.sum()))
    is_dip = float(np.median(likenesses[0].misfit[faint])) < 0.2 + 3 * sides[0][0].verdict.misfit
    return _Ramp(int(starts[best]), int(stops[best]), is_dip and len(sides) == 1)


def _peak(trace: Trace) -> int:
    return int(trace.core[len(trace.core) // 2])


def _ramp_fit(likeness: Likeness, shares: Floats) -> tuple[Floats, Floats]:
    """Each ramp's cost, and its errors. Another picture's edges pass for the source's by chance, and more if strong."""
    doubts = 0.03**2 + 0.01 * likeness.misfit * np.square(likeness.contrast / likeness.source_contrast)
    levels = (shares @ (likeness.gain / doubts) / (np.square(shares) @ (1 / doubts) + 1e-6)).clip(0.85, 2)
    errors = likeness.gain / levels[:, None] - shares
    return np.log1p(np.square(errors) / (2 * doubts)).sum(axis=1), errors
