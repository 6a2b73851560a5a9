"""Settling a line to the frame."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Array, Floats, Integers, unit_rows
from segue.sources.comparison import Comparison, Seen
from segue.sources.costing import Costing, Movement
from segue.sources.lines import Line, Lines, improbability, is_likely, lines_near, rough_lines
from segue.sources.registration import edges

_ROUGH_FRAMES, _BLOCK_FRAMES = 10, 2048
_LEAST_CELLS = 24
_BRIEF_CORE, _STRANGERS_FRAMES, _MOST_LIKENESS_OF_A_STRANGER = 20, 3, 0.5


class Fit(NamedTuple):
    line: Line
    cost: float
    rival: Line | None
    """The best that puts an end more than a frame away."""
    margin: float
    """By which the rival costs more."""


def fit_line(
    comparison: Comparison, core: Integers, extent: range, guesses: list[Line], within: range
) -> tuple[Fit, Movement] | None:
    """Near the guesses, or anywhere in those source frames. `core` are frames that show the source alone."""
    seen, step = comparison.seen(core), comparison.normal_step
    if seen.masks.all(axis=0).sum() < _LEAST_CELLS:
        return None
    starts = guesses + (_rough(comparison, core, seen, within) if within else [])
    lines = lines_near(starts, extent, step, 2 + max(step, 1), 0.5 * max(step / 1.5, 1))
    lines = lines.within(core, comparison.source_length)
    if not len(lines.steps):
        return None
    costing = Costing(comparison, core, seen, lines, _strangers(comparison, core, extent))
    costs = costing.costs(lines)
    # A line at a likely speed may have lost only for want of the right phase.
    leaders = [lines.one(one.argmin()) for one in (costs, costs + 100 * ~is_likely(lines.steps, step))]
    closer = lines_near(leaders, extent, step, 0.5, 0.1).within(core, comparison.source_length)
    lines = Lines(lines.frame, np.r_[lines.positions, closer.positions], np.r_[lines.steps, closer.steps])
    costs = np.r_[costs, costing.costs(closer)]
    tied = np.flatnonzero(costs <= costs.min() + 1e-6)
    best = tied[np.argsort(lines.positions[tied])[len(tied) // 2]]
    ends = lines.at(np.array([extent.start, extent.stop]))
    rivals = np.where(np.abs(ends - ends[best]).max(axis=1) > 1, costs, np.inf)
    rival = lines.one(rivals.argmin()) if np.isfinite(rivals.min()) else None
    line = lines.one(best)
    return Fit(line, float(costs[best]), rival, float(rivals.min() - costs[best])), costing.movement(line)


def misfit_of(comparison: Comparison, core: Integers, extent: range, line: Line) -> float:
    """Its cost as a `Fit` would give it, had it been expected."""
    lines = Lines(line.frame, np.array([line.position]), np.array([line.step]))
    cost = Costing(comparison, core, comparison.seen(core), lines, _strangers(comparison, core, extent)).costs(lines)
    return float((cost - improbability(lines.steps, comparison.normal_step))[0])


def _strangers(comparison: Comparison, core: Integers, extent: range) -> Floats:
    """The pictures on either side of a brief shot, unless they are of its own set-up."""
    if len(core) > _BRIEF_CORE:
        return np.empty(0, np.float32)
    scanned = comparison.scan.frames
    sides = [extent.start - _STRANGERS_FRAMES, extent.stop - 1 + _STRANGERS_FRAMES]
    cells, masks = comparison.seen(np.array([core[len(core) // 2], *(one for one in sides if one in scanned)]))
    own, *others = unit_rows(edges(cells) * edges(masks))
    return cells[1:][[np.square(own @ other) < _MOST_LIKENESS_OF_A_STRANGER for other in others]]


def _rough(comparison: Comparison, core: Integers, seen: Seen, within: range) -> list[Line]:
    some = spread(np.arange(len(core)), _ROUGH_FRAMES)
    few = Seen(seen.cells[some], seen.masks[some])
    blocks = (np.array(within[start : start + _BLOCK_FRAMES]) for start in range(0, len(within), _BLOCK_FRAMES))
    misfits = np.hstack([comparison.misfits(few, block) for block in blocks])
    least = misfits.min(axis=1, keepdims=True)
    costs = np.log(misfits - least + 0.5 * np.median(least) + 1e-4)
    return rough_lines(costs, core[some], within.start, comparison.normal_step, 3)


def spread(items: Array, most: int) -> Array:
    """At most so many, evenly, with the first and the last."""
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).round().astype(int)]
