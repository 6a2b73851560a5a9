"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from segue.cli.report import plain
from segue.v1 import segue_pb2 as api

_LOG_SECONDS = 10
_BAR_CELLS = 30


@contextlib.contextmanager
def progress_display() -> Iterator[Callable[[api.Progress], None]]:
    with contextlib.ExitStack() as cleanup:
        show, told = _Bar(cleanup) if sys.stderr.isatty() else _Log(), set()

        def on_progress(progress: api.Progress) -> None:
            if progress.stage == "describing":
                if progress.activity not in told:
                    told.add(progress.activity)
                    print(plain(progress.activity), file=sys.stderr)
                progress.activity = progress.activity.partition(",")[0]
            show(progress)

        yield on_progress


class _Pace:
    """The time left in a stage, going by its speed since its work first moved: start-up would skew that."""

    def __init__(self) -> None:
        self._stage = ""
        self._first = (0.0, 0.0)

    def time_left(self, progress: api.Progress) -> str:
        now = time.monotonic()
        if progress.stage != self._stage or progress.fraction < self._first[1]:
            self._stage, self._first = progress.stage, (now, progress.fraction)
        seconds, done = now - self._first[0], progress.fraction - self._first[1]
        if seconds < 1 or done <= 0:
            return ""
        return f"{datetime.timedelta(seconds=round(min(seconds / done * (1 - progress.fraction), 1e8)))} left"


class _Log:
    def __init__(self) -> None:
        self._pace, self._last_line = _Pace(), time.monotonic()

    def __call__(self, progress: api.Progress) -> None:
        left = self._pace.time_left(progress)
        if time.monotonic() - self._last_line >= _LOG_SECONDS:
            self._last_line = time.monotonic()
            print(f"{progress.stage} {progress.fraction:4.0%}  {left}  {plain(progress.activity)}", file=sys.stderr)


class _Bar:
    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        from rich import progress as rich
        from rich.console import Console
        from rich.table import Column

        self._pace = _Pace()
        self._bar = rich.Progress(
            rich.TextColumn("{task.description}"),
            rich.BarColumn(_BAR_CELLS),
            rich.TaskProgressColumn(),
            rich.TextColumn("{task.fields[left]}"),
            rich.TextColumn("{task.fields[activity]}", markup=False, table_column=Column(max_width=40, no_wrap=True)),
            console=Console(stderr=True),
            transient=True,
        )
        self._task = self._bar.add_task("", total=1, visible=False, left="", activity="")
        cleanup.enter_context(self._bar)

    def __call__(self, progress: api.Progress) -> None:
        fields: dict[str, Any] = {"left": self._pace.time_left(progress), "activity": plain(progress.activity)}
        self._bar.update(self._task, description=progress.stage, completed=progress.fraction, visible=True, **fields)
