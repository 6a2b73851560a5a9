"""Lining a source's signatures up with a video's frames, in place and in tone."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Array, Bytes, Floats
from segue.sources.placement import Placement

_TONE_STEP = 32
_TONE_RAMPS = (np.arange(256)[:, None] - np.arange(0, 256, _TONE_STEP)).clip(0, _TONE_STEP).astype(np.float32)
_TONE_BENDS = np.diff(np.eye(_TONE_RAMPS.shape[1]), axis=0)
_LEAST_EDGES = 24
_SETTLED_CELLS, _HOPELESS_MISFIT = 0.04, 0.55


class Registration(NamedTuple):
    placement: Placement
    tone: Floats
    """The video's level for each of the source's."""
    misfit: float
    """The share of the pictures' edges that is left unexplained."""


def edges(cells: Array) -> Array:
    """The differences between neighbouring cells, or for flags whether both hold."""
    join = np.logical_and if cells.dtype == bool else np.subtract
    across, down = join(cells[..., 1:], cells[..., :-1]), join(cells[..., 1:, :], cells[..., :-1, :])
    return np.concatenate([one.reshape(*cells.shape[:-2], -1) for one in (across, down)], axis=-1)


def register(
    placement: Placement, lumas: Bytes, hidden: Bytes, signatures: Bytes, is_near: bool
) -> Registration | None:
    """By Gauss-Newton steps, at first on cells of twice the size unless it is near. None if too little can be seen."""
    ramps, pictures, trust = (
        np.moveaxis(_TONE_RAMPS[signatures], -1, 0),
        lumas.astype(np.float32),
        np.ones(1, np.float32),
    )
    has_room = not is_near and _broad_edges(placement.seen(hidden)).sum(axis=1).min() >= 2 * _LEAST_EDGES
    measures = [_broad_edges] * 2 + [edges] * 3 if has_room else [edges] * (2 if is_near else 5)
    slopes = np.ones(len(ramps), np.float32)
    for number, measure in enumerate(measures):
        seen = measure(placement.seen(hidden))
        target = measure(placement.cells(pictures)) * seen
        if seen.sum(axis=1).min() < _LEAST_EDGES or not target.any():
            return None
        # Frames of a fade are brought to one gain. Not to one contrast, since the source's may change as much.
        ramp_edges = measure(ramps) * seen
        ours, theirs = (
            np.linalg.norm(one, axis=1, keepdims=True) + 1 for one in (target, np.tensordot(slopes, ramp_edges, 1))
        )
        scales = seen * ((ours / theirs).max() * theirs / ours)
        terms = np.concatenate([-measure(placement.shifts(pictures)) * scales, ramp_edges])
        terms, target = terms.reshape(len(terms), -1), (target * scales).ravel()
        weighted = terms * trust if trust.shape == target.shape else terms
        normal = (weighted @ terms.T).astype(float)
        normal[4:, 4:] += (3e-3 * np.trace(normal[4:, 4:]) + 1) * _TONE_BENDS.T @ _TONE_BENDS
        solution = np.linalg.solve(normal + 1e-3 * np.eye(len(normal)), weighted @ target)
        squares = np.square(target - solution.astype(np.float32) @ terms)
        trust = 1 / (1 + squares / (6 * squares.sum() / np.float32(seen.sum()) + 1e-3))
        placement, misfit = placement.moved(solution[:4].clip(-0.8, 0.8)), float(squares.sum() / (target @ target))
        slopes = solution[4:].clip(0.02 * max(solution[4:].max(), 0.05)).astype(np.float32)
        if (measure is edges and np.abs(solution[:4]).max() < _SETTLED_CELLS) or (number and misfit > _HOPELESS_MISFIT):
            break
    return Registration(placement, _TONE_RAMPS @ slopes, misfit)


def _broad_edges(cells: Array) -> Array:
    join = np.logical_and if cells.dtype == bool else np.add
    rows = join(cells[..., ::2, :], cells[..., 1::2, :])
    return edges(join(rows[..., ::2], rows[..., 1::2]))
