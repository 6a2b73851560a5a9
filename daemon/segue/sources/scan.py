"""What is kept of a video for tracing it: every frame, small, and descriptors of a few."""

import functools
from typing import NamedTuple

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import Mark, Record, sample_step
from segue.arrays import Array, Bytes, Flags, Integers
from segue.media.info import MediaInfo
from segue.sources.fixtures import find_fixtures

_FIXTURE_SECONDS = 10


class View(NamedTuple):
    """One picture in one frame. The whole comes first, and then the parts of what looks like a split screen."""

    frame: int
    pane: Region
    number: int
    """The row of its embedding, or of the nearest."""


class Scan:
    def __init__(self, record: Record, info: MediaInfo) -> None:
        self._record, self.clock, self.aspect = record, info.clock, info.width / info.height
        self._marks, first = record.rows("marks"), int(record.rows("first")[0])
        self.frames = range(first, first + len(self._marks))
        self.embeddings = record.rows("embeddings").astype(np.float32)
        self.views = [
            View(int(frame), Region(*pane), number)
            for number, (frame, *pane) in enumerate(record.rows("views").tolist())
        ]
        self._block_frames = self.clock.frames_in(_FIXTURE_SECONDS / 2)
        self._fixtures = functools.lru_cache(64)(self._find_fixtures)
        self._cuts = np.unique([first, *(first + np.flatnonzero(self._marks & Mark.CUT.value)), self.frames.stop])

    def lumas(self, frames: Integers) -> Bytes:
        return _rows_at(self._record, "signatures", frames - self.frames.start)

    def hidden(self, frames: Integers) -> Bytes:
        """1 under the burn-ins of the samples on either side of each frame, but for any that lies past a cut."""
        step, first = sample_step(self.clock), self.frames.start
        before = frames - (frames - first) % step
        either = np.stack(
            [before, np.where((before < frames) & (before + step < self.frames.stop), before + step, before)]
        )
        is_own = np.searchsorted(self._cuts, either, "right") == np.searchsorted(self._cuts, frames, "right")
        samples = (np.where(is_own, either, either[::-1]) - first) // step
        fixtures = np.stack([self._fixtures(block) for block in ((frames - first) // self._block_frames).tolist()])
        return np.bitwise_or.reduce([fixtures, *(_rows_at(self._record, "hidden", some) for some in samples)])

    def marks(self, frames: Integers | int) -> Array:
        return self._marks[frames - self.frames.start]

    def between_cuts(self, frame: int) -> range:
        place = np.searchsorted(self._cuts, frame, "right")
        return range(*self._cuts[place - 1 : place + 1].tolist())

    def shots_in(self, frames: range) -> list[range]:
        inside = self._cuts[(self._cuts > frames.start) & (self._cuts < frames.stop)].tolist()
        return list(map(range, [frames.start, *inside], [*inside, frames.stop]))

    def _find_fixtures(self, block: int) -> Bytes:
        start = min(
            max(block * self._block_frames - self._block_frames // 2, 0),
            max(len(self.frames) - 2 * self._block_frames, 0),
        )
        return find_fixtures(
            self.lumas(np.array(self.frames[start : start + 2 * self._block_frames : self._block_frames // 10 + 1]))
        )


def _rows_at(record: Record, name: str, rows: Integers) -> Array:
    """Reads little more than those rows, however far apart they lie."""
    if (last := int(rows.max())) - (first := int(rows.min())) < 4 * len(rows) + 16:
        return record.rows(name, first, last + 1)[rows - first]
    return np.concatenate([record.rows(name, row, row + 1) for row in rows.tolist()])


def runs(flags: Flags, first: int = 0) -> list[range]:
    """Where they hold, counting from `first`."""
    ends = first + np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [range(start, stop) for start, stop in ends.reshape(-1, 2).tolist()]
