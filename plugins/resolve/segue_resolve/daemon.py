"""Calling the daemon's gateway."""

import http.client
import json
import os
import subprocess
from pathlib import Path
from typing import Any, Dict

Json = Dict[str, Any]

_CONNECT_SECONDS = 3
_START_SECONDS = 60
_NO_WINDOW = 0x08000000


class Refusal(Exception):
    """One sentence for the editor."""


class DaemonIsDown(Refusal):
    def __init__(self) -> None:
        super().__init__("Segue is not running, so log out and in again or run `segue doctor`.")


class Daemon:
    def __init__(self, settings: Json) -> None:
        self._settings = settings

    def call(self, method: str, **request: Any) -> Json:
        try:
            endpoint = json.loads(Path(self._settings["endpoint"]).read_bytes())
            # Not urllib, which would send the token to whatever proxy the system names.
            connection = http.client.HTTPConnection(endpoint["http_address"], timeout=_CONNECT_SECONDS)
            try:
                connection.connect()
                connection.sock.settimeout(None)  # a new clip is indexed before the answer comes
                headers = {"Authorization": "Bearer " + endpoint["token"], "Content-Type": "application/json"}
                connection.request("POST", "/segue.v1.Segue/" + method, json.dumps(request), headers)
                response = connection.getresponse()
                answer = json.loads(response.read())
            finally:
                connection.close()
        except (OSError, ValueError, http.client.HTTPException):
            raise DaemonIsDown() from None
        if response.status != 200:
            raise Refusal(answer["message"])
        return answer.get("result", answer)

    def start(self) -> None:
        # Resolve points these at its own Python.
        environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
        try:
            subprocess.run(
                self._settings["start_command"],
                env={**environment, **self._settings["environment"]},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_START_SECONDS,
                creationflags=_NO_WINDOW if os.name == "nt" else 0,
            )
        except (OSError, subprocess.TimeoutExpired):
            raise DaemonIsDown() from None
