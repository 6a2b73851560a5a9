"""How a trace begins and ends: with a cut, a dip or a dissolve."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from segue.analysis.geometry import Region
from segue.sources.panes import part_of
from segue.sources.ramps import Ramp, fit_ramp
from segue.sources.trace import Trace

_UNLIKE, _MIXED_MISFIT = 0.8, 0.2
_WHERE_TITLES_ARE, _TITLE_SHARE, _TITLE_LEVELS = Region(0.25, 0.35, 0.75, 0.65), 0.1, 60


class Kind(Enum):
    CUT = auto()
    DIP = auto()
    DISSOLVE = auto()
    UNCLEAR = auto()


class End(NamedTuple):
    frame: int
    """The first of whatever follows it."""
    kind: Kind
    is_sure: bool = True


def end_of(trace: Trace, way: int, is_met: bool = False) -> End:
    """Its tail for +1, and its head for -1, going by its own source and by whether another trace meets it there."""
    edge, frames = (trace.extent.stop, trace.extent) if way > 0 else (trace.extent.start, trace.extent[::-1])
    if frames[-1] + way not in trace.comparison.scan.frames:
        return End(edge, Kind.CUT, _keeps_to_its_line(trace, frames[-1]))
    across = trace.likeness(frames[-1] + way * np.arange(3))
    inside, outside, further = np.sqrt(across.misfit)
    # In a dissolve, each step is like the one before.
    is_sudden = outside - inside > max(2.5 * abs(further - outside), 0.3 * inside + 0.01) and inside < 0.45
    is_dropped = across.gain[0] > 0.6 and (is_sudden or across.gain[0] - across.gain[1] > 0.55)
    jump = _jump(trace, frames[-1], way)
    if is_dropped or (jump > 8 and outside > 0.9):
        # With nothing known beyond it, a picture that still resembles the source may be the same shot.
        is_plain = (is_met or outside > _UNLIKE) and across.misfit[0] < 4 * trace.verdict.misfit + _MIXED_MISFIT
        return End(edge, Kind.CUT, is_plain and _keeps_to_its_line(trace, frames[-1]) and jump > 1.25)
    if not (ramp := fit_ramp(trace, None) if way > 0 else fit_ramp(None, trace)):
        return End(edge, Kind.UNCLEAR, is_sure=False)
    gone = ramp.stop if way > 0 else ramp.start
    if _leaves_nothing(trace, gone - way) and not _shows_a_title(trace, gone):
        bottom = _bottom_of_dip(trace, ramp, way)
        return End(bottom, Kind.DIP, abs(bottom - edge) <= 3 and _is_plain(trace, bottom - (way < 0)))
    return End(ramp.middle, Kind.DISSOLVE, is_sure=False)  # it takes both sources to find its middle


def _keeps_to_its_line(trace: Trace, frame: int) -> bool:
    """A cut of two frames, just before the end, is too small to have stopped it."""
    choices = trace.line.at(frame) + np.array([[0], [-1], [1], [-2], [2]])
    misfits = trace.comparison.likeness(trace.comparison.seen(np.array([frame])), choices).misfit
    return bool(misfits[:3].min() < 1.5 * misfits[3:].min() + 0.001)


def _jump(trace: Trace, frame: int, way: int) -> float:
    """The video's own change there, over the one before. Without one, it may be a ramp or another take."""
    scan = trace.comparison.scan
    lumas = scan.lumas((frame + way * np.arange(-1, 2)).clip(scan.frames.start, scan.frames.stop - 1))
    pictures = part_of(np.moveaxis(lumas, 0, -1), trace.placement.pane).astype(int)
    inside, across = np.abs(np.diff(pictures)).mean(axis=(0, 1))
    return float(across / (inside + 0.05))


def _bottom_of_dip(trace: Trace, ramp: Ramp, way: int) -> int:
    """A fade that is eased, or clipped by a grade, shows for a little longer than a straight one."""
    beyond = (ramp.stop if way > 0 else ramp.start) + way * np.arange(6)
    faint = trace.likeness(beyond)
    shows = (faint.gain > 0.5 / (ramp.stop - ramp.start)) & (faint.misfit < 0.7)
    return int(beyond[shows.argmin()]) + (way < 0)


def _is_plain(trace: Trace, frame: int) -> bool:
    """Or as nearly as the first frame of a fade is. A dissolve to a dark shot is much like a dip."""
    outside, inside = trace.likeness(np.array([frame, trace.middle])).contrast
    return bool(outside < 0.3 + 0.25 * inside)


def _shows_a_title(trace: Trace, frame: int) -> bool:
    """Lettering in the middle, which is hidden from comparisons as a burn-in is."""
    scan = trace.comparison.scan
    frames = np.array([frame]).clip(scan.frames.start, scan.frames.stop - 1)
    hidden, luma = (
        part_of(part_of(one[0], trace.placement.pane), _WHERE_TITLES_ARE)
        for one in (scan.hidden(frames), scan.lumas(frames))
    )
    return bool(hidden.mean() > _TITLE_SHARE and np.ptp(luma) > _TITLE_LEVELS)


def _leaves_nothing(trace: Trace, frame: int) -> bool:
    """Whether that frame shows no more than a trace of the source. A title that is coming up counts as something."""
    cells, masks = trace.comparison.seen(np.r_[frame, trace.core])
    # Burn-ins that were there all along may stay.
    compared = masks[0] if masks[0].sum() >= masks[[1, -1]].sum(axis=(1, 2)).max() - 4 else masks.any(axis=0)
    ours, theirs = (one[compared] for one in (cells[0], trace.comparison.shown(trace.line.at(frame)[None])[0]))
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    return bool(np.std(ours - theirs * (ours @ theirs) / (theirs @ theirs + 1)) < 1 + 0.06 * theirs.std())
