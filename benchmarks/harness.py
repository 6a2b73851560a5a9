"""A scratch daemon, and a stopwatch."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from segue.cli.client import stop_daemon
from segue.home import Home


@contextmanager
def scratch_home() -> Iterator[Home]:
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve(), Home.of_user().models)
        try:
            yield home
        finally:
            stop_daemon(home)


def run_segue(home: Home, *arguments: object) -> bytes:
    command = [sys.executable, "-m", "segue.cli", *map(str, arguments)]
    return subprocess.run(command, env={**os.environ, **home.environment()}, check=True, capture_output=True).stdout


def seconds_for(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def print_row(*cells: str, is_heading: bool = False) -> None:
    print(f"| {' | '.join(cells)} |" + f"\n{'|---' * len(cells)}|" * is_heading, flush=True)
