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
# Flags that `Photo.parts` adds to a label, which then takes only the bits of `OWNER`.
OWNER, HEAD, HEAD_UNKNOWN = 63, 64, 128
_SUBPIXEL_BITS = 4
# Between the nose (0), the eyes (1, 2) and the ears (3, 4), each from the side that shows it longest.
_HEAD_HEIGHTS_IN_SPANS = {
    (1, 2): 3.6,
    (0, 1): 4,
    (0, 2): 4,
    (3, 4): 1.45,
    (0, 3): 1.9,
    (0, 4): 1.9,
    (1, 3): 2.4,
    (2, 4): 2.4,
}


@dataclass(frozen=True)
class Photo:
    rgb: Bytes
    labels: Bytes
    """0 for background, 1 and up for each person, `CROWD` where people were not outlined one by one."""
    parts: Bytes
    keypoints: dict[int, Array]
    """COCO's 17 rows of (x, y, visibility) by label."""
    objects: list[tuple[str, Flags]]
    """The category and mask of everything else that was outlined."""
    has_all_objects: bool


def load_split(folder: Path, split: str) -> list[Photo]:
    """In order of id, every fifth photo is `test`, every twentieth `validation`, and the rest `train`."""
    coco = json.loads((folder / "labels.json").read_bytes())
    categories = {category["id"]: category["name"] for category in coco["categories"]}
    outlined = defaultdict(list)
    for annotation in coco["annotations"]:
        outlined[annotation["image_id"]].append({**annotation, "category": categories[annotation["category_id"]]})
    images = sorted(coco["images"], key=lambda image: image["id"])
    return [
        _load(folder / "photos" / image["file_name"], outlined[image["id"]], bool(image.get("all_categories")))
        for rank, image in enumerate(images)
        if split == ("test" if rank % 5 == 0 else "validation" if rank % 20 == 1 else "train")
    ]


def _load(path: Path, outlined: list[dict[str, Any]], has_all_objects: bool) -> Photo:
    people = [one for one in outlined if one["category"] == "person"]
    rgb = np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB))
    labels = np.zeros(rgb.shape[:2], np.uint8)
    parts = labels.copy()
    keypoints = {}
    # Crowds first and small people last, so that nobody outlined is painted over by something larger.
    for label, person in enumerate(sorted(people, key=lambda one: (not one["iscrowd"], -one["area"])), start=1):
        mask = _mask(person["segmentation"], labels.shape)
        labels[mask] = CROWD if person["iscrowd"] else label
        parts[mask] = labels[mask] | _head_flags(person, mask)
        if person.get("num_keypoints"):
            keypoints[label] = np.reshape(person["keypoints"], (17, 3))
    objects = [
        (one["category"], _mask(one["segmentation"], labels.shape))
        for one in outlined
        if one["category"] != "person" and not one["iscrowd"]
    ]
    return Photo(rgb, labels, parts, keypoints, objects, has_all_objects)


def _head_flags(person: dict[str, Any], mask: Flags) -> Array:
    """For each pixel of `mask`. COCO outlines no heads, so a head is a disc sized by the face's keypoints."""
    rows, columns = np.nonzero(mask)
    points = np.reshape(person.get("keypoints", np.zeros(51)), (17, 3))
    seen = points[:, 2] > 0
    spans = [
        heads * np.linalg.norm(points[one, :2] - points[other, :2])
        for (one, other), heads in _HEAD_HEIGHTS_IN_SPANS.items()
        if seen[one] and seen[other]
    ]
    if spans:
        face = points[:5, :2][seen[:5]]
        x, y = (face.min(axis=0) + face.max(axis=0)) / 2
        return np.where(np.hypot(columns - x, rows - y) < 0.6 * max(spans), HEAD, 0)
    shoulders = points[5:7, 1][seen[5:7]]
    if len(shoulders):
        return np.where(rows < shoulders.max(), HEAD_UNKNOWN, 0)
    # Keypoints were left off distant people, and off hands and feet that reach into the frame.
    is_limb = "keypoints" in person and not seen[:5].any() and (seen.any() or mask.mean() > 0.03)
    return np.full(len(rows), 0 if is_limb else HEAD_UNKNOWN)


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
