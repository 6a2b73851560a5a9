"""Where a library lives, and how its daemon is found."""

import contextlib
import dataclasses
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO

from filelock import FileLock
from platformdirs import user_data_path

_HOME_VARIABLE = "SEGUE_HOME"
_MODELS_VARIABLE = "SEGUE_MODELS"


@dataclass(frozen=True)
class Endpoint:
    pid: int
    grpc_address: str
    http_address: str
    token: str
    version: str


@dataclass(frozen=True)
class Home:
    folder: Path
    models: Path
    """Where models that were supplied by hand are looked for."""
    title: Path | None = None
    """The folder that a title's library is kept in, in place of this one."""

    @classmethod
    def of_user(cls) -> "Home":
        folder = _setting(_HOME_VARIABLE, user_data_path("Segue", appauthor=False))
        return cls(folder, _setting(_MODELS_VARIABLE, folder / "models"))

    def environment(self) -> dict[str, str]:
        """The variables by which `of_user` gives this home in another process."""
        return {_HOME_VARIABLE: str(self.folder), _MODELS_VARIABLE: str(self.models)}

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def library(self) -> Path:
        return (self.title or self.folder) / "library"

    @property
    def watched(self) -> Path:
        return self.folder / "watched"

    @property
    def stills(self) -> Path:
        """Hidden in a title's folder, which may lie in a bin."""
        return self.title / ".stills" if self.title else self.folder / "stills"

    @property
    def bridges(self) -> Path:
        return self.folder / "bridges"

    @property
    def log(self) -> Path:
        return self.folder / "daemon.log"

    @property
    def endpoint_file(self) -> Path:
        return self.folder / "daemon.json"

    def new_log(self) -> TextIO:
        with contextlib.suppress(OSError):  # the last daemon's log may say why it ended
            self.log.replace(self.log.with_suffix(".previous.log"))
        return self.log.open("w", buffering=1, encoding="utf-8", errors="backslashreplace")

    def daemon_lock(self) -> FileLock:
        """Held by the daemon for as long as it lives; the system frees it however the daemon ends."""
        return FileLock(self.folder / "daemon.lock")

    def start_lock(self) -> FileLock:
        """Held by a client while it looks for the daemon or starts one."""
        return FileLock(self.folder / "start.lock")

    def publish(self, endpoint: Endpoint) -> None:
        draft = self.endpoint_file.with_suffix(".new")
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_text(json.dumps(asdict(endpoint)), encoding="utf-8")
        draft.replace(self.endpoint_file)

    def endpoint(self) -> Endpoint | None:
        try:
            fields = json.loads(self.endpoint_file.read_bytes())
        except FileNotFoundError:
            return None
        return Endpoint(*(fields.get(field.name, "") for field in dataclasses.fields(Endpoint)))


def _setting(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
