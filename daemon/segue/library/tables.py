"""One SQLite connection, shared between threads."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from segue.errors import SegueError


class Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.lock = threading.RLock()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.lock, self._database:
                yield self._database
        except sqlite3.OperationalError as error:
            raise SegueError(
                f"The library cannot be written to ({error}). Check its drive, and free some space."
            ) from error

    def query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self.transaction() as database:
            return database.execute(statement, values).fetchall()

    def close(self) -> None:
        with self.lock:
            self._database.close()
