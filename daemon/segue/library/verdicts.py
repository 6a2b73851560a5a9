"""The editor's keeps, rejects and nudges. Nothing can make them again, so they have a file apart from the catalogue."""

import json
import threading
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from segue.library.database import open_database, refuse_newer, scrub

_FILE, _SCRIPTS = "verdicts.sqlite", ("verdicts.sql",)


class CutKey(NamedTuple):
    media_a: str
    frame_a: int
    media_b: str
    frame_b: int
    kind: str


class Judgement(NamedTuple):
    verdict: str = ""
    nudge_a: int = 0
    nudge_b: int = 0


class Verdicts:
    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._database = open_database(folder / _FILE, *_SCRIPTS)

    @staticmethod
    def check_format(folder: Path) -> None:
        """For before the catalogue is opened, which may migrate it."""
        refuse_newer(folder / _FILE, len(_SCRIPTS))

    def store(self, cut: CutKey, judgement: Judgement, score: float, parts: Mapping[str, float]) -> None:
        with self._lock, self._database:
            row = (*cut, *judgement, score, json.dumps(dict(parts)))
            self._database.execute("REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, datetime())", row)

    def recall(self, cut: CutKey) -> Judgement:
        statement = (
            "SELECT verdict, nudge_a, nudge_b FROM verdicts "
            "WHERE (media_a, frame_a, media_b, frame_b, kind) = (?, ?, ?, ?, ?)"
        )
        with self._lock:
            return Judgement(*self._database.execute(statement, cut).fetchone() or ())

    def forget(self, media_ids: Collection[str]) -> None:
        statement = (
            "WITH ids AS (SELECT value FROM json_each(?)) DELETE FROM verdicts WHERE media_a IN ids OR media_b IN ids"
        )
        with self._lock:
            with self._database:
                self._database.execute(statement, [json.dumps(list(media_ids))])
            scrub(self._database)

    def close(self) -> None:
        with self._lock:
            self._database.close()
