"""Getting one file's identity and arrays, for the indexer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from segue.analysis.grade import Lut
from segue.analysis.record import OWN_HEADS, people_finder_of
from segue.errors import MediaError, PassingError, unreadable
from segue.library.catalogue import Library
from segue.library.label import Label
from segue.media.identity import Stamp
from segue.media.info import Claims, MediaInfo
from segue.service.faults import unwritable
from segue.service.jobs import Analyse, Identify, LoadModels, Probe, Report
from segue.service.pool import Lane, Pool
from segue.service.team.errands import Adopt, Recognise, TakeUp, Vouch
from segue.service.team.farm import Farm, FarmOut, Muster
from segue.service.team.sharing import Sharing

_SPARE_FILES = 8


@dataclass(frozen=True)
class NewFile:
    path: Path
    stamp: Stamp
    fingerprint: str

    def check_unchanged(self) -> None:
        try:
            is_unchanged = Stamp.of(self.path) == self.stamp
        except OSError as error:
            raise unreadable(error) from error
        if not is_unchanged:
            raise MediaError("changing: it was written to while it was being read. Index it again when it is whole")


@dataclass(frozen=True)
class Route:
    """Where one call's work is done."""

    lane: Lane
    cluster: str = ""
    """A Dask scheduler's address."""
    warnings: set[str] = field(default_factory=set, compare=False)
    """Gains what went wrong and was worked around."""
    people: str = ""
    """What is to find the people. If empty, media keeps what it has."""


@dataclass(frozen=True)
class Analysis:
    info: MediaInfo
    was_decoded: bool
    """False if it was taken up from another machine's work, or from an earlier catalogue's."""


class Analyser:
    """A MediaError fails one file. Any other SegueError ends the call."""

    def __init__(self, pool: Pool, library: Library) -> None:
        self._pool, self._library = pool, library
        self.sharing = Sharing(library, pool)
        self._farms: dict[str, Farm] = {}
        self._on_trust: dict[str, NewFile] = {}
        """By id, the files that the shared folder has named and that were therefore not read through."""
        self._has_models = False

    async def files_at_once(self, route: Route) -> int:
        if not route.cluster:
            return self._pool.bulk_workers
        # More than it has places, so that no worker waits for its next file, and those that join find work.
        return 2 * await self._farm(route).run(Muster()) + _SPARE_FILES

    async def claims(self, file: NewFile, route: Route) -> Claims:
        return await self._pool.run(Probe(file.path), route.lane)

    async def identify(self, file: NewFile, route: Route, report: Report) -> str:
        if not (share := self.sharing.share):
            return await self._read_through(file, route, report)
        named = await self.sharing.attempt(Recognise(share, file.path, file.stamp), route.lane, route.warnings)
        # A second file that is given the same id may be a copy or another version, and only its bytes can tell.
        if named and not self._library.makers(named) and self._on_trust.setdefault(named, file) == file:
            return named
        return await self._read_through(file, route, report)

    async def analyse(
        self,
        file: NewFile,
        media_id: str,
        lut: Lut | None,
        draft: Path,
        route: Route,
        report: Report,
        on_loading: Callable[[str], None],
    ) -> Analysis:
        """Writes its arrays to `draft`."""
        people = route.people or people_finder_of(self._library.makers(media_id))
        if label := await self._take_up(media_id, lut, people, draft, route, report):
            return Analysis(label.info, was_decoded=False)
        if self._on_trust.get(media_id) == file and await self._read_through(file, route, lambda _: None) != media_id:
            raise PassingError("failed: the shared folder took it for another file, and is corrected. Index it again")
        job = Analyse(file.path, draft, lut, media_id, people or OWN_HEADS)
        if route.cluster:
            info = await self._farm_out(job, file, route, report)
        else:
            if not self._has_models:
                on_loading("the model (88 MB to download, once)")
                await self._pool.run(LoadModels(), route.lane)
                self._has_models = True
            info = await self._pool.run(job, route.lane, report)
        if self.sharing.share:
            await asyncio.to_thread(file.check_unchanged)
            await self.sharing.publish(await asyncio.to_thread(Label.read, draft), draft, route.lane, route.warnings)
        return Analysis(info, was_decoded=True)

    async def close(self) -> None:
        await self.sharing.close()
        for farm in self._farms.values():
            farm.close()

    async def _read_through(self, file: NewFile, route: Route, report: Report) -> str:
        job = Identify(file.path)
        if route.cluster:
            media_id: str = await self._farm(route).run(FarmOut(job, file.stamp), report)
        else:
            media_id = await self._pool.run(job, route.lane, report)
        if share := self.sharing.share:
            await self.sharing.attempt(Vouch(share, file.path, file.stamp, media_id), route.lane, route.warnings)
        return media_id

    async def _take_up(
        self, media_id: str, lut: Lut | None, people: str, draft: Path, route: Route, report: Report
    ) -> Label | None:
        orphan = self._library.array_file(media_id)
        is_orphaned = not self._library.makers(media_id) and orphan.exists()
        adoption = Adopt(orphan, draft, media_id, lut, people)
        if is_orphaned and (label := await self._pool.run(adoption, route.lane, report)):
            self.sharing.fall_behind()
            return label
        if share := self.sharing.share:
            return await self.sharing.attempt(TakeUp(share, media_id, lut, people, draft), route.lane, route.warnings)
        return None

    async def _farm_out(self, job: Analyse, file: NewFile, route: Route, report: Report) -> MediaInfo:
        try:
            job.arrays.touch()
        except OSError as error:
            raise unwritable(job.arrays, error) from error
        return await self._farm(route).run(FarmOut(job, file.stamp), report)

    def _farm(self, route: Route) -> Farm:
        if route.cluster not in self._farms:
            self._farms[route.cluster] = Farm(route.cluster, self._pool.supervisor)
        return self._farms[route.cluster]
