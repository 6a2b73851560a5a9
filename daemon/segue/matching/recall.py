"""FAISS recall over the vectors of one search."""

from typing import NamedTuple

import faiss
import numpy as np

from segue.arrays import Flags, Floats, Integers

_MOST_PAIRS_COMPARED, _FEW = 50_000_000, 1000
_CELL_ROWS, _CELLS_READ = 256, 8
_THREADS = faiss.omp_get_max_threads()


def use_every_core() -> None:
    """FAISS's setting is per thread, and a search for one frame lowers it."""
    faiss.omp_set_num_threads(_THREADS)


class Neighbours(NamedTuple):
    """By query, and the nearest first."""

    queries: Integers
    rows: Integers
    distances: Floats
    """Squared."""

    def only(self, wanted: Flags | Integers) -> "Neighbours":
        return Neighbours(self.queries[wanted], self.rows[wanted], self.distances[wanted])


class VectorIndex:
    def __init__(self, vectors: Floats, query_count: int) -> None:
        """It trades exact recall for speed where there are very many pairs."""
        use_every_core()
        if query_count * len(vectors) <= _MOST_PAIRS_COMPARED or min(query_count, len(vectors)) < _FEW:
            self._index = faiss.IndexFlatL2(vectors.shape[1])
        else:
            cells = f"IVF{len(vectors) // _CELL_ROWS},Flat"
            self._index = faiss.index_factory(vectors.shape[1], cells)
            self._index.cp.niter, self._index.cp.max_points_per_centroid = 6, 48
            self._index.nprobe = _CELLS_READ
            self._index.train(vectors)
        self._index.add(vectors)

    def nearest(self, vectors: Floats, count: int) -> Neighbours:
        """Up to `count` rows for each vector."""
        use_every_core()
        distances, rows = self._index.search(vectors, count)
        real = rows >= 0  # FAISS pads with -1
        return Neighbours(np.nonzero(real)[0], rows[real], distances[real])
