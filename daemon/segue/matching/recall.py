"""FAISS recall over vectors, such as those of one kind's cues."""

import threading
from typing import NamedTuple

import faiss
import numpy as np

from segue.arrays import Array, Flags, Floats, Integers
from segue.matching.column import Column
from segue.matching.kind import Kind

_PARTITION_ABOVE = 20_000
_LISTS_PROBED = 8
_THREADS = faiss.omp_get_max_threads()


class Neighbours(NamedTuple):
    """Nearest first."""

    rows: Integers
    likeness: Floats


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        self._index = faiss.IndexFlatIP(dimensions)
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return self._index.ntotal

    def add_vectors(self, vectors: Floats) -> None:
        with self._lock:
            self._index.add(vectors.astype(np.float32))

    def vectors(self) -> Floats:
        return self._index.reconstruct_n()

    def partition_if_large(self) -> None:
        """Trade exact recall for speed, which pays when every row is also a query."""
        if len(self) <= _PARTITION_ABOVE:
            return
        vectors = self.vectors()
        self._index = faiss.index_factory(self._index.d, f"IVF{len(vectors) // 256},Flat", faiss.METRIC_INNER_PRODUCT)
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
        # For one vector, more threads cost more in waking and waiting than they save. The setting is per thread.
        faiss.omp_set_num_threads(1 if len(vectors) == 1 else _THREADS)
        with self._lock:
            likenesses, found = self._index.search(vectors, count, params=options)
        real = found >= 0  # FAISS pads with -1
        return [Neighbours(found[one, real[one]], likenesses[one, real[one]]) for one in range(len(found))]


class CueIndex(VectorIndex):
    """Each row is a cue: its vector in FAISS, its frame, the number of the moment nearest to that, and its detail."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind.dimensions)
        self.moments, self.frames, self.details = Column(np.int32), Column(np.int32), Column(kind.detail)

    def add(self, moments: Integers, cues: Array) -> None:
        """Takes rows from a `CueStore`."""
        with self._lock:
            self.frames.append(cues["frame"])
            self.details.append(cues["detail"])
            self.moments.append(moments)
            self.add_vectors(cues["vector"])
