"""Which windows of which sources are worth a look, and their similarity matrices."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segue.analysis.geometry import Region
from segue.arrays import Floats
from segue.sources.sam.grid import Scan, source_grid
from segue.sources.spans import Source

SIDE = 128
LEAST_SIMILARITY = 0.4
_MARGIN = 8
_STRIDE = SIDE - 2 * _MARGIN
_WINDOWS_A_SECOND = 5


@dataclass(frozen=True)
class Window:
    """Part of a similarity matrix: the video's seconds down, and a source's across."""

    rows: range
    columns: range
    similarities: Floats
    """Without padding."""
    own: tuple[slice, slice]
    """The cells that it answers for. The rest are context, and belong to its neighbours."""


@dataclass(frozen=True)
class Recalled:
    source: Source
    pane: Region
    windows: list[Window]


def padded(matrix: Floats) -> Floats:
    return np.pad(matrix, [(0, SIDE - length) for length in matrix.shape])


def recall(scan: Scan, sources: list[Source]) -> Iterator[Recalled]:
    """Each second names the few windows most like it, so their number does not grow with the library."""
    for number, (pane, places) in sorted(_nominated(scan, sources).items()):
        video, grid = scan.descriptors[pane], source_grid(sources[number])
        down, across = _slid(len(video)), _slid(len(grid))
        windows = []
        for row, column in sorted(places):
            (rows, own_rows), (columns, own_columns) = down[row], across[column]
            windows.append(Window(rows, columns, video[rows] @ grid[columns].T, (own_rows, own_columns)))
        yield Recalled(sources[number], scan.panes[pane], windows)


def _slid(seconds: int) -> list[tuple[range, slice]]:
    starts = range(0, max(seconds - 2 * _MARGIN, 1), _STRIDE)
    return [
        (
            range(start, min(start + SIDE, seconds)),
            slice(_MARGIN if start else 0, SIDE if start == starts[-1] else SIDE - _MARGIN),
        )
        for start in starts
    ]


def _nominated(scan: Scan, sources: list[Source]) -> dict[int, tuple[int, set[tuple[int, int]]]]:
    """For a source's number, its best pane, and the numbers of its windows down and across."""
    seconds = np.arange(scan.descriptors.shape[1])
    best = np.full((len(seconds), _WINDOWS_A_SECOND), LEAST_SIMILARITY)
    named, panes = np.full((*best.shape, 2), -1), {}
    for number, source in enumerate(sources):
        if not len(grid := source_grid(source)):
            continue
        tops = np.array([(scan.descriptors @ grid[columns][own].T).max(axis=2) for columns, own in _slid(len(grid))])
        panes[number] = int(tops.max(axis=(0, 2)).argmax())
        for column, top in enumerate(tops[:, panes[number]]):
            weakest = best.argmin(axis=1)
            is_better = top > best[seconds, weakest]
            replaced = seconds[is_better], weakest[is_better]
            best[replaced], named[replaced] = top[is_better], (number, column)
    nominated: dict[int, tuple[int, set[tuple[int, int]]]] = {}
    for row, (rows, own) in enumerate(_slid(len(seconds))):
        for number, column in itertools.chain.from_iterable(named[rows][own].tolist()):
            if number >= 0:
                nominated.setdefault(number, (panes[number], set()))[1].add((row, column))
    return nominated
