"""An array that grows by appending."""

import numpy as np
from numpy.typing import DTypeLike

from segue.arrays import Array


class Column:
    """Rows never change once appended, so a reader needs no lock against the one writer."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._room = np.empty(0, dtype)
        self.rows = self._room

    def append(self, rows: Array) -> None:
        used, needed = len(self.rows), len(self.rows) + len(rows)
        if needed == used:
            return
        if needed > len(self._room):
            self._room = np.empty((needed * 3 // 2, *rows.shape[1:]), self._room.dtype)
            if used:
                self._room[:used] = self.rows
        self._room[used:needed] = rows
        self.rows = self._room[:needed]


def joined(runs: list[Array]) -> Array:
    """Of one record type. NumPy's own way compares their fields, and copies those one at a time."""
    return np.frombuffer(b"".join(run.data for run in runs), runs[0].dtype)
