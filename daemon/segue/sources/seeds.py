"""Single source frames that look like one view, under any flop, crop or punch-in."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.analysis.frames import shrink
from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.arrays import Bytes, Floats, Integers
from segue.sources.gists import gists
from segue.sources.panes import part_of
from segue.sources.placement import COLUMNS, ROWS, Placement, Registration, register
from segue.sources.recall import Place
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan, View

MOST_ZOOM = 2.0
_ZOOM_STEP = 1.065
_FRAMES_A_SECOND = 12
_FRAMES_A_PLACE = 40
_REGISTERED = 8
_LEAST_GIST_LIKENESS, _GIST_LEAD, _MOST_MISFIT = 0.55, 0.15, 0.4


class Seed(NamedTuple):
    media_id: str
    frame: int
    registration: Registration


class _Bank(NamedTuple):
    """The view as the gist of a source of one shape, in each placement."""

    gists: Floats
    masks: Floats
    boxes: Floats
    cells: Floats = np.empty(0)


class Seeder:
    def __init__(self, scan: Scan, view: View, rushes: Rushes) -> None:
        self._pane, self._frame_aspect, self._rushes = view.pane, scan.aspect, rushes
        self._luma, self._hidden = scan.lumas(np.array([view.frame])), scan.hidden(np.array([view.frame]))
        self._bank = functools.cache(self._make_bank)

    def seeds(self, places: list[Place]) -> list[Seed]:
        """Best first, and at most one in each second of a source."""
        found = sorted(itertools.chain(*itertools.starmap(self._likeliest, self._by_source(places))), reverse=True)
        found = [one for one in found[:_REGISTERED] if one[0] > found[0][0] - _GIST_LEAD]
        seeds = (self._at(*place) for _, *place in found)
        return sorted(filter(None, seeds), key=lambda seed: seed.registration.misfit)

    def _at(self, media_id: str, aspect: float, near: int) -> Seed | None:
        """In fast action, only the very frame will do."""
        reach = round(self._rushes.sources[media_id].info.clock.rate / _FRAMES_A_SECOND)
        frames = np.arange(max(near - reach, 0), min(near + reach + 1, self._rushes.length(media_id)))
        likeness = self._likeness(media_id, aspect, frames)
        row, box = np.unravel_index(likeness.argmax(), likeness.shape)
        placement = Placement(*self._bank(aspect).boxes[box].tolist(), self._pane)
        registration = register(
            placement, self._luma, self._hidden, self._rushes.signatures(media_id, frames[[row]]), 4
        )
        is_like = registration and registration.misfit < _MOST_MISFIT
        return Seed(media_id, int(frames[row]), registration) if registration and is_like else None

    def _by_source(self, places: list[Place]) -> Iterator[tuple[str, float, Integers]]:
        wanted: defaultdict[tuple[str, float], set[int]] = defaultdict(set)
        for media_id, frames in places:
            rate = self._rushes.sources[media_id].info.clock.rate
            step = max(round(rate / _FRAMES_A_SECOND), len(frames) // _FRAMES_A_PLACE, 1)
            aspect = self._rushes.aspect(media_id, (frames.start + frames.stop) // 2)
            rounded = float(np.exp(np.round(np.log(aspect) * 40) / 40))
            wanted[media_id, rounded].update(frames[-frames.start % step :: step] or frames)
        for (media_id, aspect), some in wanted.items():
            ordered = np.array(sorted(some))
            if (shown := self._rushes.shows_footage(media_id, ordered)).any():
                yield media_id, aspect, ordered[shown]

    def _likeliest(self, media_id: str, aspect: float, frames: Integers) -> Iterator[tuple[float, str, float, int]]:
        scores = self._likeness(media_id, aspect, frames).max(axis=1)
        second = self._rushes.sources[media_id].info.clock.frames_in(1)
        for rank in range(4):
            if scores[row := int(scores.argmax())] < _LEAST_GIST_LIKENESS:
                return
            # A source's further places must not crowd out other sources.
            yield scores[row] - 0.03 * rank, media_id, aspect, int(frames[row])
            scores[np.abs(frames - frames[row]) < second] = 0

    def _likeness(self, media_id: str, aspect: float, frames: Integers) -> Floats:
        """Of each frame, in each placement."""
        bank, theirs = self._bank(aspect), self._rushes.gists(media_id, frames)
        likeness = theirs.reshape(len(frames), -1) @ bank.gists.T
        likeness /= np.sqrt(np.square(theirs).sum(axis=1).reshape(len(frames), -1) @ bank.masks.T + 0.5)
        # Among few cells, chance goes further.
        return 1 + (likeness - 1) * (0.7 + 0.3 * np.sqrt(bank.masks.shape[1] / (bank.cells + 1)))

    def _make_bank(self, aspect: float) -> _Bank:
        plain = [self._placed(placement) for placement in self._plain_placements(aspect)]
        cropped = [bank for size in self._window_sizes(aspect) for bank in self._slid(size)]
        made, masks, boxes, _ = map(np.concatenate, zip(*plain, *cropped, strict=True))
        made = made.reshape(len(made), -1)
        made /= np.sqrt(np.einsum("ij,ij->i", made, made)[:, None] + 0.5)
        return _Bank(made, masks.reshape(len(masks), -1), boxes, masks.sum(axis=(1, 2)))

    def _plain_placements(self, aspect: float) -> Iterator[Placement]:
        """Stretched to fill the pane, or fitted into it or into the frame: a dark picture may hide its bars."""
        boxes = {(self._pane.left, self._pane.top, *_size(self._pane))}
        for region in (self._pane, WHOLE_PICTURE):
            width, height = _size(region)
            fitted = min(width, height * aspect / self._frame_aspect), min(height, width * self._frame_aspect / aspect)
            boxes.add((region.left + (width - fitted[0]) / 2, region.top + (height - fitted[1]) / 2, *fitted))
        for left, top, width, height in sorted(boxes):
            yield Placement(left, top, width, height, self._pane)
            yield Placement(left + width, top, -width, height, self._pane)

    def _window_sizes(self, aspect: float) -> list[tuple[int, int]]:
        width, height = _size(self._pane)
        narrowing = width * self._frame_aspect / height / aspect
        widest = np.array([COLUMNS * min(narrowing, 1), ROWS * min(1 / narrowing, 1)])
        zooms = _ZOOM_STEP ** np.arange(np.log(MOST_ZOOM) / np.log(_ZOOM_STEP))
        sizes = np.round(widest / zooms[:, None]).astype(int).clip(4).tolist()
        return sorted({(columns, rows) for columns, rows in sizes})

    def _placed(self, placement: Placement) -> _Bank:
        mask = placement.seen(self._hidden)[:, ::2, ::2].astype(np.float32)
        return _Bank(gists(placement.cells(self._luma)) * mask[:, None], mask, np.array([placement[:4]]))

    def _slid(self, size: tuple[int, int]) -> Iterator[_Bank]:
        """With the pane over that many cells, at every place."""
        spare_columns, spare_rows = COLUMNS - size[0], ROWS - size[1]
        cells, hidden = (_shrunk(one[0], self._pane, size) for one in (self._luma, self._hidden))
        layers = np.concatenate([gists(cells, 1), np.ones((1, *cells.shape), np.float32)]) * (hidden < 0.1)
        width, height = np.array(_size(self._pane)) / size
        rows, columns = np.indices((spare_rows + 1, spare_columns + 1)).reshape(2, -1)
        for way, edge in ((1, self._pane.left), (-1, self._pane.right)):
            canvas = np.zeros((3, ROWS + spare_rows, COLUMNS + spare_columns), np.float32)
            canvas[:, spare_rows:ROWS, spare_columns:COLUMNS] = layers[..., ::way]
            canvas[0] *= way
            windows = sliding_window_view(canvas, (3, ROWS, COLUMNS))[0, ..., ::2, ::2].reshape(
                len(rows), 3, ROWS // 2, -1
            )
            boxes = np.tile([0, 0, way * width * COLUMNS, height * ROWS], (len(rows), 1))
            boxes[:, 0], boxes[:, 1] = (
                edge - way * width * (spare_columns - columns),
                self._pane.top - height * (spare_rows - rows),
            )
            yield _Bank(windows[:, :2], windows[:, 2], boxes)


def _shrunk(picture: Bytes, pane: Region, size: tuple[int, int]) -> Floats:
    return shrink(part_of(picture, pane).astype(np.float32), size)


def _size(region: Region) -> tuple[float, float]:
    return region.right - region.left, region.bottom - region.top
