"""The editor's keeps, rejects and nudges. Nothing can make them again, so they have a file apart from the catalogue."""

import json
import threading
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from segue.library.database import open_database, refuse_newer, scrub

_FILE, _SCRIPTS = "verdicts.sqlite", ("verdicts.sql", "verdict_turns.sql")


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


class Lesson(NamedTuple):
    """A keep or a reject, with the score as the editor saw it."""

    kind: str
    is_kept: bool
    score: float
    parts: dict[str, float]


class Verdicts:
    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._database = open_database(folder / _FILE, *_SCRIPTS)

    @staticmethod
    def check_format(folder: Path) -> None:
        """For before the catalogue is opened, which may migrate it."""
        refuse_newer(folder / _FILE, len(_SCRIPTS))

    def store(self, cut: CutKey, judgement: Judgement, score: float, parts: Mapping[str, float]) -> None:
        """A nudge leaves a verdict its turn, or its lack of one."""
        statement = """
            REPLACE INTO verdicts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, datetime(), (
                SELECT turn FROM (
                    SELECT turn, 0 AS choice FROM verdicts
                    WHERE (media_a, frame_a, media_b, frame_b, kind, verdict) = (?1, ?2, ?3, ?4, ?5, ?6)
                        AND (nudge_a, nudge_b) != (?7, ?8)
                    UNION ALL SELECT coalesce(max(turn), 0) + 1, 1 FROM verdicts
                ) WHERE ?6 != '' ORDER BY choice LIMIT 1
            ))"""
        with self._lock, self._database:
            self._database.execute(statement, (*cut, *judgement, score, json.dumps(dict(parts))))

    def lessons(self, most: int) -> list[Lesson]:
        """The latest since the last reset, oldest first."""
        statement = "SELECT kind, verdict, score, parts FROM verdicts WHERE turn NOT NULL ORDER BY turn DESC LIMIT ?"
        with self._lock:
            rows = self._database.execute(statement, [most]).fetchall()
        return [Lesson(kind, verdict == "keep", score, json.loads(parts)) for kind, verdict, score, parts in rows[::-1]]

    def reset_lessons(self) -> None:
        with self._lock, self._database:
            self._database.execute("UPDATE verdicts SET turn = NULL")

    def judged(self) -> dict[CutKey, bool]:
        """Whether each cut that has a verdict was kept."""
        statement = "SELECT media_a, frame_a, media_b, frame_b, kind, verdict FROM verdicts WHERE verdict != ''"
        with self._lock:
            return {CutKey(*cut): verdict == "keep" for *cut, verdict in self._database.execute(statement)}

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
