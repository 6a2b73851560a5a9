"""Index and Bins."""

import asyncio
import os
from pathlib import Path

from segue.errors import NotFoundError, WrongCallError
from segue.library.bins import Bin, Mode
from segue.library.paths import within
from segue.media.scan import existing
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress, Outcome, Purpose
from segue.service.results import failures, printable
from segue.service.watcher import Watcher
from segue.v1 import segue_pb2 as api

_MODES = {"pause": Mode.PAUSED, "resume": Mode.WATCHED, "remove": None}


class Storage:
    def __init__(self, engine: Engine, watcher: Watcher) -> None:
        self._library, self._bins, self._indexer = engine.library, engine.library.bins, engine.indexer
        self._engine, self._watcher = engine, watcher

    async def index(self, request: api.IndexRequest, on_progress: OnProgress) -> api.IndexResult:
        if not (paths := list(map(Path, request.paths))):
            raise WrongCallError("Name at least one file or folder to index.")
        if request.watch and request.people:
            raise WrongCallError("A watched bin uses Segue's own heads. Choose what finds people in a separate run.")
        if request.watch:
            outcome = await self._start_watching(paths, request.cluster, on_progress)
        else:
            outcome = await self._indexer.index(
                paths, on_progress, Purpose.ORDER, request.cluster, people=request.people
            )
        await asyncio.to_thread(self._engine.note_named, paths, outcome)
        withheld = self._engine.withheld(outcome, outcome.media_ids)
        outcome.warnings.update(f"{path} is {reason}." for path, reason in withheld.items())
        sound = outcome.media_ids.keys() - outcome.failures.keys()
        return api.IndexResult(
            indexed=len(sound & outcome.decoded),
            reused=len(sound - outcome.decoded),
            taken_up=len(sound & outcome.taken_up),
            waiting=len(outcome.waiting),
            failed=failures(outcome),
            warning="\n".join(sorted(map(printable, outcome.warnings))),
        )

    async def bins(self, request: api.BinsRequest) -> api.BinsResponse:
        if request.action or request.paths:
            await self._change(request)
        waiting, problems = self._indexer.queue.waiting(), self._watcher.problems.copy()
        scanned = [path for some in self._watcher.failures.values() for path in some]
        return await asyncio.to_thread(self._listed, waiting, scanned, problems)

    async def _start_watching(self, paths: list[Path], cluster: str, on_progress: OnProgress) -> Outcome:
        """The first scan is the caller's. If the caller leaves, the watcher carries on."""
        folders = await asyncio.to_thread(lambda: list(map(_existing_folder, paths)))
        async with self._watcher.suspended(folders):
            for folder in folders:
                self._bins.set(folder, Bin(Mode.WATCHED, cluster))
            return await self._indexer.index(folders, on_progress, Purpose.UPKEEP, cluster)

    async def _change(self, request: api.BinsRequest) -> None:
        if request.action not in _MODES or not request.paths:
            raise WrongCallError("Name the bins, and whether to pause, resume or remove them.")
        bins, mode = self._bins.all(), _MODES[request.action]
        folders = await asyncio.to_thread(lambda: [_bin_named(Path(name), bins) for name in request.paths])
        if mode and (idle := [folder for folder in folders if bins[folder].mode is Mode.INDEXED]):
            raise WrongCallError(f"{idle[0]} is not watched. `segue index --watch` starts that.")
        async with self._watcher.suspended(folders):
            for folder in folders:
                if mode:
                    self._bins.set(folder, Bin(mode, bins[folder].cluster))
                else:
                    self._bins.remove(folder)
        await self._watcher.counted(folders if mode is Mode.PAUSED else ())

    def _listed(self, waiting: set[Path], scanned: list[Path], problems: dict[Path, str]) -> api.BinsResponse:
        places, response = self._library.places.latest(), api.BinsResponse()
        failed = {path for path, one in self._library.failures.all().items() if one.reason}.union(map(str, scanned))
        for folder, settings in self._bins.all().items():
            is_inside = within([folder])
            known = [place for path, place in places.items() if is_inside(path)]
            is_offline = self._library.places.is_offline(folder)
            # Each rename leaves an old name behind, and only the disk can tell which those are.
            files = len({one.media_id for one in known}) if is_offline else sum(map(self._library.places.holds, known))
            response.bins.add(
                path=str(folder),
                mode=settings.mode.value,
                cluster=settings.cluster,
                offline=is_offline,
                files=files,
                waiting=sum(map(is_inside, waiting)),
                failed=sum(map(is_inside, failed)),
                problem=printable(problems.get(folder, "")),
            )
        return response


def _existing_folder(path: Path) -> Path:
    if not (folder := existing(path)).is_dir():
        raise WrongCallError(f"{path} is a file, and only a folder can be watched. Name its folder.")
    if printable(str(folder)) != str(folder):
        raise WrongCallError(f"{folder} is not valid Unicode. Rename it.")
    return folder


def _bin_named(path: Path, bins: dict[Path, Bin]) -> Path:
    """It may be offline."""
    for spelling in (path, Path(os.path.realpath(path))):
        if found := [one for one in bins if within([one])(spelling) and within([spelling])(one)]:
            return found[0]
    raise NotFoundError(f"{path} is not a bin. `segue bins` lists them.")
