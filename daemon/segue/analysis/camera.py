"""The camera's share of a flow field: the affine motion that most of the background agrees on."""

import functools

import numpy as np

from segue.arrays import Floats

_DRAWS = np.random.default_rng(0).random((48, 3))
_LOCKED_OFF = np.zeros((3, 2), np.float32)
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
    places, flows, weights = _places(*evidence.shape), field.reshape(-1, 2), _weights(evidence)
    picks = np.searchsorted(np.cumsum(weights) / weights.sum(), _DRAWS).clip(0, len(flows) - 1)
    guesses = _solve(places[picks], flows[picks], np.ones(picks.shape, np.float32))
    guesses[0] = 0
    tolerance = _TOLERANCE + _TOLERANCE_PER_SPEED * float(np.median(np.hypot(*flows.T)))
    support = _agreement(guesses, field, tolerance) @ weights
    support[0] *= _LOCKED_OFF_BONUS
    return refine_camera(field, evidence, guesses[support.argmax()], tolerance)


def refine_camera(
    field: Floats, evidence: Floats, camera: Floats = _LOCKED_OFF, tolerance: float = _TOLERANCE
) -> Floats:
    places, weights = _places(*evidence.shape), _weights(evidence)
    for _ in range(2):
        camera = _solve(places, field.reshape(-1, 2), weights * _agreement(camera, field, tolerance))
    return camera


def _weights(evidence: Floats) -> Floats:
    """The subject is usually in the middle, and may fill more of a close-up than the background does."""
    outwards = 2 * np.abs(_places(*evidence.shape)[:, 1:]).max(axis=1)
    return (evidence.ravel() + 1e-3) * (0.15 + np.square(outwards))


def _agreement(cameras: Floats, field: Floats, tolerance: float) -> Floats:
    misses = np.square(field.reshape(-1, 2).T - cameras.mT @ _places(*field.shape[:2]).T).sum(axis=-2)
    return np.square(np.maximum(1 - misses / np.float32(4 * tolerance**2), 0))


def _solve(places: Floats, flows: Floats, weights: Floats) -> Floats:
    weighted = places.mT * weights[..., None, :]
    return np.linalg.solve(weighted @ places + np.float32(1e-4) * np.eye(3, dtype=np.float32), weighted @ flows)
