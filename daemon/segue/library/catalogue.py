"""The library: which media has been analysed, where it lies, and where its arrays are."""

import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from segue.library.arrayfile import ArrayReader
from segue.library.bins import Bins
from segue.library.cache import Cache
from segue.library.database import open_database, remove_backups, scrub
from segue.library.failures import Failures
from segue.library.places import Place, Places
from segue.library.tables import Tables
from segue.media.info import MediaInfo
from segue.media.timecode import Clock, rate_text

_FACTS = "(rate, start_count, drop_frame, frames, width, height, seekable, defect)"


@dataclass(frozen=True)
class Media:
    id: str
    info: MediaInfo


class Library:
    """Safe to share between threads. Only the daemon that holds its lock may open one."""

    def __init__(self, folder: Path) -> None:
        scripts = "schema.sql", "bins.sql", "twins_and_failures.sql"
        self._tables = Tables(open_database(folder / "catalogue.sqlite", *scripts, is_rebuildable=True))
        self.folder, self._arrays, self._drafts = folder, folder / "arrays", folder / "drafts"
        self._arrays.mkdir(mode=0o700, exist_ok=True)
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._drafts.mkdir(mode=0o700, exist_ok=True)
        self.places, self.failures = Places(self._tables), Failures(self._tables)
        self.scans, self.tracing = Cache(folder / "scans"), Cache(folder / "tracing")
        self.bins = Bins(self._tables, folder / "watching.json")

    def close(self) -> None:
        self._tables.close()

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A place to write arrays, which vanish unless they are given to `add`."""
        path = self._drafts / f"{uuid.uuid4().hex}.npz"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def add(self, media: Media, draft: Path, makers: Mapping[str, str]) -> None:
        """The arrays go into place first, so that a crash never leaves a row without them."""
        self._arrays.mkdir(mode=0o700, exist_ok=True)
        if self.array_file(media.id).exists():
            self.tracing.remove([media.id])
        draft.replace(self.array_file(media.id))
        info, clock = media.info, media.info.clock
        timing = (rate_text(clock.rate), clock.start_count, clock.drop_frame, info.frames)
        facts = (*timing, info.width, info.height, info.seekable, info.defect)
        marks = ", ".join("?" * len(facts))
        with self._tables.transaction() as database:
            database.execute(
                f"INSERT INTO media VALUES (?, {marks}) ON CONFLICT (id) DO UPDATE SET {_FACTS} = ({marks})",
                (media.id, *facts, *facts),
            )
            database.execute("DELETE FROM arrays WHERE media_id = ?", (media.id,))
            database.executemany("INSERT INTO arrays VALUES (?, ?, ?)", [(media.id, *one) for one in makers.items()])

    def place(self, places: Collection[Place]) -> None:
        if places:
            self.places.add(places)
            self.failures.remove([place.path for place in places])

    def remove(self, media_ids: Collection[str]) -> None:
        """The arrays go first, so that after a crash they can still be found by their paths, and removed."""
        self.tracing.remove(media_ids)
        for media_id in media_ids:
            self.array_file(media_id).unlink(missing_ok=True)
        with self._tables.lock:
            with self._tables.transaction() as database:
                database.executemany("DELETE FROM media WHERE id = ?", zip(media_ids))
            self.places.remove([place for media_id in media_ids for place in self.places.of(media_id)])

    def strays(self) -> set[str]:
        """Arrays whose path is not known, after a crash or the loss of the catalogue."""
        return {path.stem for path in self._arrays.glob("*.npz") if not self.places.of(path.stem)}

    def scrub(self) -> None:
        """Leaves no trace of what has been removed."""
        remove_backups(self.folder)
        with self._tables.transaction() as database:
            scrub(database)

    def arrays(self, media_id: str) -> ArrayReader:
        return ArrayReader(self.array_file(media_id))

    def array_file(self, media_id: str) -> Path:
        return self._arrays / f"{media_id}.npz"

    def makers(self, media_id: str) -> dict[str, str]:
        return dict(self._tables.query("SELECT name, maker FROM arrays WHERE media_id = ?", (media_id,)))

    def all_media(self) -> list[Media]:
        rows = self._tables.query("SELECT * FROM media ORDER BY rowid")
        return [
            Media(id_, MediaInfo(Clock(Fraction(rate), start, bool(drop)), frames, across, down, bool(seeks), defect))
            for id_, rate, start, drop, frames, across, down, seeks, defect in rows
        ]
