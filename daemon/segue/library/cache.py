"""A folder of files that can be made again, each named `ID.*` after what it was made from."""

import contextlib
import shutil
from collections.abc import Collection
from pathlib import Path


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def folder(self) -> Path:
        """It may have been deleted to make room."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return self._folder

    def remove(self, ids: Collection[str]) -> None:
        for path in self._folder.glob("*") if ids else ():
            if path.name.partition(".")[0] in ids:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def trim(self, most_bytes: int, spared: Collection[Path]) -> None:
        """Those that were touched longest ago go first."""
        statuses = {}
        for path in self._folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                statuses[path] = path.stat()
        total = sum(status.st_size for status in statuses.values())
        for path in sorted(statuses.keys() - set(spared), key=lambda one: statuses[one].st_mtime_ns):
            if total > most_bytes:
                path.unlink(missing_ok=True)
                total -= statuses[path].st_size
