"""Light cases: parts of different photos whose light and colour sit alike, once one has had a plain grade."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.quality import staging
from benchmarks.quality.geometry import Placement
from benchmarks.quality.material import Material
from benchmarks.quality.shots import Shot, views_at, views_throughout
from benchmarks.quality.staging import CASES, Draft
from segue.arrays import Array

_WINDOWS_A_PHOTO = 48
_MAP_SIZES = ((8, 5), (16, 9), (32, 18))
# These are in CIELAB units, as the root mean square over the frame.
_LEAST_CONTRAST = 18
_LEAST_BETWEEN_QUERIES = 22
_COLOURFUL = 20
_RIVAL_RATIO = 1.5
# The share of a difference in overall colour that counts against a pair, so that the grade stays mild.
_CAST_WEIGHT = 0.3


def light_cases(material: Material, random: Generator) -> Iterator[Draft]:
    pictures = [*material.photos, *(one.flopped for one in material.photos)]
    shots = [Shot(one, staging.any_window(one, random, 0.42, 0.9)) for one in pictures for _ in range(_WINDOWS_A_PHOTO)]
    sources = np.array([one.source for one in shots])
    maps = np.array([_light_view(one, one.placement, one.placement) for one in shots])
    contrasts = _distances(maps, maps.mean(axis=1, keepdims=True))
    is_colourful = _distances(maps[..., 1:], np.zeros(2)) > _COLOURFUL
    patterns = maps - (1 - _CAST_WEIGHT) * maps.mean(axis=1, keepdims=True)
    flat = patterns.reshape(len(maps), -1)
    squares = np.square(flat).sum(axis=1)
    pairs = []
    for first in range(0, len(shots) // 2, _WINDOWS_A_PHOTO):
        gaps = np.where(
            sources == sources[first], np.inf, squares - 2 * flat[first : first + _WINDOWS_A_PHOTO] @ flat.T
        )
        pairs += [pair for pair in enumerate(gaps.argmin(axis=1), first) if contrasts[pair[0]] > _LEAST_CONTRAST]
    pairs.sort(key=lambda pair: float(_distances(patterns[pair[0]], patterns[pair[1]]) / contrasts[pair[0]]))
    chosen: list[int] = []
    used: set[int] = set()
    for query, match in pairs:
        # Black beside white matches best of all, and would be every case.
        is_wanted = is_colourful[query] or (~is_colourful[chosen]).sum() < CASES // 2
        is_new = (_distances(maps[query], maps[chosen]) > _LEAST_BETWEEN_QUERIES).all()
        if len(chosen) < CASES and is_wanted and is_new and not used & {sources[query], sources[match]}:
            yield _draft(shots[query], shots[match], maps[query], len(chosen), random)
            chosen.append(query)
            used |= {sources[query], sources[match]}


def _light_view(shot: Shot, behind: Placement, ahead: Placement, size: tuple[int, int] = (16, 9)) -> Array:
    small = cv2.resize(shot.draw(behind, ahead, (96, 54)), size, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(cv2.cvtColor(small / np.float32(255), cv2.COLOR_RGB2Lab), (3, 3), 0.6).reshape(-1, 3)


def _distances(one: Array, others: Array) -> Array:
    return np.sqrt(np.square(one - others).sum(axis=-1).mean(axis=-1))


def _graded_like(light: Array, shot: Shot) -> Shot:
    """One offset for the whole photo in each of CIELAB's channels, and one gain."""
    own = _light_view(shot, shot.placement, shot.placement)
    gains = (light.std(axis=0) / (own.std(axis=0) + 1e-3)).clip(0.8, 1.25)
    lab = (cv2.cvtColor(shot.background.rgb / np.float32(255), cv2.COLOR_RGB2Lab) - own.mean(axis=0)) * gains
    rgb = 255 * cv2.cvtColor(lab + light.mean(axis=0), cv2.COLOR_Lab2RGB).clip(0, 1)
    return replace(shot, background=replace(shot.background, rgb=rgb.astype(np.uint8)))


def _draft(query: Shot, match: Shot, light: Array, number: int, random: Generator) -> Draft:
    def likeness(shot: Shot, times: Array) -> Array:
        return -_distances(light, views_at(shot, _light_view, times))

    def likenesses(shot: Shot, times: Array) -> Array:
        """Light has no points to line up, so a frame is right only if coarse and fine maps all say so."""
        views = [partial(_light_view, size=size) for size in _MAP_SIZES]
        return -np.log([_distances(views_at(query, one, np.zeros(1)), views_at(shot, one, times)) for one in views])

    query = staging.as_query(staging.drifting(query, random), random)
    match = staging.climbed(_graded_like(light, match), likeness)
    planted = staging.passing(staging.as_planted(match, query, number, random), likenesses)
    distance = -likeness(planted, np.zeros(1))[0]
    peaks = likenesses(planted, np.arange(-8, 9) / planted.rate).argmax(axis=1) - 8
    look_alikes = {
        "framed otherwise": staging.framed_otherwise(query, random),
        "the same colours elsewhere": staging.reframed(match, Placement(-1)),
    }
    return Draft(
        f"colour difference {distance:.0f}",
        query,
        planted,
        look_alikes,
        lambda shot: _distances(light, views_throughout(shot, _light_view)).min() < _RIVAL_RATIO * distance,
        has_exact_frame=bool(abs(peaks).max() <= 1),
    )
