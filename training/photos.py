"""COCO-format photos of people, and their fixed split."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from segue.arrays import Array, Bytes, Flags

CROWD = 255
_PERSON_CATEGORY = 1
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Photo:
    rgb: Bytes
    labels: Bytes
    """0 for background, 1 and up for each person, `CROWD` where people were not outlined one by one."""
    keypoints: dict[int, Array]
    """COCO's 17 rows of (x, y, visibility) by label."""


def load_split(folder: Path, split: str) -> list[Photo]:
    """In order of id, every fifth photo is `test`, every twentieth `validation`, and the rest `train`."""
    coco = json.loads((folder / "labels.json").read_bytes())
    people = defaultdict(list)
    for annotation in coco["annotations"]:
        if annotation["category_id"] == _PERSON_CATEGORY:
            people[annotation["image_id"]].append(annotation)
    images = sorted(coco["images"], key=lambda image: image["id"])
    return [
        _load(folder / "photos" / image["file_name"], people[image["id"]])
        for rank, image in enumerate(images)
        if split == ("test" if rank % 5 == 0 else "validation" if rank % 20 == 1 else "train")
    ]


def _load(path: Path, people: list[dict[str, Any]]) -> Photo:
    rgb = np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB))
    labels = np.zeros(rgb.shape[:2], np.uint8)
    keypoints = {}
    # Crowds first and small people last, so that nobody outlined is painted over by something larger.
    for label, person in enumerate(sorted(people, key=lambda one: (not one["iscrowd"], -one["area"])), start=1):
        labels[_mask(person["segmentation"], labels.shape)] = CROWD if person["iscrowd"] else label
        if person.get("num_keypoints"):
            keypoints[label] = np.reshape(person["keypoints"], (17, 3))
    return Photo(rgb, labels, keypoints)


def _mask(segmentation: list[list[float]] | dict[str, Any], shape: tuple[int, ...]) -> Flags:
    if isinstance(segmentation, dict):
        runs = _run_lengths(segmentation["counts"])
        return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape, order="F")
    # OpenCV paints every pixel that an outline touches, so paint large and shrink, or people grow by half a pixel.
    large = np.zeros((shape[0] * 4, shape[1] * 4), np.uint8)
    for polygon in segmentation:
        corners = np.round((np.reshape(polygon, (-1, 2)) * 4 - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(large, [corners], 255, shift=_SUBPIXEL_BITS)
    return cv2.resize(large, shape[::-1], interpolation=cv2.INTER_AREA) > 127


def _run_lengths(counts: str) -> list[int]:
    """COCO's packed runs: signed five-bit groups, each run from the fourth on relative to the one two before."""
    runs: list[int] = []
    value = shift = 0
    for character in counts:
        group = ord(character) - 48
        value |= (group & 0x1F) << shift
        shift += 5
        if not group & 0x20:
            if group & 0x10:
                value -= 1 << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
