"""The watched folder. A timeline that is put there comes back marked, in its `marked` folder."""

import asyncio
import contextlib
import itertools
import logging
import os
from pathlib import Path

from segue.errors import SegueError
from segue.media.identity import Stamp
from segue.seal import may_write, sealed, write_whole
from segue.service.calls import foreseen
from segue.service.handlers.marks import Marks
from segue.service.mailbox import Mailbox
from segue.timeline.reading import RATE_IN_NAME_ADVICE, rate_in_name
from segue.v1 import segue_pb2 as api

# It is one small local folder, and a look at it costs less than an event library's thread.
_LOOK_SECONDS = 0.1
_LOOKS_UNTIL_WHOLE = 10
_NO_TIMELINES = ("marked", "desktop.ini", "thumbs.db")


class WatchedFolder:
    def __init__(self, folder: Path, marks: Marks, mailbox: Mailbox) -> None:
        self._folder, self._marked, self._marks, self._mailbox = folder, folder / "marked", marks, mailbox
        self._looks: dict[tuple[Path, Stamp], int] = {}
        self._waiting: asyncio.Queue[Path] = asyncio.Queue()
        folder.mkdir(mode=0o700, exist_ok=True)
        mailbox.clear()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._mark_in_turn())
            while True:
                with contextlib.suppress(OSError):  # its drive may come back
                    self._folder.mkdir(mode=0o700, exist_ok=True)
                    self._look(tasks)
                await asyncio.sleep(_LOOK_SECONDS)

    def _look(self, tasks: asyncio.TaskGroup) -> None:
        looks = {}
        for path in self._folder.iterdir():
            if self._mailbox.owns(path):
                if self._mailbox.take(path):
                    tasks.create_task(self._mailbox.answer(path))
            elif not path.name.startswith(".") and path.name.lower() not in _NO_TIMELINES:
                with contextlib.suppress(OSError):
                    key = path, Stamp.of(path)
                    looks[key] = self._looks.get(key, 0) + 1
                    if looks[key] == _LOOKS_UNTIL_WHOLE and not self._is_answered(path):
                        self._waiting.put_nowait(path)
        self._looks = looks

    def _is_answered(self, timeline: Path) -> bool:
        """By an earlier daemon too. A copy can keep an old modification time, but not an old change time."""
        report, status = self._free_name(timeline.name, ".txt"), timeline.stat()
        return report.exists() and report.stat().st_mtime > max(status.st_mtime, status.st_ctime)

    def _free_name(self, stem: str, suffix: str) -> Path:
        """The first that holds nothing, or an earlier answer that nobody has changed."""
        names = (f"{stem}{f' {number}' * (number > 1)}{suffix}" for number in itertools.count(1))
        return next(filter(may_write, (self._marked / name for name in names)))

    async def _mark_in_turn(self) -> None:
        while True:
            path = await self._waiting.get()
            try:
                self._marked.mkdir(exist_ok=True)
                report = await self._mark(path)
                write_whole(self._free_name(path.name, ".txt"), sealed(report.encode(errors="replace")))
            except (OSError, SegueError):
                logging.exception("The answer to %s could not be written.", path)

    async def _mark(self, path: Path) -> str:
        """Gives a report for whoever put it there."""
        try:
            request = api.MarkRequest(path=str(path), rate=rate_in_name(path))
            result = await self._marks.mark(request, lambda *_: None, RATE_IN_NAME_ADVICE)
        except Exception as error:
            return f"{foreseen(error)}{os.linesep}"
        stem = path.stem if path.suffix.lower() == ".otio" else path.name
        output = self._free_name(stem, ".otio")
        write_whole(output, result.otio)
        lines = [f"{output.name} has {result.markers} of Segue's markers. {result.note}".strip()]
        lines += [f"{one.clip}: {one.reason}." for one in (*result.skipped, *result.unmatched)]
        return os.linesep.join([*lines, ""])
