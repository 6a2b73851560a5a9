"""What pictures show, as rows of the stored arrays."""

from collections.abc import Callable

import cv2
import numpy as np

from segue.analysis.frames import shrink
from segue.analysis.geometry import Region
from segue.analysis.networks import Description, Networks
from segue.analysis.objects import label_objects, main_object
from segue.analysis.palettes import palette_of
from segue.analysis.people import MOST_PEOPLE, label_people, mark_heads
from segue.analysis.pose import EYES, FACE_SEEN, find_points, lay_out
from segue.analysis.record import PEOPLE_SIZE
from segue.arrays import Array, Bytes, Flags

COLOURS_SIZE = (32, 18)
_MARGIN = 0.15
_AROUND_A_POINT = 0.17

FindPeople = Callable[[Bytes, tuple[int, int]], Bytes]
"""From a picture to a map of that size, labelled as `label_people` does."""


def contents(pictures: list[Bytes], networks: Networks, find_people: FindPeople | None = None) -> dict[str, Array]:
    made = []
    for picture, seen in zip(pictures, networks.describe(pictures), strict=True):
        if find_people:
            people = find_people(picture, PEOPLE_SIZE)
            people[people > MOST_PEOPLE] = 0
        else:
            people = label_people(seen.person_chance, seen.person_tags, PEOPLE_SIZE)
        made.append(_row(picture, seen, people, main_object(seen.object_chance)))
    return {name: np.array([row[name] for row in made]) for row in made[:1] for name in row}


def contents_of_region(picture: Bytes, networks: Networks, region: Region) -> dict[str, Array]:
    """As if the picture showed nothing else. `regions` is the box that a point was taken for."""
    (seen,) = networks.describe([picture])
    people = label_people(seen.person_chance, seen.person_tags, PEOPLE_SIZE)
    inside = _filled(region, people.shape)
    if region.is_point:
        thing = people if people[inside].any() else label_objects(seen.object_chance)
        inside = (thing == thing[inside].max()) & (thing > 0)
        region = _box_around(inside) if inside.any() else _widened(region, _AROUND_A_POINT, _AROUND_A_POINT)
    shares = np.bincount(people[inside], minlength=people.max() + 1) / np.maximum(np.bincount(people.ravel()), 1)
    fills = np.bincount(people[inside], minlength=people.max() + 1) / max(inside.sum(), 1)
    is_meant = np.append(False, np.maximum(shares, fills)[1:] >= 0.4)
    people = (np.cumsum(is_meant) * is_meant).astype(np.uint8)[people] * _filled(region, people.shape)
    chance = shrink(seen.object_chance, PEOPLE_SIZE) * inside
    row = _row(picture, seen, people, main_object(chance))
    (close_up,) = networks.describe([picture[_cells(region, picture.shape)]])
    row |= {"embeddings": close_up.embedding, "regions": np.array(region)}
    return {name: rows[None] for name, rows in row.items()}


def face_count(picture: Bytes, networks: Networks) -> int:
    (seen,) = networks.describe([picture])
    points = find_points(seen.points, label_people(seen.person_chance, seen.person_tags, PEOPLE_SIZE), MOST_PEOPLE)
    return int((points[:, : EYES.stop, 2].max(axis=1) > np.mean(FACE_SEEN)).sum())


def colours_of(picture: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(shrink(picture, COLOURS_SIZE), cv2.COLOR_RGB2Lab), np.uint8)


def _row(picture: Bytes, seen: Description, people: Bytes, main: Flags) -> dict[str, Array]:
    colours = colours_of(picture)
    return {
        "embeddings": seen.embedding.astype(np.float16),
        "people": people,
        "heads": mark_heads(seen.head_chance, people),
        "points": find_points(seen.points, people).astype(np.float16),
        "layouts": lay_out(seen.layout, people),
        "objects": main,
        "colours": colours,
        "palettes": palette_of(colours),
    }


def _cells(region: Region, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """At least one."""
    top, left = min(int(region.top * shape[0]), shape[0] - 1), min(int(region.left * shape[1]), shape[1] - 1)
    return (
        slice(top, max(round(region.bottom * shape[0]), top + 1)),
        slice(left, max(round(region.right * shape[1]), left + 1)),
    )


def _filled(region: Region, shape: tuple[int, ...]) -> Flags:
    mask = np.zeros(shape, bool)
    mask[_cells(region, shape)] = True
    return mask


def _box_around(mask: Flags) -> Region:
    left, top, width, height = np.divide(cv2.boundingRect(mask.astype(np.uint8)), mask.shape[::-1] * 2).tolist()
    return _widened(Region(left, top, left + width, top + height), _MARGIN * width, _MARGIN * height)


def _widened(region: Region, across: float, down: float) -> Region:
    return Region(*np.clip(np.add(region, (-across, -down, across, down)), 0, 1).tolist())
