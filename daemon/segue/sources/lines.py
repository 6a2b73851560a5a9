"""Which source frame each of a run of frames shows: a straight line through their similarity matrix."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.arrays import Array, Flags, Floats, Integers

_ROUND_SPEEDS = np.array([0.25, 0.4, 0.5, 0.6, 0.75, 0.8, 1.2, 1.25, 1.5, 2, 3, 4])
_OTHER_SPEEDS = np.array([0.55, 0.67, 0.9, 1.1, 1.37, 1.62, 1.75, 1.87])
_SLOWEST, _FASTEST = 0.2, 4.2
# What a line must gain, in log misfit, before it is believed over one at normal speed.
_FRAME_FOR_FRAME, _ROUND, _UNROUND, _REVERSE = 0.02, 0.08, 0.14, 0.03
# Where noise hides a small movement, the slowest line fits best. Editors seldom go under half speed or over double.
_USUAL_SPEEDS, _UNUSUAL = (0.45, 2.1), 0.12


class Line(NamedTuple):
    frame: int
    position: float
    """In the source, at `frame`."""
    step: float

    def positions(self, frames: Array | int) -> Array:
        return np.asarray(self.position + self.step * (frames - self.frame))

    def at(self, frames: Array | int) -> Integers:
        return np.floor(self.positions(frames)).astype(int)


class Lines(NamedTuple):
    frame: int
    positions: Floats
    steps: Floats

    def one(self, number: np.integer) -> Line:
        return Line(self.frame, float(self.positions[number]), float(self.steps[number]))

    def within(self, frames: Integers, source_length: int) -> "Lines":
        ends = self.at(frames[[0, -1]])
        inside = ((ends >= 0) & (ends < source_length)).all(axis=1)
        return Lines(self.frame, self.positions[inside], self.steps[inside])

    def at(self, frames: Array) -> Integers:
        return np.floor(self.positions[:, None] + self.steps[:, None] * (frames - self.frame)).astype(int)


def improbability(steps: Floats, normal_step: float) -> Floats:
    speeds = np.abs(steps) / normal_step
    is_unusual = (speeds > 0) & (np.abs(steps) != 1) & (speeds != speeds.clip(*_USUAL_SPEEDS))
    return _oddness(steps, normal_step) + _REVERSE * (steps < 0) + _UNUSUAL * is_unusual


def is_likely(steps: Floats, normal_step: float) -> Flags:
    """Normal speed, frame for frame, a freeze or a round speed."""
    return _oddness(steps, normal_step) < _UNROUND


def _oddness(steps: Floats, normal_step: float) -> Floats:
    speeds = np.abs(steps) / normal_step
    is_round = (np.abs(speeds[:, None] - _ROUND_SPEEDS) < 1e-6).any(axis=1) | (speeds == 0)
    is_possible = (speeds > _SLOWEST) & (speeds < _FASTEST)
    kinds = [np.abs(speeds - 1) < 1e-6, np.abs(steps) == 1, is_round, is_possible]
    return np.select(kinds, [0, _FRAME_FOR_FRAME, _ROUND, _UNROUND], np.inf)


def rough_lines(costs: Floats, frames: Integers, first: int, normal_step: float, count: int) -> list[Line]:
    """The cheapest, far enough apart to be different. `costs` has a column for each source frame from `first`."""
    middle, steps = int(frames[len(frames) // 2]), _likely_steps(normal_step, _OTHER_SPEEDS)
    offsets = np.floor(0.5 + steps[:, None] * (frames - middle)).astype(int)
    reach = int(np.abs(offsets).max())
    padded = np.pad(costs, ((0, 0), (reach, reach)), constant_values=float(costs.max()))
    windows = sliding_window_view(padded, costs.shape[1], axis=1)
    totals = sum(windows[row, offsets[:, row] + reach] for row in range(len(frames))) / len(frames)
    totals += 0.3 * improbability(steps, normal_step)[:, None]
    columns = np.arange(costs.shape[1])
    lines = [Line(middle, first + int(totals[0].argmin()) + 0.5, normal_step)]
    for _ in range(count):
        speed, column = np.unravel_index(totals.argmin(), totals.shape)
        lines.append(Line(middle, first + int(column) + 0.5, float(steps[speed])))
        apart = np.abs(steps - steps[speed]) * (frames[-1] - frames[0]) / 2
        totals[apart[:, None] + np.abs(columns - column) <= 3] = np.inf
    return [*lines[1:], lines[0]]


def lines_near(lines: list[Line], frames: range, normal_step: float, reach: float, pitch: float) -> Lines:
    """Those whose ends lie within `reach` source frames of one of theirs."""
    middle, half = (frames.start + frames.stop) // 2, max(len(frames) / 2, 1)
    moves, likely = np.arange(-reach, reach + pitch / 2, pitch), _likely_steps(normal_step)
    fine_moves = np.arange(-reach, reach, pitch / 2) + pitch / 4
    parts = []
    for line in lines:
        position = float(line.positions(middle))
        shifts, tilts = np.meshgrid(moves, moves)
        within = np.abs(shifts) + np.abs(tilts) <= reach
        parts.append([position + shifts[within], line.step + tilts[within] / half])
        shifts, steps = np.meshgrid(fine_moves, likely[np.abs(likely - line.step) * half <= reach])
        whole = steps == np.round(steps)
        parts.append([np.where(whole, np.floor(position + shifts) + 0.5, position + shifts).ravel(), steps.ravel()])
    positions, steps = np.unique(np.hstack(parts), axis=1)
    is_possible = np.isfinite(improbability(steps, normal_step))
    return Lines(middle, positions[is_possible], steps[is_possible])


def _likely_steps(normal_step: float, other_speeds: Floats = _OTHER_SPEEDS[:0]) -> Floats:
    forward = np.r_[normal_step, normal_step * _ROUND_SPEEDS, normal_step * other_speeds, 1]
    return np.r_[forward, -forward, 0]
