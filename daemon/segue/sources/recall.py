"""Where in the library each view may be from, by its descriptor and by its signature.

This is the only step that looks at every source, and it reads a few hundred bytes for each second of them.
"""

import contextlib
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segue.analysis.frames import shrink
from segue.analysis.record import SIGNATURE_SIZE, sample_step
from segue.arrays import Array, Floats
from segue.library.arrayfile import CHUNK_ROWS, ArrayReader
from segue.sources.gists import novel, prints
from segue.sources.methods import Report
from segue.sources.panes import part_of
from segue.sources.scan import Scan, View
from segue.sources.spans import Source

_BY_DESCRIPTOR, _BY_PRINT = 96, 18
_UNMIXED, _BROUGHT_FORWARD = 12, 4
# Prints are ranked in runs, of which one from each counts.
_PRINT_RUN = 8
_PRINT_CHANGE, _FRAMES_AT_ONCE = 0.45, 4 * CHUNK_ROWS
_BATCH_SCORES, _MOST_BATCH_RUNS = 8_000_000, 8192
_EDITION = "prints-2"


class Place(NamedTuple):
    media_id: str
    frames: range


class _Rows(NamedTuple):
    """One source's vectors, in runs of equal length, and the frames that each run stands for."""

    vectors: Array
    ranges: Array


Recall = Callable[[View, float, float], list[Place]]
"""Gives a view's places that lie between two shares of the way down a ranking."""


class Recalled:
    def __init__(self, scan: Scan, sources: list[Source], cache: Path, report: Report) -> None:
        self._ids = [source.media_id for source in sources]
        pictures = (part_of(scan.lumas(np.array([view.frame]))[0], view.pane) for view in scan.views)
        signatures = np.stack([shrink(picture, SIGNATURE_SIZE) for picture in pictures])
        self._described = _Best(scan.embeddings[None], _BY_DESCRIPTOR)
        self._printed = _Best(np.stack([prints(signatures), prints(signatures[..., ::-1])]), _BY_PRINT)
        for number, source in enumerate(sources):
            for best, rows in zip((self._described, self._printed), _kept_rows(source, cache), strict=True):
                best.add(number, rows)
            report(number / len(sources))

    def places(self, view: View, start: float, stop: float) -> list[Place]:
        return self.by_descriptor(view, start, stop) + self.by_print(view, start, stop)

    def by_descriptor(self, view: View, start: float, stop: float) -> list[Place]:
        ranked = _mixed(self._described.ranked(view.number))
        return self._placed(ranked[round(start * _BY_DESCRIPTOR) : round(stop * _BY_DESCRIPTOR)])

    def by_print(self, view: View, start: float, stop: float) -> list[Place]:
        return self._placed(self._printed.ranked(view.number)[round(start * _BY_PRINT) : round(stop * _BY_PRINT)])

    def _placed(self, rows: list[list[int]]) -> list[Place]:
        return [Place(self._ids[number], range(*frames)) for number, *frames in rows]


def _mixed(ranked: list[list[int]]) -> list[list[int]]:
    """With other sources' best brought forward, or a graded copy's many moments would hide its original."""
    firsts = np.unique([row[0] for row in ranked], return_index=True)[1]
    brought = np.sort(firsts[firsts >= _UNMIXED])[:_BROUGHT_FORWARD].tolist()
    return [
        ranked[rank]
        for rank in sorted(range(len(ranked)), key=lambda rank: _UNMIXED - 0.5 if rank in brought else rank)
    ]


