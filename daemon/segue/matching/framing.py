"""Framing: people of the same size and pose in the same place, with their eyes where the last shot left ours."""

import itertools

import numpy as np

from segue.analysis.pose import (
    BODY,
    EYES,
    FACE_SEEN,
    LAYOUT_SHAPE,
    LEFT_EAR,
    MIRRORED_POINTS,
    NOSE,
    POSED_PEOPLE,
    RIGHT_EAR,
    SEEN,
)
from segue.arrays import Array, Flags, Floats, unit_rows
from segue.matching.canvas import Placed, centres_and_sizes, coverage, place_in_words
from segue.matching.chart import Chart, ladder
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
from segue.matching.overlap import iou
from segue.matching.still import StillKind

CANVAS = ROWS, COLUMNS = 40, 96
_BLOCKS = (8, 5, 12, 8)
_SMALLEST_CAST = 0.025 * ROWS * ROWS
_SMALLEST_HEAD = 2
_PAIRINGS = np.array(list(itertools.permutations(range(POSED_PEOPLE))))
_COUNTS = ("one person", "two people", "three people or more")
_SHOT_SIZES = ((0.125, "close-up"), (0.055, "medium shot"), (0, "wide shot"))


class Framing(StillKind):
    name = "framing"
    detail = np.dtype(
        [
            ("labels", np.uint64, (2, ROWS * COLUMNS // 64)),  # as two planes of bits; the last label is all the rest
            ("window", np.float32, 4),
            ("eyes", np.float32, (POSED_PEOPLE, 2)),
            ("head", np.float32, POSED_PEOPLE),  # its size, or 0 if it is out of frame
            ("facing", np.float32, (POSED_PEOPLE, 2)),  # to frame right, and to the camera
            ("body", np.float16, (POSED_PEOPLE, 12, 3)),
            ("layout", np.int8, (POSED_PEOPLE, np.prod(LAYOUT_SHAPE))),
        ]
    )
    strictness = 0.36
    nothing_here = "Nobody is large enough in this frame for a framing match. Try another frame or another kind."

    def followed(self, placed: Placed) -> Array:
        return (placed.rows("people") == 1) * (1 + 2 * placed.rows("heads"))

    def see(self, placed: Placed) -> Cues:
        if not (anyone := placed.rows("people").max(axis=(1, 2)) > 0).any():
            return self.no_cues()
        placed = placed.only(anyone)
        labels = placed.rows("people").clip(0, POSED_PEOPLE)[:, None]
        maps = np.hstack([labels == np.arange(1, POSED_PEOPLE + 1)[:, None, None], placed.rows("heads")[:, None]])
        painted = placed.painted(maps, CANVAS)
        shares, heads = painted[:, :-1], painted[:, -1:]
        people = (shares == shares.max(axis=1, keepdims=True)) & (shares.sum(axis=1, keepdims=True) > 0.5)
        points, layouts, flopped = placed.rows("points").astype(np.float32), placed.rows("layouts"), placed.is_flopped
        points[flopped], layouts[flopped] = points[flopped][:, :, MIRRORED_POINTS], layouts[flopped][:, :, :, ::-1]
        shows_face = np.interp(points[:, :, : EYES.stop, 2].max(axis=2), FACE_SEEN, (0, 1))
        points = np.concatenate([placed.places(points[..., :2]), np.interp(points[..., 2:], SEEN, (0, 1))], axis=3)
        cues = self.cues_where(
            people.sum(axis=(1, 2, 3)) >= _SMALLEST_CAST,
            labels=_bits(people[:, :2] | people[:, 2:]),
            window=placed.windows,
            body=points[:, :, BODY],
            layout=layouts.reshape(len(layouts), POSED_PEOPLE, -1),
            **_faces(heads * people, points, shows_face),
        )
        return Cues(np.flatnonzero(anyone)[cues.positions], cues.details)

    def parts(self, query: Array, others: Array) -> Parts:
        """`silhouettes` is the IoU of everyone together, and `people` what is left of it when they are paired.

        Unlike `instance_iou`, it pairs at most three, and by the area that they share, so a whole batch is one step.
        """
        first, whole = _people(query), _people(others)
        second = whole & _bits(coverage(query["window"], CANVAS) > 0)[:, None]
        second[_areas(second) < _areas(whole) / 3] = 0  # someone who is mostly outside the query's frame or region
        shared, first_areas, second_areas = _areas(first[:, :, None] & second[:, None]), _areas(first), _areas(second)
        pairings = shared[:, np.arange(POSED_PEOPLE), _PAIRINGS].sum(axis=2)
        rows, partners = np.arange(len(others))[:, None], _PAIRINGS[pairings.argmax(axis=1)]
        overlap = shared.sum(axis=(1, 2))
        theirs = {name: others[name][rows, partners] for name in ("eyes", "head", "facing", "body", "layout")}
        weights = np.minimum(first_areas, second_areas[rows, partners]) + np.float32(1e-6)
        weights /= weights.sum(axis=1, keepdims=True)
        by_person = _likeness(query, theirs, np.sqrt(first_areas) / ROWS)
        same_cast = np.where(_cast(first_areas) == _cast(second_areas), 1, 0.25)
        return {
            "silhouettes": iou(overlap, first_areas.sum(axis=1), second_areas.sum(axis=1)),
            "people": same_cast * pairings.max(axis=1) / np.maximum(overlap, 1),
            **{name: (part * weights).sum(axis=1) for name, part in by_person.items()},
        }

    def chart(self, details: Array) -> Chart:
        chart, people = Chart(len(details)), _people(details)
        areas, everyone = _areas(people), np.unpackbits(np.bitwise_or.reduce(people, axis=1).view(np.uint8), axis=1)
        shares, has_head = areas / np.maximum(areas.sum(axis=1, keepdims=True), 1), details["head"] > 0

        def of_all(values: Array, weights: Floats = shares) -> Floats:
            """A mean by area, which is the same however they are paired."""
            return np.einsum("np,np...->n...", weights.astype(np.float32), values.astype(np.float32))

        chart.squared(unit_rows(everyone.reshape(-1, *_BLOCKS).sum(axis=(2, 4)).reshape(len(details), -1)), 1.3)
        chart.squared(_cast(areas)[:, None] == np.arange(1, POSED_PEOPLE + 1), 0.7)
        chart.squared(of_all(has_head), 0.8)
        chart.squared(of_all(ladder(details["eyes"][..., 0], (-0.9, 0.9), 16)), 4)
        chart.squared(of_all(ladder(details["eyes"][..., 1], (-0.5, 0.4), 8)), 4)
        chart.squared(of_all(ladder(np.log(details["head"].clip(0.01)), (-4.6, -1), 6)), 0.35)
        chart.squared(of_all(details["facing"], shares * has_head), 1)
        body = details["body"].astype(np.float32)
        chart.squared(of_all(body[..., 2]), 0.04)
        chart.squared(of_all((body[..., :2] - details["eyes"][:, :, None]) * body[..., 2:]), 0.4)
        chart.squared(of_all(unit_rows(details["layout"])), 0.35)
        return chart

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        casts = " to ".join(dict.fromkeys(_COUNTS[_cast(_areas(_people(one)))[0] - 1] for one in (outgoing, incoming)))
        across = (np.nonzero(self.sketch(incoming))[1].mean() - COLUMNS / 2) / ROWS
        head = float(min(one["head"][0, 0] for one in (outgoing, incoming)))
        size = f" in {next(name for least, name in _SHOT_SIZES if head >= least)}" if head else ""
        remarks = [f"outlines overlap {parts['silhouettes']:.0%}"]
        if head:
            facings = [_facing_in_words(*one["facing"][0, 0]) for one in (outgoing, incoming)]
            remarks += ["heads line up" if "away" in facings[0] else "eyes line up"] * (parts["eyes"] > 0.8)
            remarks.append(f"both face {facings[1]}" if parts["facing"] > 0.75 else "faces are turned differently")
        remarks += ["same pose"] * (parts["pose"] > 0.88)
        return f"{casts}{size}, {place_in_words(across)}; {', '.join(remarks)}"

    def sketch(self, detail: Array) -> Array:
        low, high = np.unpackbits(detail["labels"][0].view(np.uint8), axis=1).reshape(2, *CANVAS)
        return low + 2 * high


def _faces(heads: Floats, points: Floats, shows_face: Floats) -> dict[str, Array]:
    centres, sizes = centres_and_sizes(heads, COLUMNS / ROWS)
    seen, eyes = points[..., 2], points[:, :, EYES]
    eye_weights = np.concatenate([eyes[..., 2:], np.full_like(eyes[:, :, :1, 2:], 0.1)], axis=2)
    # Without eyes, the viewer looks at the middle of the head.
    looked_at = (np.concatenate([eyes[..., :2], centres[:, :, None]], axis=2) * eye_weights).sum(axis=2)
    nose = ((points[..., NOSE, 0] - centres[..., 0]) / sizes * seen[..., NOSE]).clip(-1, 1)
    turn = (0.75 * nose + 0.35 * (seen[..., RIGHT_EAR] - seen[..., LEFT_EAR])).clip(-1, 1)
    return {
        "eyes": looked_at / eye_weights.sum(axis=2),
        "head": sizes * (heads.sum(axis=(2, 3)) >= _SMALLEST_HEAD),
        "facing": np.stack([turn, (2 * shows_face - 1) * np.sqrt(1 - turn**2)], axis=2),
    }


def _likeness(ours: Array, theirs: dict[str, Array], sizes: Floats) -> Parts:
    """Of each person to their partner."""
    head = np.maximum(ours["head"], theirs["head"])
    both = (ours["head"] > 0) & (theirs["head"] > 0)
    eyes = nearness(np.linalg.norm(ours["eyes"] - theirs["eyes"], axis=2), 0.03 + 0.45 * head)
    turned = nearness(np.linalg.norm(ours["facing"] - theirs["facing"], axis=2), 1.1) ** 2
    first, second = ours["body"].astype(np.float32), theirs["body"].astype(np.float32)
    met = np.minimum(first[..., 2], second[..., 2])
    joints = nearness(np.linalg.norm(first[..., :2] - second[..., :2], axis=3), 0.02 + 0.2 * sizes[..., None])
    either = (first[..., 2] + second[..., 2]).sum(axis=2) / 2
    return {
        # Two pairs of hands may match, though less surely than two faces; hands and a face do not.
        "eyes": np.where(head > 0, at_least(0.25, both * eyes * np.sqrt(ratio(ours["head"], theirs["head"]))), 0.45),
        # The larger the head, the more its turn shows.
        # A head without a face may be a back, or may be no head, so two of them prove less.
        "facing": np.where(
            both,
            at_least(0.6, ours["facing"][..., 1].clip(-1, 0) + 1)
            * at_least(np.interp(head, (0.02, 0.08), (0.3, 0.02)), turned),
            0.7,
        ),
        "pose": at_least(0.4, ((met * joints).sum(axis=2) + 1.4) / (either + 2)),
        "layout": at_least(0.4, (unit_rows(ours["layout"]) * unit_rows(theirs["layout"])).sum(axis=2).clip(0, 1)),
    }


def _bits(masks: Flags) -> Array:
    return np.packbits(masks.reshape(*masks.shape[:-2], ROWS * COLUMNS), axis=-1).view(np.uint64)


def _people(details: Array) -> Array:
    low, high = details["labels"][:, 0], details["labels"][:, 1]
    return np.stack([low & ~high, high & ~low, low & high], axis=1)


def _areas(bits: Array) -> Array:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int32)


def _cast(areas: Array) -> Array:
    return (areas > areas.max(axis=1, keepdims=True) / 4).sum(axis=1)


def _facing_in_words(across: float, forward: float) -> str:
    if forward < -0.3:
        return "away"
    return "the camera" if abs(across) < 0.45 else "left" if across < 0 else "right"
