"""How badly each of many lines explains a run of frames.

In a locked-off shot every source frame is nearly the right one, and a grade, a logo or a soft encode differs from all
of them by more than they do from each other. So each side's mean picture is taken out, and what moves counts apart from
what is still. In a pan, a shift of the crop passes for a shift in time, so each line gets its own best placement.
"""

from typing import NamedTuple

import numpy as np
from scipy.fft import dct

from segue.arrays import Floats, Integers
from segue.sources.comparison import Comparison, Seen
from segue.sources.lines import Line, Lines, improbability
from segue.sources.placement import COLUMNS, ROWS

# In squared levels: what rounding and a clean encode leave in a cell.
NOISE = 0.12
_STILL_WEIGHT = 0.5
_GAINS = (0.92, 1.08)
# A signature is sampled, so it is less sure at an edge of more levels than this.
_SHARP_LEVELS = 20
_FLOORS = np.array([[NOISE / 8], [NOISE / 4]])
_SHIFT_COST = 3 * np.eye(4)
_WAVES = [dct(np.eye(size, dtype=np.float32), axis=0)[:count] for size, count in ((ROWS, 3), (COLUMNS, 4))]
_SHADINGS = np.einsum("ir,jc->ijrc", *_WAVES).reshape(-1, ROWS, COLUMNS)


class Movement(NamedTuple):
    """For each frame and cell, how each side differs from its mean."""

    seen: Floats
    shown: Floats


class Costing:
    """Every sum comes from a few matrices of products, made once for the source frames near `lines`."""

    def __init__(self, comparison: Comparison, core: Integers, seen: Seen, lines: Lines, strangers: Floats) -> None:
        """`strangers` are other pictures, of which the ends of a dissolve may have left a little in the frames."""
        self._core, self._normal_step, self._mask = core, comparison.normal_step, seen.masks.all(axis=0)
        self._source_frames = np.unique(np.unique(lines.at(core))[:, None] + (-1, 0, 1))
        ours, spreads = self._levelled(seen.cells)
        level = np.median(spreads)
        self._ours, self._theirs = level * ours, level * self._levelled(comparison.shown(self._source_frames))[0]
        shifts = comparison.registration.placement.shifts(comparison.scan.lumas(core))[..., self._mask]
        shifts *= level / spreads
        shifts -= shifts.mean(axis=2, keepdims=True) + ours * (shifts * ours).mean(axis=2, keepdims=True)
        mean = self._ours.mean(axis=0)
        if len(strangers):
            mixed = np.linalg.qr(np.vstack([self._levelled(strangers)[0], mean]).T)[0]
            self._ours, self._theirs = (one - (one - mean) @ mixed @ mixed.T for one in (self._ours, self._theirs))
        ours, theirs = self._ours - mean, self._theirs - mean
        # What flickers where the source never does is a burn-in.
        weights = np.sqrt(np.minimum((4 * theirs.var(axis=0) + 8 * NOISE) / (ours.var(axis=0) + 1e-6), 1))
        self._trust = 1 / np.sqrt(1 + np.square(shifts[:2]).sum(axis=0).mean(axis=0) / _SHARP_LEVELS**2)
        ours, theirs, shifts = ours * weights, theirs * weights, shifts * weights
        harmless = np.vstack(
            [_SHADINGS[:, self._mask], mean * (mean / level) ** np.arange(3, dtype=np.float32)[:, None]]
        )
        basis = np.linalg.qr((harmless * weights).T)[0]
        still_shifts = shifts.mean(axis=1)
        shifts -= still_shifts[:, None]
        still_shifts -= still_shifts @ basis @ basis.T
        flat_shifts = shifts.reshape(4, -1)
        self._our_power, self._our_pull = float(np.square(ours).sum()), flat_shifts @ ours.ravel()
        self._products = np.concatenate([ours[None], shifts]) @ theirs.T
        self._own, self._still = theirs @ theirs.T, theirs @ np.hstack([still_shifts.T, basis])
        self._stiffness = flat_shifts @ flat_shifts.T, still_shifts @ still_shifts.T

    def costs(self, lines: Lines) -> Floats:
        (frames, cells), count = self._ours.shape, len(self._own)
        columns = np.searchsorted(self._source_frames, lines.at(self._core)).clip(max=count - 1)
        places = columns + count * np.arange(len(columns))[:, None]
        shares = np.bincount(places.ravel(), minlength=len(columns) * count)
        shares = shares.reshape(-1, count).astype(np.float32) / frames
        offset, along = np.einsum("ij,ij->i", shares @ self._own, shares), shares @ self._still
        their_power = (frames * (shares @ self._own.diagonal() - offset)).clip(0)
        products = self._products.reshape(5, -1).take(columns + count * np.arange(frames), axis=1).sum(axis=2)
        gains = (products[0] / (their_power + 1e-6)).clip(*_GAINS)
        moving = self._our_power - 2 * gains * products[0] + gains**2 * their_power
        still = offset - np.square(along[:, 4:]).sum(axis=1)
        sums, sizes = np.stack([moving, still]).clip(0), np.array([[frames * cells], [cells]])
        floors, weights = sizes * _FLOORS, np.array([[1], [_STILL_WEIGHT]])
        # One Gauss-Newton step on the placement, for both sums at once.
        pulls = np.stack([self._our_pull - (gains * products[1:]).T, -along[:, :4]])
        trusts = weights / (sums + floors)
        stiffness = np.einsum("tl,tij->lij", trusts, self._stiffness) + _SHIFT_COST
        moves = -np.linalg.solve(stiffness, (trusts[..., None] * pulls).sum(axis=0)[..., None])[..., 0]
        sums = sums + ((2 * pulls + moves @ self._stiffness) * moves).sum(axis=2)
        misfits = (weights * np.log((sums.clip(0) + floors) / sizes)).sum(axis=0)
        return misfits + (moves @ _SHIFT_COST * moves).sum(axis=1) + improbability(lines.steps, self._normal_step)

    def movement(self, line: Line) -> Movement:
        theirs = self._theirs.take(np.searchsorted(self._source_frames, line.at(self._core)), axis=0, mode="clip")
        return Movement(*(self._trust * (one - one.mean(axis=0)) for one in (self._ours, theirs)))

    def _levelled(self, cells: Floats) -> tuple[Floats, Floats]:
        """Free of each frame's brightness and contrast, which a fade changes; and that contrast."""
        centred = cells[:, self._mask] - cells[:, self._mask].mean(axis=1, keepdims=True)
        spreads = np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + NOISE)
        return centred / spreads, spreads
