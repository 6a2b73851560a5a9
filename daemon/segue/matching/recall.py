"""FAISS recall over one kind's cues."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import faiss
import numpy as np

from segue.analysis.record import UNSETTLED
from segue.arrays import Flags, Floats, Integers
from segue.matching.clip import Side
from segue.matching.column import Column
from segue.matching.kind import Cues, Kind
from segue.matching.reel import Reel

_LISTS_PROBED = 8
_FRAMES_AT_ONCE = 256


class Neighbours(NamedTuple):
    """Nearest first."""

    rows: Integers
    likeness: Floats


def usable_frames(reel: Reel, frames: Integers, side: Side) -> Integers:
    """Of ascending frames, those that can be cut to, or from."""
    if not len(frames):
        return frames
    marks = reel.record.rows("marks", int(frames[0]), int(frames[-1]) + 1)[frames - frames[0]]
    has_moment = reel.clip.moments_near(frames) >= 0
    return frames[has_moment & (marks & UNSETTLED.value == 0) & reel.clip.leaves_no_flash(frames, side)]


def cues_of(kind: Kind, reel: Reel, side: Side) -> Iterator[tuple[Integers, Cues]]:
    """All of a clip's, each with its frame, a few at a time."""
    frames = usable_frames(reel, kind.cue_frames(reel, side), side)
    for start in range(0, len(frames), _FRAMES_AT_ONCE):
        if cues := kind.cues(reel, some := frames[start : start + _FRAMES_AT_ONCE], side):
            yield some[cues.positions], cues


class CueIndex:
    """Each row is a cue: its vector in FAISS, its frame, the number of the moment nearest to that, and its detail."""

    def __init__(self, kind: Kind) -> None:
        self._index = faiss.IndexFlatIP(kind.dimensions)
        self._lock = threading.Lock()
        self.moments, self.frames, self.details = Column(np.int32), Column(np.int32), Column(kind.detail)

    def __len__(self) -> int:
        return len(self.moments.rows)

    def add(self, moments: Integers, frames: Integers, cues: Cues) -> None:
        with self._lock:
            self.frames.append(frames)
            self.details.append(cues.details)
            self.moments.append(moments)
            self._index.add(cues.vectors)

    def vectors(self) -> Floats:
        return self._index.reconstruct_n()

    def partition(self) -> None:
        """Trade exact recall for speed, which pays when every row is also a query."""
        vectors = self.vectors()
        self._index = faiss.index_factory(self._index.d, f"IVF{len(self) // 256},Flat", faiss.METRIC_INNER_PRODUCT)
        self._index.cp.niter, self._index.cp.max_points_per_centroid = 6, 48
        self._index.nprobe = _LISTS_PROBED
        self._index.train(vectors)
        self._index.add(vectors)

    def nearest(self, vectors: Floats, count: int, allowed: Flags | None = None) -> list[Neighbours]:
        """Up to `count` rows for each vector, from the `allowed` rows if those are given."""
        options = None
        if allowed is not None:  # rows added since are past the bitmap's end, which FAISS takes as not allowed
            bits = np.packbits(allowed, bitorder="little")
            selector = faiss.IDSelectorBitmap(bits)
            options = faiss.SearchParameters(sel=selector)
        with self._lock:
            likenesses, found = self._index.search(vectors, count, params=options)
        real = found >= 0  # FAISS pads with -1
        return [Neighbours(found[one, real[one]], likenesses[one, real[one]]) for one in range(len(found))]
