"""A shot as a recipe, from which come both its frames and its ground truth."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from benchmarks.quality.geometry import GRID, STILL, Move, Placement
from benchmarks.quality.material import Picture, Thing
from segue.arrays import Array, Bytes, Floats

MAP_SIZE = (64, 36)
SOUND_RATE = 48_000
_ACTOR_LABEL = 200
_NOTICEABLE_TRAVEL = 0.025


@dataclass(frozen=True)
class Format:
    frame: tuple[int, int]
    picture: tuple[int, int]
    """What is left between the bars."""


FORMATS = (
    Format((480, 270), (480, 270)),
    Format((384, 216), (384, 216)),
    Format((576, 324), (576, 324)),
    Format((448, 336), (448, 252)),
    Format((480, 270), (480, 258)),
)
RATES = (24, 25, 30)


@dataclass(frozen=True)
class Actor:
    thing: Thing
    placement: Placement
    move: Move = STILL
    """Against the background."""

    @property
    def start(self) -> complex:
        return self.placement(self.thing.centre)


@dataclass(frozen=True, eq=False)
class Shot:
    background: Picture
    placement: Placement
    camera: Move = STILL
    actor: Actor | None = None
    rate: int = 25
    format: Format = FORMATS[0]
    seconds: float = 2.6
    mark: int = 32
    """The frame that is asked about, or planted."""
    mark_time: float = 0
    """When that frame comes, in the moves' time."""
    exposure: float = 1
    look: Literal["clean", "log", "burnt-in"] = "clean"
    sound: Floats | None = None
    """Mono samples at `SOUND_RATE`, from the first frame on."""

    @property
    def times(self) -> Array:
        return (np.arange(round(self.seconds * self.rate)) - self.mark) / self.rate + self.mark_time

    @property
    def source(self) -> int:
        return (self.actor.thing.picture if self.actor else self.background).source

    def placements(self, times: Array) -> list[tuple[Placement, Placement]]:
        """The background's and the actor's at each time."""
        camera = self.camera.at(times)
        behind = ahead = self.placement.then(camera)
        if self.actor:
            ahead = self.actor.placement.then(self.actor.move.at(times, self.actor.start)).then(camera)
        columns = zip(behind.scale, behind.shift, ahead.scale, ahead.shift, strict=True)
        return [(Placement(*row[:2]), Placement(*row[2:])) for row in columns]

    def draw(self, behind: Placement, ahead: Placement, size: tuple[int, int]) -> Bytes:
        rgb = cv2.warpAffine(self.background.rgb, behind.matrix(size), size, borderMode=cv2.BORDER_REFLECT)
        if self.actor:
            thing, matrix = self.actor.thing, ahead.matrix(size)
            alpha = cv2.warpAffine(thing.alpha, matrix, size)
            left, top, width, height = cv2.boundingRect(alpha)
            if width:
                box = np.s_[top : top + height, left : left + width]
                cut_out = cv2.warpAffine(thing.picture.rgb, matrix - [[0, 0, left], [0, 0, top]], (width, height))
                weights = alpha[box] / np.float32(255)
                rgb[box] = cv2.blendLinear(cut_out, rgb[box], weights, 1 - weights)
        return np.asarray(rgb)


View = Callable[[Shot, Placement, Placement], Array]
"""What ground truth knows of one frame."""


def on_screen(labels: Array, placement: Placement, is_mirrored: bool = False) -> Array:
    border = cv2.BORDER_REFLECT if is_mirrored else cv2.BORDER_CONSTANT
    matrix = placement.matrix(MAP_SIZE)
    return cv2.warpAffine(labels.view(np.uint8), matrix, MAP_SIZE, flags=cv2.INTER_NEAREST, borderMode=border)


def people_view(shot: Shot, behind: Placement, ahead: Placement) -> Array:
    labels = on_screen(shot.background.people, behind, is_mirrored=True)
    if shot.actor:
        labels[on_screen(shot.actor.thing.mask, ahead) > 0] = _ACTOR_LABEL * (shot.actor.thing.category == "person")
    return labels


def views_at(shot: Shot, view: View, times: Array) -> Array:
    return np.array([view(shot, *placed) for placed in shot.placements(times)])


@functools.cache
def views_throughout(shot: Shot, view: View) -> Array:
    """One for each noticeable step that anything takes."""
    camera = shot.camera.at(shot.times)
    points = [camera(GRID[0]), camera(GRID[-1]), (shot.actor.move if shot.actor else STILL).at(shot.times).shift]
    travel = np.append(0, abs(np.diff(points)).max(axis=0).cumsum())
    return views_at(shot, view, shot.times[np.unique(travel // _NOTICEABLE_TRAVEL, return_index=True)[1]])
