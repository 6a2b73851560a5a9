"""The distractors that every kind shares."""

from dataclasses import replace

from numpy.random import Generator

from benchmarks.quality import movement, staging
from benchmarks.quality.framing import SIZES, faces
from benchmarks.quality.geometry import Placement
from benchmarks.quality.material import Material
from benchmarks.quality.shots import Shot
from benchmarks.quality.staging import pick

_STILLS = 340
_CUT_OUTS = 30
_MOVES_OF_EACH_SORT = 40
_WATERMARK_EVERY = 10


def distractors(material: Material, random: Generator) -> list[Shot]:
    shots = [Shot(one, staging.any_window(one, random, 0.75)) for one in material.photos]
    people = list(faces(material.photos))
    while len(shots) < _STILLS:
        face, (heads, rise) = pick(people, random), pick(list(SIZES.values()), random)
        placement = face.placed(complex(random.uniform(-0.45, 0.45), -rise), 1 / (heads * face.head_pixels))
        if face.alone(placement) is not None:
            shots.append(Shot(face.picture, placement))
    for _ in range(_CUT_OUTS):
        thing, (at, girth) = pick(material.things, random), movement.any_spot(random)
        placement = Placement.putting(thing.centre, at, 1.3 * girth / thing.girth)
        shots.append(staging.on_backdrop(thing, placement, material, random, set()))
    for _ in range(_MOVES_OF_EACH_SORT):
        shots.append(movement.camera_shot(pick(material.scenes, random), movement.any_gesture(random).move(), random))
        action, camera = movement.any_gesture(random, slide_share=1).move(), movement.any_steady_move(random)
        shots.append(movement.action_shot(material, random, *movement.any_spot(random), action, camera, set()))
    shots = [staging.in_any_format(one, random) for one in shots]
    shots[::_WATERMARK_EVERY] = [replace(one, look="burnt-in") for one in shots[::_WATERMARK_EVERY]]
    return shots
