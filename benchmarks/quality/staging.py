"""What the case makers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from benchmarks.quality.geometry import ASPECT, TIMES, Move, Placement, heading, steady
from benchmarks.quality.material import Material, Picture, Thing
from benchmarks.quality.shots import FORMATS, MAP_SIZE, RATES, Actor, Shot, on_screen
from segue.arrays import Array

CASES = 20
SHORTEST_SECONDS = 2.6
_PASSING_HEIGHTS_A_FRAME = 0.0175
_DRIFT_HEIGHTS_A_SECOND = 0.012
_AMPLE_CONTRAST = 80
Item = TypeVar("Item")


@dataclass(frozen=True)
class Draft:
    about: str
    query: Shot
    planted: Shot
    look_alikes: dict[str, Shot]
    is_rival: Callable[[Shot], bool]
    """Whether ground truth finds a shot nearly as good as the planted one, or better, at any frame."""
    has_exact_frame: bool = True


def pick(items: Sequence[Item], random: Generator) -> Item:
    return items[int(random.integers(len(items)))]


def any_window(picture: Picture, random: Generator, least: float = 0.55, most: float = 1) -> Placement:
    """Its height is between those shares of the largest that fits."""
    height = min(picture.size.imag, picture.size.real / ASPECT) * random.uniform(least, most)
    slack = picture.size - height * complex(ASPECT, 1)
    centre = picture.size / 2 + complex(*(random.uniform(-0.5, 0.5, 2) * (slack.real, slack.imag)))
    return Placement.putting(centre, 0, 1 / height)


def on_backdrop(thing: Thing, placement: Placement, material: Material, random: Generator, avoid: set[int]) -> Shot:
    """A cut-out before a defocused photo from which it stands out."""
    others = [one for one in material.empty_photos if one.source not in avoid | {thing.picture.source}]
    backdrops = [pick(others, random).defocused for _ in range(5)]
    offered = [Shot(one, any_window(one, random), actor=Actor(thing, placement)) for one in backdrops]
    return max(offered, key=standing_out)


def standing_out(shot: Shot) -> float:
    """How far most of the actor's colours are from what lies behind it, up to what is ample."""
    if not shot.actor:
        return 0
    thing, placement = shot.actor.thing, shot.actor.placement
    behind = replace(shot, actor=None).draw(shot.placement, placement, MAP_SIZE)[on_screen(thing.mask, placement) > 0]
    differences = np.linalg.norm(thing.picture.rgb[thing.mask] - behind.mean(axis=0), axis=1)
    return min(float(np.quantile(differences, 0.25)), _AMPLE_CONTRAST)


def reframed(shot: Shot, change: Placement) -> Shot:
    actor = shot.actor and replace(shot.actor, placement=shot.actor.placement.then(change))
    return replace(shot, placement=shot.placement.then(change), actor=actor)


def framed_otherwise(shot: Shot, random: Generator) -> Shot:
    changes = [Placement(1.5, 0.55 * heading(turn)) for turn in random.random(4)]
    return max((reframed(shot, one) for one in changes), key=lambda one: one.background.share_inside(one.placement))


def in_any_format(shot: Shot, random: Generator, unlike: Shot | None = None) -> Shot:
    """With its mark near the middle."""
    rate = pick([one for one in RATES if not unlike or one != unlike.rate], random)
    format_ = pick([one for one in FORMATS if not unlike or one != unlike.format], random)
    return replace(shot, rate=rate, format=format_, mark=round(rate * shot.seconds / 2 + random.uniform(-3, 3)))


def as_query(shot: Shot, random: Generator) -> Shot:
    """Half are asked about at their last frame."""
    shot = in_any_format(shot, random)
    return replace(shot, mark=len(shot.times) - 1 - pick((0, int(random.integers(4, 14))), random))


def drifting(shot: Shot, random: Generator) -> Shot:
    return replace(shot, camera=steady(_DRIFT_HEIGHTS_A_SECOND * heading(random.random())))


def is_long(number: int) -> bool:
    return number % 3 == 1


def as_planted(shot: Shot, query: Shot, number: int, random: Generator) -> Shot:
    shot = in_any_format(shot, random, unlike=query)
    if not is_long(number):
        return shot
    seconds, margin = random.uniform(8, 12), random.uniform(1.5, 2.6)
    return replace(shot, seconds=seconds, mark=round(shot.rate * pick((margin, seconds - margin), random)))


def passing(shot: Shot, likeness: Callable[[Shot, Array], Array]) -> Shot:
    """Sweeps through the mark and comes almost to rest, in a direction in which every row of `likeness` peaks there."""
    speed, reach = _PASSING_HEIGHTS_A_FRAME * shot.rate, 0.3 if shot.seconds > SHORTEST_SECONDS else 0.18
    speeds = (speed - _DRIFT_HEIGHTS_A_SECOND) / np.cosh(TIMES * speed / reach) ** 2 + _DRIFT_HEIGHTS_A_SECOND
    ways = [replace(shot, camera=Move(speeds * way, 0j * TIMES)) for way in heading(np.arange(16) / 16)]
    around = np.array([0, -2, 2, -4, 4]) / shot.rate
    scores = np.array([np.atleast_2d(likeness(one, around)) for one in ways])
    falls = (scores[..., :1] - scores[..., 1:]).min(axis=(1, 2))
    telling = [one for one, fall in zip(ways, falls, strict=True) if fall >= falls.max() - 0.4 * abs(falls.max())]
    ends = shot.times[[0, -1]]
    return max(telling, key=lambda one: sum(one.background.share_inside(end) for end, _ in one.placements(ends)))


def climbed(shot: Shot, likeness: Callable[[Shot, Array], Array]) -> Shot:
    """Nudged until no small shift or zoom is more like the query."""
    nudges = [Placement(), Placement(1.03), Placement(0.97), *(Placement(1, 0.015 * 1j**way) for way in range(4))]
    for _ in range(10):
        nudge = max(nudges, key=lambda one: float(likeness(reframed(shot, one), np.zeros(1))[0]))
        if nudge is nudges[0]:
            break
        shot = reframed(shot, nudge)
    return shot


def overlaps(mask: Array, masks: Array) -> Array:
    """Intersection over union."""
    mask, masks = mask > 0, masks > 0
    return (mask & masks).sum(axis=(-2, -1)) / np.maximum((mask | masks).sum(axis=(-2, -1)), 1)
