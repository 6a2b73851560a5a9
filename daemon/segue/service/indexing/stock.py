"""The media that can be searched: the catalogue's, less what other makers made and what is damaged."""

import itertools
import json
import logging
import threading
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

from segue.analysis.grade import Grade, lut_digest
from segue.analysis.record import are_current
from segue.errors import SegueError
from segue.library.arrayfile import ArrayReader
from segue.library.catalogue import Library, Media
from segue.library.label import Label
from segue.library.shot_store import ShotStore
from segue.matching.corpus import Corpus
from segue.matching.cue_store import Kept
from segue.media.identity import Stamp


class DamagedError(SegueError):
    """Its media has just been set aside, so the same call may succeed now."""


class Grading(NamedTuple):
    flatness: float
    lut: str | None
    """The digest of the one that it was analysed with."""


class Stock:
    def __init__(self, library: Library, corpus: Corpus) -> None:
        self._library, self._corpus = library, corpus
        self.shots = ShotStore(library.folder / "shots", corpus.__contains__)
        self.gradings: dict[str, Grading] = {}
        self.damaged: set[str] = set()
        self.outdated: set[str] = set()
        """Made by other models or methods."""
        self.on_damage: Callable[[], object] = lambda: None

    def load(self, closing: threading.Event) -> None:
        unkept: list[Media] = []
        self._corpus.restore(self._kept(unkept))
        for media in itertools.takewhile(lambda _: not closing.is_set(), unkept):
            try:
                self._shelve(media)
            except Exception:
                self._set_aside(media.id)

    def add(self, media: Media, draft: Path) -> None:
        self._library.add(media, draft, Label.read(draft).makers)
        self._shelve(media)
        self.damaged.discard(media.id)
        self.outdated.discard(media.id)

    def remove(self, media_ids: Collection[str]) -> None:
        self._corpus.remove(media_ids)
        for media_id in media_ids:
            self.shots.remove(media_id)
            self.gradings.pop(media_id, None)
            self.damaged.discard(media_id)
            self.outdated.discard(media_id)
        self._library.remove(media_ids)
        self._corpus.erase(media_ids)  # it needs some free space, which the arrays have just left

    @contextmanager
    def arrays(self, media_id: str) -> Iterator[ArrayReader]:
        """Damage shows only in the rows that are read, and in many ways, so any failure has the whole file checked."""
        try:
            with self._library.arrays(media_id) as record:
                yield record
        except Exception as error:
            if isinstance(error, SegueError) or _is_sound(self._library.array_file(media_id)):
                raise
            if media_id in self._corpus:
                self._set_aside(media_id)
            raise DamagedError("A clip's analysis is damaged, and is being made again. Search again.") from error

    def _kept(self, unkept: list[Media]) -> Iterator[Kept]:
        """`unkept` is given the media whose cues have to be worked out."""
        for media in self._library.all_media():
            if not are_current(self._library.makers(media.id)):
                self.outdated.add(media.id)
            elif (kept := self._corpus.kept(media)) and (grading := self._grading_if_current(kept)):
                self.gradings[media.id] = grading
                yield kept
            else:
                unkept.append(media)

    def _grading_if_current(self, kept: Kept) -> Grading | None:
        """Arrays that have not been touched are not opened. What is wrong with others is met again on reading them."""
        clip = kept.entry.clip
        with suppress(Exception):
            stamp, grading = json.loads(kept.memo)
            if Stamp(*stamp) == Stamp.of_status(self._library.array_file(clip.media.id).stat()):
                return Grading(*grading)
            with self._library.arrays(clip.media.id) as record:
                return Grading(*grading) if record.edition == clip.edition else None
        return None

    def _shelve(self, media: Media) -> None:
        with self._library.arrays(media.id) as record:
            self.gradings[media.id] = grading = _grading(record)
            self._corpus.add(media, record, memo_of(self._library.array_file(media.id), grading))

    def _set_aside(self, media_id: str) -> None:
        logging.exception("The arrays of %s are damaged, and will be made again from its file.", media_id)
        self._corpus.remove([media_id])
        self.damaged.add(media_id)
        self.on_damage()


def memo_of(arrays: Path, grading: Grading) -> str:
    return json.dumps([astuple(Stamp.of_status(arrays.stat())), grading])


def _grading(record: ArrayReader) -> Grading:
    grade = Grade.read(record)
    return Grading(grade.flatness, lut_digest(grade.lut) if grade.lut else None)


def _is_sound(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except Exception:
        return False
