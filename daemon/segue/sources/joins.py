"""Where one trace gives way to the next: at a cut, in the middle of a dissolve, or at the bottom of a dip."""

import dataclasses
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from segue.arrays import Floats, Integers
from segue.sources.comparison import Likeness
from segue.sources.fitting import misfit_of, spread
from segue.sources.following import Trace, refitted
from segue.sources.panes import part_of

LONGEST_BLEND_SECONDS = 2.5
_LONGEST_BREAK_SECONDS = 1
_SAME_FRAMING = 0.04
# Of the gain with the source alone, which is near 1, and with the other picture alone, which is near 0.
_LEVEL_STIFFNESS = np.array([10, 50])
_LEAST_RAMP_MARGIN, _ODD_LENGTH_COST = 1.0, 0.5


class Kind(Enum):
    CUT = auto()
    DIP = auto()
    DISSOLVE = auto()
    UNCLEAR = auto()
    """A jump cut, as a rule."""


class End(NamedTuple):
    frame: int
    """The first of whatever follows it."""
    kind: Kind
    is_sure: bool = True


class Join(NamedTuple):
    outgoing: End
    incoming: End
    dissolve_frames: int = 0


class _Ramp(NamedTuple):
    """Between two frames, in neither of which the pictures are mixed."""

    start: int
    stop: int
    is_sure: bool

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
    if not whole.has_frames_for(range(whole.core[0], whole.core[-1] + 1)):
        return None
    for part in (longer, shorter):
        is_same = np.abs(whole.line.at(part.core) - part.line.at(part.core)).max() <= 1
        if not is_same and misfit_of(part.comparison, part.core, whole.line) > part.fit.cost + 0.1:
            return None
    return whole if whole.verdict.is_copy else None


def join(outgoing: Trace, incoming: Trace) -> Join:
    leaving, coming = end_of(outgoing, +1), end_of(incoming, -1)
    if _carries_on(outgoing, incoming):
        leaving, coming = leaving._replace(is_sure=False), coming._replace(is_sure=False)
    apart = incoming.extent.start - outgoing.extent.stop
    is_dip = leaving.kind is coming.kind is Kind.DIP and coming.frame >= leaving.frame - 2
    may_dissolve = Kind.CUT not in (leaving.kind, coming.kind) and not is_dip
    is_near = apart < outgoing.comparison.scan.clock.frames_in(LONGEST_BLEND_SECONDS)
    if may_dissolve and is_near and (both := _ramp(outgoing, incoming)):
        return Join(
            End(both.middle, Kind.DISSOLVE, both.is_sure),
            End(both.middle, Kind.DISSOLVE, both.is_sure),
            both.stop - both.start - 1,
        )
    between = np.arange(leaving.frame, coming.frame)
    is_settled = {leaving.kind, coming.kind} <= {Kind.CUT, Kind.DIP} or leaving.frame == coming.frame
    if (is_settled and leaving.frame <= coming.frame) or (
        len(between) > 2 and not _is_shared(outgoing, incoming, between)
    ):
        return Join(leaving, coming)
    if (leaving.kind is Kind.CUT) != (coming.kind is Kind.CUT) and Kind.DIP not in (leaving.kind, coming.kind):
        cut = leaving if leaving.kind is Kind.CUT else coming
        return Join(cut, cut)
    earlier, later = sorted((leaving.frame, coming.frame))
    frames = np.arange(max(earlier - 1, outgoing.extent.start), min(later + 1, incoming.extent.stop))
    leaning = np.log(_likeness(outgoing, frames).misfit + 1e-4) - np.log(_likeness(incoming, frames).misfit + 1e-4)
    meeting = End(
        int(frames[0] + np.r_[0, np.cumsum(leaning)].argmin()), Kind.UNCLEAR, leaving.kind is coming.kind is Kind.CUT
    )
    return Join(meeting, meeting)


def _carries_on(outgoing: Trace, incoming: Trace) -> bool:
    """Then it may be one piece, of which a part was misread, or a speed ramp."""
    frame = (outgoing.extent.stop + incoming.extent.start) // 2
    is_in_step = outgoing.media_id == incoming.media_id and abs(outgoing.line.at(frame) - incoming.line.at(frame)) <= 4
    return bool(
        is_in_step
        and np.abs(np.subtract(outgoing.placement[:4], incoming.placement[:4])).max()
        < 0.1 * abs(incoming.placement.width)
    )


def end_of(trace: Trace, way: int) -> End:
    """Its tail for +1, and its head for -1, going by its own source alone."""
    edge, frames = (trace.extent.stop, trace.extent) if way > 0 else (trace.extent.start, trace.extent[::-1])
    if frames[-1] + way not in (scanned := trace.comparison.scan.frames):
        return End(edge, Kind.CUT, _keeps_to_its_line(trace, frames[-1]))
    across = _likeness(trace, (frames[-1] + way * np.arange(3)).clip(scanned.start, scanned.stop - 1))
    inside, outside, further = np.sqrt(across.misfit)
    # In a dissolve, each step is like the one before.
    is_sudden = outside - inside > max(2.5 * abs(further - outside), 0.3 * inside + 0.01) and inside < 0.45
    if across.gain[0] > 0.6 and (is_sudden or across.gain[0] - across.gain[1] > 0.55):
        return End(edge, Kind.CUT, _keeps_to_its_line(trace, frames[-1]) and _is_a_jump(trace, frames[-1], way))
    if not (ramp := _ramp(trace, None) if way > 0 else _ramp(None, trace)):
        return End(edge, Kind.UNCLEAR, is_sure=False)
    if _leaves_nothing(trace, ramp.stop - 1 if way > 0 else ramp.start + 1):
        return End(_bottom_of_dip(trace, ramp, way), Kind.DIP)
    return End(ramp.middle, Kind.DISSOLVE, ramp.is_sure)


