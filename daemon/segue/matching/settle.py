"""Which frame of a file a host's exported still shows, going by the signatures."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from segue.analysis.record import SIGNATURE_SIZE, Record
from segue.arrays import Array, Bytes, Floats, unit_rows

_BLOCK_FRAMES = 4096
_SHORTLIST = 64
_LEAST_ROUGH_LIKENESS = 0.5
# Of the still's detail, the share that the best frame may leave unexplained. A dissolve or a punch-in leaves more.
_MOST_MISFIT = 0.028
_OUTLIER = 0.02
# Frames whose misfits are this close cannot be told apart.
_TIE_RATIO, _TIE_NOISE = 1.1, 2e-4


@dataclass(frozen=True)
class Settled:
    frame: int
    is_exact: bool
    """Other frames look different. If they do not, this is the likeliest of them."""


def settle(signatures: list[Bytes], record: Record, frames: range, guess: int) -> Settled | None:
    """None if no frame shows it. `signatures` are the still's, each made in another way; 0 marks a hidden cell."""
    fits = [_fit(signature, record, frames, guess) for signature in signatures]
    candidates, misfits = min(fits, key=lambda fit: fit[1].min(initial=1))
    if (least := misfits.min(initial=1)) > _MOST_MISFIT:
        return None
    tied = candidates[misfits <= least * _TIE_RATIO + _TIE_NOISE]
    return Settled(int(tied[np.abs(tied - guess).argmin()]), len(tied) == 1)


def _fit(still: Bytes, record: Record, frames: range, guess: int) -> tuple[Array, Floats]:
    seen = still.ravel() > 0
    target = still.ravel()[seen]
    if len(np.unique(target)) < 8 or not frames:
        return np.empty(0, int), np.empty(0, np.float32)
    wanted = _centred(target)
    blocks = (record.rows("signatures", at, min(at + _BLOCK_FRAMES, frames.stop)) for at in frames[::_BLOCK_FRAMES])
    rough = np.concatenate([_centred(block.reshape(len(block), -1)[:, seen]) @ wanted for block in blocks])
    # In a long still shot hundreds of frames are equally alike, and those around the guess must not be crowded out.
    near = np.argsort(np.abs(np.array(frames) - guess))[: _SHORTLIST // 4]
    shortlist = np.union1d(np.argsort(-rough)[:_SHORTLIST], near)
    candidates = frames.start + shortlist[rough[shortlist] >= _LEAST_ROUGH_LIKENESS]
    rows = [record.rows("signatures", frame, frame + 1).ravel()[seen] for frame in candidates.tolist()]
    return candidates, np.array([_misfit(target, row, seen) for row in rows], np.float32)


def _centred(rows: Array) -> Floats:
    floats = rows.astype(np.float32)
    return unit_rows(floats - floats.mean(axis=-1, keepdims=True))


def _misfit(still: Bytes, frame: Bytes, seen: Array) -> float:
    """The still is graded and may carry a watermark, so a tone curve is fitted first and the worst cells count less."""
    curve = np.polynomial.polynomial.polyvander(frame / 128 - 1, 3)
    residue = still - curve @ np.linalg.lstsq(curve, still.astype(float))[0]
    left, whole = (np.square(_detail(cells, seen)) for cells in (residue, still - still.mean()))
    return float(_OUTLIER * np.log1p(left / (_OUTLIER * whole.mean())).mean())


def _detail(cells: Array, seen: Array) -> Array:
    """Without broad shading, which a vignette or a window in the grade would change."""
    picture = np.zeros(seen.shape, np.float32)
    picture[seen] = cells
    picture = picture.reshape(SIGNATURE_SIZE[::-1])
    return (picture - gaussian_filter(picture, 3)).ravel()[seen]
