"""The libraries that a user keeps, one for each title, and which of them is in use."""

import dataclasses
import json
from pathlib import Path

from filelock import FileLock

from segue.errors import NotFoundError, SegueError, WrongCallError
from segue.home import Home
from segue.seal import write_whole
from segue.v1 import segue_pb2 as api

_MARKER = "This folder is a Segue library.txt"
_EXPLANATION = "It holds thumbnails of footage. `segue library FOLDER` opens it, as long as this file is here.\n"


class Titles:
    def __init__(self, home: Home) -> None:
        self._home, self._file = home, home.folder / "libraries.json"
        try:
            self._listed = api.Libraries(**json.loads(self._file.read_bytes()))
        except FileNotFoundError:
            self._listed = api.Libraries()
        except (ValueError, TypeError) as error:  # to fall back on the default would mix titles
            raise SegueError(f"{self._file} is damaged. Delete it, and open your library again.") from error

    def listed(self) -> api.Libraries:
        return api.Libraries(current=self._listed.current, known=self._listed.known)

    def home(self, folder: Path | None) -> Home:
        return dataclasses.replace(self._home, title=folder)

    @property
    def current(self) -> Path | None:
        return Path(self._listed.current) if self._listed.current else None

    def choose(self, folder: Path | None) -> None:
        known = {*self._listed.known, str(folder)} if folder else self._listed.known
        self._save(str(folder or ""), sorted(known))

    def remove(self, folder: Path | None) -> None:
        if str(folder) not in self._listed.known:
            raise NotFoundError(f"{folder or 'The default'} is not among the libraries. `segue library` lists them.")
        if folder == self.current:
            raise WrongCallError(f"{folder} is in use. Open another library first.")
        self._save(self._listed.current, [one for one in self._listed.known if one != str(folder)])

    def _save(self, current: str, known: list[str]) -> None:
        write_whole(self._file, json.dumps({"current": current, "known": known}).encode())
        self._listed = api.Libraries(current=current, known=known)


def create(folder: Path) -> None:
    """Its parent is not made, since that may be the mount point of a drive that is not there."""
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        if any(not one.name.startswith(".") for one in folder.iterdir()):
            advice = "Open it without --new" if (folder / _MARKER).exists() else "Name a new or empty folder"
            raise WrongCallError(f"{folder} has something in it already. {advice}.")
        (folder / _MARKER).write_text(_EXPLANATION, encoding="utf-8")
    except OSError as error:
        raise WrongCallError(f"{folder} cannot be made ({error.strerror}). Check its drive and its name.") from error


def mount_of(folder: Path | None) -> int:
    """A number that changes when its volume is mounted afresh as another device."""
    try:
        return (folder / _MARKER).stat().st_dev if folder else 0
    except (OSError, ValueError):
        raise SegueError(
            f"There is no library at {folder}. Connect its drive, choose another with `segue library`, "
            "or make one with `segue library --new`."
        ) from None


def lock_of(folder: Path) -> FileLock:
    return FileLock(folder / ".lock", blocking=False, mode=0o600)
