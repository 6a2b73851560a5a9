"""Getting one file's identity and arrays, for the indexer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from segue.analysis.grade import Lut
from segue.errors import MediaError, unreadable
from segue.home import Home
from segue.media.identity import Stamp
from segue.media.info import Claims, MediaInfo
from segue.service.jobs import Analyse, Identify, LoadModels, Probe, Report
from segue.service.pool import Lane, Pool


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


@dataclass(frozen=True)
class Analysis:
    info: MediaInfo
    was_decoded: bool
    """False if it was taken up from another machine's work."""


class Analyser:
    """A MediaError fails one file. Any other SegueError ends the call."""

    def __init__(self, home: Home, pool: Pool) -> None:
        self._home, self._pool = home, pool
        self._has_models = False

    async def files_at_once(self, route: Route) -> int:
        return self._pool.bulk_workers

    async def claims(self, file: NewFile, route: Route) -> Claims:
        return await self._pool.run(Probe(file.path), route.lane)

    async def identify(self, file: NewFile, route: Route, report: Report) -> str:
        return await self._pool.run(Identify(file.path), route.lane, report)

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
        if not self._has_models:
            on_loading("the model (88 MB to download, once)")
            await self._pool.run(LoadModels(), route.lane)
            self._has_models = True
        return Analysis(
            await self._pool.run(Analyse(file.path, draft, lut, media_id), route.lane, report), was_decoded=True
        )

    async def close(self) -> None:
        """The daemon is ending."""