class _Best:
    """The runs that are most like each query, in any of its forms."""

    def __init__(self, queries: Floats, count: int) -> None:
        self._queries, self._count = queries, count
        self._scores = np.empty((queries.shape[1], 0), np.float32)
        self._places = np.empty((queries.shape[1], 0, 3), np.int32)
        self._waiting: list[tuple[Array, Array]] = []
        self._waiting_rows = 0

    def add(self, number: int, rows: _Rows) -> None:
        scores_a_run = len(self._scores) * len(self._queries) * rows.vectors.shape[1]
        at_once = min(max(_BATCH_SCORES // scores_a_run, self._count), _MOST_BATCH_RUNS)
        for start in range(0, len(rows.ranges), at_once):
            part = np.s_[start : start + at_once]
            self._waiting.append((rows.vectors[part], np.insert(rows.ranges[part], 0, number, axis=1)))
            self._waiting_rows += len(rows.ranges[part])
            if self._waiting_rows >= at_once:
                self._rank()

    def ranked(self, query: int) -> list[list[int]]:
        self._rank()
        return self._places[query, np.argsort(-self._scores[query])].tolist()

    def _rank(self) -> None:
        if not self._waiting:
            return
        vectors, places = map(np.concatenate, zip(*self._waiting, strict=True))
        self._waiting, self._waiting_rows = [], 0
        by_step = np.ascontiguousarray(vectors.swapaxes(0, 1)).astype(np.float32)
        new = np.maximum.reduce([form @ step.T for form in self._queries for step in by_step])
        scores, known = np.hstack([self._scores, new]), self._scores.shape[1]
        kept = np.argpartition(-scores, min(self._count, scores.shape[1]) - 1, axis=1)[:, : self._count]
        chosen = places[np.maximum(kept - known, 0)]
        queries, ranks = np.nonzero(kept < known)
        chosen[queries, ranks] = self._places[queries, kept[queries, ranks]]
        self._scores, self._places = np.take_along_axis(scores, kept, axis=1), chosen


def _kept_rows(source: Source, cache: Path) -> Iterable[_Rows]:
    path, stat = cache / f"{source.media_id}.prints.npz", source.arrays.stat()
    edition = f"{_EDITION} {stat.st_size} {stat.st_mtime_ns}"
    # A damaged ZIP or NumPy header can raise nearly anything.
    with contextlib.suppress(Exception), path.open("rb") as file, np.load(file) as kept:
        if kept["edition"] == edition:
            return _Rows(kept["arr_0"], kept["arr_1"]), _Rows(kept["arr_2"], kept["arr_3"])
    with ArrayReader(source.arrays) as record:
        described, printed = _described_rows(record, source), _printed_rows(record, source)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.npz")
    with contextlib.suppress(OSError):  # a full disk only costs the time to make them again
        np.savez(draft, *described, *printed, edition=edition)
        draft.replace(path)
    draft.unlink(missing_ok=True)
    return described, printed


def _described_rows(record: ArrayReader, source: Source) -> _Rows:
    """A moment stands for the frames from the one before it to the one after, within its shot."""
    moments, edges = record.rows("moment_frames"), np.append(record.rows("shot_starts"), source.info.frames)
    shots, around = np.searchsorted(edges, moments, "right"), np.r_[0, moments, source.info.frames]
    ranges = np.c_[np.maximum(around[:-2], edges[shots - 1]), np.minimum(around[2:], edges[shots])]
    return _Rows(_packed(record.rows("embeddings") * 3)[:, None], ranges.astype(np.int32))


def _printed_rows(record: ArrayReader, source: Source) -> _Rows:
    """Of three frames a second, and in fast action of as many as every one."""
    step, count = 2 * sample_step(source.info.clock), source.info.frames
    vectors, frames = [], []
    for start in range(0, count, _FRAMES_AT_ONCE):
        some = prints(record.rows("signatures", start, start + _FRAMES_AT_ONCE))
        numbers = start + np.arange(len(some))
        is_kept = (numbers % step == 0) | novel(some, _PRINT_CHANGE)
        vectors.append(_packed(2 * some[is_kept]))
        frames.append(numbers[is_kept])
    kept = np.concatenate(frames)
    runs = np.pad(np.arange(len(kept)), (0, -len(kept) % _PRINT_RUN), "edge").reshape(-1, _PRINT_RUN)
    ranges = (kept[runs[:, [0, -1]]] + (-step // 2, step // 2 + 1)).clip(0, count)
    return _Rows(np.concatenate(vectors)[runs], ranges.astype(np.int32))


def _packed(vectors: Floats) -> Array:
    return np.round(127 * vectors).clip(-127, 127).astype(np.int8)
