"""Recall among all of the library's cues of one table. FAISS holds them in cells, and reads the nearest few."""

import math
import threading

import faiss
import numpy as np

from segue.arrays import Array, Bytes, Flags, Floats, Integers
from segue.matching.chart import as_queries
from segue.matching.clip import Side
from segue.matching.column import Column, joined
from segue.matching.cue_store import CueStore
from segue.matching.cue_tables import SIDE_BITS, Table
from segue.matching.recall import use_every_core

_CELLS, _LEAST_CELLS_READ, _SAMPLES_A_CELL = 1024, 32, 48
_LEAST_ROWS_READ, _READ_FOR_EACH_RECALLED = 40_000, 40
# The cells are drawn when there are this many cues, and never after the last. Before the first there is only one.
_DRAWN_AT = (_LEAST_ROWS_READ, 250_000)


class Allowed:
    """Some of an index's rows. Rows that are added later are not among them."""

    def __init__(self, flags: Flags) -> None:
        self.count = int(np.count_nonzero(flags))
        self.bits: Bytes = np.packbits(flags, bitorder="little")


class CueIndex:
    """Each clip has one run of the rows, in the order of adding. One thread may add while others read."""

    def __init__(self, table: Table, store: CueStore) -> None:
        self.table, self._store, self._lock = table, store, threading.Lock()
        self.moments, self.frames, self._sides = Column(np.int32), Column(np.int32), Column(np.uint8)
        self._stops, self._stored_numbers = Column(np.int64), Column(np.int64)
        self._tried_at, centres = store.cells(table) or (0, np.zeros((_CELLS, table.width), np.float32))
        self._index, self._is_drawn = _empty_index(centres), bool(self._tried_at)

    def __len__(self) -> int:
        return len(self.frames.rows)

    def assign_cells(self, rows: Array) -> None:
        if self._is_drawn:
            rows["cell"] = _cells_in(self._index, rows)

    def add(self, runs: list[Array], stored_numbers: Integers, first_moments: Integers) -> None:
        """A run for each of some clips."""
        rows, lengths = joined(runs), list(map(len, runs))
        with self._lock:
            first = len(self)
            self.moments.append(rows["moment"] + np.repeat(first_moments, lengths))
            self.frames.append(rows["frame"])
            self._sides.append(rows["sides"])
            self._stored_numbers.append(stored_numbers)
            self._stops.append(first + np.cumsum(lengths))
            _fill(self._index, rows, first)

    def redraw_if_due(self) -> None:
        if not any(self._tried_at < size <= len(self) for size in _DRAWN_AT):
            return
        self._tried_at, numbers = len(self), self._stored_numbers.rows.tolist()
        runs = [self._store.cues(number, self.table).copy() for number in numbers]
        if len(codes := np.concatenate([run["code"] for run in runs])) < _DRAWN_AT[0]:
            return  # most have been erased
        use_every_core()
        means = faiss.Kmeans(self.table.width, _CELLS, niter=8, max_points_per_centroid=_SAMPLES_A_CELL, seed=0)
        means.train(codes[:: max(len(codes) // (_SAMPLES_A_CELL * _CELLS), 1)].astype(np.float32))
        index = _empty_index(means.centroids)
        for run, stop in zip(runs, self._stops.rows.tolist(), strict=True):
            run["cell"] = _cells_in(index, run)
            _fill(index, run, stop - len(run))
        self._store.redraw(self.table, len(self), means.centroids, zip(numbers, runs, strict=True))
        with self._lock:
            self._index, self._is_drawn = index, True

    def allowed(self, side: Side, clips: Flags) -> Allowed:
        """That side's rows of the clips that are flagged."""
        stops = self._stops.rows[: len(clips)]
        flags = np.repeat(clips, np.diff(stops, prepend=0))
        return Allowed(flags & (self._sides.rows[: len(flags)] & SIDE_BITS[side] > 0))

    def nearest(self, detail: Array, count: int, allowed: Allowed) -> Integers:
        """Up to `count` rows, the nearest to that one first."""
        share = max(_LEAST_ROWS_READ, _READ_FOR_EACH_RECALLED * count) / max(allowed.count, 1)
        cells = min(max(math.ceil(share * _CELLS), _LEAST_CELLS_READ), _CELLS) if self._is_drawn else _CELLS
        selector = faiss.IDSelectorBitmap(allowed.bits)
        options = faiss.SearchParametersIVF(sel=selector, nprobe=cells)
        faiss.omp_set_num_threads(1)  # more would cost more in waking and waiting than they save. It is per thread
        query = as_queries(self.table.kind.chart(detail).codes())
        with self._lock:
            _, (found,) = self._index.search(query, count, params=options)
        return found[found >= 0]  # FAISS pads with -1

    def run_of(self, clip: int, side: Side) -> tuple[Integers, Array]:
        """That side's rows of one clip, and their codes."""
        run = self._store.cues(int(self._stored_numbers.rows[clip]), self.table)
        places = np.flatnonzero(run["sides"] & SIDE_BITS[side])
        return places + self._stops.rows[clip] - len(run), run["code"][places]

    def details(self, rows: Integers) -> Array:
        stops = self._stops.rows
        clips = np.searchsorted(stops, rows, side="right")
        return self._store.details(self.table, self._stored_numbers.rows[clips], rows - stops[clips - 1] * (clips > 0))


def _empty_index(centres: Floats) -> faiss.IndexIVF:
    cells = faiss.IndexFlatL2(centres.shape[1])
    cells.add(centres)
    signed_bytes = faiss.ScalarQuantizer.QT_8bit_direct_signed
    index = faiss.IndexIVFScalarQuantizer(cells, cells.d, _CELLS, signed_bytes, faiss.METRIC_L2, False)
    index.is_trained = True
    return index


def _cells_in(index: faiss.IndexIVF, rows: Array) -> Integers:
    return index.quantizer.assign(rows["code"].astype(np.float32), 1)[:, 0]


def _fill(index: faiss.IndexIVF, rows: Array, first: int) -> None:
    """FAISS's own form of a row is its cell in two bytes, and then its code counted from -128."""
    cells = rows["cell"].astype("<u2")[:, None].view(np.uint8)
    index.add_sa_codes(np.hstack([cells, rows["code"].view(np.uint8) ^ 0x80]), np.arange(first, first + len(rows)))
