"""Entries and details on disk. They take seconds to work out for each hour, and the details would not fit in memory."""

import binascii
import contextlib
import hashlib
import itertools
import json
import logging
import shutil
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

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
    CREATE TABLE IF NOT EXISTS clips (number INTEGER PRIMARY KEY, media_id TEXT UNIQUE, edition INTEGER, memo TEXT);
    CREATE TABLE IF NOT EXISTS parts (key INTEGER PRIMARY KEY, crc INTEGER, rows BLOB);
    CREATE TABLE IF NOT EXISTS details (key INTEGER PRIMARY KEY, byte_sum INTEGER, detail BLOB);
    CREATE TABLE IF NOT EXISTS cells (table_number INTEGER PRIMARY KEY, drawn_from INTEGER, crc INTEGER, centres BLOB);
"""
_FIRST_CUE_PART = 4
# One step and not one for each row, since every step may have to wait for another thread to give up Python's lock.
# In hex, since older releases of SQLite end such a text at its first zero.
_DETAILS = """
    SELECT json_group_array(wanted.key), total(byte_sum), group_concat(hex(detail), '')
    FROM json_each(?) AS wanted CROSS JOIN details ON details.key = wanted.value
"""


class Kept(NamedTuple):
    number: int
    entry: Entry
    memo: str
    """Whatever was added with it."""


class CueStore:
    """What it keeps is good only for the code that made it. What cannot be written to disk is held in memory.

    One thread may read while another writes, so that a long clip holds up no search.
    """

    def __init__(self, folder: Path | None) -> None:
        self._read_lock, self._write_lock, self._folder = threading.Lock(), threading.Lock(), folder
        self._databases = [*(_opened_in(folder) if folder else ()), _opened(":memory:")]
        listing = self._databases[0].execute("SELECT media_id, number, edition, memo FROM clips")
        self._kept = {media_id: rest for media_id, *rest in listing}
        self._last_number = max((number for number, *_ in self._kept.values()), default=0)
        self._gone: set[int] = set()

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            for database in self._databases:
                database.close()

    def media_ids(self) -> set[str]:
        """That it held when it was opened."""
        return set(self._kept)

    def kept(self, media: Media) -> Kept | None:
        """If it was there on opening, and is whole. Its arrays may have changed since."""
        with contextlib.suppress(KeyError, sqlite3.DatabaseError, ValueError), self._read_lock:
            number, edition, memo = self._kept[media.id]
            parts = self._parts(number, 0, _FIRST_CUE_PART + len(TABLES))
            return Kept(number, Entry.unpacked(media, edition, parts), memo)
        return None

    def add(self, entry: Entry, details: Sequence[Array], memo: str) -> int:
        """Gives its number, which no other clip has had since the store was opened."""
        self._last_number = number = self._last_number + 1
        clip = entry.clip
        parts = [(key, zlib.crc32(rows), rows) for key, rows in enumerate(entry.packed(), _key(number))]
        for database in self._databases:
            with contextlib.suppress(SegueError), self._writing(database):
                self._delete(database, clip.media.id)
                database.execute("INSERT INTO clips VALUES (?, ?, ?, ?)", (number, clip.media.id, clip.edition, memo))
                database.executemany("INSERT INTO parts VALUES (?, ?, ?)", parts)
                for table, rows in zip(TABLES, details, strict=True):
                    blobs = rows.view(f"V{rows.itemsize}")
                    values = zip(itertools.count(_key(number, table)), _byte_sums(blobs).tolist(), blobs.tolist())
                    database.executemany("INSERT INTO details VALUES (?, ?, ?)", values)
                database.commit()
                break
        return number

    def erase(self, media_ids: Collection[str]) -> None:
        """One at a time, since each needs as much free space as it takes. The cells go too: a centre may be one cue."""
        for media_id, database in itertools.product(media_ids, self._databases):
            with self._writing(database):
                if self._delete(database, media_id):
                    database.execute("DELETE FROM cells")

    def cues(self, number: int, table: Table) -> Array:
        """Empty for a clip that has been erased or replaced."""
        with self._reading():
            parts = self._parts(number, _FIRST_CUE_PART + table.number, 1)
            if not parts and number not in self._gone:
                raise ValueError("some are missing")
            return np.frombuffer(b"".join(parts), table.row)

    def details(self, table: Table, numbers: Integers, rows: Integers) -> Array:
        """By clip, and row among that clip's. Those of a clip that has been erased or replaced meanwhile are zeros."""
        keys = json.dumps((_key(0, table) + (numbers.astype(np.int64) << _CLIP_SHIFT) + rows).tolist())
        details, is_missing = np.zeros(len(rows), f"V{table.kind.detail.itemsize}"), np.ones(len(rows), bool)
        with self._reading():
            for database in self._databases:
                if is_missing.any():
                    listing, byte_sum, text = database.execute(_DETAILS, (keys,)).fetchone()
                    found = np.frombuffer(binascii.unhexlify(text or ""), details.dtype)
                    places = np.array(json.loads(listing), np.intp)
                    details[places], is_missing[places] = found, False
                    if _byte_sums(found).sum() != byte_sum:
                        raise ValueError("some have changed")
            if not self._gone.issuperset(numbers[is_missing].tolist()):
                raise ValueError("some are missing")
        return details.view(table.kind.detail)

    def cells(self, table: Table) -> tuple[int, Floats] | None:
        """How many cues they were drawn from, and their centres."""
        query = "SELECT drawn_from, crc, centres FROM cells WHERE table_number = ?"
        with contextlib.suppress(SegueError), self._reading():
            for count, crc, centres in self._databases[0].execute(query, (table.number,)).fetchall():
                return count, np.frombuffer(_checked(crc, centres), np.float32).reshape(-1, table.width)
        return None

    def redraw(self, table: Table, count: int, centres: Floats, cues: Iterable[tuple[int, Array]]) -> None:
        """`cues` are each clip's number and rows, in their new cells."""
        blobs = ((_key(number) + _FIRST_CUE_PART + table.number, rows.tobytes()) for number, rows in cues)
        cells = table.number, count, zlib.crc32(packed := centres.tobytes()), packed
        with self._writing(database := self._databases[0]):
            database.execute("REPLACE INTO cells VALUES (?, ?, ?, ?)", cells)
            parts = ((zlib.crc32(rows), rows, key) for key, rows in blobs)
            database.executemany("UPDATE parts SET crc = ?, rows = ? WHERE key = ?", parts)

    def _parts(self, number: int, first: int, count: int) -> list[bytes]:
        query, start = "SELECT crc, rows FROM parts WHERE key >= ? AND key < ? ORDER BY key", _key(number) + first
        found = (database.execute(query, (start, start + count)).fetchall() for database in self._databases)
        return list(itertools.starmap(_checked, next(filter(None, found), [])))

    def _delete(self, database: sqlite3.Connection, media_id: str) -> bool:
        """Whether it was there."""
        for (number,) in database.execute("SELECT number FROM clips WHERE media_id = ?", (media_id,)).fetchall():
            self._gone.add(number)
            database.execute("DELETE FROM clips WHERE number = ?", (number,))
            for table in ("parts", "details"):
                database.execute(f"DELETE FROM {table} WHERE key >= ? AND key < ?", (_key(number), _key(number + 1)))
            return True
        return False

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        with self._read_lock, self._plain_errors("read"):
            yield

    @contextlib.contextmanager
    def _writing(self, database: sqlite3.Connection) -> Iterator[None]:
        with self._write_lock, self._plain_errors("written"), database:
            yield

    @contextlib.contextmanager
    def _plain_errors(self, done: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, ValueError) as error:
            logging.warning("The library's cues cannot be %s (%s).", done, error)
            if self._folder and _is_damage(error):
                with contextlib.suppress(OSError):
                    (self._folder / _DAMAGED).touch()
            raise SegueError(
                f"The library's cues cannot be {done} ({error}). Check its drive and the free space, and run "
                "`segue stop`: they are put right when it next opens."
            ) from error


