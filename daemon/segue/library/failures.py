"""Files that could not be indexed, so that a scan does not try them again until there is a reason to."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from segue import __version__
from segue.library.tables import Tables
from segue.media.identity import Stamp

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 15, 24 * 3600


@dataclass(frozen=True, slots=True)
class Failure:
    stamp: Stamp
    reason: str
    """Empty for a file that is not meant to be a picture."""
    is_raw: bool
    tries: int
    retry_at: float | None
    """None if only a change to the file can help."""
    namesakes: int | None = None
    """How many analysed files had its name, if it is raw and they were counted. It is not stored."""


class Failures:
    """Held in memory too, like the places."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        rows = tables.query("SELECT * FROM failures WHERE version = ?", [__version__])
        self._by_path = {
            path: Failure(Stamp(size, modified_ns), reason, bool(is_raw), tries, retry_at)
            for path, size, modified_ns, reason, is_raw, tries, retry_at, _ in rows
        }
        tables.query("DELETE FROM failures WHERE version != ?", [__version__])

    def all(self) -> dict[str, Failure]:
        return self._by_path.copy()

    def at(self, path: Path, stamp: Stamp) -> Failure | None:
        failure = self._by_path.get(str(path))
        return failure if failure and failure.stamp == stamp else None

    def add(self, path: Path, stamp: Stamp, reason: str, is_raw: bool, may_pass: bool, namesakes: int | None) -> None:
        """One that may pass, such as a drive's, is tried again after ever longer waits."""
        tries = 1 + (earlier.tries if (earlier := self.at(path, stamp)) else 0)
        wait = min(_FIRST_WAIT_SECONDS * 4 ** min(tries - 1, 10), _LONGEST_WAIT_SECONDS)
        failure = Failure(stamp, reason, is_raw, tries, time.time() + wait if may_pass else None, namesakes)
        row = (str(path), stamp.size, stamp.modified_ns, reason, is_raw, tries, failure.retry_at, __version__)
        self._tables.query("REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._by_path[str(path)] = failure

    def remove(self, paths: Collection[str]) -> None:
        if held := [path for path in paths if self._by_path.pop(path, None)]:
            with self._tables.transaction() as database:
                database.executemany("DELETE FROM failures WHERE path = ?", zip(held))
