"""The folders that have been indexed, and what is to be passed over in those that are watched."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from segue.library.tables import Tables


class Mode(StrEnum):
    INDEXED = "indexed"
    WATCHED = "watched"
    PAUSED = "paused"


@dataclass(frozen=True)
class Bin:
    mode: Mode = Mode.INDEXED
    cluster: str = ""


class Bins:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def all(self) -> dict[Path, Bin]:
        rows = self._tables.query("SELECT * FROM bins ORDER BY path")
        return {Path(path): Bin(Mode(mode), cluster) for path, mode, cluster in rows}

    def standing(self) -> list[Path]:
        """Those that are watched or paused."""
        return [folder for folder, one in self.all().items() if one.mode is not Mode.INDEXED]

    def add(self, folder: Path) -> None:
        self._tables.query("INSERT OR IGNORE INTO bins (path) VALUES (?)", [str(folder)])

    def set(self, folder: Path, settings: Bin) -> None:
        self._tables.query("REPLACE INTO bins VALUES (?, ?, ?)", (str(folder), settings.mode.value, settings.cluster))

    def remove(self, folder: Path) -> None:
        self._tables.query("DELETE FROM bins WHERE path = ?", [str(folder)])
        if not self.standing():
            self._tables.query("DELETE FROM forgotten")

    def forgotten(self) -> frozenset[str]:
        """The fingerprints of files that must not come back by themselves."""
        return frozenset(one for (one,) in self._tables.query("SELECT fingerprint FROM forgotten"))

    def pass_over(self, fingerprints: Iterable[str]) -> None:
        with self._tables.transaction() as database:
            database.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(fingerprints))
