"""The baseline: a temporal network (Tan, Ngo, Hong and Chua, 2009), on the sam method's descriptors and recall.

Each second of the video has a node for each of the few source seconds most like it. Edges run a short way forward in
both. The heaviest path is a copy; the nodes in its box are removed, and the search is repeated.
"""

from dataclasses import dataclass

import numpy as np

from segue.arrays import Integers
from segue.sources.sam.lines import Cells, Line
from segue.sources.sam.method import Sam
from segue.sources.sam.recall import Window


@dataclass(frozen=True)
class Settings:
    """The defaults are the best that `benchmarks.conform.tune_baseline` finds."""

    neighbours: int = 2
    least_similarity: float = 0.25
    longest_step: int = 2
    least_nodes: int = 1
    scores_by_best: bool = True
    """By its best node, as the VSC22 baseline does, and otherwise by their mean."""


class TemporalNetwork(Sam):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def lines(self, windows: list[Window]) -> list[Line]:
        nodes, lines = _nodes(windows, self._settings), []
        while len(nodes.heat):
            path = nodes.at(_heaviest_path(nodes, self._settings.longest_step))
            rows, columns = (range(axis[0], axis[-1] + 1) for axis in (path.rows, path.columns))
            if len(path.heat) >= self._settings.least_nodes:
                score = path.heat.max() if self._settings.scores_by_best else path.heat.mean()
                slope = len(columns) / len(rows)
                lines.append(Line(rows, columns.start + (slope - 1) / 2, slope, float(score)))
            nodes = nodes.at(~(np.isin(nodes.rows, rows) & np.isin(nodes.columns, columns)))
        return lines


def _nodes(windows: list[Window], settings: Settings) -> Cells:
    """In order of their rows."""
    parts = [
        Cells.of(one.similarities[one.own], one.rows[one.own[0]][0], one.columns[one.own[1]][0]) for one in windows
    ]
    cells = Cells(*map(np.concatenate, zip(*parts, strict=True)))
    cells = cells.at(cells.heat >= settings.least_similarity)
    cells = cells.at(np.lexsort((-cells.heat, cells.rows)))
    ranks = np.arange(len(cells.rows)) - np.searchsorted(cells.rows, cells.rows)
    return cells.at(ranks < settings.neighbours)


def _heaviest_path(nodes: Cells, longest_step: int) -> Integers:
    steps = np.array([axis[:, None] - axis for axis in (nodes.rows, nodes.columns)])
    follows = (steps.min(axis=0) > 0) & (steps.max(axis=0) <= longest_step)
    weights, previous = nodes.heat.astype(float), np.full(len(follows), -1)
    for node in np.flatnonzero(follows.any(axis=1)):
        previous[node] = (weights * follows[node]).argmax()
        weights[node] += weights[previous[node]]
    path = [weights.argmax()]
    while previous[path[-1]] >= 0:
        path.append(previous[path[-1]])
    return np.array(path[::-1])
