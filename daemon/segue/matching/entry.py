"""What searching makes of one clip's arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from segue.analysis.record import Record
from segue.arrays import Array, Floats, unit_rows
from segue.library.catalogue import Media
from segue.matching.clip import Clip
from segue.matching.cue_tables import TABLES, worked_out
from segue.matching.reel import Reel

# Bytes take half the room of float16, and widen ten times as fast.
EMBEDDING_STEP, PALETTE_STEP = np.float32(1 / 400), np.float32(1 / 127)
_MOMENT = np.dtype([("shot", np.int32), ("embedding", np.int8, 384), ("palette", np.int8, 147)])
_SHOT = np.dtype([("seconds", np.float32, 2), ("embedding", np.int8, 384)])
_TYPES: tuple[DTypeLike, ...] = (
    np.dtype(np.int64),
    np.dtype(np.int32),
    _MOMENT,
    _SHOT,
    *(table.row for table in TABLES),
)


class Entry(NamedTuple):
    clip: Clip
    moments: Array
    shots: Array
    """Those that have a moment."""
    cues: tuple[Array, ...]
    """Rows for each of the `TABLES`."""

    def packed(self) -> list[bytes]:
        arrays = self.clip.shot_edges, self.clip.moment_frames, self.moments, self.shots, *self.cues
        return [np.asarray(array, dtype).tobytes() for array, dtype in zip(arrays, _TYPES, strict=True)]

    @classmethod
    def unpacked(cls, media: Media, edition: int, blobs: list[bytes]) -> "Entry":
        edges, frames, moments, shots, *cues = (np.frombuffer(*one) for one in zip(blobs, _TYPES, strict=True))
        return cls(Clip(media, edges, frames, edition), moments, shots, tuple(cues))


def entry_and_details(media: Media, record: Record) -> tuple[Entry, tuple[Array, ...]]:
    """The details go with the entry's cues, row for row."""
    clip = Clip.read(media, record)
    own_shots, starts, numbers = np.unique(clip.shots_of(clip.moment_frames), return_index=True, return_inverse=True)
    moments, shots = np.zeros(len(numbers), _MOMENT), np.zeros(len(own_shots), _SHOT)
    if len(moments):
        embeddings = record.rows("embeddings").astype(np.float32)
        moments["shot"], moments["embedding"] = numbers, _in_steps(embeddings, EMBEDDING_STEP)
        moments["palette"] = _in_steps(record.rows("palettes"), PALETTE_STEP)
        shots["seconds"] = clip.shot_edges[own_shots[:, None] + (0, 1)] / float(media.info.clock.rate)
        shots["embedding"] = _in_steps(unit_rows(np.add.reduceat(embeddings, starts)), EMBEDDING_STEP)
    cues, details = zip(*worked_out(Reel(clip, record)), strict=True)
    return Entry(clip, moments, shots, cues), details


def _in_steps(rows: Floats, step: np.float32) -> Floats:
    return np.round(rows / step).clip(-127, 127)
