"""Reading the sources' stored arrays, of which few are open at a time."""

import functools
from collections import OrderedDict
from typing import Self

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import NO_FOOTAGE
from segue.arrays import Array, Bytes, Flags, Floats, Integers
from segue.library.arrayfile import CHUNK_ROWS, ArrayReader
from segue.sources.gists import gists
from segue.sources.spans import Source

_OPEN_FILES = 32
_KEPT_CHUNKS = 256


class Rushes:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = {source.media_id: source for source in sources}
        self._readers: OrderedDict[str, ArrayReader] = OrderedDict()
        self._signatures = functools.lru_cache(_KEPT_CHUNKS)(self._read_signatures)
        self._gists = functools.lru_cache(_KEPT_CHUNKS)(lambda *chunk: gists(self._signatures(*chunk)))
        self.rows = functools.lru_cache(_KEPT_CHUNKS)(lambda media_id, name: self._reader(media_id).rows(name))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for reader in self._readers.values():
            reader.__exit__()

    def length(self, media_id: str) -> int:
        return self.sources[media_id].info.frames

    def signatures(self, media_id: str, frames: Integers) -> Bytes:
        """Frames past the media's ends read as its first or last."""
        return _gathered(self._signatures, media_id, frames.clip(0, self.length(media_id) - 1))

    def gists(self, media_id: str, frames: Integers) -> Floats:
        return _gathered(self._gists, media_id, frames)

    def shows_footage(self, media_id: str, frames: Integers) -> Flags:
        """And not black, bars, a slate or a title."""
        return self.rows(media_id, "marks").take(frames, mode="clip") & NO_FOOTAGE == 0

    def shot_around(self, media_id: str, frame: int) -> range:
        edges = np.append(self.rows(media_id, "shot_starts"), self.length(media_id))
        place = np.searchsorted(edges[1:-1], frame, "right")
        return range(*edges[place : place + 2].tolist())

    def picture(self, media_id: str, frame: int) -> Region:
        """The part of the frame that its signature covers."""
        moments, crops = self.rows(media_id, "moment_frames"), self.rows(media_id, "crops")
        side, top = crops[np.abs(moments - frame).argmin()].tolist() if len(moments) else (0, 0)
        return Region(side, top, 1 - side, 1 - top)

    def aspect(self, media_id: str, frame: int) -> float:
        info, (left, top, right, bottom) = self.sources[media_id].info, self.picture(media_id, frame)
        return info.width * (right - left) / (info.height * (bottom - top))

    def colourfulness(self, media_id: str, frame: int) -> float:
        """How far the colours near that frame vary, beyond what goes with their brightness."""
        if not len(moments := self.rows(media_id, "moment_frames")):
            return 0
        row = int(np.abs(moments - frame).argmin())
        lab = self._reader(media_id).rows("colours", row, row + 1).reshape(-1, 3).astype(float)
        tints = np.polynomial.polynomial.polyvander(lab[:, 0] / 255, 2)
        return float((lab[:, 1:] - tints @ np.linalg.lstsq(tints, lab[:, 1:])[0]).std())

    def _read_signatures(self, media_id: str, chunk: int) -> Bytes:
        return self._reader(media_id).rows("signatures", chunk * CHUNK_ROWS, (chunk + 1) * CHUNK_ROWS)

    def _reader(self, media_id: str) -> ArrayReader:
        if media_id not in self._readers:
            self._readers[media_id] = ArrayReader(self.sources[media_id].arrays)
        self._readers.move_to_end(media_id)
        if len(self._readers) > _OPEN_FILES:
            self._readers.popitem(last=False)[1].__exit__()
        return self._readers[media_id]


def _gathered(read_chunk: "functools._lru_cache_wrapper[Array]", media_id: str, frames: Integers) -> Array:
    chunks, rows = np.divmod(frames.ravel(), CHUNK_ROWS)
    first = read_chunk(media_id, int(chunks[0]))
    gathered = first.take(rows, axis=0, mode="clip")
    for chunk in set(chunks.tolist()) - {int(chunks[0])}:
        gathered[chunks == chunk] = read_chunk(media_id, chunk)[rows[chunks == chunk]]
    return gathered.reshape(*frames.shape, *first.shape[1:])
