"""From the heads' output to one label for each person."""

import cv2
import numpy as np

from segue.analysis.heads import SAME_PERSON_DISTANCE
from segue.arrays import Array, Bytes, Flags, Floats

MOST_PEOPLE = 8
_SMALLEST_PERSON = 0.003
# Animals and statues come out as faint people.
_LEAST_CONFIDENCE = 0.8
_VOTERS = 256


def label_people(chance: Floats, tags: Floats, size: tuple[int, int]) -> Bytes:
    """A map of `size` (width, height) with 0 for background, 1 for the largest person, 2 for the next and so on.

    `chance` is each place's chance of showing a person, and `tags` is (rows, columns, channels).
    """
    chances = cv2.resize(chance, size)
    labels = np.zeros(chances.shape, np.uint8)
    inside = chances > 0.5
    smallest = _SMALLEST_PERSON * labels.size
    if inside.sum() < smallest:
        return labels
    points = cv2.resize(tags, size)[inside]
    owners = _distances(points, _centres(points, smallest)).argmin(axis=1)
    areas = np.bincount(owners)
    confidence = np.bincount(owners, chances[inside]) / np.maximum(areas, 1)
    kept = [one for one in np.argsort(-areas) if areas[one] >= smallest and confidence[one] >= _LEAST_CONFIDENCE]
    label_of = np.zeros(len(areas), np.uint8)
    label_of[kept[:MOST_PEOPLE]] = np.arange(1, len(kept[:MOST_PEOPLE]) + 1)
    labels[inside] = label_of[owners]
    return labels


def mark_heads(chance: Floats, people: Bytes) -> Flags:
    return (cv2.resize(chance, people.shape[::-1]) > 0.5) & (people > 0)


def _centres(points: Array, smallest: float) -> Array:
    """Take the densest knot of tags as a person, strike out the tags near it, and repeat."""
    stride = -(-len(points) // _VOTERS)
    voters = points[::stride]
    close = _distances(voters, voters) < SAME_PERSON_DISTANCE / 2
    free = np.ones(len(voters), bool)
    centres: list[Array] = []
    while free.any() and len(centres) < 2 * MOST_PEOPLE:
        knot = close[np.argmax(free * (close & free).sum(axis=1))] & free
        if centres and knot.sum() < max(smallest / stride, 0.025 * len(voters)):
            break
        centres.append(voters[knot].mean(axis=0))
        free &= ~knot & (np.linalg.norm(voters - centres[-1], axis=1) > SAME_PERSON_DISTANCE)
    return np.array(centres)


def _distances(points: Array, others: Array) -> Array:
    squares = np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * points @ others.T
    return np.sqrt(np.maximum(squares, 0))
