"""Subject cases: the same kind of thing in another photo, which passes through the same place at the same size."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.quality import staging
from benchmarks.quality.framing import faces
from benchmarks.quality.geometry import ASPECT, Placement
from benchmarks.quality.material import Material, Picture
from benchmarks.quality.shots import Shot
from benchmarks.quality.staging import CASES, Draft
from benchmarks.quality.subjects import ARE_FACES, ARE_FIGURES, AT_ALL, LOST_IN_CROPPING, PLAINLY

Box = tuple[complex, float]
"""Centre and height."""


def subject_cases(material: Material, random: Generator) -> Iterator[Draft]:
    photos = {one.source: one for one in material.photos}
    shown = {name: [photos[one] for one in numbers if one in photos] for name, numbers in PLAINLY.items()}
    pairs = [(name, ones[at : at + 2]) for name, ones in shown.items() for at in (0, 2) if len(ones) >= at + 2]
    pairs = [pairs[rank] for rank in random.permutation(len(pairs))]
    pairs = [pair for pair in pairs if pair[0] not in LOST_IN_CROPPING]
    # Only an outline says where a subject is, and so which frame is right.
    pairs.sort(key=lambda pair: not all(_outlined(one, pair[0]) for one in pair[1]))
    for number, (name, pictures) in enumerate(pairs[:CASES]):
        yield _draft(name, pictures, number, material, random)


def _outlined(picture: Picture, subject: str) -> Box | None:
    if subject in ARE_FACES:
        face = max(faces([picture]), key=lambda one: one.head_pixels, default=None)
        return (face.eyes + 0.25j * face.head_pixels, face.head_pixels) if face else None
    masks = [mask for name, mask in picture.outlines if name == ("person" if subject in ARE_FIGURES else subject)]
    if not masks:
        return None
    left, top, width, height = cv2.boundingRect(max(masks, key=np.count_nonzero).astype(np.uint8))
    return complex(left + width / 2, top + height / 2), height


def _lined_up(pictures: list[Picture], boxes: list[Box]) -> list[Shot]:
    """Both boxes in one place, showing much of each photo and little beyond it."""

    def merit(shot: Shot) -> float:
        size, inside = shot.background.size, shot.background.share_inside(shot.placement)
        return inside + 0.4 * min(ASPECT / shot.placement.scale**2 / (size.real * size.imag), 0.7)

    places = itertools.product(np.linspace(-0.4, 0.4, 5), (-0.04, 0, 0.08), np.geomspace(0.25, 0.92, 14))
    offered = (
        [
            Shot(picture, Placement.putting(centre, complex(across, down), size / height))
            for picture, (centre, height) in zip(pictures, boxes, strict=True)
        ]
        for across, down, size in places
    )
    return max(offered, key=lambda shots: min(map(merit, shots)))


def _middle(picture: Picture) -> Shot:
    height = min(picture.size.imag, 1.15 * picture.size.real / ASPECT)
    return Shot(picture, Placement.putting(picture.size / 2, 0, 1 / height))


def _draft(subject: str, pictures: list[Picture], number: int, material: Material, random: Generator) -> Draft:
    boxes = [box for one in pictures if (box := _outlined(one, subject))]
    is_outlined = len(boxes) == 2
    query, match = _lined_up(pictures, boxes) if is_outlined else map(_middle, pictures)
    query = staging.as_query(staging.drifting(query, random), random)
    planted = staging.passing(staging.as_planted(match, query, number, random), lambda _, times: -abs(times))
    by_coco = {one.source for one in material.photos if any(name == subject for name, _ in one.objects)}
    showing = (AT_ALL[subject] | by_coco) - {query.source}
    return Draft(
        subject,
        query,
        planted,
        {"framed otherwise": staging.reframed(query, Placement(1.25, 0.15))},
        lambda shot: bool({shot.source, shot.background.source} & showing),
        has_exact_frame=is_outlined,
    )
