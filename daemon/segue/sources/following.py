"""Growing one frame's match into the whole run of frames that goes with it."""

import dataclasses

import numpy as np

from segue.arrays import Integers
from segue.sources.comparison import Comparison
from segue.sources.fitting import fit_line, spread
from segue.sources.lines import Line, rough_lines
from segue.sources.registration import edges, register
from segue.sources.trace import Trace
from segue.sources.verdict import judge
from segue.sources.walking import LEAST_FRAMES, walk

_FIRST_SECONDS, _SEARCH_SECONDS = 0.5, 4
_REGISTERED_FRAMES = 4
_SHALLOW_MARGIN = 0.25
# After each round of fitting and walking.
_HOPELESS_DOUBTS = (6, 2.2, 2.2, 2.2, 2.2)


def follow(comparison: Comparison, frame: int, source_frame: int, bounds: range, guesses: list[Line]) -> Trace | None:
    """From a frame that looks like a source frame, and no further than `bounds`."""
    line, nearby = _first_line(comparison, frame, source_frame, bounds)
    extent, core = walk(comparison, line, frame, bounds)
    if len(extent) < LEAST_FRAMES:  # in fast action, a rough line loses the source at once
        extent, core = range(nearby[0], nearby[-1] + 1), nearby
    trace: Trace | None = None
    for most_doubt in _HOPELESS_DOUBTS:
        if len(core) < LEAST_FRAMES:
            break
        comparison = _registered(comparison, line, core)
        is_placed = trace and (trace.verdict.is_plain or extent == trace.extent)
        within = range(0) if is_placed else _surroundings(comparison, line, extent)
        if not (fitted := _fitted(comparison, core, extent, [line, *guesses, *_along_the_valley(trace)], within)):
            break
        has_looked_along = trace or fitted.fit.margin > _SHALLOW_MARGIN
        is_steady = np.abs(fitted.line.at(core) - line.at(core)).mean() < 0.35
        line, trace = fitted.line, fitted
        if trace.verdict.doubt > most_doubt:
            return trace
        extent, core = walk(comparison, line, frame, bounds)
        if (
            is_steady
            and has_looked_along
            and extent == trace.extent
            and len(np.setxor1d(core, trace.core)) <= 0.1 * len(core)
        ):
            return trace
    return trace and regrown(trace, bounds)


def regrown(trace: Trace, bounds: range) -> Trace | None:
    """As far as its latest line holds, and judged again over that."""
    extent, core = walk(trace.comparison, trace.line, trace.middle, bounds)
    return _fitted(trace.comparison, core, extent, [trace.line], range(0)) if len(extent) >= LEAST_FRAMES else None


def refitted(trace: Trace, within: range = range(0)) -> Trace:
    """On the best line near its own, or anywhere in those source frames."""
    return _fitted(trace.comparison, trace.core, trace.extent, [trace.line], within) or trace


def _fitted(comparison: Comparison, core: Integers, extent: range, guesses: list[Line], within: range) -> Trace | None:
    if not (found := fit_line(comparison, core, extent, guesses, within)):
        return None
    return Trace(comparison, extent, core, found[0], judge(comparison, core, *found))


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
    changes = np.square(np.diff(edges(seen.cells), axis=0) * edges(np.all(seen.masks, axis=0, keepdims=True))).mean(
        axis=1
    )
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


def _along_the_valley(trace: Trace | None) -> list[Line]:
    """In a slow pan or zoom, lines many frames away fit nearly as well, each with a placement of its own."""
    if not trace or trace.fit.margin > _SHALLOW_MARGIN:
        return []
    step = np.copysign(trace.comparison.normal_step, trace.line.step) if trace.line.step else 0
    return [Line(trace.middle, trace.source_frame + shift, float(step)) for shift in (-18, -12, -6, 0, 6, 12, 18)]


def _surroundings(comparison: Comparison, line: Line, extent: range) -> range:
    """Source frames in which a better line may lie. A long run cannot be in the wrong place."""
    reach = comparison.rushes.sources[comparison.media_id].info.clock.frames_in(_SEARCH_SECONDS)
    ends = line.at(np.array([extent.start, extent.stop]))
    within = range(max(ends.min() - reach, 0), min(ends.max() + reach, comparison.source_length))
    return within if len(within) < 8 * reach else range(0)
