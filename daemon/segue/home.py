"""Where a library lives, and how its daemon is found."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

HOME_VARIABLE = "SEGUE_HOME"


@dataclass(frozen=True)
class Endpoint:
    pid: int
    grpc_address: str
    token: str
    version: str


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def of_user(cls) -> "Home":
        folder = os.environ.get(HOME_VARIABLE) or user_data_path("Segue", appauthor=False)
        return cls(Path(folder).expanduser().resolve())

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def library(self) -> Path:
        return self.folder / "library"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @property
    def log(self) -> Path:
        return self.folder / "daemon.log"

    @property
    def endpoint_file(self) -> Path:
        return self.folder / "daemon.json"

    def daemon_lock(self) -> FileLock:
        """Held by the daemon for as long as it lives; the system frees it however the daemon ends."""
        return FileLock(self.folder / "daemon.lock")

    def start_lock(self) -> FileLock:
        """Held by a client while it looks for the daemon or starts one."""
        return FileLock(self.folder / "start.lock")

    def publish(self, endpoint: Endpoint) -> None:
        draft = self.endpoint_file.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            json.dump(asdict(endpoint), file)
        draft.replace(self.endpoint_file)

    def endpoint(self) -> Endpoint | None:
        try:
            fields = json.loads(self.endpoint_file.read_bytes())
        except FileNotFoundError:
            return None
        return Endpoint(fields["pid"], fields["grpc_address"], fields["token"], fields["version"])
