"""Motion and action cases. Query and match play one move, so that at the planted frame it carries on unbroken."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from benchmarks.quality import staging
from benchmarks.quality.geometry import GRID, TIMES, Move, Placement, heading, steady
from benchmarks.quality.material import Material, Picture
from benchmarks.quality.shots import Actor, Shot
from benchmarks.quality.staging import CASES, Draft, pick
from segue.arrays import Array

# The rate at which the speed's logarithm grows at the cut, plus i times the rate of turn: 5% or 4 degrees a frame.
_COURSES = {"speeding up": 1.3, "slowing": -1.3, "curving right": 1.7j, "curving left": -1.7j}
_SWELLS = {"push": 1, "pull": -1, "roll right": 1j, "roll left": -1j}
_EASING_SECONDS = 0.7
_COMPARED_SECONDS = np.linspace(0, 0.5, 4)
_INSTANT = 0.02
_ACTOR_REACH = 0.45
Flow = Callable[[Shot, Array], Array]


@dataclass(frozen=True)
class Gesture:
    name: str
    at_cut: Move
    course: str

    def move(self, course_sign: int = 1) -> Move:
        bend = course_sign * _COURSES[self.course]
        return self.at_cut * np.exp(bend * _EASING_SECONDS * np.tanh(TIMES / _EASING_SECONDS))

    def __str__(self) -> str:
        return f"{self.name}, {self.course}"


def any_gesture(random: Generator, slide_share: float = 0.7) -> Gesture:
    if random.random() > slide_share:
        name = pick(list(_SWELLS), random)
        return Gesture(name, steady(0, _SWELLS[name] * random.uniform(0.2, 0.45)), pick(list(_COURSES)[:2], random))
    eighths = int(random.integers(8))
    way = "right down-right down down-left left up-left up up-right".split()[eighths]
    slide = random.uniform(0.28, 0.6) * heading(eighths / 8 + random.uniform(-0.03, 0.03))
    return Gesture(way, steady(slide), pick(list(_COURSES), random))


def any_steady_move(random: Generator) -> Move:
    return any_gesture(random).at_cut * 0.5


def camera_shot(scene: Picture, camera: Move, random: Generator) -> Shot:
    return Shot(scene, staging.any_window(scene, random, 0.7, 0.9), camera)


def action_shot(
    material: Material, random: Generator, at: complex, girth: float, move: Move, camera: Move, avoid: set[int]
) -> Shot:
    thing = pick([one for one in material.things if one.picture.source not in avoid], random)
    unpeopled = [one for one in material.scenes if (one.people > 0).mean() < 0.03]
    scene = pick([one for one in unpeopled if one.source not in avoid | {thing.picture.source}], random)
    actor = Actor(thing, Placement.putting(thing.centre, at, girth / thing.girth), move)
    return replace(camera_shot(scene, camera, random), actor=actor)


def any_spot(random: Generator) -> tuple[complex, float]:
    """An actor's place and girth."""
    return complex(random.uniform(-0.4, 0.4), random.uniform(-0.1, 0.1)), random.uniform(0.32, 0.42)


def motion_cases(material: Material, random: Generator) -> Iterator[Draft]:
    scenes = iter([material.scenes[rank] for rank in np.resize(random.permutation(len(material.scenes)), 4 * CASES)])
    for number, gesture in enumerate(_distinct_gestures(random, slide_share=0.65)):
        query = _as_query(camera_shot(next(scenes), gesture.move(), random), random)
        planted = staging.as_planted(camera_shot(next(scenes), gesture.move(), random), query, number, random)
        if staging.is_long(number):
            planted = replace(planted, camera=_in_long_take(gesture, planted, random))
        look_alikes = {
            "reversed": camera_shot(pick((planted.background, next(scenes)), random), gesture.move() * -1, random),
            "another course": camera_shot(next(scenes), gesture.move(-1), random),
        }
        yield Draft(str(gesture), query, planted, look_alikes, _rival_test(planted, _camera_flow, 0.33))


