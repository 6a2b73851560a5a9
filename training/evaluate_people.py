"""Measures the shipped heads on photos that training never saw: python -m training.evaluate_people PEOPLE_FOLDER"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from segue.analysis.device import best_device
from segue.analysis.networks import Description, Networks
from segue.analysis.objects import main_object
from segue.analysis.people import label_people
from segue.analysis.pose import BODY, EYES, FACE_SEEN, POSED_PEOPLE, find_points
from segue.arrays import Array, Bytes, Flags
from segue.home import Home
from training.augment import large_objects
from training.photos import CROWD, Photo, load_split

PROMINENT = 0.05
COUNTED = 0.02


def areas(labels: Bytes) -> list[float]:
    """Each person's share of the frame."""
    return [area / labels.size for area in np.bincount(labels.ravel())[1:CROWD] if area]


def count(labels: Bytes) -> int:
    return sum(area >= COUNTED for area in areas(labels))


def person_iou(photo: Photo, found: Bytes) -> float:
    known = photo.labels != CROWD
    return _iou(photo.labels[known] > 0, found[known] > 0)


def _iou(true: Flags, predicted: Flags) -> float:
    return float((true & predicted).sum() / (true | predicted).sum())


def _points(seen: Description, photo: Photo) -> Array:
    """Those of whoever covers the largest person most, in pixels."""
    people = label_people(seen.person_chance, seen.person_tags, (photo.rgb.shape[1], photo.rgb.shape[0]))
    person = np.bincount(people[photo.labels == 1], minlength=POSED_PEOPLE + 1)[1 : POSED_PEOPLE + 1].argmax()
    return find_points(seen.points, people)[person] * (*people.shape[::-1], 1)


def _eye_hits(true: Array, found: Array, area: int) -> list[bool]:
    """A head is 3.6 times as high as the eyes are apart."""
    misses = np.linalg.norm(true[EYES, :2] - found[EYES, :2], axis=1)
    return [misses.max() < 0.36 * np.linalg.norm(true[1, :2] - true[2, :2])] * bool(true[:5, 2].all())


def _body_hits(true: Array, found: Array, area: int) -> list[bool]:
    return (np.linalg.norm(true[BODY, :2] - found[BODY, :2], axis=1) < 0.2 * np.sqrt(area))[true[BODY, 2] > 0].tolist()


def _face_hits(true: Array, found: Array, area: int) -> list[bool]:
    return [true[:3, 2].any() == (found[:3, 2].max() > np.mean(FACE_SEEN))] * bool(true[:7, 2].any())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with photos/ and COCO's labels.json")
    parser.add_argument("--split", choices=("test", "validation"), default="test")
    options = parser.parse_args()
    photos = load_split(options.people, options.split)
    descriptions = Networks(Home.of_user().models, best_device()).describe([photo.rgb for photo in photos])
    results = [
        (photo, label_people(one.person_chance, one.person_tags, (photo.rgb.shape[1], photo.rgb.shape[0])))
        for photo, one in zip(photos, descriptions, strict=True)
    ]
    peopled = [(photo, found) for photo, found in results if sum(areas(photo.labels)) >= PROMINENT]
    posed = [
        (photo.keypoints[1], _points(one, photo), (photo.labels == 1).sum())
        for photo, one in zip(photos, descriptions, strict=True)
        if 1 in photo.keypoints and (photo.labels == 1).mean() >= PROMINENT
    ]
    measures: dict[str, list[Any]] = {
        "Mean person IoU, where people fill 5% or more": [person_iou(*result) for result in peopled],
        "The same, with three or more people": [person_iou(*one) for one in peopled if len(areas(one[0].labels)) >= 3],
        "Right count, where one to three people fill 2% each": [
            count(found) == count(photo.labels) for photo, found in peopled if 1 <= count(photo.labels) <= 3
        ],
        "A person found where there is none": [found.any() for photo, found in results if not photo.labels.any()],
        "Both eyes within a tenth of the head's height": [hit for one in posed for hit in _eye_hits(*one)],
        "Body points within a fifth of the root of the person's area": [
            hit for one in posed for hit in _body_hits(*one)
        ],
        "A face is told from a back": [hit for one in posed for hit in _face_hits(*one)],
        "The main object overlaps an outlined one by half, where one fills 5%": [
            any(_iou(mask, main_object(one.object_chance, found.shape[::-1])) > 0.5 for _, mask in photo.objects)
            for (photo, found), one in zip(results, descriptions, strict=True)
            if not photo.labels.any() and any(mask.mean() >= PROMINENT for mask in large_objects(photo))
        ],
    }
    for name, values in measures.items():
        print(f"{name}: {np.mean(values):.3f} ({len(values)})")


if __name__ == "__main__":
    main()
