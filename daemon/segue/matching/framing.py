"""Framing: people of the same size and shape in the same place, by the paper's Instance IoU and by their heads."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from segue.analysis.record import PEOPLE_SIZE, Record
from segue.arrays import Array, Bytes, Flags, Floats, Integers
from segue.matching.clip import Clip
from segue.matching.kind import Cues, Kind, Side, unit_rows

# Pictures of all shapes are compared at one height and centred, because shot size and headroom go by height.
ROWS, COLUMNS = PEOPLE_SIZE[1], 112
_BLOCK_ROWS, _BLOCK_COLUMNS = 6, 7
_SMALLEST_CAST = 0.025 * ROWS * ROWS
_HEADS_APART = 0.5
_NO_HEADS = 0.75
_COUNTS = ("one person", "two people", "three people")


class Framing(Kind):
    """A detail is rows of bits: the first for all the heads, and then one for each person."""

    name = "framing"
    dimensions = (ROWS // _BLOCK_ROWS) * (COLUMNS // _BLOCK_COLUMNS)
    good_score = 0.5
    nothing_here = "Nobody is large enough in this frame for a framing match. Try another frame, or match by motion."

    def cues(self, clip: Clip, record: Record, frames: Integers, side: Side) -> Cues:
        moments = clip.moments_near(frames)
        positions = np.flatnonzero(moments >= 0)
        if not len(positions):
            return Cues.none()
        moments = moments[positions]
        first, stop = int(moments[0]), int(moments[-1]) + 1
        people, heads, crops = (
            record.rows(name, first, stop)[moments - first] for name in ("people", "heads", "crops")
        )
        anyone = people.any(axis=(1, 2))
        info, (side_bars, top_bars) = clip.media.info, crops[anyone].T
        aspects = info.width / info.height * (1 - 2 * side_bars) / (1 - 2 * top_bars)
        people, heads = _on_canvas(people[anyone], aspects), _on_canvas(heads[anyone], aspects)
        blocks = _block_areas(people > 0)
        peopled = np.flatnonzero(blocks.sum(axis=1) >= _SMALLEST_CAST)
        vectors = unit_rows((blocks + _block_areas(heads))[peopled])
        return Cues(positions[anyone][peopled], vectors, [pack_people(people[one], heads[one]) for one in peopled])

    def parts(self, outgoing: Array, incoming: Array) -> dict[str, float]:
        """`silhouettes` is the IoU of everyone together; times `people` it is the Instance IoU."""
        shared = np.bitwise_count(outgoing[:, None] & incoming).sum(axis=2)
        (first_heads, *first), (second_heads, *second) = _areas(outgoing), _areas(incoming)
        on_heads, by_person = int(shared[0, 0]), shared[1:, 1:]
        overlap = int(by_person.sum())
        paired = int(by_person[linear_sum_assignment(by_person, maximize=True)].sum())
        # Outlines alone let a face match a back or a hand. The eye goes to the head, and wants to stay there.
        heads = _NO_HEADS
        if first_heads or second_heads:
            heads = _HEADS_APART + (1 - _HEADS_APART) * math.sqrt(on_heads / (first_heads + second_heads - on_heads))
        silhouettes = overlap / (sum(first) + sum(second) - overlap)
        return {"silhouettes": silhouettes, "people": paired / max(overlap, 1), "heads": heads}

    def why(self, outgoing: Array, incoming: Array) -> str:
        casts = " to ".join(dict.fromkeys(_cast(detail) for detail in (outgoing, incoming)))
        across = np.nonzero(self.sketch(incoming))[1].mean() - COLUMNS / 2
        place = "centre" if abs(across) < ROWS / 6 else "left" if across < 0 else "right"
        parts = self.parts(outgoing, incoming)
        heads = ", heads line up" if parts["heads"] > 0.85 else ""
        return f"{casts}, frame {place}; outlines overlap {parts['silhouettes']:.0%}{heads}"

    def sketch(self, detail: Array) -> Array:
        masks = np.unpackbits(detail[1:].view(np.uint8), axis=1).reshape(-1, ROWS, COLUMNS)
        return (masks * np.arange(1, len(masks) + 1, dtype=np.uint8)[:, None, None]).max(axis=0)


def pack_people(people: Bytes, heads: Flags) -> Array:
    masks = people.ravel() == np.arange(people.max() + 1, dtype=np.uint8)[:, None]
    masks[0] = heads.ravel()
    return np.packbits(masks, axis=1).view(np.uint64)


def _on_canvas(maps: Array, aspects: Floats) -> Array:
    canvases = np.zeros((len(maps), ROWS, COLUMNS), maps.dtype)
    for aspect in np.unique(aspects):
        across = (np.arange(COLUMNS) + 0.5 - COLUMNS / 2) / (ROWS * aspect) + 0.5
        inside = np.flatnonzero((across >= 0) & (across < 1))
        columns = (across[inside] * maps.shape[2]).astype(np.intp)
        if len(inside):
            canvases[aspects == aspect, :, inside[0] : inside[-1] + 1] = maps[aspects == aspect].take(columns, axis=2)
    return canvases


def _block_areas(masks: Flags) -> Array:
    bands = masks.reshape(-1, _BLOCK_ROWS, COLUMNS).sum(axis=1, dtype=np.uint8)
    return bands.reshape(-1, Framing.dimensions, _BLOCK_COLUMNS) @ np.ones(_BLOCK_COLUMNS, np.float32)


def _areas(detail: Array) -> list[int]:
    return np.bitwise_count(detail).sum(axis=1).tolist()


def _cast(detail: Array) -> str:
    _, *areas = _areas(detail)
    prominent = sum(area >= max(areas) / 6 for area in areas)
    return _COUNTS[prominent - 1] if prominent <= len(_COUNTS) else "a group"
