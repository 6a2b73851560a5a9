"""The camera's share of a flow field: the affine motion that most of the background agrees on."""

import functools

import numpy as np

from segue.arrays import Array, Floats

_GUESSES = 64
# In picture heights a second. The estimator's error grows with the speed.
_TOLERANCE, _TOLERANCE_PER_SPEED = 0.02, 0.06
_LOCKED_OFF_BONUS = 1.25


@functools.cache
def _places(rows: int, columns: int) -> Floats:
    """(1, across, down) for each cell, from -0.5 to 0.5 over the picture."""
    down, across = np.meshgrid(*((np.arange(count) + 0.5) / count - 0.5 for count in (rows, columns)), indexing="ij")
    return np.stack([np.ones_like(down), across, down], axis=2).reshape(-1, 3).astype(np.float32)


def camera_flow(cameras: Floats, rows: int, columns: int) -> Floats:
    """From (..., 3, 2) to (..., rows, columns, 2)."""
    return (_places(rows, columns) @ cameras.astype(np.float32)).reshape(*cameras.shape[:-2], rows, columns, 2)


def fit_camera(field: Floats, evidence: Floats) -> Floats:
    """`evidence` is how far each cell's flow can be believed, from 0 to 1."""
    places, flows = _places(*evidence.shape), field.reshape(-1, 2)
    # The subject is usually in the middle, and may fill more of a close-up than the background does.
    weights = (evidence.ravel() + 1e-3) * (0.15 + np.square(2 * np.abs(places[:, 1:]).max(axis=1)))
    picks = np.random.default_rng(0).choice(
        len(flows), (_GUESSES, 3), p=weights.astype(float) / weights.sum(dtype=float)
    )
    guesses = _solve(places[picks], flows[picks], np.ones(picks.shape, np.float32))
    guesses[0] = 0
    tolerance = _TOLERANCE + _TOLERANCE_PER_SPEED * np.median(np.linalg.norm(flows, axis=1))

    def agreement(cameras: Floats) -> Array:
        misses = np.square(flows.T - cameras.mT @ places.T).sum(axis=-2) / np.float32(tolerance**2)
        return weights * np.square(np.maximum(1 - misses / 4, 0))

    support = agreement(guesses).sum(axis=1)
    support[0] *= _LOCKED_OFF_BONUS
    camera = guesses[support.argmax()]
    for _ in range(3):
        camera = _solve(places, flows, agreement(camera))
    return camera


def _solve(places: Floats, flows: Floats, weights: Floats) -> Floats:
    weighted = places.mT * weights[..., None, :]
    return np.linalg.solve(weighted @ places + np.float32(1e-4) * np.eye(3, dtype=np.float32), weighted @ flows)
