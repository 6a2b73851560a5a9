"""Every moment of the library, held in memory for searching."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from segue.analysis.record import Record
from segue.arrays import Flags, Floats, Integers, unit_rows
from segue.library.catalogue import Media
from segue.matching.clip import Clip, Point, Side
from segue.matching.column import Column
from segue.matching.cue_store import CueStore
from segue.matching.kind import Kind
from segue.matching.kinds import KINDS
from segue.matching.recall import CueIndex
from segue.matching.reel import Reel
from segue.matching.setups import Setups

# Bytes take half the room of float16, and widen ten times as fast.
_EMBEDDING_STEP, _PALETTE_STEP = np.float32(1 / 400), np.float32(1 / 127)

OpenRecord = Callable[[str], AbstractContextManager[Record]]


class Corpus:
    """Moments and shots are numbered across all clips, in the order of adding. Searches may run during `add`."""

    def __init__(self, cue_folder: Path | None = None) -> None:
        self.store = CueStore(cue_folder)
        self._incoming = {name: CueIndex(kind) for name, kind in KINDS.items()}
        self._outgoing: dict[str, tuple[CueIndex, set[Clip]]] = {
            name: (CueIndex(kind), set()) for name, kind in KINDS.items()
        }
        self._catching_up = threading.RLock()
        self._adding = threading.Lock()
        self._numbers: dict[str, int] = {}
        self._clips: list[Clip] = []
        self._first_moments: dict[tuple[str, int], int] = {}
        self._clip_numbers, self._shots, self._is_edited = Column(np.int32), Column(np.int32), Column(np.bool_)
        self._embeddings, self._palettes = Column(np.int8), Column(np.int8)
        self._shot_embeddings, self._shot_spans = Column(np.int8), Column(np.float32)

    def __contains__(self, media_id: str | None) -> bool:
        return media_id in self._numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, media: Media, record: Record) -> None:
        """Media that is here already is replaced. Its old rows stay, and are never offered."""
        clip, rate = Clip.read(media, record), float(media.info.clock.rate)
        embeddings = record.rows("embeddings")
        palettes = record.rows("palettes")
        own_shots, starts, shots = np.unique(clip.shots_of(clip.moment_frames), return_index=True, return_inverse=True)
        cues = {name: self.store.cues(kind, Reel(clip, record), Side.INCOMING) for name, kind in KINDS.items()}
        with self._adding:
            number, first, first_shot = len(self._clips), len(self._shots.rows), len(self._shot_spans.rows)
            self._first_moments[media.id, clip.edition] = first
            self._clips.append(clip)
            self._clip_numbers.append(np.full(len(shots), number))
            self._is_edited.append(np.full(len(shots), clip.is_edited))
            self._embeddings.append(_packed(embeddings, _EMBEDDING_STEP))
            self._palettes.append(_packed(palettes, _PALETTE_STEP))
            self._shot_embeddings.append(
                _packed(unit_rows(np.add.reduceat(embeddings.astype(np.float32), starts)), _EMBEDDING_STEP)
            )
            self._shot_spans.append(clip.shot_edges[own_shots[:, None] + (0, 1)] / rate)
            self._shots.append(shots + first_shot)  # after what it points to, since a moment of -1 reads its last row
            for name, index in self._incoming.items():
                index.add(self.moments_near(clip, cues[name]["frame"]), cues[name])
            self._numbers[media.id] = number

    def remove(self, media_id: str) -> None:
        """Its cues leave the disk. Its rows stay in memory, like those of media that has been replaced."""
        with self._catching_up:
            self._numbers.pop(media_id, None)
            self.store.remove(media_id)

    def index(
        self, kind: Kind, side: Side, open_record: OpenRecord, media_ids: Iterable[str] | None = None
    ) -> CueIndex:
        """With at least that media's cues. Few searches want the outgoing ones, so those are added when one does."""
        if side is Side.INCOMING:
            return self._incoming[kind.name]
        index, added = self._outgoing[kind.name]
        for clip in self.clips(media_ids):
            with self._catching_up:
                if clip in added or clip.media.id not in self:
                    continue
                try:
                    with open_record(clip.media.id) as record:
                        cues = self.store.cues(kind, Reel(clip, record), side)
                except Exception:
                    logging.exception("The arrays of %s cannot be read, so it is not offered.", clip.media.id)
                else:
                    index.add(self.moments_near(clip, cues["frame"]), cues)
                added.add(clip)
        return index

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

    def offered(self, moments: Integers, media_ids: Iterable[str] | None) -> Flags | None:
        """Which belong to that media, or to any that has not been replaced. None if that is all of them."""
        if media_ids is None and len(self._clips) == len(self):
            return None
        numbers = self._numbers_of(media_ids)
        wanted = np.zeros(len(self._clips), bool)
        wanted[numbers] = True
        return wanted[self._clip_numbers.rows[moments]]

    def setups(self, moments: Integers) -> Setups:
        return Setups(
            self._embeddings.rows[moments] * _EMBEDDING_STEP,
            self._shot_embeddings.rows[self.shots(moments)] * _EMBEDDING_STEP,
            self._palettes.rows[moments] * _PALETTE_STEP,
        )

    def _numbers_of(self, media_ids: Iterable[str] | None) -> list[int]:
        numbers = map(self._numbers.get, self.media_ids() if media_ids is None else media_ids)
        return [number for number in numbers if number is not None]


def _packed(rows: Floats, step: np.float32) -> Floats:
    return np.round(rows / step).clip(-127, 127)
