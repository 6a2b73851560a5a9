"""Measures the shipped heads on photos that training never saw: python -m training.evaluate_people PEOPLE_FOLDER"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from segue.analysis.device import best_device
from segue.analysis.networks import Networks
from segue.analysis.people import label_people
from segue.arrays import Bytes
from segue.home import Home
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
    true, predicted = photo.labels[known] > 0, found[known] > 0
    return float((true & predicted).sum() / (true | predicted).sum())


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
    measures: dict[str, list[Any]] = {
        "Mean person IoU, where people fill 5% or more": [person_iou(*result) for result in peopled],
        "The same, with three or more people": [person_iou(*one) for one in peopled if len(areas(one[0].labels)) >= 3],
        "Right count, where one to three people fill 2% each": [
            count(found) == count(photo.labels) for photo, found in peopled if 1 <= count(photo.labels) <= 3
        ],
        "A person found where there is none": [found.any() for photo, found in results if not photo.labels.any()],
    }
    for name, values in measures.items():
        print(f"{name}: {np.mean(values):.3f} ({len(values)} photos)")


if __name__ == "__main__":
    main()
