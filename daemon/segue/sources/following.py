"""Growing one frame's match into the whole run of frames that goes with it."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.analysis.geometry import Region
from segue.arrays import Array, Floats, Integers
from segue.sources.comparison import Comparison
from segue.sources.fitting import Fit, fit_line, spread
from segue.sources.lines import Line, rough_lines
from segue.sources.placement import Placement
from segue.sources.registration import edges, register
from segue.sources.verdict import Verdict, judge

_FIRST_SECONDS, _SEARCH_SECONDS = 0.5, 4
_MOST_MISFIT = 0.6
_CORE_FRAMES, _REGISTERED_FRAMES = 48, 4
_ROUNDS = 5
_HOPELESS_AT_FIRST, _HOPELESS_LATER = 6, 2.2
_FIRST_BLOCK, _LONGEST_BLOCK = 24, 384
_CHOICES = np.array([[0], [-1], [1], [-3], [3]])
LEAST_FRAMES = 3


@dataclass(frozen=True, eq=False)
class Trace:
    comparison: Comparison
    extent: range
    core: Integers
    """Some of its frames, in which the source is neither faded nor mixed."""
    fit: Fit
    verdict: Verdict

    @property
    def line(self) -> Line:
        return self.fit.line

    @property
    def media_id(self) -> str:
        return self.comparison.media_id

    @property
    def placement(self) -> Placement:
        return self.comparison.registration.placement

    @property
    def middle(self) -> int:
        return int(self.core[len(self.core) // 2])

    @property
    def source_frame(self) -> int:
        """At its middle."""
        return int(self.line.at(self.middle))

    @property
    def source_shot(self) -> range:
        return self.comparison.rushes.shot_around(self.media_id, self.source_frame)

    @property
    def window(self) -> Region:
        """What is seen of the source's whole frame."""
        picture = np.reshape(self.comparison.rushes.picture(self.media_id, self.source_frame), (2, 2))
        return Region(*(picture[0] + np.reshape(self.placement.window(), (2, 2)) * (picture[1] - picture[0])).flat)


def follow(comparison: Comparison, frame: int, source_frame: int, bounds: range, guesses: list[Line]) -> Trace | None:
    """From a frame that looks like a source frame, and no further than `bounds`."""
    line, nearby = _first_line(comparison, frame, source_frame, bounds)
    if len(nearby) < LEAST_FRAMES:
        return None
    settled: Trace | None = None
    reach = comparison.rushes.sources[comparison.media_id].info.clock.frames_in(_SEARCH_SECONDS)
    is_steady = False
    for number in range(_ROUNDS):
        extent, core = _walk(comparison, line, frame, bounds)
        if len(extent) < LEAST_FRAMES and number:
            break
        if len(extent) < LEAST_FRAMES:  # in fast action, a rough line loses the source at once
            extent, core = range(nearby[0], nearby[-1] + 1), nearby
        if (
            settled
            and is_steady
            and len(np.setxor1d(core, settled.core)) <= 0.1 * len(core)
            and extent == settled.extent
        ):
            break
        comparison = _registered(comparison, line, core)
        ends = line.at(np.array([extent.start, extent.stop]))
        within = range(max(ends.min() - reach, 0), min(ends.max() + reach, comparison.source_length))
        is_placed = len(within) > 8 * reach or (settled and (settled.verdict.is_plain or extent == settled.extent))
        if not (fit := fit_line(comparison, core, extent, [line, *guesses], range(0) if is_placed else within)):
            break
        is_steady = np.abs(fit.line.at(core) - line.at(core)).mean() < 0.35
        line, settled = fit.line, Trace(comparison, extent, core, fit, judge(comparison, core, fit))
        if settled.verdict.doubt > (_HOPELESS_LATER if number else _HOPELESS_AT_FIRST):
            break
    else:
        return settled and regrown(settled, bounds)
    return settled


def regrown(trace: Trace, bounds: range) -> Trace:
    """As far as its latest line holds."""
    extent, _ = _walk(trace.comparison, trace.line, trace.middle, bounds)
    return dataclasses.replace(
        trace, extent=range(min(extent.start, trace.extent.start), max(extent.stop, trace.extent.stop))
    )


def refitted(trace: Trace, within: range = range(0)) -> Trace:
    """On the best line near its own, or anywhere in those source frames."""
    fit = fit_line(trace.comparison, trace.core, trace.extent, [trace.line], within)
    return dataclasses.replace(trace, fit=fit, verdict=judge(trace.comparison, trace.core, fit)) if fit else trace


def _first_line(comparison: Comparison, frame: int, source_frame: int, bounds: range) -> tuple[Line, Integers]:
    """A rough one, and a few frames beside that one which belong with it."""
    scan, step = comparison.scan, comparison.normal_step
    reach, shot = scan.clock.frames_in(_FIRST_SECONDS), scan.between_cuts(frame)
    shot = shot if len(shot) > LEAST_FRAMES else bounds
    frames = np.arange(max(frame - reach, shot.start, bounds.start), min(frame + reach + 1, shot.stop, bounds.stop))
    first = max(source_frame - round(4 * reach * step), 0)
    seen = comparison.seen(frames)
    misfits = comparison.misfits(
        seen, np.arange(first, min(source_frame + round(4 * reach * step) + 1, comparison.source_length))
    )
    least, place = misfits.min(axis=1), frame - int(frames[0])
    changes = np.square(np.diff(edges(seen.cells), axis=0) * edges(seen.masks.all(axis=0))).mean(axis=1)
    beside = np.maximum(np.r_[0, changes[:-1]], np.r_[changes[1:], 0])
    jumps = np.r_[False, changes > 6 * np.maximum(beside, np.quantile(np.r_[changes, 0], 0.8)) + 1]
    runs = np.cumsum(jumps | np.diff(least > max(3 * least[place], 0.3), prepend=False))
    own = runs == runs[place]
    costs = np.log(misfits[own] - least[own, None] + 0.5 * np.median(least[own]) + 1e-4)
    nearness = 1 / (1 + np.abs(frames[own, None] - frame) / 3)
    return rough_lines(costs * nearness / nearness.mean(), frames[own], first, step, 1)[0], frames[
        own & (np.abs(frames - frame) <= 3)
    ]


def _registered(comparison: Comparison, line: Line, core: Integers) -> Comparison:
    scan, frames = comparison.scan, spread(core, _REGISTERED_FRAMES)
    signatures = comparison.rushes.signatures(comparison.media_id, line.at(frames))
    registration = register(
        comparison.registration.placement, scan.lumas(frames), scan.hidden(frames), signatures, is_near=True
    )
    return dataclasses.replace(comparison, registration=registration) if registration else comparison


def _walk(comparison: Comparison, line: Line, frame: int, bounds: range) -> tuple[range, Integers]:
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
