"""One file's arrays, as a ZIP of NumPy chunks: written as they come, and read a few rows at a time."""

import functools
import os
import zipfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Self

import numpy as np

from segue.arrays import Array

CHUNK_ROWS = 512
# Consecutive signatures differ little, so their differences pack far smaller than they do.
_STORED_AS_DIFFERENCES = {"signatures"}


class ArrayWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._archive = zipfile.ZipFile(self._file, "w", zipfile.ZIP_DEFLATED, compresslevel=4)
        self._unwritten: dict[str, Array] = {}
        self._chunks: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            with self._archive:
                for name, rows in self._unwritten.items():
                    self._write(name, rows)
            self._file.flush()
            os.fsync(self._file.fileno())

    def append(self, name: str, rows: Array) -> None:
        if not len(rows):
            return
        if name in self._unwritten:
            rows = np.concatenate([self._unwritten[name], rows])
        while len(rows) > CHUNK_ROWS:
            self._write(name, rows[:CHUNK_ROWS])
            rows = rows[CHUNK_ROWS:]
        self._unwritten[name] = rows

    def _write(self, name: str, rows: Array) -> None:
        if name in _STORED_AS_DIFFERENCES:
            rows = np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1]))
        with self._archive.open(_member(name, self._chunks[name]), "w") as member:
            np.save(member, rows, allow_pickle=False)
        self._chunks[name] += 1


class ArrayReader:
    """An array that was never written, or a range past an array's end, reads as no rows."""

    def __init__(self, path: Path) -> None:
        self._archive = zipfile.ZipFile(path)
        self._chunks = Counter(member.partition("/")[0] for member in self._archive.namelist())
        self._chunk = functools.lru_cache(24)(self._read)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._archive.close()
        self._chunk.cache_clear()

    @functools.cached_property
    def edition(self) -> int:
        return zlib.crc32(np.array([member.CRC for member in self._archive.infolist()], np.uint32).tobytes())

    def check(self) -> None:
        """Reads it through, and raises an error if any of it is damaged."""
        if member := self._archive.testzip():
            raise zipfile.BadZipFile(f"{member} is damaged")

    def rows(self, name: str, start: int = 0, stop: int | None = None) -> Array:
        stored = self._chunks[name] * CHUNK_ROWS
        stop = stored if stop is None else min(stop, stored)
        firsts = range(start - start % CHUNK_ROWS, stop, CHUNK_ROWS)
        parts = [self._chunk(name, first // CHUNK_ROWS)[max(start - first, 0) : stop - first] for first in firsts]
        return np.concatenate(parts) if parts else np.empty(0, np.int32)

    def _read(self, name: str, chunk: int) -> Array:
        with self._archive.open(_member(name, chunk)) as member:
            rows = np.lib.format.read_array(member, allow_pickle=False)
        return np.cumsum(rows, axis=0, dtype=rows.dtype) if name in _STORED_AS_DIFFERENCES else rows


def _member(name: str, chunk: int) -> str:
    return f"{name}/{chunk}.npy"