def _key(number: int, table: Table = TABLES[0]) -> int:
    return number << _CLIP_SHIFT | table.number << _TABLE_SHIFT


def _byte_sums(blobs: Array) -> Integers:
    return blobs.view(np.uint8).reshape(len(blobs), blobs.itemsize).sum(axis=1, dtype=np.uint32)


def _checked(crc: int, blob: bytes) -> bytes:
    """SQLite notices damage to its own structure, but not to what it holds."""
    if not isinstance(blob, bytes) or zlib.crc32(blob) != crc:
        raise ValueError("some have changed")
    return blob


def _is_damage(error: Exception) -> bool:
    """A drive that is full, locked or away, or a store that has been closed, says nothing about the content."""
    return not isinstance(error, OSError | sqlite3.OperationalError | sqlite3.ProgrammingError)


def _opened_in(folder: Path) -> list[sqlite3.Connection]:
    """It is left out if it cannot be opened."""
    sources = sorted(path for name in ("analysis", "matching") for path in (_PACKAGE / name).glob("*.py"))
    sources += sorted((_PACKAGE / "analysis" / "weights").glob("subjects.*"))
    path = folder / f"{hashlib.sha256(b''.join(map(Path.read_bytes, sources))).hexdigest()[:16]}.sqlite"
    for is_afresh in ((folder / _DAMAGED).exists() or not path.exists(), True):
        if is_afresh:
            shutil.rmtree(folder, ignore_errors=True)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return [_opened(path)]
        except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if not _is_damage(error):
                break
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
