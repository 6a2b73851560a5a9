"""The folders that have been indexed, and what is to be passed over in those that are watched."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from segue.errors import SegueError
from segue.library.places import Place
from segue.library.tables import Tables
from segue.media.identity import Stamp
from segue.seal import write_whole


class Mode(StrEnum):
    INDEXED = "indexed"
    WATCHED = "watched"
    PAUSED = "paused"


@dataclass(frozen=True)
class Bin:
    mode: Mode = Mode.INDEXED
    cluster: str = ""


class Bins:
    """Indexing cannot tell again what to watch or to pass over, so that has a file apart from the catalogue."""

    def __init__(self, tables: Tables, file: Path) -> None:
        self._tables, self._file = tables, file
        try:
            kept = json.loads(file.read_bytes())
            self._standing = {Path(path): Bin(Mode(mode), cluster) for path, mode, cluster in kept["bins"]}
            self._forgotten = frozenset[str](kept["forgotten"])
        except FileNotFoundError:
            self._standing, self._forgotten = {}, frozenset()
        except (ValueError, KeyError, TypeError) as error:
            raise SegueError(f"{file} is damaged. Delete it, and watch your bins again.") from error

    def all(self) -> dict[Path, Bin]:
        bins = {Path(path): Bin() for (path,) in self._tables.query("SELECT path FROM bins")} | self._standing
        return {folder: bins[folder] for folder in sorted(bins)}

    def standing(self) -> list[Path]:
        """Those that are watched or paused."""
        return list(self._standing)

    def add(self, folder: Path) -> None:
        self._tables.query("INSERT OR IGNORE INTO bins (path) VALUES (?)", [str(folder)])

    def set(self, folder: Path, settings: Bin) -> None:
        with self._tables.lock:
            self._save(self._standing | {folder: settings}, self._forgotten)

    def remove(self, folder: Path) -> None:
        with self._tables.lock:
            self._tables.query("DELETE FROM bins WHERE path = ?", [str(folder)])
            if folder in self._standing:
                others = {path: one for path, one in self._standing.items() if path != folder}
                self._save(others, self._forgotten if others else frozenset())

    def pass_over(self, places: Collection[Place]) -> None:
        """They must not come back by themselves, where they lie or under another name."""
        if checksums := {text for one in places for text in (_checksum(one.path, one.stamp), one.fingerprint)}:
            with self._tables.lock:
                self._save(self._standing, self._forgotten | checksums)

    def is_forgotten_at(self, path: Path, stamp: Stamp) -> bool:
        return bool(self._forgotten) and _checksum(path, stamp) in self._forgotten

    def is_forgotten(self, fingerprint: str) -> bool:
        return fingerprint in self._forgotten

    def _save(self, standing: dict[Path, Bin], forgotten: frozenset[str]) -> None:
        bins = [(str(folder), one.mode, one.cluster) for folder, one in standing.items()]
        write_whole(self._file, json.dumps({"bins": bins, "forgotten": sorted(forgotten)}).encode())
        self._standing, self._forgotten = standing, forgotten


def _checksum(path: Path | str, stamp: Stamp) -> str:
    return hashlib.sha256(f"{path} {stamp.size} {stamp.modified_ns}".encode(errors="replace")).hexdigest()
