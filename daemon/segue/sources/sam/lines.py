"""The paper's post-processing: from a heat map to scored lines, by threshold, connected components and RANSAC."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from segue.arrays import Array, Floats, Integers

SETTINGS = ((0.35, 0.5), (0.1, 1.25), (0.001, 2.0))
"""Each threshold on the heat, and the weight of the heat's deviation in the score."""
_TRIALS = 64
_STEEPEST = 3
_INLIER_SECONDS = 0.5
# Of a line's mean heat. At a low threshold, a long copy would otherwise lend its score to the glow past its ends.
_FAINTEST_END = 0.15
# Cells are a second wide, so nearly any slope fits a short copy. Another must beat normal speed by this much.
_FAVOUR_FOR_NORMAL_SPEED = 1.15


class Cells(NamedTuple):
    """Of a heat map. That of two long films would not fit in memory whole."""

    rows: Integers
    columns: Integers
    heat: Floats

    @classmethod
    def of(cls, heat: Floats, top: int = 0, left: int = 0) -> "Cells":
        rows, columns = np.nonzero(heat > min(threshold for threshold, _ in SETTINGS))
        return cls(rows + top, columns + left, heat[rows, columns])

    def at(self, which: Array) -> "Cells":
        return Cells(self.rows[which], self.columns[which], self.heat[which])


@dataclass(frozen=True)
class Line:
    rows: range
    column: float
    """At the first row."""
    slope: float
    score: float


def score(heat: Floats, slope: float, deviation_weight: float) -> float:
    stretch = max(1 / abs(slope), abs(slope))
    return float(heat.mean() - deviation_weight * heat.std() - abs(stretch - 1) / 10)


def find_lines(cells: Cells) -> list[Line]:
    """Those of all three settings, best first."""
    lines = [
        _line(component, deviation_weight)
        for threshold, deviation_weight in SETTINGS
        for component in _components(cells.at(cells.heat > threshold))
    ]
    return sorted(dict.fromkeys(lines), key=lambda line: -line.score)


def _components(cells: Cells) -> Iterator[Cells]:
    """Cells that touch, at a side or at a corner."""
    if not (count := len(cells.heat)):
        return
    width = cells.columns.max() + 2
    cells = cells.at(np.lexsort((cells.columns, cells.rows)))
    places = cells.rows * width + cells.columns
    wanted = places[:, None] + (1, width - 1, width, width + 1)
    found = np.searchsorted(places, wanted).clip(max=count - 1)
    touches = places[found] == wanted
    graph = coo_array((touches[touches], (np.nonzero(touches)[0], found[touches])), (count, count))
    labels = connected_components(graph, directed=False)[1]
    yield from map(cells.at, np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1]))


def _line(cells: Cells, deviation_weight: float) -> Line:
    slope, offset = _ransac(cells)
    misses = cells.columns - (offset + slope * cells.rows)
    inliers, is_near = cells.at(np.abs(misses) <= _INLIER_SECONDS), np.abs(misses) <= 3 * _INLIER_SECONDS
    # The heat to either side of the line places it to a fraction of a second.
    offset += float(np.average(misses[is_near], weights=cells.heat[is_near]))
    warm = inliers.rows[inliers.heat >= _FAINTEST_END * inliers.heat.mean()]
    rows = range(warm.min(), warm.max() + 1)
    return Line(rows, offset + slope * rows.start, slope, score(inliers.heat, slope, deviation_weight))


def _ransac(cells: Cells) -> tuple[float, float]:
    """The slope and offset of the line that has the most heat, of those through random pairs of hot cells."""
    odds = np.square(cells.heat, dtype=float)
    first, second = map(cells.at, np.random.default_rng(0).choice(len(odds), (2, _TRIALS), p=odds / odds.sum()))
    rise, run = second.columns - first.columns, second.rows - first.rows
    is_sound = (run != 0) & (np.abs(rise) <= _STEEPEST * np.abs(run)) & (np.abs(run) <= _STEEPEST * np.abs(rise))
    slopes = np.concatenate([np.ones(_TRIALS), rise[is_sound] / run[is_sound]])
    through = first.at(np.concatenate([np.arange(_TRIALS), np.flatnonzero(is_sound)]))
    offsets = through.columns - slopes * through.rows
    support = [
        cells.heat[np.abs(cells.columns - (offset + slope * cells.rows)) < _INLIER_SECONDS].sum()
        for slope, offset in zip(slopes, offsets, strict=True)
    ]
    best = np.argmax(support * np.where(slopes == 1, _FAVOUR_FOR_NORMAL_SPEED, 1))
    return float(slopes[best]), float(offsets[best])
