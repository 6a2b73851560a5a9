"""Framing cases: another person, of like pose and facing, whose eyes land in the same place."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from benchmarks.quality import staging
from benchmarks.quality.geometry import Placement
from benchmarks.quality.material import Material, Picture
from benchmarks.quality.shots import MAP_SIZE, Shot, on_screen, people_view, views_at, views_throughout
from benchmarks.quality.staging import CASES, Draft, overlaps
from benchmarks.quality.subjects import GHOSTLY
from segue.arrays import Array, Flags

# The picture's height in heads, and how far above its centre the eyes are.
SIZES = {"close-up": (1.7, 0.1), "medium": (3.4, 0.22), "wide": (6.5, 0.3)}
_HEADS_IN_SPANS = {(1, 2): 3.6, (0, 1): 4, (0, 2): 4, (0, 3): 1.9, (0, 4): 1.9}
_FEWEST_ROWS = 66
_LEAST_INSIDE = 0.7
# Limbs never line up as well as a head and shoulders do.
_LEAST_OVERLAP = {"close-up": 0.76, "medium": 0.73, "wide": 0.68}
_RIVAL_MARGIN = 0.1


@dataclass(frozen=True)
class Face:
    picture: Picture
    label: int
    eyes: complex
    head_pixels: float
    turn: float
    """How far the nose is to the right of the eyes and ears, in heads."""
    pose: Array
    """Keypoints from the eyes, and NaN where unseen."""

    def placed(self, eyes: complex, scale: float) -> Placement:
        return Placement.putting(self.eyes, eyes, scale)

    def alone(self, placement: Placement) -> Array | None:
        """The silhouette, unless someone else shows or the photo is too small."""
        if placement.scale * _FEWEST_ROWS > 1 or self.picture.share_inside(placement) < _LEAST_INSIDE:
            return None
        own = on_screen(self.picture.people, placement) == self.label
        everyone = on_screen(self.picture.people, placement, is_mirrored=True) > 0
        return own if 0.02 < own.mean() < 0.6 and everyone.sum() < 1.05 * own.sum() else None


def faces(pictures: list[Picture]) -> Iterator[Face]:
    for picture in (one for one in pictures if one.source not in GHOSTLY):
        for label, rows in picture.keypoints.items():
            points = np.where(rows[:, 2] == 2, rows[:, 0] + 1j * rows[:, 1], np.nan)
            if not np.isnan(points[0]) and not np.isnan(points[1:3]).all():
                head = np.nanmax([heads * abs(points[a] - points[b]) for (a, b), heads in _HEADS_IN_SPANS.items()])
                eyes, turn = complex(np.nanmean(points[1:3])), (points[0] - np.nanmean(points[1:5])).real / head
                yield Face(picture, label, eyes, head, turn, points - eyes)


def framing_cases(material: Material, random: Generator) -> Iterator[Draft]:
    others = list(faces([*material.photos, *(one.flopped for one in material.photos)]))
    pairs = [pair for face in faces(material.photos) for pair in _pairs(face, others, random)]
    pairs.sort(key=lambda pair: _LEAST_OVERLAP[pair[1]] - pair[0])
    uses: Counter[int] = Counter()
    counts: Counter[str] = Counter()
    taken: set[object] = set()
    for most_uses, most_of_a_size in ((1, 7), (2, 7), (2, CASES)):
        for overlap, size, query, match in pairs:
            claims = {(query.source, size), (match.source, size), frozenset((query.source, match.source))}
            is_fresh = not claims & taken and max(uses[query.source], uses[match.source]) < most_uses
            if is_fresh and counts[size] < most_of_a_size and counts.total() < CASES:
                yield _draft(f"{size}, IoU {overlap:.2f}", query, match, counts.total(), material, random)
                uses.update((query.source, match.source))
                counts[size] += 1
                taken |= claims


def _pairs(face: Face, others: list[Face], random: Generator) -> Iterator[tuple[float, str, Shot, Shot]]:
    others = [one for one in others if one.picture.source != face.picture.source]
    for size, (heads, rise) in SIZES.items():
        # The smaller the face, the less its turn shows.
        alike = [one for one in others if abs(one.turn - face.turn) < 0.04 + 0.025 * heads]
        for across in random.uniform(-0.42, 0.42, 8):
            eyes, scale = complex(across, -rise), 1 / (heads * random.uniform(0.8, 1.2) * face.head_pixels)
            if (silhouette := face.alone(face.placed(eyes, scale))) is None:
                continue
            query, pose = Shot(face.picture, face.placed(eyes, scale)), face.pose * scale
            for other in alike:
                shared = ~np.isnan(other.pose) & ((pose + eyes).imag < 0.5)
                for ratio in (0.8, 0.9, 1, 1.1, 1.25) if shared.sum() >= 3 else ():
                    other_scale = ratio * scale * face.head_pixels / other.head_pixels
                    if abs(other.pose * other_scale - pose)[shared].mean() > 0.07:
                        continue
                    placement = other.placed(eyes, other_scale)
                    found = other.alone(placement)
                    if found is not None and (overlap := float(overlaps(silhouette, found))) >= _LEAST_OVERLAP[size]:
                        yield overlap, size, query, Shot(other.picture, placement)


def _draft(about: str, query: Shot, match: Shot, number: int, material: Material, random: Generator) -> Draft:
    silhouette = views_at(query, people_view, np.zeros(1))[0] > 0
    query = staging.as_query(staging.drifting(query, random), random)

    def likeness(shot: Shot, times: Array) -> Array:
        return _instance_overlaps(silhouette, views_at(shot, people_view, times))

    planted = staging.passing(staging.as_planted(match, query, number, random), likeness)
    bar = likeness(planted, np.zeros(1))[0] - _RIVAL_MARGIN
    spare = [one for one in material.photos if one.source not in (query.source, match.source)]
    backs = [(one, one.people == label) for one in spare for label, rows in one.keypoints.items() if _is_back(rows)]
    twos = [(one, one.people > 0) for one in spare if one.people.max() == 2]
    back = _fitted(silhouette, backs, people=1)
    look_alikes = {
        "framed otherwise": staging.framed_otherwise(match if number % 2 else query, random),
        "back": back,
        "two people": _fitted(silhouette, twos, people=2),
    }

    def is_rival(shot: Shot) -> bool:
        is_the_back = back is not None and shot.placement is back.placement
        return not is_the_back and _instance_overlaps(silhouette, views_throughout(shot, people_view)).max() >= bar

    return Draft(about, query, planted, {name: one for name, one in look_alikes.items() if one}, is_rival)


def _instance_overlaps(silhouette: Flags, views: Array) -> Array:
    best = [np.bincount(view[silhouette], minlength=2)[1:].max() for view in views]
    return np.array(best) / (silhouette | (views > 0)).sum(axis=(1, 2))


def _is_back(keypoints: Array) -> bool:
    left_shoulder, right_shoulder = keypoints[5:7]
    shows_face = (keypoints[:3, 2] == 2).any()
    has_head = keypoints[3:5, 2].any()
    return bool(has_head and not shows_face and keypoints[5:7, 2].all() and left_shoulder[0] < right_shoulder[0])


def _fitted(silhouette: Flags, offered: list[tuple[Picture, Flags]], people: int) -> Shot | None:
    """The picture that best fills the silhouette with that many people."""
    crown = (_crown(silhouette) - complex(*MAP_SIZE) / 2) / MAP_SIZE[1]
    best, most = None, 0.3
    for picture, mask in offered:
        top = _crown(mask)
        for rows in np.geomspace(_FEWEST_ROWS, 420, 14):
            placement = Placement.putting(top, crown, 1 / rows)
            labels = on_screen(picture.people, placement, is_mirrored=True)
            areas = np.bincount(labels.ravel(), minlength=2)[1:]
            is_fit = (areas > 0.35 * areas.max()).sum() == people and picture.share_inside(placement) > 0.7
            if is_fit and (overlap := float(overlaps(silhouette, on_screen(mask, placement)))) > most:
                best, most = Shot(picture, placement), overlap
    return best


def _crown(mask: Flags) -> complex:
    rows, columns = np.nonzero(mask)
    return complex(columns[: len(columns) // 3].mean(), rows[0])
