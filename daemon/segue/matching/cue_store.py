"""Entries and details on disk. They take seconds to work out for each hour, and the details would not fit in memory."""

import contextlib
import hashlib
import json
import logging
import shutil
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from segue.arrays import Array, Floats, Integers
from segue.errors import SegueError
from segue.library.catalogue import Media
from segue.matching.cue_tables import TABLES, Table
from segue.matching.entry import Entry

_PACKAGE = Path(__file__).parent.parent
_DAMAGED = "damaged"
# A detail's key is its clip's number, its table's, and its row among those.
_CLIP_SHIFT, _TABLE_SHIFT = 32, 28
_SCHEMA = """
    PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32768;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS clips (number INTEGER PRIMARY KEY, media_id TEXT UNIQUE, edition INTEGER);
    CREATE TABLE IF NOT EXISTS parts (key INTEGER PRIMARY KEY, rows BLOB);
    CREATE TABLE IF NOT EXISTS details (key INTEGER PRIMARY KEY, detail BLOB);
    CREATE TABLE IF NOT EXISTS cells (table_number INTEGER PRIMARY KEY, drawn_from INTEGER, centres BLOB);
"""
_FIRST_CUE_PART = 4
# One step and not one for each row, since every step may have to wait for another thread to give up Python's lock.
_DETAILS = """
    SELECT json_group_array(wanted.key), CAST(group_concat(detail, '') AS BLOB)
    FROM json_each(?) AS wanted CROSS JOIN details ON details.key = wanted.value
"""


