"""How far a line holds, each way from one frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.arrays import Array, Floats, Integers
from segue.sources.comparison import Comparison
from segue.sources.fitting import spread
from segue.sources.lines import Line

LEAST_FRAMES = 3
_MOST_MISFIT = 0.6
_CORE_FRAMES = 48
_FIRST_BLOCK, _LONGEST_BLOCK = 24, 384
# The line's own source frame, its neighbours, and two that are plainly off it.
_CHOICES = np.array([[0], [-1], [1], [-3], [3]])


def walk(comparison: Comparison, line: Line, frame: int, bounds: range) -> tuple[range, Integers]:
    """The frames around this one that keep to the line, and a core of them."""
    back, on = (
        _walk_one_way(comparison, line, range(frame, stop, way))
        for stop, way in ((bounds.start - 1, -1), (bounds.stop, 1))
    )
    extent = range(frame - max(back.shape[1] - 1, 0), frame + on.shape[1])
    misfits, gains, strays = np.hstack([back[:, :0:-1], on])
    if len(extent) < LEAST_FRAMES:
        return extent, np.array(extent)
    unmixed = np.arange(_mixed_frames(gains, strays), len(extent) - _mixed_frames(gains[::-1], strays[::-1]))
    if len(unmixed) < LEAST_FRAMES:
        unmixed = np.sort(np.argsort(misfits)[:LEAST_FRAMES])
    misfits, gains = misfits[unmixed], gains[unmixed]
    pure = unmixed[(misfits <= 3 * np.median(misfits) + 0.003) & (gains > 0.5 * np.quantile(gains, 0.9))]
    return extent, spread(extent.start + (pure if len(pure) >= LEAST_FRAMES else unmixed), _CORE_FRAMES)


def _mixed_frames(gains: Floats, strays: Floats) -> int:
    """How many at the start are the end of a dissolve: another picture dies away in them as the source comes up."""
    falls = np.r_[strays[:-1] > 1.08 * strays[1:], False]
    is_mixed = falls | (np.r_[falls[1:], False] & (strays > 4 * strays.min()))
    count = int(is_mixed.argmin())
    return count if gains[0] < 0.88 * gains[count] and strays[0] > 4 * strays[count] else 0


def _walk_one_way(comparison: Comparison, line: Line, frames: range) -> Floats:
    """The misfits, gains and unexplained edges of those frames, up to the first that shows something else."""
    kept: list[Array] = []
    start, block = 0, _FIRST_BLOCK
    while start < len(frames):
        lead = min(start, 4)
        some = np.array(frames[start - lead : start + block + 4])
        choices = line.at(some) + _CHOICES * max(round(abs(line.step) / 2), 1)
        likeness = comparison.likeness(comparison.seen(some), choices)
        misfits = likeness.misfit[:3].min(axis=0)
        is_lost = (misfits > _MOST_MISFIT) | (likeness.misfit[0] == 1)
        stops = is_lost | _jumps(misfits, likeness.residue) | _drifts(misfits, likeness.misfit[3:].min(axis=0))
        stops[0] = is_lost[0]
        count = min(int(np.append(stops[lead:], True).argmax()), block)
        kept.append(
            np.stack([misfits, likeness.gain[0], misfits * np.square(likeness.contrast)])[:, lead : lead + count]
        )
        if count < block:
            break
        start, block = start + block, min(2 * block, _LONGEST_BLOCK)
    return np.hstack(kept)


def _jumps(misfits: Floats, residue: Floats) -> Array:
    """Where the video changes and the source does not, for good: a cut, even to the same set-up."""
    changes = np.r_[0, np.square(np.diff(residue, axis=0)).sum(axis=1)]
    around = sliding_window_view(np.pad(misfits, (3, 2), "edge"), 6)
    before, after = around[:, :3], around[:, 3:]
    is_sudden = changes > 3 * np.minimum(np.r_[0, changes[:-1]], np.r_[changes[1:], 0]) + 5e-4
    (better, worse), (coming_better, coming_worse) = ((one.min(axis=1), one.max(axis=1)) for one in (before, after))
    worsens = (coming_better > 1.5 * worse + 0.001) & (coming_better - worse > 0.4 * changes)
    # The walk may have begun on the wrong side of the cut.
    betters = (better > 8 * coming_worse + 0.02) & (better - coming_worse > 0.4 * changes)
    return is_sudden & (worsens | betters)


def _drifts(misfits: Floats, further: Floats) -> Array:
    """Where frames off the line begin to fit better than those on it, as when the speed changes."""
    is_off = misfits > 1.5 * further + 0.002
    return is_off & np.r_[is_off[1:], False] & np.r_[is_off, False, False][2:]
