"""The editor's keeps, rejects and nudges. Nothing can make them again, so they have a file apart from the catalogue."""

import json
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from segue.library.database import open_database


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
        self._database = open_database(folder / "verdicts.sqlite", "verdicts.sql")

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
