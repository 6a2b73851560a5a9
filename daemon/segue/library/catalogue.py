"""The library: which media has been analysed, where it lies, and where its arrays are."""

import shutil
import sqlite3
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from pathlib import Path
from typing import Any

from segue.library.arrayfile import ArrayReader
from segue.library.database import open_database
from segue.media.identity import Stamp
from segue.media.info import MediaInfo
from segue.media.timecode import Clock, rate_text


@dataclass(frozen=True)
class Media:
    id: str
    info: MediaInfo


class Presence(IntEnum):
    ONLINE = 0
    CHANGED = 1
    """The file has been written to since, so nothing says what it holds."""
    OFFLINE = 2


@dataclass(frozen=True)
class Location:
    path: Path
    presence: Presence

    @property
    def is_offline(self) -> bool:
        return self.presence is not Presence.ONLINE


class Library:
    """Safe to share between threads. Only the daemon that holds the home's lock may open one."""

    def __init__(self, folder: Path) -> None:
        self._arrays, self._drafts = folder / "arrays", folder / "drafts"
        self._arrays.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = threading.Lock()
        self._database = open_database(folder / "catalogue.sqlite", "schema.sql", "bins.sql")
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._drafts.mkdir(mode=0o700, exist_ok=True)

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
        draft.replace(self._array_file(media.id))
        info, clock = media.info, media.info.clock
        timing = (rate_text(clock.rate), clock.start_count, clock.drop_frame, info.frames)
        with self._transaction() as database:
            database.execute(
                "INSERT INTO media VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
                "(rate, start_count, drop_frame, frames, width, height, seekable, defect) = (?, ?, ?, ?, ?, ?, ?, ?)",
                (media.id, *(*timing, info.width, info.height, info.seekable, info.defect) * 2),
            )
            database.execute("DELETE FROM arrays WHERE media_id = ?", (media.id,))
            database.executemany("INSERT INTO arrays VALUES (?, ?, ?)", [(media.id, *one) for one in makers.items()])

    def arrays(self, media_id: str) -> ArrayReader:
        return ArrayReader(self._array_file(media_id))

    def makers(self, media_id: str) -> dict[str, str]:
        return dict(self._query("SELECT name, maker FROM arrays WHERE media_id = ?", (media_id,)))

    def all_media(self) -> list[Media]:
        rows = self._query("SELECT * FROM media ORDER BY rowid")
        return [
            Media(
                id_, MediaInfo(Clock(Fraction(rate), start, bool(drop)), frames, width, height, bool(seekable), defect)
            )
            for id_, rate, start, drop, frames, width, height, seekable, defect in rows
        ]

    def place(self, media_id: str, path: Path, stamp: Stamp, fingerprint: str) -> None:
        with self._transaction() as database:
            row = (str(path), media_id, stamp.size, stamp.modified_ns, fingerprint)
            database.execute("REPLACE INTO locations VALUES (?, ?, ?, ?, ?)", row)

    def id_at(self, path: Path, stamp: Stamp) -> str | None:
        statement = "SELECT media_id FROM locations WHERE path = ? AND size = ? AND modified_ns = ? ORDER BY rowid DESC"
        rows = self._query(statement, (str(path), stamp.size, stamp.modified_ns))
        return rows[0][0] if rows else None

    def id_with_fingerprint(self, fingerprint: str) -> str | None:
        rows = self._query("SELECT media_id FROM locations WHERE fingerprint = ?", (fingerprint,))
        return rows[0][0] if rows else None

    def last_seen(self) -> dict[str, str]:
        """Every path that has been indexed, and the media that it held last. It does not look at the disk."""
        return dict(self._query("SELECT path, media_id FROM locations ORDER BY rowid"))

    def copies(self, media_id: str) -> list[Path]:
        """Every path at which it has been seen. It does not look at the disk."""
        return [Path(name) for (name,) in self._query("SELECT path FROM locations WHERE media_id = ?", (media_id,))]

    def add_bin(self, folder: Path) -> None:
        with self._transaction() as database:
            database.execute("INSERT OR IGNORE INTO bins VALUES (?)", (str(folder),))

    def bins(self) -> set[Path]:
        return {Path(name) for (name,) in self._query("SELECT path FROM bins")}

    def stamps(self) -> set[Stamp]:
        return {Stamp(*row) for row in self._query("SELECT size, modified_ns FROM locations")}

    def locate(self, media_id: str, preferred: Path | None = None) -> Location | None:
        """The media's best place; None if each of its places is known to hold other media now."""
        found = []
        for (name,) in self._query("SELECT path FROM locations WHERE media_id = ? ORDER BY rowid DESC", (media_id,)):
            try:
                holder = self.id_at(Path(name), Stamp.of(Path(name)))
            except OSError:
                found.append(Location(Path(name), Presence.OFFLINE))
                continue
            if holder in (media_id, None):
                found.append(Location(Path(name), Presence.ONLINE if holder else Presence.CHANGED))
        return min(found, key=lambda location: (location.presence, location.path != preferred), default=None)

    def _array_file(self, media_id: str) -> Path:
        return self._arrays / f"{media_id}.npz"

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            yield self._database

    def _query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self._transaction() as database:
            return database.execute(statement, values).fetchall()
