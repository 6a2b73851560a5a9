"""Runs the real command line against a real daemon."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from segue.cli.client import connect, stop_daemon
from segue.home import Home

COMMAND = [sys.executable, "-m", "segue.cli"]


@dataclass
class Segue:
    folder: Path
    variables: dict = field(default_factory=dict)
    title: Path | None = None
    """The folder of the library that the test has opened."""

    @property
    def home(self):
        return Home(self.folder, self.folder / "models", self.title)

    @property
    def environment(self):
        return {**os.environ, **self.home.environment(), "PYTHONUTF8": "1", **self.variables}

    def run(self, *arguments, status=0, cwd=None):
        command = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def refusal(self, *arguments, status=2):
        """The one line that a refused command prints."""
        done = self.run(*arguments, status=status)
        assert done.stdout == ""
        (line,) = done.stderr.splitlines()
        return line

    def cuts(self, path):
        return [shot["start_frame"] for shot in self.json("shots", path)["shots"][1:]]

    def client(self):
        return connect(self.home)

    def daemon(self):
        return psutil.Process(self.home.endpoint().pid)

    def workers(self):
        return [worker for child in self.daemon().children() for worker in child.children()]

    def stop(self):
        stop_daemon(self.home)


def wait_until(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def tally(indexed, reused, **others):
    """The JSON of `segue index`."""
    return {"indexed": indexed, "reused": reused, "failed": [], "taken_up": 0, "waiting": 0, "warning": "", **others}
