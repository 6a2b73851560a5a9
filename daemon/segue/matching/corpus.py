"""Every moment of the library, held in memory for searching."""

import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from segue.analysis.record import Record
from segue.arrays import Array, Flags, Integers
from segue.library.catalogue import Media
from segue.matching.clip import Clip
from segue.matching.column import Column
from segue.matching.kind import Kind, Side, unit_rows
from segue.matching.kinds import KINDS
from segue.matching.recall import CueIndex

# The cosine between backbone embeddings from which two moments, or two shots, show one set-up.
_SAME_SETUP = 0.72

OpenRecord = Callable[[str], AbstractContextManager[Record]]


@dataclass(frozen=True)
class Point:
    clip: Clip
    frame: int


class Corpus:
    """Moments and shots are numbered across all clips, in the order of adding. Searches may run during `add`."""

    def __init__(self) -> None:
        self.indexes = {name: CueIndex(kind.dimensions) for name, kind in KINDS.items()}
        """Of the moments that can be cut to."""
        self._outgoing: dict[str, tuple[CueIndex, int]] = {}
        self._catching_up = threading.Lock()
        self._adding = threading.Lock()
        self._numbers: dict[str, int] = {}
        self._clips: list[Clip] = []
        self._first_moments: list[int] = []
        self._clip_numbers, self._shots = Column(np.int32), Column(np.int32)
        self._embeddings, self._shot_embeddings = Column(np.float16), Column(np.float16)

    def __contains__(self, media_id: str | None) -> bool:
        return media_id in self._numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, media: Media, record: Record) -> None:
        clip = Clip.read(media, record)
        embeddings = record.rows("embeddings")
        _, starts, shots = np.unique(clip.shots_of(clip.moment_frames), return_index=True, return_inverse=True)
        incoming = clip.incoming_moments()
        cues = {
            name: kind.cues(clip, record, clip.moment_frames[incoming], Side.INCOMING) for name, kind in KINDS.items()
        }
        with self._adding:
            number, first = len(self._clips), len(self._shots.rows)
            self._clips.append(clip)
            self._first_moments.append(first)
            self._clip_numbers.append(np.full(len(shots), number))
            self._shots.append(shots + len(self._shot_embeddings.rows))
            self._embeddings.append(embeddings)
            self._shot_embeddings.append(unit_rows(np.add.reduceat(embeddings.astype(np.float32), starts)))
            for name, index in self.indexes.items():
                index.add(first + incoming[cues[name].positions], cues[name])
            self._numbers[media.id] = number

    def outgoing_index(self, kind: Kind, open_record: OpenRecord) -> CueIndex:
        """Of the moments that can be cut from. Few searches want it, so it is made, and kept up, when one does."""
        with self._catching_up:
            index, done = self._outgoing.get(kind.name) or (CueIndex(kind.dimensions), 0)
            for clip in self._clips[done : len(self)]:
                moments = clip.outgoing_moments()
                with open_record(clip.media.id) as record:
                    cues = kind.cues(clip, record, clip.outgoing_frames[moments], Side.OUTGOING)
                index.add(self.first_moment(clip) + moments[cues.positions], cues)
                self._outgoing[kind.name] = index, (done := done + 1)
            return index

    def media_ids(self) -> list[str]:
        return list(self._numbers)

    def clip(self, media_id: str) -> Clip:
        return self._clips[self._numbers[media_id]]

    def first_moment(self, clip: Clip) -> int:
        return self._first_moments[self._numbers[clip.media.id]]

    def moment_near(self, point: Point) -> int:
        """-1 if its shot has none."""
        (nearest,) = point.clip.moments_near(np.array([point.frame])).tolist()
        return nearest if nearest < 0 else self.first_moment(point.clip) + nearest

    def point(self, moment: int, side: Side = Side.INCOMING) -> Point:
        number = self._clip_numbers.rows[moment]
        clip = self._clips[number]
        frames = clip.moment_frames if side is Side.INCOMING else clip.outgoing_frames
        return Point(clip, int(frames[moment - self._first_moments[number]]))

    def shots(self, moments: Integers) -> Integers:
        return self._shots.rows[moments]

    def belong_to(self, moments: Integers, media_ids: Iterable[str]) -> Flags:
        wanted = np.zeros(len(self._clips), bool)
        wanted[[self._numbers[media_id] for media_id in media_ids]] = True
        return wanted[self._clip_numbers.rows[moments]]

    def shows(self, embedding: Array, moments: Integers) -> Flags:
        """Which of `moments` are of the set-up in a picture from outside the library."""
        return self._embeddings.rows[moments].astype(np.float32) @ embedding.astype(np.float32) >= _SAME_SETUP

    def same_setup(self, moment: int, others: Integers) -> Flags:
        """Which of `others` are near-duplicates of `moment`: its own shot, a copy of it, or another take."""
        both = np.append(others, moment).astype(np.intp)
        moments = self._embeddings.rows[both].astype(np.float32)
        shots = self._shot_embeddings.rows[self.shots(both)].astype(np.float32)
        return (moments[:-1] @ moments[-1] >= _SAME_SETUP) | (shots[:-1] @ shots[-1] >= _SAME_SETUP)
