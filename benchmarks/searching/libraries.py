"""Growing a library by two-minute films, with their cues worked out."""

import contextlib
import dataclasses
import multiprocessing
import os
import threading
from pathlib import Path

import numpy as np

from benchmarks.growing import SHOT_SECONDS, Shot, catalogue_film, film_id, real_shots, shuffled, write_film
from segue.arrays import Array
from segue.library.arrayfile import ArrayReader
from segue.library.catalogue import Library, Media
from segue.matching.corpus import Corpus
from segue.matching.cue_store import CueStore
from segue.matching.cue_tables import TABLES
from segue.matching.entry import Entry, entry_and_details
from segue.service.indexing.stock import Grading, Stock, memo_of

FEATURE_SHOTS = 2000
FILMS_AN_HOUR = 30
# Past so many hours, films repeat.
MOST_HOURS_MADE = 100
_FEATURE = 10**6

_shots: list[Shot] = []


def seed_shots(libraries: list[Path]) -> list[Shot]:
    shots = []
    for folder in libraries:
        with contextlib.closing(Library(folder)) as library:
            shots += real_shots(library)
    return shots


class Grower:
    """The library's daemon must be stopped."""

    def __init__(self, folder: Path, shots: list[Shot]) -> None:
        self.library, self.corpus, self._shots = Library(folder), Corpus(folder / "cues"), shots
        Stock(self.library, self.corpus).load(threading.Event())
        self.corpus.redraw_if_due()

    def close(self) -> None:
        self.corpus.close()
        self.library.close()

    def feature(self) -> Path:
        self._make([_FEATURE])
        return Path(self.library.places.of(film_id(_FEATURE))[0].path)

    def grow_to(self, hours: int) -> None:
        made = FILMS_AN_HOUR * min(hours, MOST_HOURS_MADE)
        self._make(list(range(made)))
        with contextlib.closing(CueStore(self.library.folder / "cues")) as store:
            for number in range(made, FILMS_AN_HOUR * hours):
                if film_id(number) not in self.corpus:
                    self._repeat(store, self.corpus.clip(film_id(number % made)).media, number)

    def _make(self, numbers: list[int]) -> None:
        drafts = self.library.folder / "drafts"
        jobs = [(number, drafts / f"{number}.npz") for number in numbers if film_id(number) not in self.corpus]
        if not jobs:
            return
        with multiprocessing.get_context("spawn").Pool(initializer=_keep, initargs=[self._shots]) as pool:
            for (number, draft), (entry, details) in zip(jobs, pool.imap(_made, jobs), strict=True):
                self._enter(entry, details, draft, number)

    def _enter(self, entry: Entry, details: tuple[Array, ...], draft: Path, number: int) -> None:
        memo = memo_of(draft, Grading(0, None))
        catalogue_film(self.library, entry.clip.media, draft, number)
        self.corpus.enter(entry, details, memo)

    def _repeat(self, store: CueStore, original: Media, number: int) -> None:
        """With the same details, but as other set-ups, and elsewhere in the index."""
        media, random = dataclasses.replace(original, id=film_id(number)), np.random.default_rng(number)
        kept = store.kept(original)
        assert kept
        stored, entry, _ = kept
        moments, shots, cues = entry.moments.copy(), entry.shots.copy(), tuple(rows.copy() for rows in entry.cues)
        signs = random.choice(np.array((-1, 1), np.int8), 384)
        moments["embedding"] *= signs
        shots["embedding"] *= signs
        for rows in cues:
            rows["code"] = (rows["code"] + random.integers(-1, 2, rows["code"].shape, np.int16)).clip(-127, 127)
        details = [
            store.details(table, np.full(len(rows), stored), np.arange(len(rows)))
            for table, rows in zip(TABLES, cues, strict=True)
        ]
        with self.library.draft() as draft:
            os.link(self.library.array_file(original.id), draft)
            repeated = Entry(dataclasses.replace(entry.clip, media=media), moments, shots, cues)
            self._enter(repeated, tuple(details), draft, number)


def _keep(shots: list[Shot]) -> None:
    _shots[:] = shots


def _made(job: tuple[int, Path]) -> tuple[Entry, tuple[Array, ...]]:
    number, draft = job
    seconds = FEATURE_SHOTS * SHOT_SECONDS if number == _FEATURE else 3600 // FILMS_AN_HOUR
    media = write_film(shuffled(_shots, seconds, np.random.default_rng(number)), number, draft)
    with ArrayReader(draft) as record:
        return entry_and_details(media, record)