def _keeps_to_its_line(trace: Trace, frame: int) -> bool:
    """A cut of two frames, just before the end, is too small to have stopped it."""
    choices = trace.line.at(frame) + np.array([[0], [-1], [1], [-2], [2]])
    misfits = trace.comparison.likeness(trace.comparison.seen(np.array([frame])), choices).misfit
    return bool(misfits[:3].min() < 1.5 * misfits[3:].min() + 0.001)


def _is_a_jump(trace: Trace, frame: int, way: int) -> bool:
    """In the video itself. Where it only parts from the source, it may be a ramp or another take."""
    scan = trace.comparison.scan
    lumas = scan.lumas((frame + way * np.arange(-1, 2)).clip(scan.frames.start, scan.frames.stop - 1))
    inside, across = np.abs(np.diff(part_of(np.moveaxis(lumas, 0, -1), trace.placement.pane).astype(int))).mean(
        axis=(0, 1)
    )
    return bool(across > 1.25 * inside)


def _bottom_of_dip(trace: Trace, ramp: _Ramp, way: int) -> int:
    """A fade that is eased, or clipped by a grade, shows for a little longer than a straight one."""
    scanned, beyond = trace.comparison.scan.frames, (ramp.stop if way > 0 else ramp.start) + way * np.arange(6)
    faint = _likeness(trace, beyond.clip(scanned.start, scanned.stop - 1))
    shows = (faint.gain > 0.5 / (ramp.stop - ramp.start)) & (faint.misfit < 0.7)
    return int(beyond[shows.argmin()]) + (way < 0)


def _leaves_nothing(trace: Trace, frame: int) -> bool:
    """Whether that frame shows no more than a trace of the source. A title that is coming up counts as something."""
    cells, masks = trace.comparison.seen(np.r_[frame, trace.core])
    ours, theirs = (one[masks.any(axis=0)] for one in (cells[0], trace.comparison.shown(trace.line.at(frame)[None])[0]))
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    return bool(np.std(ours - theirs * (ours @ theirs) / (theirs @ theirs + 1)) < 1 + 0.06 * theirs.std())


def _is_shared(outgoing: Trace, incoming: Trace, frames: Integers) -> bool:
    """A dissolve within one set-up, in which neither picture is seen to fade."""
    if len(frames) > outgoing.comparison.scan.clock.frames_in(1.5):
        return False
    leaving, coming = (_likeness(trace, frames).misfit for trace in (outgoing, incoming))
    return bool(np.minimum(leaving, coming).max() < 0.3 and leaving[0] < coming[0] and leaving[-1] > 2 * coming[-1])


def _likeness(trace: Trace, frames: Integers) -> Likeness:
    return trace.comparison.along(trace.line, frames)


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
    costs = np.sum([costs for costs, _ in fits], axis=0) + _ODD_LENGTH_COST * ((stops - starts) % 2 == 0)
    best = int(costs.argmin())
    mixed = (shares[best] > 0) & (shares[best] < 1)
    if mixed.sum() < 2:
        return None
    around = np.convolve(mixed, np.ones(3), "same") > 0
    misses = [np.abs(errors[best][around]).mean() for _, errors in fits]
    if min(misses) > 0.14 or max(misses) > 0.25:
        return None
    middles = (starts + stops + 1) // 2
    # How far its middle can be out before a source's end is out by more than a frame.
    leeway = 1 if any(abs(trace.line.step) > 1.1 for trace, _ in sides) else 2
    elsewhere = costs[np.abs(middles - middles[best]) >= leeway]
    return _Ramp(
        int(starts[best]), int(stops[best]), bool(elsewhere.min(initial=np.inf) > costs[best] + _LEAST_RAMP_MARGIN)
    )


def _peak(trace: Trace) -> int:
    """A frame between its transitions. A short shot may begin to fade at once."""
    frames = np.r_[trace.middle, spread(trace.core, 12)]
    gains = _likeness(trace, frames).gain
    return int(frames[0 if gains[0] > 0.95 * gains.max() else gains.argmax()])


def _ramp_fit(likeness: Likeness, shares: Floats) -> tuple[Floats, Floats]:
    """Each ramp's cost, and its errors. Another picture's edges pass for the source's by chance, and more if strong."""
    doubts = 0.03**2 + 0.01 * likeness.misfit * np.square(likeness.contrast / likeness.source_contrast)
    mix = np.stack([shares, 1 - shares], axis=1)
    normal = (mix / doubts) @ mix.swapaxes(1, 2) + np.diag(_LEVEL_STIFFNESS)
    levels = np.linalg.solve(normal, (mix @ (likeness.gain / doubts) + _LEVEL_STIFFNESS * (1, 0))[..., None])
    levels = levels.clip([[0.85], [-0.35]], [[2], [0.35]])
    errors = (likeness.gain - (levels * mix).sum(axis=1)) / levels[:, 0]
    return np.log1p(np.square(errors) / (2 * doubts)).sum(axis=1), errors
