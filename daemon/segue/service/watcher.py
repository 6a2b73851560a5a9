"""Keeping watched bins indexed. Scans are the authority, and events only bring the next one forward."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from pathlib import Path
from typing import Any

from segue.errors import NotFoundError, SegueError
from segue.library.bins import Bin, Mode
from segue.service.calls import foreseen
from segue.service.engine import Engine
from segue.service.hints import Hints
from segue.service.indexing.outcome import Purpose
from segue.service.indexing.pace import scan_seconds

_SOONEST_SECONDS, _UNSETTLED_SECONDS = 0.5, 10
# A slow share is scanned for at most a tenth of the time, or a quarter while it keeps changing.
_REST_AT_EASE, _REST_WHEN_BUSY = 9, 3

Start = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]


class Watcher:
    def __init__(self, engine: Engine, start: Start) -> None:
        self._bins, self._indexer, self._start = engine.library.bins, engine.indexer, start
        self._period = scan_seconds()
        self._tasks: dict[Path, asyncio.Task[None]] = {}
        self._suspended: Counter[Path] = Counter()
        self.problems: dict[Path, str] = {}
        """By bin, why its last scan broke off."""
        self.failures: dict[Path, dict[Path, str]] = {}
        """By bin, what its last scan could not index."""

    def follow(self) -> None:
        """Starts on every bin that is watched or paused, and is not being seen to."""
        for folder, settings in self._bins.all().items():
            if settings.mode is not Mode.INDEXED and folder not in self._tasks and not self._suspended[folder]:
                work = self._watch(folder, settings) if settings.mode is Mode.WATCHED else self._count(folder)
                self._tasks[folder] = self._start(work)

    @contextlib.asynccontextmanager
    async def suspended(self, folders: Collection[Path]) -> AsyncIterator[None]:
        """Their work stops, and then carries on by whatever their settings have become."""
        self._suspended.update(folders)
        try:
            if tasks := [self._tasks.pop(folder) for folder in folders if folder in self._tasks]:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            for folder in folders:
                for notes in (self.problems, self.failures, self._indexer.queue.held):
                    notes.pop(folder, None)
            yield
        finally:
            self._suspended -= Counter(folders)
            self.follow()

    async def counted(self, folders: Collection[Path]) -> None:
        """Waits until it is known how much is left in these, which are paused."""
        if tasks := [self._tasks[folder] for folder in folders if folder in self._tasks]:
            await asyncio.wait(tasks)

    async def _count(self, folder: Path) -> None:
        """Once, so that a search can say what it leaves out."""
        with contextlib.suppress(SegueError):
            self._indexer.queue.held[folder] = await self._indexer.unindexed(folder)

    async def _watch(self, folder: Path, settings: Bin) -> None:
        with contextlib.closing(Hints(folder)) as hints:
            while True:
                await asyncio.to_thread(hints.listen)
                hints.arrived.clear()
                seconds = await self._scan(folder, settings)
                period = min(self._period, _UNSETTLED_SECONDS) if self._indexer.queue.held[folder] else self._period
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(hints.arrived.wait(), max(period, _REST_AT_EASE * seconds))
                await asyncio.sleep(max(_SOONEST_SECONDS, _REST_WHEN_BUSY * seconds * hints.arrived.is_set()))

    async def _scan(self, folder: Path, settings: Bin) -> float:
        """Gives the seconds that it took to find the new files."""
        held = self._indexer.queue.held
        held[folder] = set()
        try:
            outcome = await self._indexer.index([folder], lambda *_: None, Purpose.UPKEEP, settings.cluster)
        except NotFoundError:  # it is offline, which is no fault
            self.problems.pop(folder, None)
            self.failures.pop(folder, None)
            return 0
        except Exception as error:
            self.problems[folder] = str(foreseen(error)).rstrip(".")
            await self._count(folder)
            await asyncio.sleep(self._period)
            return 0
        self.problems.pop(folder, None)
        held[folder], self.failures[folder] = outcome.waiting, outcome.failures
        return outcome.seconds_to_scan
