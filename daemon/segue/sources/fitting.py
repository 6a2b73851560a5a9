"""Settling a line to the frame.

In a locked-off shot every source frame is nearly the right one, and a grade, a logo or a soft encode differs from all of
them by more than they do from each other. So each side's mean picture is taken out, and what moves is compared.
"""

from typing import NamedTuple

import numpy as np
from scipy.fft import dct

from segue.arrays import Array, Floats, Integers
from segue.sources.comparison import Comparison, Seen
from segue.sources.lines import Line, Lines, improbability, lines_near, rough_lines
from segue.sources.placement import COLUMNS, ROWS

# In squared levels: what rounding and a clean encode leave in a cell.
NOISE = 0.12
_STILL_WEIGHT = 0.35
_GAINS = (0.8, 1.1)
_ROUGH_FRAMES, _BLOCK_FRAMES = 10, 2048
_LEAST_CELLS = 24
_WAVES = [dct(np.eye(size, dtype=np.float32), axis=0)[:count] for size, count in ((ROWS, 3), (COLUMNS, 4))]
_SHADINGS = np.einsum("ir,jc->ijrc", *_WAVES).reshape(-1, ROWS, COLUMNS)


class Fit(NamedTuple):
    line: Line
    cost: float
    rival: Line | None
    """The best that puts an end more than a frame away."""
    margin: float
    """By which the rival costs more."""
    seen: Floats
    """For each frame and cell, how the video differs from its mean."""
    shown: Floats
    """The same of the source."""


def fit_line(comparison: Comparison, core: Integers, extent: range, guesses: list[Line], within: range) -> Fit | None:
    """Near the guesses, or anywhere in those source frames. `core` are frames that show the source alone."""
    seen, step = comparison.seen(core), comparison.normal_step
    if seen.masks.all(axis=0).sum() < _LEAST_CELLS:
        return None
    starts = guesses + (_rough(comparison, core, seen, within) if within else [])
    lines = lines_near(starts, extent, step, 2 + max(step, 1), 0.5 * max(step / 1.5, 1))
    lines = lines.within(core, comparison.source_length)
    if not len(lines.steps):
        return None
    costing = _Costing(comparison, core, seen, lines)
    costs = costing.costs(lines)
    closer = lines_near([lines.one(costs.argmin())], extent, step, 0.5, 0.1).within(core, comparison.source_length)
    lines = Lines(lines.frame, np.r_[lines.positions, closer.positions], np.r_[lines.steps, closer.steps])
    costs = np.r_[costs, costing.costs(closer)]
    tied = np.flatnonzero(costs <= costs.min() + 1e-6)
    best = tied[np.argsort(lines.positions[tied])[len(tied) // 2]]
    ends = lines.at(np.array([extent.start, extent.stop]))
    rivals = np.where(np.abs(ends - ends[best]).max(axis=1) > 1, costs, np.inf)
    rival = lines.one(rivals.argmin()) if np.isfinite(rivals.min()) else None
    line = lines.one(best)
    return Fit(line, float(costs[best]), rival, float(rivals.min() - costs[best]), *costing.movement(line))


def misfit_of(comparison: Comparison, core: Integers, line: Line) -> float:
    """Its cost as a `Fit` would give it, had it been expected."""
    lines = Lines(line.frame, np.array([line.position]), np.array([line.step]))
    cost = _Costing(comparison, core, comparison.seen(core), lines).costs(lines)
    return float((cost - improbability(lines.steps, comparison.normal_step))[0])


def _rough(comparison: Comparison, core: Integers, seen: Seen, within: range) -> list[Line]:
    some = spread(np.arange(len(core)), _ROUGH_FRAMES)
    few = Seen(seen.cells[some], seen.masks[some])
    blocks = (np.array(within[start : start + _BLOCK_FRAMES]) for start in range(0, len(within), _BLOCK_FRAMES))
    misfits = np.hstack([comparison.misfits(few, block) for block in blocks])
    least = misfits.min(axis=1, keepdims=True)
    costs = np.log(misfits - least + 0.5 * np.median(least) + 1e-4)
    return rough_lines(costs, core[some], within.start, comparison.normal_step, 3)


class _Costing:
    """Any line's misfit comes from two matrices of products, so that thousands can be tried."""

    def __init__(self, comparison: Comparison, core: Integers, seen: Seen, lines: Lines) -> None:
        self._core, self._normal_step, self._mask = core, comparison.normal_step, seen.masks.all(axis=0)
        self._source_frames = np.unique(np.unique(lines.at(core))[:, None] + (-1, 0, 1))
        level = np.median(seen.cells[:, self._mask].std(axis=1))
        self._ours = level * self._levelled(seen.cells)
        self._theirs = level * self._levelled(comparison.shown(self._source_frames))
        mean = self._ours.mean(axis=0)
        ours, theirs = self._ours - mean, self._theirs - mean
        # What flickers where the source never does is a burn-in.
        weights = np.sqrt(np.minimum((4 * theirs.var(axis=0) + 8 * NOISE) / (ours.var(axis=0) + 1e-6), 1))
        ours, theirs = ours * weights, theirs * weights
        slides = comparison.registration.placement.shifts(comparison.scan.lumas(spread(core, 4)).mean(axis=0))
        harmless = np.vstack(
            [_SHADINGS[:, self._mask], slides[:, self._mask], mean * (mean / (level + 1)) ** [[0], [1], [2]]]
        )
        basis = np.linalg.qr((harmless * weights).T.astype(np.float32))[0]
        self._our_power, self._cross = float(np.square(ours).sum()), ours @ theirs.T
        self._own, self._harmless = theirs @ theirs.T, theirs @ basis

    def costs(self, lines: Lines) -> Floats:
        frames, cells = self._ours.shape
        columns = np.searchsorted(self._source_frames, lines.at(self._core)).clip(max=len(self._own) - 1)
        flat = (columns + len(self._own) * np.arange(len(columns))[:, None]).ravel()
        shares = np.bincount(flat, minlength=len(columns) * len(self._own)).reshape(-1, len(self._own))
        shares = shares.astype(np.float32) / frames
        offset = np.einsum("ij,ij->i", shares @ self._own, shares)
        their_power = (frames * (shares @ self._own.diagonal() - offset)).clip(0)
        products = self._cross[np.arange(frames), columns].sum(axis=1)
        gains = (products / (their_power + 1e-6)).clip(*_GAINS)
        moving = (self._our_power - 2 * gains * products + gains**2 * their_power).clip(0) / (frames * cells)
        still = (offset - np.square(shares @ self._harmless).sum(axis=1)).clip(0) / cells
        return (
            np.log(moving + NOISE / 4)
            + _STILL_WEIGHT * np.log(still + NOISE)
            + improbability(lines.steps, self._normal_step)
        )

    def movement(self, line: Line) -> tuple[Floats, Floats]:
        theirs = self._theirs.take(np.searchsorted(self._source_frames, line.at(self._core)), axis=0, mode="clip")
        return self._ours - self._ours.mean(axis=0), theirs - theirs.mean(axis=0)

    def _levelled(self, cells: Floats) -> Floats:
        """Free of each frame's brightness and contrast, which a fade changes."""
        centred = cells[:, self._mask] - cells[:, self._mask].mean(axis=1, keepdims=True)
        return centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + NOISE)


def spread(items: Array, most: int) -> Array:
    """At most so many, evenly, with the first and the last."""
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).round().astype(int)]
