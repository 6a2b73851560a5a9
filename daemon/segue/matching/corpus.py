"""Every moment of the library, and the cues that lead to them."""

import functools
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np

from segue.analysis.record import Record
from segue.arrays import Array, Flags, Floats, Integers
from segue.errors import SegueError
from segue.library.catalogue import Media
from segue.matching.clip import Clip, Point, Side
from segue.matching.column import Column, joined
from segue.matching.cue_index import Allowed, CueIndex
from segue.matching.cue_store import CueStore, Kept
from segue.matching.cue_tables import TABLES, table_of
from segue.matching.entry import EMBEDDING_STEP, PALETTE_STEP, Entry, entry_and_details
from segue.matching.kind import Kind
from segue.matching.setups import Setups, closeness_of

_MOMENTS_SHELVED_AT_ONCE = 10_000
_ROWS_IN_CACHE = 256

OpenRecord = Callable[[str], AbstractContextManager[Record]]


class Corpus:
    """Moments and shots are numbered across all clips, in the order of adding. Searches may run during `add`."""

    def __init__(self, cue_folder: Path | None = None) -> None:
        self._store = CueStore(cue_folder)
        self._indexes = [CueIndex(table, self._store) for table in TABLES]
        self._adding = threading.RLock()
        self._numbers: dict[str, int] = {}
        self._clips: list[Clip] = []
        self._first_moments: dict[tuple[str, int], int] = {}
        self._clip_numbers, self._shots, self._is_edited = Column(np.int32), Column(np.int32), Column(np.bool_)
        self._embeddings, self._palettes = Column(np.int8), Column(np.int8)
        self._shot_embeddings, self._shot_spans = Column(np.int8), Column(np.float32)
        self._changes, self._allowed = 0, functools.lru_cache(4 * len(TABLES))(self._allow)

    def close(self) -> None:
        self._store.close()

    def __contains__(self, media_id: str | None) -> bool:
        return media_id in self._numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def kept(self, media: Media) -> Kept | None:
        return self._store.kept(media)

    def restore(self, kept: Iterable[Kept]) -> None:
        """Takes what `kept` gives, before anything is added. The rest of what was kept is erased."""
        batch, moments = [], 0
        for number, entry, _ in kept:
            batch.append((number, entry))
            if (moments := moments + len(entry.moments)) >= _MOMENTS_SHELVED_AT_ONCE:
                self._shelve(batch)
                batch, moments = [], 0
        if batch:
            self._shelve(batch)
        with suppress(SegueError):
            self.erase(self._store.media_ids() - self._numbers.keys())

    def add(self, media: Media, record: Record, memo: str = "") -> None:
        self.enter(*entry_and_details(media, record), memo)

    def enter(self, entry: Entry, details: tuple[Array, ...], memo: str) -> None:
        """Media that is here already is replaced. Its old rows stay in memory, and are never offered."""
        with self._adding:
            for index, rows in zip(self._indexes, entry.cues, strict=True):
                index.assign_cells(rows)
            self._shelve([(self._store.add(entry, details, memo), entry)])
            self.redraw_if_due()

    def redraw_if_due(self) -> None:
        """Searches are right without it, and only slower."""
        for index in self._indexes:
            with self._adding, suppress(SegueError):
                index.redraw_if_due()

    def remove(self, media_ids: Collection[str]) -> None:
        """Their rows stay in memory, like those of media that has been replaced."""
        with self._adding:
            for media_id in media_ids:
                self._numbers.pop(media_id, None)
            self._changes += 1

    def erase(self, media_ids: Collection[str]) -> None:
        """The cues of media that has been removed leave the disk."""
        with self._adding:
            self._store.erase(media_ids)

    def index(self, kind: Kind, side: Side) -> CueIndex:
        return self._indexes[table_of(kind, side).number]

    def allowed(self, kind: Kind, side: Side, media_ids: Iterable[str] | None) -> Allowed:
        """The index's rows for that media, or for any that has not been replaced."""
        return self._allowed(kind, side, None if media_ids is None else frozenset(media_ids), self._changes)

    def cues_of(self, clip: Clip, kind: Kind, side: Side) -> tuple[Integers, Array]:
        """Its rows in the index, and their codes. Both are empty if it has been removed or replaced meanwhile."""
        number, index = self._numbers.get(clip.media.id), self.index(kind, side)
        if number is None or self._clips[number] is not clip:
            return np.empty(0, np.intp), np.empty((0, index.table.width), np.int8)
        return index.run_of(number, side)

    def media_ids(self) -> list[str]:
        return list(self._numbers)

    def clips(self, media_ids: Iterable[str] | None = None) -> list[Clip]:
        """Of that media or of all, but for any that has been removed meanwhile."""
        return [self._clips[number] for number in self._numbers_of(media_ids)]

    def clip(self, media_id: str) -> Clip:
        return self._clips[self._numbers[media_id]]

    def moments_near(self, clip: Clip, frames: Integers) -> Integers:
        """-1 where the shot has none, or the clip is not the library's."""
        nearest, first = clip.moments_near(frames), self._first_moments.get((clip.media.id, clip.edition))
        return np.full_like(nearest, -1) if first is None else np.where(nearest < 0, -1, nearest + first)

    def moment_near(self, point: Point) -> int:
        return int(self.moments_near(point.clip, np.array([point.frame]))[0])

    def point(self, index: CueIndex, row: int) -> Point:
        return Point(self._clips[self._clip_numbers.rows[index.moments.rows[row]]], int(index.frames.rows[row]))

    def shots(self, moments: Integers) -> Integers:
        return self._shots.rows[moments]

    def shot_spans(self, moments: Integers) -> Floats:
        """Rows of a start and an end, in seconds."""
        return self._shot_spans.rows[self.shots(moments)]

    def in_one_clip(self, first: Integers, second: Integers) -> Flags:
        """Never where the first is -1."""
        return (self._clip_numbers.rows[first] == self._clip_numbers.rows[second]) & (first >= 0)

    def is_edited(self, moments: Integers) -> Flags:
        return self._is_edited.rows[moments]

    def setups(self, moments: Integers) -> Setups:
        return Setups(
            self._embeddings.rows[moments] * EMBEDDING_STEP,
            self._shot_embeddings.rows[self.shots(moments)] * EMBEDDING_STEP,
            self._palettes.rows[moments] * PALETTE_STEP,
        )

    def closeness(self, first: Integers, second: Integers) -> Floats:
        """As `Setups` gives it, but faster for many: pair by pair, or for one moment with each."""
        shots = self.shots(first), self.shots(second)
        return closeness_of(
            EMBEDDING_STEP**2 * _dots(self._embeddings.rows, first, second),
            EMBEDDING_STEP**2 * _dots(self._shot_embeddings.rows, *shots),
            PALETTE_STEP**2 * _dots(self._palettes.rows, first, second),
        )

    def _numbers_of(self, media_ids: Iterable[str] | None) -> list[int]:
        numbers = map(self._numbers.get, self.media_ids() if media_ids is None else media_ids)
        return [number for number in numbers if number is not None]

    def _allow(self, kind: Kind, side: Side, media_ids: frozenset[str] | None, _changes: int) -> Allowed:
        numbers = self._numbers_of(media_ids)
        wanted = np.zeros(max(numbers, default=-1) + 1, bool)
        wanted[numbers] = True
        return self.index(kind, side).allowed(side, wanted)

    def _shelve(self, stored: list[tuple[int, Entry]]) -> None:
        stored_numbers, entries = np.array([number for number, _ in stored]), [entry for _, entry in stored]
        numbers, counts = len(self._clips) + np.arange(len(entries)), [len(entry.moments) for entry in entries]
        first_moments = np.cumsum([len(self._shots.rows), *counts[:-1]])
        first_shots = np.cumsum([len(self._shot_spans.rows), *(len(entry.shots) for entry in entries[:-1])])
        moments, shots = joined([entry.moments for entry in entries]), joined([entry.shots for entry in entries])
        for entry, first in zip(entries, first_moments.tolist(), strict=True):
            self._first_moments[entry.clip.media.id, entry.clip.edition] = first
            self._clips.append(entry.clip)
        self._clip_numbers.append(np.repeat(numbers, counts))
        self._is_edited.append(np.repeat([entry.clip.is_edited for entry in entries], counts))
        self._embeddings.append(moments["embedding"])
        self._palettes.append(moments["palette"])
        self._shot_embeddings.append(shots["embedding"])
        self._shot_spans.append(shots["seconds"])
        # After what it points to, since a moment of -1 reads its last row.
        self._shots.append(moments["shot"] + np.repeat(first_shots, counts))
        for place, index in enumerate(self._indexes):
            index.add([entry.cues[place] for entry in entries], stored_numbers, first_moments)
        self._numbers.update(zip((entry.clip.media.id for entry in entries), numbers.tolist(), strict=True))
        self._changes += 1


def _dots(rows: Array, first: Integers, second: Integers) -> Floats:
    dots = np.empty(len(second), np.float32)
    for start in range(0, len(second), _ROWS_IN_CACHE):
        some = slice(start, start + _ROWS_IN_CACHE)
        ours = rows[first if len(first) == 1 else first[some]].astype(np.float32)
        dots[some] = np.vecdot(ours, rows[second[some]].astype(np.float32))
    return dots