class CueStore:
    """What it keeps is good only for the code that made it. What cannot be written to disk is held in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._lock, self._folder = threading.Lock(), folder
        self._databases = [*(_opened_in(folder) if folder else ()), _opened(":memory:")]
        listing = self._databases[0].execute("SELECT media_id, number, edition FROM clips")
        self._kept = {media_id: (number, edition) for media_id, number, edition in listing}
        self._last_number = max((number for number, _ in self._kept.values()), default=0)

    def close(self) -> None:
        with self._lock:
            for database in self._databases:
                database.close()

    def media_ids(self) -> set[str]:
        return set(self._kept)

    def kept(self, media: Media, edition: int) -> tuple[int, Entry] | None:
        """With its number."""
        number, kept_edition = self._kept.get(media.id, (0, None))
        if kept_edition == edition:
            with contextlib.suppress(SegueError, ValueError):
                return number, Entry.unpacked(media, edition, self._parts(number, 0, _FIRST_CUE_PART + len(TABLES)))
        return None

    def add(self, entry: Entry, details: Sequence[Array]) -> int:
        """Gives its number, which no other clip has had since the store was opened."""
        media_id, edition = entry.clip.media.id, entry.clip.edition
        self.remove([media_id])
        with self._lock:
            self._last_number = number = self._last_number + 1
            for database in self._databases:
                with self._writing(database):
                    database.execute("REPLACE INTO clips VALUES (?, ?, ?)", (number, media_id, edition))
                    database.executemany("INSERT INTO parts VALUES (?, ?)", enumerate(entry.packed(), _key(number)))
                    for table, rows in zip(TABLES, details, strict=True):
                        blobs = rows.view(f"V{rows.itemsize}").tolist()
                        database.executemany("INSERT INTO details VALUES (?, ?)", enumerate(blobs, _key(number, table)))
                    database.commit()
                    break
            self._kept[media_id] = number, edition
        return number

    def remove(self, media_ids: Collection[str]) -> None:
        with self._lock:
            numbers = [self._kept.pop(media_id)[0] for media_id in media_ids if media_id in self._kept]
            spans = [(_key(number), _key(number + 1) - 1) for number in numbers]
            for database in self._databases if numbers else ():
                with self._writing(database):
                    database.executemany("DELETE FROM clips WHERE number = ?", zip(numbers))
                    database.executemany("DELETE FROM parts WHERE key BETWEEN ? AND ?", spans)
                    database.executemany("DELETE FROM details WHERE key BETWEEN ? AND ?", spans)

    def cues(self, number: int, table: Table) -> Array:
        """None for a clip that has been removed."""
        return np.frombuffer(b"".join(self._parts(number, _FIRST_CUE_PART + table.number, 1)), table.row)

    def details(self, table: Table, numbers: Integers, rows: Integers) -> Array:
        """By clip, and row among that clip's. Those of a clip that has been removed meanwhile are zeros."""
        keys = json.dumps((_key(0, table) + (numbers.astype(np.int64) << _CLIP_SHIFT) + rows).tolist())
        details = np.zeros(len(rows), f"V{table.kind.detail.itemsize}")
        with self._reading():
            for database in self._databases:
                places, found = database.execute(_DETAILS, (keys,)).fetchone()
                details[places := json.loads(places)] = np.frombuffer(found or b"", details.dtype)
                if len(places) == len(rows):
                    break
        return details.view(table.kind.detail)

    def cells(self, table: Table) -> tuple[int, Floats] | None:
        """How many cues they were drawn from, and their centres."""
        query = "SELECT drawn_from, centres FROM cells WHERE table_number = ?"
        with contextlib.suppress(SegueError), self._reading():
            for count, centres in self._databases[0].execute(query, (table.number,)):
                return count, np.frombuffer(centres, np.float32).reshape(-1, table.width)
        return None

    def redraw(self, table: Table, count: int, centres: Floats, cues: Iterable[tuple[int, Array]]) -> bool:
        """`cues` are each clip's number and rows, in their new cells. False if they cannot be written."""
        parts = [(rows.tobytes(), _key(number) + _FIRST_CUE_PART + table.number) for number, rows in cues]
        with self._lock, self._writing(database := self._databases[0]):
            database.execute("REPLACE INTO cells VALUES (?, ?, ?)", (table.number, count, centres.tobytes()))
            database.executemany("UPDATE parts SET rows = ? WHERE key = ?", parts)
            database.commit()
            return True
        return False

    def _parts(self, number: int, first: int, count: int) -> list[bytes]:
        query, start = "SELECT rows FROM parts WHERE key >= ? AND key < ? ORDER BY key", _key(number) + first
        with self._reading():
            return [rows for database in self._databases for (rows,) in database.execute(query, (start, start + count))]

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, ValueError) as error:
            self._note(error)
            raise SegueError(
                f"The library's cues cannot be read ({error}). Check its drive, and run `segue stop`: "
                "damaged cues are worked out again when it next opens."
            ) from error

    @contextlib.contextmanager
    def _writing(self, database: sqlite3.Connection) -> Iterator[None]:
        """A failure is put right when the store is next opened."""
        try:
            with database:
                yield
        except sqlite3.DatabaseError as error:
            logging.warning("The library's cues cannot be written (%s).", error)
            self._note(error)

    def _note(self, error: Exception) -> None:
        """A drive that is full or away, or a store that has been closed, says nothing about the content."""
        if self._folder and not isinstance(error, sqlite3.OperationalError | sqlite3.ProgrammingError):
            with contextlib.suppress(OSError):
                (self._folder / _DAMAGED).touch()


def _key(number: int, table: Table = TABLES[0]) -> int:
    return number << _CLIP_SHIFT | table.number << _TABLE_SHIFT


def _opened_in(folder: Path) -> list[sqlite3.Connection]:
    """None if the disk is too full."""
    sources = sorted(path for name in ("analysis", "matching") for path in (_PACKAGE / name).glob("*.py"))
    sources += sorted((_PACKAGE / "analysis" / "weights").glob("subjects.*"))
    path = folder / f"{hashlib.sha256(b''.join(map(Path.read_bytes, sources))).hexdigest()[:16]}.sqlite"
    for is_afresh in ((folder / _DAMAGED).exists() or not path.exists(), True):
        if is_afresh:
            shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError, sqlite3.DatabaseError, UnicodeDecodeError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return [_opened(path)]
    return []


def _opened(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, check_same_thread=False)
    try:
        database.executescript(_SCHEMA)
        database.execute("SELECT * FROM clips").fetchall()
    except BaseException:
        database.close()
        raise
    return database
