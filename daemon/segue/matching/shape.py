"""Shape: the outline of the main object, human or not, and where it sits."""

import numpy as np

from segue.arrays import Array, Floats, unit_rows
from segue.matching.canvas import Placed, centres_and_sizes, place_in_words, resampled
from segue.matching.chart import Chart, cost_of
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
from segue.matching.still import StillKind

SIDE = 32
# The outline is kept in a square that reaches this many of its sizes each way. A size is a distance from its centre.
_REACH = 2.0
_BLOCK = 4
_SKETCH = 60, 144
_MOST_OF_THE_FRAME = 0.7
_MOST_CUT_OFF = 0.45


class Shape(StillKind):
    name = "shape"
    detail = np.dtype(
        [
            ("outline", np.uint64, SIDE * SIDE // 64),
            ("centre", np.float32, 2),
            ("size", np.float32),
            ("cut_off", np.float32),  # the share of its outline that is the frame's edge
        ]
    )
    strictness = 0.54
    nothing_here = "No object stands clear of its background in this frame. Try another frame or another kind."

    def followed(self, placed: Placed) -> Array:
        return placed.rows("objects")

    def see(self, placed: Placed) -> Cues:
        masks = placed.rows("objects")
        shares, centres, sizes = locate_objects(placed, masks)
        reach = _REACH * sizes[:, None] / placed.scales
        outlines = resampled(masks[:, None], np.hstack([shares - reach, shares + reach]), (SIDE, SIDE))[:, 0] > 0.5
        on_edge = (masks[:, [0, -1]].sum(axis=(1, 2)) + masks[:, :, [0, -1]].sum(axis=(1, 2))).astype(np.float32)
        in_view = sum(np.diff(masks, axis=axis).sum(axis=(1, 2)) for axis in (1, 2))
        cut_off = on_edge / np.maximum(on_edge + in_view, 1)
        return self.cues_where(
            outlines.any(axis=(1, 2)) & (masks.mean(axis=(1, 2)) < _MOST_OF_THE_FRAME) & (cut_off < _MOST_CUT_OFF),
            outline=np.packbits(outlines.reshape(len(masks), -1), axis=1).view(np.uint64),
            centre=centres,
            size=sizes,
            cut_off=cut_off,
        )

    def parts(self, query: Array, others: Array) -> Parts:
        distance = np.linalg.norm(query["centre"] - others["centre"], axis=1)
        return {
            # Any two lumps overlap by two thirds.
            "outline": _overlap(query, others) ** 3,
            "place": nearness(distance, 0.03 + 0.3 * (query["size"] + others["size"])),
            "size": ratio(query["size"], others["size"]),
            "whole": _whole(np.maximum(query["cut_off"], others["cut_off"])),
        }

    def chart(self, details: Array) -> Chart:
        chart, cells = Chart(len(details)), np.unpackbits(details["outline"].copy().view(np.uint8), axis=1)
        blocks = cells.reshape(-1, SIDE // _BLOCK, _BLOCK, SIDE // _BLOCK, _BLOCK).sum(axis=(2, 4))
        chart.squared(unit_rows(blocks.reshape(len(details), -1)), 6)
        chart.squared(details["centre"], 18)
        chart.absolute(np.log(details["size"].clip(0.01)), (-3.4, -0.4), 12)
        chart.greater(cost_of(_whole(details["cut_off"])), 0.7)
        return chart

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        rows, columns = np.nonzero(_unpacked(incoming) & _unpacked(outgoing))
        tall = rows.std() / max(columns.std(), 1e-6) if len(rows) else 1
        form = "a tall" if tall > 1.4 else "a long" if tall < 1 / 1.4 else "a compact"
        growth = float(incoming["size"][0] / outgoing["size"][0])
        size = "the same size" if 0.88 < growth < 1.14 else f"{growth:.1f} times the size"
        place = place_in_words(incoming["centre"][0, 0])
        return f"{form} shape, {place}, {size}; outlines overlap {_overlap(outgoing, incoming)[0]:.0%}"

    def sketch(self, detail: Array) -> Array:
        corner = np.array([[_SKETCH[1] / _SKETCH[0], 1]]) / 2
        box = np.hstack([(end - detail["centre"]) / (2 * _REACH * detail["size"]) + 0.5 for end in (-corner, corner)])
        return (resampled(_unpacked(detail)[None, None], box, _SKETCH)[0, 0] > 0.5).astype(np.uint8)


def locate_objects(placed: Placed, masks: Array) -> tuple[Floats, Floats, Floats]:
    """Each one's centre in shares of its picture, and its centre and size on the canvas."""
    centres, sizes = centres_and_sizes(masks.astype(np.float32), placed.aspects)
    centres[:, 0] /= placed.aspects
    return centres + 0.5, placed.places(centres + 0.5), np.maximum(sizes, 0.01) * placed.scales[:, 1]


def _whole(cut_off: Floats) -> Floats:
    return at_least(0.5, 1 - cut_off / _MOST_CUT_OFF)


def _overlap(first: Array, second: Array) -> Floats:
    shared, either = first["outline"] & second["outline"], first["outline"] | second["outline"]
    return np.bitwise_count(shared).sum(axis=1) / np.bitwise_count(either).sum(axis=1)


def _unpacked(detail: Array) -> Array:
    return np.unpackbits(detail["outline"][0].view(np.uint8)).reshape(SIDE, SIDE)
