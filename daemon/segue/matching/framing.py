"""Framing: people of the same size and shape in the same place, scored by the paper's Instance IoU."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from segue.analysis.record import PEOPLE_SIZE, Record
from segue.arrays import Array, Bytes, Floats, Integers
from segue.matching.clip import Clip
from segue.matching.kind import Cues, Kind, Side, unit_rows

# Pictures of all shapes are compared at one height and centred, because shot size and headroom go by height.
ROWS, COLUMNS = PEOPLE_SIZE[1], 112
_BLOCK_ROWS, _BLOCK_COLUMNS = 6, 7
_SMALLEST_CAST = 0.025 * ROWS * ROWS
_COUNTS = ("one person", "two people", "three people")


class Framing(Kind):
    """A detail is one row of bits for each person."""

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
        people = record.rows("people", first, stop)[moments - first]
        side_bars, top_bars = record.rows("crops", first, stop)[moments - first].T
        info = clip.media.info
        canvases = _on_canvas(people, info.width / info.height * (1 - 2 * side_bars) / (1 - 2 * top_bars))
        by_rows = (canvases > 0).reshape(len(canvases), -1, _BLOCK_ROWS, COLUMNS).sum(axis=2, dtype=np.uint8)
        blocks = by_rows.reshape(len(canvases), -1, _BLOCK_COLUMNS).sum(axis=2)
        peopled = blocks.sum(axis=1) >= _SMALLEST_CAST
        return Cues(positions[peopled], unit_rows(blocks[peopled]), [pack_people(one) for one in canvases[peopled]])

    def parts(self, outgoing: Array, incoming: Array) -> dict[str, float]:
        shared = np.bitwise_count(outgoing[:, None] & incoming).sum(axis=2)
        overlap = int(shared.sum())
        if not overlap:
            return {"silhouettes": 0.0, "people": 0.0}
        union = int(np.bitwise_count(outgoing).sum() + np.bitwise_count(incoming).sum()) - overlap
        paired = int(shared[linear_sum_assignment(shared, maximize=True)].sum())
        return {"silhouettes": overlap / union, "people": paired / overlap}

    def why(self, outgoing: Array, incoming: Array) -> str:
        casts = dict.fromkeys(_cast(detail) for detail in (outgoing, incoming))
        across = np.nonzero(self.sketch(incoming))[1].mean() - COLUMNS / 2
        place = "centre" if abs(across) < ROWS / 6 else "left" if across < 0 else "right"
        return (
            f"{' to '.join(casts)}, frame {place}; outlines overlap {self.parts(outgoing, incoming)['silhouettes']:.0%}"
        )

    def sketch(self, detail: Array) -> Array:
        masks = np.unpackbits(detail.view(np.uint8), axis=1).reshape(-1, ROWS, COLUMNS)
        return (masks * np.arange(1, len(masks) + 1, dtype=np.uint8)[:, None, None]).max(axis=0)


def pack_people(canvas: Bytes) -> Array:
    labels = np.arange(1, canvas.max() + 1, dtype=np.uint8)
    return np.packbits(canvas.ravel() == labels[:, None], axis=1).view(np.uint64)


def _on_canvas(people: Bytes, aspects: Floats) -> Bytes:
    canvases = np.zeros((len(people), ROWS, COLUMNS), np.uint8)
    for aspect in np.unique(aspects):
        across = (np.arange(COLUMNS) + 0.5 - COLUMNS / 2) / (ROWS * aspect) + 0.5
        inside = np.flatnonzero((across >= 0) & (across < 1))
        columns = (across[inside] * people.shape[2]).astype(np.intp)
        if len(inside):
            canvases[aspects == aspect, :, inside[0] : inside[-1] + 1] = people[aspects == aspect].take(columns, axis=2)
    return canvases


def _cast(detail: Array) -> str:
    areas = np.bitwise_count(detail).sum(axis=1)
    prominent = int((areas >= areas.max() / 6).sum())
    return _COUNTS[prominent - 1] if prominent <= len(_COUNTS) else "a group"
