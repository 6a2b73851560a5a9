"""How part of a picture moves from one frame to those around it, going by the stored flow."""

import numpy as np

from segue.analysis.record import FLOW_SIZE, sample_step
from segue.arrays import Array, Floats, Integers
from segue.matching.canvas import resampled
from segue.matching.reel import Reel

_COLUMNS, _ROWS = FLOW_SIZE
_PLACES = np.dstack(np.meshgrid(*((np.arange(count) + 0.5) / count - 0.5 for count in FLOW_SIZE)))


def drift(reel: Reel, anchor: int, followed: Array, aspect: float, frames: Integers) -> Floats:
    """For each frame, the `Reframing` that takes what the map `followed` marks at `anchor` to where it is then."""
    clock = reel.clip.media.info.clock
    step = sample_step(clock)
    first = min(anchor, int(frames[0])) // step
    known = reel.record.rows("flow_known", first, max(anchor, int(frames[-1])) // step + 1)
    path = {anchor: np.array([1.0, 0.0, 0.0])}
    if not known.any() or not followed.any():
        return np.tile([1.0, 0.0, 0.0, 0.0], (len(frames), 1))
    moves = reel.flows(first, first + len(known))[0] / (float(clock.rate) * np.array([aspect, 1]))
    usable = np.flatnonzero(known)
    shown = followed[None, None, :, :: -1 if reel.reframing.is_flopped else 1]
    for way, end in ((1, int(frames[-1])), (-1, int(frames[0]))):
        for frame in range(anchor, end, way):
            sample = min(frame, frame + way) // step
            # A sample's flow lies where things were at its first frame.
            zoom, *shift = path.get(sample * step, path[frame])
            box = (np.array([[-0.5, -0.5, 0.5, 0.5]]) - np.tile(shift, 2)) / zoom + 0.5
            # Flow is weak near an outline.
            weights = resampled(shown, box, (_ROWS, _COLUMNS))[0, 0] ** 2
            growth, slide = _fit(moves[usable[np.abs(usable + first - sample).argmin()]] * way, weights, aspect)
            path[frame + way] = path[frame] * (1 + growth) + (0, *slide)
    return np.array([(*path[frame], 0) for frame in frames.tolist()])


def _fit(moves: Floats, weights: Floats, aspect: float) -> tuple[float, Floats]:
    """The growth about the picture's centre, and the slide, that best explain the moves."""
    weights = weights[..., None] / (weights.sum() + 1e-9)
    centre, mean = (weights * _PLACES).sum(axis=(0, 1)), (weights * moves).sum(axis=(0, 1))
    offsets = (_PLACES - centre) * (aspect**2, 1)
    growth = (weights * offsets * (moves - mean)).sum() / ((weights * offsets * (_PLACES - centre)).sum() + 2e-3)
    return growth, mean - growth * centre
