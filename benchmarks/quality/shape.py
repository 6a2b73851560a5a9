"""Shape cases: things of different categories whose outlines line up."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from benchmarks.quality import staging
from benchmarks.quality.geometry import Placement, heading
from benchmarks.quality.material import Material, Thing
from benchmarks.quality.shots import Shot, on_screen, views_at, views_throughout
from benchmarks.quality.staging import CASES, Draft, overlaps
from segue.arrays import Array

_ROLLS = heading(np.arange(24) / 24)
_LEAST_OVERLAP = 0.77
_RIVAL_MARGIN = 0.15
_MOST_USES = 2


def shape_cases(material: Material, random: Generator) -> Iterator[Draft]:
    things = material.things
    rolled = np.array([[on_screen(one.mask, _placed(one, 0, 0.45 * roll)) for roll in _ROLLS] for one in things])
    fits = np.array([overlaps(upright, rolled) for upright in rolled[:, 0]])
    # Nobody is stood on their head to make a match.
    fits[:, [one.category == "person" for one in things], 2:-1] = 0
    uses: Counter[int] = Counter()
    paired: set[frozenset[int]] = set()
    ranked = np.column_stack(np.unravel_index(np.argsort(-fits.max(axis=2), axis=None), fits.shape[:2])).tolist()
    for most_uses in range(1, _MOST_USES + 1):
        for first, second in ranked:
            one, other, fit = things[first], things[second], fits[first, second]
            sources = frozenset((one.picture.source, other.picture.source))
            is_fresh = sources not in paired and max(uses[first], uses[second]) < most_uses and len(paired) < CASES
            if is_fresh and len(sources) == 2 and one.category != other.category and fit.max() >= _LEAST_OVERLAP:
                unlike = things[staging.pick(np.argsort(fits[first, :, 0])[: len(things) // 3].tolist(), random)]
                yield _draft(one, other, _ROLLS[fit.argmax()], unlike, len(paired), material, random)
                uses.update((first, second))
                paired.add(sources)


def _placed(thing: Thing, at: complex, girth: complex) -> Placement:
    return Placement.putting(thing.centre, at, girth / thing.girth)


def _staged(thing: Thing, placement: Placement, material: Material, random: Generator, avoid: set[int]) -> Shot:
    """In its own photo if it is plainly the main thing there, and otherwise cut out."""
    areas = sorted(int(on_screen(mask, placement, is_mirrored=True).sum()) for _, mask in thing.picture.outlines)
    is_main = sum(areas) < 1.3 * on_screen(thing.mask, placement).sum()
    # Food competes with its plate, which COCO does not outline.
    is_main &= all(name != "dining table" for name, _ in thing.picture.objects)
    if is_main and abs(np.angle(placement.scale)) < 0.3 and thing.picture.share_inside(placement) > 0.9:
        return Shot(thing.picture, placement)
    return staging.on_backdrop(thing, placement, material, random, avoid)


def _outlines_view(shot: Shot, behind: Placement, ahead: Placement) -> Array:
    everyone = on_screen(shot.background.people, behind)
    cut_outs = [on_screen(shot.actor.thing.mask, ahead)] if shot.actor else []
    return np.array([everyone, *cut_outs, *(on_screen(mask, behind) for _, mask in shot.background.outlines)])


def _draft(
    thing: Thing, other: Thing, roll: complex, unlike: Thing, number: int, material: Material, random: Generator
) -> Draft:
    at = complex(random.uniform(-0.35, 0.35), random.uniform(-0.06, 0.06))
    girth = min(random.uniform(0.38, 0.58), 0.8 * thing.girth / thing.mask.any(axis=1).sum())
    outline = on_screen(thing.mask, _placed(thing, at, girth))
    query = _staged(thing, _placed(thing, at, girth), material, random, {other.picture.source})
    query = staging.as_query(staging.drifting(query, random), random)
    avoid = {query.source, query.background.source}

    def likeness(shot: Shot, times: Array) -> Array:
        return overlaps(outline, views_at(shot, _outlines_view, times)).max(axis=1)

    match = staging.climbed(_staged(other, _placed(other, at, girth * roll), material, random, avoid), likeness)
    planted = staging.passing(staging.as_planted(match, query, number, random), likeness)
    overlap = likeness(planted, np.zeros(1))[0]
    look_alikes = {
        "framed otherwise": staging.framed_otherwise(query, random),
        "another outline": _staged(unlike, _placed(unlike, at, girth), material, random, avoid),
    }
    return Draft(
        f"{thing.category} to {other.category}, IoU {overlap:.2f}",
        query,
        planted,
        look_alikes,
        lambda shot: overlaps(outline, views_throughout(shot, _outlines_view)).max() >= overlap - _RIVAL_MARGIN,
    )
