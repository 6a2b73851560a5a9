"""Bringing files into the library, decoding only content that is new, or whose makers or LUT have changed."""

import asyncio
import contextlib
import functools
import threading
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from segue.analysis.record import PEOPLE_FINDERS
from segue.errors import WrongCallError
from segue.library.paths import is_away, within
from segue.media.identity import Stamp, fingerprint
from segue.media.scan import existing_file
from segue.media.spelling import on_disk
from segue.service.analyser import NewFile, Route
from segue.service.indexing.intake import Intake, Works
from segue.service.indexing.outcome import OnProgress, Outcome, Purpose
from segue.service.indexing.pace import settling_seconds
from segue.service.indexing.queue import Batch
from segue.service.indexing.survey import Survey
from segue.service.pool import Lane

# A query that names more new files than this is a bin's worth of work, and shares the bins' workers.
_FEW_FILES = 8


class Indexer:
    def __init__(self, works: Works) -> None:
        self._works, self._library, self._corpus, self.queue = works, works.library, works.corpus, works.queue
        self._closing = threading.Event()
        self._loading = asyncio.ensure_future(asyncio.to_thread(works.stock.load, self._closing))

    async def close(self) -> None:
        self._closing.set()
        await asyncio.wait([self._loading])

    async def loaded(self) -> None:
        await asyncio.shield(self._loading)

    def under_way(self) -> list[tuple[str, str, float]]:
        """The last progress of each call that is indexing."""
        return [*self.queue.under_way(), *[("loading", "the library", 0.0)] * (not self._loading.done())]

    def is_keeping(self, media_id: str) -> bool:
        return media_id in self._works.turns

    async def favour(self, paths: Iterable[Path]) -> None:
        """They are the open timeline's, and go ahead of the other files that wait."""
        self.queue.favour(await asyncio.to_thread(_files_among, paths))

    async def recognise(self, paths: Collection[Path]) -> dict[Path, tuple[str, Path]]:
        """The id and the library's path of those that it knows, offline ones too. Known paths are taken on trust."""
        await self.loaded()
        return await asyncio.to_thread(self._recognise, paths) if paths else {}

    async def offline(self, paths: Sequence[Path]) -> tuple[dict[Path, str], list[Path]]:
        """The media that was last seen at or under those that are not there now, and then the other paths."""
        await self.loaded()
        return await asyncio.to_thread(self._offline, paths) if paths else ({}, [])

    async def index_first_readable(
        self, choices: Sequence[Sequence[Path]], on_progress: OnProgress, purpose: Purpose = Purpose.QUERY
    ) -> Outcome:
        """Of each original and its proxy, the first that is here and can be searched, if need be through the other.

        What is not here is no failure.
        """
        await self.loaded()
        outcome, here = Outcome(), await asyncio.to_thread(lambda: list(map(_files_among, choices)))
        while here := [paths for paths in here if paths]:
            firsts = dict.fromkeys(paths[0] for paths in here)
            links = await asyncio.to_thread(self._links, here)
            tried = await self.index(firsts, on_progress, purpose, links=links)
            outcome.media_ids |= {path: tried.media_ids[path] for path in firsts if path in tried.media_ids}
            replaced = {paths[0] for paths in here if paths[0] not in tried.media_ids and paths[1:]}
            passed_over = replaced | (set(links.values()) - firsts.keys())
            outcome.failures |= {path: reason for path, reason in tried.failures.items() if path not in passed_over}
            here = [paths[1:] for paths in here if paths[0] in replaced]
        return outcome

    async def index(
        self,
        paths: Collection[Path],
        on_progress: OnProgress,
        purpose: Purpose,
        cluster: str = "",
        links: Mapping[Path, Path] = {},
        people: str = "",
    ) -> Outcome:
        """`links` gives the proxy that a host has attached to an original, and `people` is as in a `Route`."""
        if people and people not in PEOPLE_FINDERS:
            raise WrongCallError(f"{people[:40]!r} finds no people. Choose {' or '.join(PEOPLE_FINDERS)}.")
        await self.loaded()
        started, spares = time.monotonic(), set(links.values()).difference(paths)
        survey = await asyncio.to_thread(self._survey, [*paths, *spares], purpose, people)
        outcome, is_query = survey.outcome, purpose is Purpose.QUERY
        is_seen_to = within([*self.queue.claimed(), *self._library.bins.standing()] * is_query)
        with self.queue.claiming([] if is_query else [*survey.listing.bins, *survey.listing.named]):
            unknown = await asyncio.to_thread(survey.unknown, is_seen_to)
            outcome.seconds_to_scan = time.monotonic() - started
            # To sample many files takes a while, in which a search must know that they are to come.
            with self.queue.holding(
                Batch(unknown if len(unknown) > _FEW_FILES else (), Route(Lane.BULK), False, on_progress)
            ):
                files = await asyncio.to_thread(survey.new_files, unknown)
            lane = Lane.QUERY if is_query and len(files) <= _FEW_FILES else Lane.BULK
            route = Route(lane, cluster, outcome.warnings, people)
            with self.queue.holding(batch := Batch((file.path for file in files), route, is_query, on_progress)):
                if files and purpose is Purpose.UPKEEP:
                    await asyncio.sleep(settling_seconds())
                    settled = await asyncio.to_thread(lambda: list(filter(_has_settled, files)))
                    outcome.waiting |= {file.path for file in set(files).difference(settled)}
                    files = settled
                if files:
                    await Intake(self._works, survey, batch).run(files, links, spares)
        await asyncio.to_thread(survey.note_defects)
        return outcome

    async def unindexed(self, folder: Path) -> set[Path]:
        """The new files in it, of which it opens no video."""
        await self.loaded()
        survey = await asyncio.to_thread(self._survey, [folder], Purpose.UPKEEP)
        await asyncio.to_thread(survey.unknown, lambda _: True)
        return survey.outcome.waiting

    def _survey(self, paths: Iterable[Path], purpose: Purpose, people: str = "") -> Survey:
        return Survey(self._library, self._corpus, self._works.stock, paths, purpose, people)

    def _links(self, choices: Iterable[Sequence[Path]]) -> dict[Path, Path]:
        """Of the originals that are new."""

        def is_known(path: Path) -> bool:
            places = self._library.places
            return any(one.media_id in self._corpus and places.holds(one) for one in places.seen_at(path))

        return {paths[0]: paths[1] for paths in choices if paths[1:] and not is_known(paths[0])}

    def _offline(self, paths: Sequence[Path]) -> tuple[dict[Path, str], list[Path]]:
        media_ids, others, latest = dict[Path, str](), [], functools.cache(self._library.places.latest)
        for path in paths:
            seen = filter(within(self._library.places.spellings(path)), latest()) if is_away(on_disk(path)) else ()
            found = {Path(one): latest()[one].media_id for one in seen if latest()[one].media_id in self._corpus}
            media_ids |= found
            others += [path] * (not found)
        return media_ids, others

    def _recognise(self, paths: Collection[Path]) -> dict[Path, tuple[str, Path]]:
        places, known = self._library.places, {}
        stamps = functools.cache(lambda: {place.stamp for place in places.all()})
        for path in paths:
            with contextlib.suppress(OSError, ValueError, WrongCallError):
                real = path if places.seen_at(path) else next(iter(_files_among([path])), path.resolve())
                if not places.seen_at(real) and Stamp.of(real) in stamps():  # it may have been moved
                    (survey := self._survey([real], Purpose.QUERY)).new_files(survey.unknown())
                if (seen := places.seen_at(real)) and seen[-1].media_id in self._corpus:
                    known[path] = seen[-1].media_id, real
        return known


def _has_settled(file: NewFile) -> bool:
    """The samples are read again too, because a copy to a share can fill a file without changing its stamp."""
    try:
        return fingerprint(file.path, Stamp.of(file.path)) == file.fingerprint
    except OSError:
        return False


def _files_among(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        with contextlib.suppress(WrongCallError, OSError):
            files.append(existing_file(path))
    return files
