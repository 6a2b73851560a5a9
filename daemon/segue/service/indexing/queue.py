"""Whose file goes next, and how much is left."""

import asyncio
import contextlib
import functools
import itertools
import time
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from pathlib import Path

from segue.service.analyser import NewFile, Route
from segue.service.indexing.outcome import OnProgress
from segue.service.jobs import Report
from segue.service.pool import Lane

Step = Callable[[NewFile, Report], Awaitable[None]]


class Batch:
    """One call's new files, which go through one stage after another."""

    def __init__(self, paths: Iterable[Path], route: Route, is_urgent: bool, on_progress: OnProgress) -> None:
        self.route, self.is_urgent, self._on_progress = route, is_urgent, on_progress
        self.unfinished = set(paths)
        self.pending: OrderedDict[Path, NewFile] = OrderedDict()
        self.favoured: dict[Path, None] = {}
        self.last_turn = 0
        self.progress: tuple[str, str, float] | None = None
        self.begin("", {})

    def begin(self, stage: str, costs: dict[NewFile, float]) -> None:
        self.stage, self._costs, self._shares = stage, costs, dict.fromkeys(costs, 0.0)
        self._done, self._total = 0.0, sum(costs.values())
        self._first_move: tuple[float, float] | None = None

    def report(self, stage: str, activity: str, fraction: float) -> None:
        self.progress = stage, activity, fraction
        self._on_progress(stage, activity, fraction)

    def advance(self, file: NewFile, share: float) -> None:
        gain = max(share - self._shares[file], 0)
        self._shares[file] += gain
        self._done += gain * self._costs[file]
        if gain and self._first_move is None:
            self._first_move = time.monotonic(), self._done
        self.report(self.stage, file.path.name, min(self._done / self._total, 1))

    @property
    def cost_left(self) -> float:
        return max(self._total - self._done, 0)

    @property
    def speed(self) -> float:
        """Cost a second, since its work first moved."""
        since, done_then = self._first_move or (0, self._done)
        return (self._done - done_then) / max(time.monotonic() - since, 1e-3)


class Queue:
    """A search's files go first, then the open timeline's, and then the calls take turns."""

    def __init__(self) -> None:
        self._batches: list[Batch] = []
        self._claims: list[list[Path]] = []
        self._favoured: set[Path] = set()
        self._busy: Counter[str] = Counter()
        self._turns = itertools.count(1)
        self._change = asyncio.Event()
        self.held: dict[Path, set[Path]] = {}
        """By bin, the files that wait for it to be resumed, or to be whole."""

    @contextlib.contextmanager
    def claiming(self, paths: list[Path]) -> Iterator[None]:
        self._claims.append(paths)
        try:
            yield
        finally:
            self._claims.remove(paths)

    def claimed(self) -> list[Path]:
        """The files and folders that somebody is having indexed."""
        return [path for paths in self._claims for path in paths]

    @contextlib.contextmanager
    def holding(self, batch: Batch) -> Iterator[None]:
        self._batches.append(batch)
        try:
            yield
        finally:
            self._batches.remove(batch)
            self._announce()

    def favour(self, paths: Iterable[Path]) -> None:
        self._favoured = set(paths)
        for batch in self._batches:
            self._sort(batch)
        self._announce()

    async def work_through(self, batch: Batch, files: Collection[NewFile], at_once: int, step: Step) -> None:
        batch.pending = OrderedDict((file.path, file) for file in files)
        self._sort(batch)

        async def work() -> None:
            while file := await self._next(batch, at_once):
                try:
                    batch.advance(file, 0)
                    await step(file, functools.partial(batch.advance, file))
                    batch.advance(file, 1)
                finally:
                    self._busy[_site(batch)] -= 1
                    self._announce()

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(at_once, len(files))):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def under_way(self) -> list[tuple[str, str, float]]:
        return [batch.progress for batch in self._batches if batch.progress]

    def waiting(self) -> set[Path]:
        """Every new file that is known of, and has yet to be finished."""
        return set[Path]().union(*(batch.unfinished for batch in self._batches), *self.held.values())

    def seconds_left(self) -> float:
        """0 if there is nothing to go by yet."""
        batches = [batch for batch in self._batches if batch.stage == "indexing"]
        speed = sum(batch.speed for batch in batches)
        return sum(batch.cost_left for batch in batches) / speed if speed else 0

    async def _next(self, batch: Batch, at_once: int) -> NewFile | None:
        site = _site(batch)
        while batch.pending and batch.route.lane is Lane.BULK:
            rivals = (one for one in self._batches if one.pending and _site(one) == site)
            if self._busy[site] < at_once and batch is min(rivals, key=_rank):
                break
            await self._change.wait()
        if not batch.pending:
            return None
        path = batch.favoured.popitem()[0] if batch.favoured else next(iter(batch.pending))
        batch.last_turn = next(self._turns)
        self._busy[site] += 1
        self._announce()
        return batch.pending.pop(path)

    def _sort(self, batch: Batch) -> None:
        batch.favoured = dict.fromkeys(sorted((one for one in self._favoured if one in batch.pending), reverse=True))

    def _announce(self) -> None:
        self._change.set()
        self._change = asyncio.Event()


def _site(batch: Batch) -> str:
    return f"{batch.route.lane.value} {batch.route.cluster}"


def _rank(batch: Batch) -> tuple[bool, bool, int]:
    return not batch.is_urgent, not batch.favoured, batch.last_turn