def action_cases(material: Material, random: Generator) -> Iterator[Draft]:
    for number, gesture in enumerate(_distinct_gestures(random, slide_share=1)):
        shot = functools.partial(_plain_action_shot, material, random, any_spot(random))
        camera = other_camera = any_steady_move(random)
        while _agreement(camera, other_camera) > 0.3:
            other_camera = any_steady_move(random)
        query = _as_query(shot(gesture.move(), camera, set()), random)
        avoid = {query.source, query.background.source}
        planted = staging.as_planted(shot(gesture.move(), other_camera, avoid), query, number, random)
        if staging.is_long(number) and planted.actor:
            actor = replace(planted.actor, move=_in_long_take(gesture, planted, random))
            planted = replace(planted, camera=_brief(other_camera), actor=actor)
        look_alikes = {
            "the same camera move with other action": shot(gesture.move() * pick((-1, 1j, -1j), random), camera, avoid),
            "another course": shot(gesture.move(-1), other_camera, avoid),
        }
        yield Draft(str(gesture), query, planted, look_alikes, _rival_test(planted, _actor_flow, 0.42))


def _plain_action_shot(
    material: Material, random: Generator, spot: tuple[complex, float], move: Move, camera: Move, avoid: set[int]
) -> Shot:
    offered = [action_shot(material, random, *spot, move, camera, avoid) for _ in range(10)]
    return max(offered, key=staging.standing_out)


def _distinct_gestures(random: Generator, slide_share: float) -> list[Gesture]:
    gestures: dict[str, Gesture] = {}
    while len(gestures) < CASES:
        gesture = any_gesture(random, slide_share)
        gestures[str(gesture)] = gesture
    return list(gestures.values())


def _as_query(shot: Shot, random: Generator) -> Shot:
    query = staging.as_query(shot, random)
    return replace(query, mark_time=-1 / query.rate)


def _agreement(one: Move, other: Move) -> float:
    first, second = (move.slide[0] + move.swell[0] * GRID for move in (one, other))
    return float(np.vdot(first, second).real / np.linalg.norm(first) / np.linalg.norm(second))


def _brief(move: Move) -> Move:
    return move * np.exp(-((TIMES / 1.3) ** 8))


def _in_long_take(gesture: Gesture, shot: Shot, random: Generator) -> Move:
    """The move, a rest, and a move another way."""
    other = gesture.at_cut
    while _agreement(gesture.at_cut, other) > 0:
        other = any_gesture(random).at_cut
    return _brief(gesture.move()) + _brief(other).later(4 * np.sign(shot.times.mean()))


def _camera_flow(shot: Shot, times: Array) -> Array:
    return shot.camera.at(times + _INSTANT)(shot.camera.at(times).undo(GRID[:, None, None])) - GRID[:, None, None]


def _actor_flow(shot: Shot, times: Array) -> Array:
    """Against the background, and spread widely, since an action a little to one side would cut nearly as well."""
    places = GRID[:, None, None]
    if not shot.actor:
        return 0 * places * times
    camera, start = shot.camera.at(times), shot.actor.start
    now, soon = (camera(shot.actor.move.at(when, start)(start)) for when in (times, times + _INSTANT))
    return (soon - now) * np.exp(-((abs(places - now) / _ACTOR_REACH) ** 2) / 2)


@functools.cache
def _courses(shot: Shot, flow: Flow) -> Array:
    """The half second from every other frame: (places, frames, instants)."""
    starts = shot.times[::2]
    return flow(shot, starts[starts <= starts[-1] - 0.3, None] + _COMPARED_SECONDS).astype(np.complex64)


def _rival_test(planted: Shot, flow: Flow, least_gap: float) -> Callable[[Shot], bool]:
    wanted = flow(planted, _COMPARED_SECONDS[None])
    bar = least_gap * np.linalg.norm(wanted)
    return lambda shot: bool(np.linalg.norm(_courses(shot, flow) - wanted, axis=(0, 2)).min() < bar)
