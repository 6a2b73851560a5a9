"""How part of a picture moves from one frame to another nearby, going by the stored flow."""

import numpy as np

from segue.analysis.record import FLOW_SIZE, sample_step
from segue.arrays import Array, Floats, Integers
from segue.matching.canvas import resampled
from segue.matching.reel import Reel

# Moments are further apart than twice this only where little moves, and there the flow's errors would add up.
_FARTHEST_SECONDS = 1
_WHOLE = np.array([[0, 0, 1, 1]], np.float32)
_PLACES = np.dstack(np.meshgrid(*((np.arange(count, dtype=np.float32) + 0.5) / count - 0.5 for count in FLOW_SIZE)))


def drift(reel: Reel, followed: Array, aspects: Floats, starts: Integers, ends: Integers) -> Floats:
    """For each map of what to follow: the zoom and shift that take it from one frame to another, in its own shot."""
    clock = reel.clip.media.info.clock
    step, paths = sample_step(clock), np.tile(np.array([1, 0, 0], np.float32), (len(starts), 1))
    ends = np.where(np.abs(ends - starts) <= clock.frames_in(_FARTHEST_SECONDS), ends, starts)
    if (ends == starts).all():
        return paths
    first = int(min(starts.min(), ends.min())) // step
    known = reel.record.rows("flow_known", first, int(max(starts.max(), ends.max())) // step + 1)
    if not known.any():
        return paths
    fields, now = reel.flow(first, first + len(known)), starts.copy()
    maps = resampled(followed[:, None, :, :: -1 if reel.reframing.is_flopped else 1], _WHOLE, FLOW_SIZE[::-1])
    while len(going := np.flatnonzero(now != ends)):
        here, path, is_forward = now[going], paths[going], ends[going] > now[going]
        samples = (here - ~is_forward) // step
        now[going] = np.where(
            is_forward, np.minimum((samples + 1) * step, ends[going]), np.maximum(samples * step, ends[going])
        )
        rows = (samples - first).clip(0, len(known) - 1)
        moves = fields[rows] * known[rows, None, None, None] / np.float32(clock.rate)
        moves[..., 0] /= aspects[going, None, None]
        pace = np.zeros_like(path)
        # A sample's flow lies where things were at its first frame, which in going back is not known at first.
        for _ in range(2):
            then = _advanced(path, pace, samples * step - here)
            boxes = (_WHOLE - 0.5 - np.tile(then[:, 1:], 2)) / then[:, :1] + 0.5
            # Squared, because flow is weak near an outline.
            pace = _fit(moves, resampled(maps[going], boxes, FLOW_SIZE[::-1])[:, 0] ** 2, aspects[going])
        paths[going] = _advanced(path, pace, now[going] - here)
    return paths


def _advanced(paths: Floats, paces: Floats, frames: Integers) -> Floats:
    moves = paces * frames[:, None].astype(np.float32)
    return paths * (1 + moves[:, :1].clip(-0.3, 0.3)) + moves * np.array([0, 1, 1], np.float32)


def _fit(moves: Floats, weights: Floats, aspects: Floats) -> Floats:
    """The growth about the picture's centre, and the slide, that best explain the moves."""
    shares = (weights / (weights.sum(axis=(1, 2), keepdims=True) + 1e-9)).reshape(len(moves), 1, -1)
    places, moves = _PLACES.reshape(-1, 2), moves.reshape(len(moves), -1, 2)
    centres, means = (shares @ places)[:, 0], (shares @ moves)[:, 0]
    scales = np.stack([aspects**2, np.ones_like(aspects)], axis=1)
    spreading = (((shares @ (places * moves))[:, 0] - centres * means) * scales).sum(axis=1)
    growth = spreading / ((((shares @ places**2)[:, 0] - centres**2) * scales).sum(axis=1) + 0.01)
    return np.column_stack([growth, means - growth[:, None] * centres])
