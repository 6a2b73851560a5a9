"""One view as it would look in a source's signature, under every crop and punch-in."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.analysis.frames import shrink
from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.arrays import Array, Bytes, Floats
from segue.sources.gists import flopped, gists
from segue.sources.panes import part_of
from segue.sources.placement import COLUMNS, ROWS, Placement

MOST_ZOOM = 2.0
_ZOOM_STEP = 1.075
# A smaller window fits somewhere in any picture.
_LEAST_CELLS, _NARROW_COLUMNS = 80, 12
_GIST_CELLS = ROWS * COLUMNS // 4


class Bank:
    """For sources of one shape."""

    def __init__(self, luma: Bytes, hidden: Bytes, pane: Region, frame_aspect: float, aspect: float) -> None:
        self._pane, self._frame_aspect = pane, frame_aspect
        plain = [
            (_layers(one.cells(luma), one.seen(hidden))[None, :, ::2, ::2], np.array([one[:4]]))
            for one in (*self._plain_placements(aspect), *self._narrow_placements(aspect))
        ]
        inside = np.dstack([part_of(luma, pane), part_of(hidden, pane)]).astype(np.float32)
        cropped = [self._slid(shrink(inside, size)) for size in self._window_sizes(aspect)]
        layers, self._boxes = map(np.concatenate, zip(*plain, *cropped, strict=True))
        slopes, self._masks = layers[:, :2].reshape(len(layers), -1), layers[:, 2].reshape(len(layers), -1)
        # Among few cells, chance goes further, so a shortfall counts for more.
        strictness = 0.7 + 0.3 * np.sqrt(_GIST_CELLS / (self._masks.sum(axis=1) + 1))
        self._slopes = slopes * (strictness / np.sqrt(np.einsum("ij,ij->i", slopes, slopes) + 0.5))[:, None]
        self._handicaps = strictness - 1

    def likeness(self, theirs: Floats) -> Floats:
        """Of each gist in each placement, as shot and then flopped. It is 1 at most."""
        both = np.stack([theirs, flopped(theirs)], axis=1).reshape(2 * len(theirs), 2, -1)
        likeness = both.reshape(len(both), -1) @ self._slopes.T
        powers = (np.einsum("ijk,ijk->ik", both, both) + 0.01) @ self._masks.T
        likeness /= np.sqrt(np.maximum(powers, 0.5, out=powers), out=powers)
        likeness -= self._handicaps
        return likeness.reshape(len(theirs), -1)

    def placement(self, column: int) -> Placement:
        is_flopped, number = divmod(column, len(self._boxes))
        left, top, width, height = self._boxes[number].tolist()
        return Placement(left + width * is_flopped, top, -width if is_flopped else width, height, self._pane)

    def _plain_placements(self, aspect: float) -> list[Placement]:
        """Stretched to fill the pane, or fitted into it or into the frame: a dark picture may hide its bars."""
        boxes = {(self._pane.left, self._pane.top, *_size(self._pane))}
        for region in (self._pane, WHOLE_PICTURE):
            width, height = _size(region)
            fitted = min(width, height * aspect / self._frame_aspect), min(height, width * self._frame_aspect / aspect)
            boxes.add((region.left + (width - fitted[0]) / 2, region.top + (height - fitted[1]) / 2, *fitted))
        return [Placement(*box, self._pane) for box in sorted(boxes)]

    def _narrow_placements(self, aspect: float) -> list[Placement]:
        """A tall crop is a few cells wide, so it must be tried at its very width, and between the cells too."""
        pane_width, height = _size(self._pane)
        width = height * aspect / self._frame_aspect
        columns = COLUMNS * pane_width / width
        offsets = np.linspace(
            0, width - pane_width, round(2 * (COLUMNS - columns)) + 1 if columns < _NARROW_COLUMNS else 0
        )
        return [
            Placement(self._pane.left - float(offset), self._pane.top, width, height, self._pane) for offset in offsets
        ]

    def _window_sizes(self, aspect: float) -> list[tuple[int, int]]:
        width, height = _size(self._pane)
        narrowing = width * self._frame_aspect / height / aspect
        widest = np.array([COLUMNS * min(narrowing, 1), ROWS * min(1 / narrowing, 1)])
        zooms = _ZOOM_STEP ** np.arange(np.log(MOST_ZOOM) / np.log(_ZOOM_STEP))
        sizes = np.round(widest / zooms[:, None]).astype(int).clip(4).tolist()
        return sorted(
            {(columns, rows) for columns, rows in sizes if columns * rows >= min(_LEAST_CELLS, np.prod(sizes[0]))}
        )

    def _slid(self, small: Floats) -> tuple[Floats, Floats]:
        """With the pane over so many cells, at every place."""
        rows, columns, _ = small.shape
        spare_rows, spare_columns = ROWS - rows, COLUMNS - columns
        canvas = np.zeros((3, ROWS - 1 + spare_rows, COLUMNS - 1 + spare_columns), np.float32)
        canvas[:, spare_rows : ROWS - 1, spare_columns : COLUMNS - 1] = _layers(small[..., 0], small[..., 1] < 0.1)
        windows = sliding_window_view(canvas, (3, ROWS - 1, COLUMNS - 1))[0, ::-1, ::-1, :, ::2, ::2]
        cell = np.array(_size(self._pane)) / (columns, rows)
        corners = self._pane[:2] - cell * np.indices(windows.shape[:2]).reshape(2, -1).T[:, ::-1]
        boxes = np.hstack([corners, np.broadcast_to(cell * (COLUMNS, ROWS), corners.shape)])
        return windows.reshape(-1, *windows.shape[2:]), boxes


def _layers(cells: Floats, seen: Array) -> Floats:
    """The two slopes, and where they are known."""
    known = (seen[1:, 1:] & seen[:-1, 1:] & seen[1:, :-1] & seen[:-1, :-1]).astype(np.float32)
    return np.concatenate([gists(cells, 1) * known, known[None]])


def _size(region: Region) -> tuple[float, float]:
    return region.right - region.left, region.bottom - region.top
