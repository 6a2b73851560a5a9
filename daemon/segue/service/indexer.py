"""Bringing files into the library, decoding only content that is new, or whose makers or LUT have changed."""

import asyncio
import contextlib
import functools
import logging
import os
import weakref
import zipfile
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from segue.analysis.grade import Grade, Lut, lut_digest
from segue.analysis.record import LUT, MAKERS
from segue.errors import MediaError, NotMediaError, WrongCallError, unreadable
from segue.library.arrayfile import ArrayReader
from segue.library.catalogue import Library, Media
from segue.matching.corpus import Corpus
from segue.media.identity import Stamp, fingerprint
from segue.media.scan import Listing, list_media
from segue.service.analyser import Analyser, NewFile, Route
from segue.service.jobs import Report
from segue.service.luts import Fault, LutFinder
from segue.service.pool import Lane

_HASHING_SHARE = 0.05
# A query that names more new files than this is a bin's worth of work, and queues like one.
_FEW_FILES = 8

OnProgress = Callable[[str, str, float], None]
"""Takes the stage, the activity and the share done."""


@dataclass
class Outcome:
    media_ids: dict[Path, str] = field(default_factory=dict)
    """Every file that can now be searched."""
    decoded: set[Path] = field(default_factory=set)
    taken_up: set[Path] = field(default_factory=set)
    failures: dict[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _NewFile(NewFile):
    must_be_media: bool


@dataclass
class _Run:
    route: Route
    outcome: Outcome
    on_progress: OnProgress
    luts: LutFinder
    costs: dict[_NewFile, float] = field(default_factory=dict)


class _Tally:
    """One stage's progress over all its files."""

    def __init__(self, stage: str, costs: dict[_NewFile, float], on_progress: OnProgress) -> None:
        self._stage, self._costs, self._on_progress = stage, costs, on_progress
        self._shares = dict.fromkeys(costs, 0.0)
        self._done, self._total = 0.0, sum(costs.values())

    def advance(self, file: _NewFile, share: float) -> None:
        gain = max(share - self._shares[file], 0)
        self._shares[file] += gain
        self._done += gain * self._costs[file]
        self._on_progress(self._stage, file.path.name, min(self._done / self._total, 1))


class Indexer:
    def __init__(self, library: Library, corpus: Corpus, analyser: Analyser) -> None:
        self._library, self._corpus, self._analyser = library, corpus, analyser
        self._turns: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()
        self._is_closed = False
        self._under_way: dict[object, tuple[str, str, float]] = {}
        self._loading = asyncio.ensure_future(asyncio.to_thread(self._load_corpus))

    def close(self) -> None:
        self._is_closed = True

    async def loaded(self) -> None:
        await asyncio.shield(self._loading)

    def under_way(self) -> list[tuple[str, str, float]]:
        """The last progress of each call that is indexing."""
        return [*self._under_way.values(), *[("loading", "the library", 0.0)] * (not self._loading.done())]

    async def recognise(self, paths: Collection[Path]) -> dict[Path, tuple[str, Path]]:
        """The id and the library's path of those that it knows, offline ones too. Known paths are taken on trust."""
        await self.loaded()
        return await asyncio.to_thread(self._recognise, paths) if paths else {}

    async def index_first_readable(
        self, choices: Sequence[Sequence[Path]], on_progress: OnProgress, for_query: bool = True
    ) -> Outcome:
        """Of each original and its proxy, the first that is here and can be read. What is not here is no failure."""
        outcome = Outcome()
        here = await asyncio.to_thread(lambda: [[p.resolve() for p in one if _is_file(p)] for one in choices])
        while here := [paths for paths in here if paths]:
            tried = await self.index([paths[0] for paths in here], on_progress, for_query)
            outcome.media_ids |= tried.media_ids
            replaced = {paths[0] for paths in here if paths[0] not in tried.media_ids and paths[1:]}
            outcome.failures |= {path: reason for path, reason in tried.failures.items() if path not in replaced}
            here = [paths[1:] for paths in here if paths[0] in replaced]
        return outcome

    async def index(
        self, paths: Iterable[Path], on_progress: OnProgress, for_query: bool, cluster: str = ""
    ) -> Outcome:
        await self.loaded()
        outcome = Outcome()
        listing = await asyncio.to_thread(list_media, paths)
        luts = await asyncio.to_thread(self._lut_finder, listing.bins)
        new_files = await asyncio.to_thread(self._survey, listing, luts, outcome)

        def report(stage: str, activity: str, fraction: float) -> None:
            self._under_way[report] = stage, activity, fraction
            on_progress(stage, activity, fraction)

        lane = Lane.QUERY if for_query and len(new_files) <= _FEW_FILES else Lane.BULK
        run = _Run(Route(lane, cluster), outcome, report, luts)
        try:
            # All are probed first: their costs give the time left, and a file without a picture is never read through.
            await self._for_each(run, "probing", dict.fromkeys(new_files, 1.0), self._probe)
            await self._for_each(run, "indexing", run.costs, self._take_in)
        finally:
            self._under_way.pop(report, None)
        for path, media_id in outcome.media_ids.items():
            if defect := self._corpus.clip(media_id).media.info.defect:
                outcome.failures[path] = defect
        return outcome

    def _load_corpus(self) -> None:
        for media in self._library.all_media():
            if self._is_closed:
                return
            if {name: maker for name, maker in self._library.makers(media.id).items() if name != LUT} != MAKERS:
                continue
            try:
                self._add_to_corpus(media)
            except Exception:
                logging.exception("The arrays of %s are damaged. Indexing its file will make them again.", media.id)

    def _add_to_corpus(self, media: Media) -> None:
        with self._library.arrays(media.id) as record:
            self._corpus.add(media, record)

    def _recognise(self, paths: Collection[Path]) -> dict[Path, tuple[str, Path]]:
        seen, stamps, known = self._library.last_seen(), functools.cache(self._library.stamps), {}
        for path in paths:
            with contextlib.suppress(OSError, ValueError, WrongCallError):
                real = path if str(path) in seen else path.resolve()
                if str(real) not in seen and Stamp.of(real) in stamps():  # it may have been moved
                    self._survey(list_media([real]), self._lut_finder(), moved := Outcome())
                    seen |= {str(place): media_id for place, media_id in moved.media_ids.items()}
                if (media_id := seen.get(str(real))) and media_id in self._corpus:
                    known[path] = media_id, real
        return known

    def _lut_finder(self, new_bins: Iterable[Path] = ()) -> LutFinder:
        """Bins are remembered, so that a clip gets the same LUT when it is named alone."""
        for folder in new_bins:
            with contextlib.suppress(UnicodeEncodeError):  # each of its files is reported
                self._library.add_bin(folder)
        return LutFinder(self._library.bins())

    def _offer(self, media_id: str, path: Path, luts: LutFinder) -> Lut | Fault | None:
        others = [copy for copy in self._library.copies(media_id) if copy != path and self._holds(copy, media_id)]
        return luts.for_copies([path, *others])

    def _holds(self, path: Path, media_id: str) -> bool:
        try:
            return self._library.id_at(path, Stamp.of(path)) == media_id
        except OSError:
            return False

    def _is_current(self, media_id: str, offer: Lut | Fault | None, outcome: Outcome) -> bool:
        """Whether it is searchable, with the LUT that it should have. A fault that bears on it goes in `outcome`."""
        if media_id not in self._corpus:
            return False
        wanted = None
        if offer:
            try:
                with self._library.arrays(media_id) as record:
                    flatness = Grade.read(record).flatness
            except (OSError, zipfile.BadZipFile):
                return False
            if offer.suits(flatness) and isinstance(offer, Fault):
                outcome.failures[offer.path] = offer.reason
            elif offer.suits(flatness) and isinstance(offer, Lut):
                wanted = lut_digest(offer.table)
        return self._library.makers(media_id).get(LUT) == wanted

    def _survey(self, listing: Listing, luts: LutFinder, outcome: Outcome) -> list[_NewFile]:
        """Settle the files that are known by their place or by their fingerprint, and give back the others."""
        outcome.failures.update((path, str(unreadable(error))) for path, error in listing.unreadable.items())

        def is_current(media_id: str | None, path: Path) -> bool:
            return media_id is not None and self._is_current(media_id, self._offer(media_id, path, luts), outcome)

        new_files = []
        for path, must_be_media in listing.files.items():
            try:
                stamp = Stamp.of(path)
                if not is_current(media_id := self._library.id_at(path, stamp), path):
                    file = _NewFile(path, stamp, fingerprint(path, stamp), must_be_media)
                    if not is_current(media_id := self._library.id_with_fingerprint(file.fingerprint), path):
                        new_files.append(file)
                        continue
                    self._library.place(str(media_id), path, stamp, file.fingerprint)
                outcome.media_ids[path] = str(media_id)
            except UnicodeEncodeError:
                outcome.failures[path] = "unreadable: its name is not valid Unicode. Rename it"
            except OSError as error:
                outcome.failures[path] = str(unreadable(error))
        return new_files

    async def _for_each(
        self,
        run: _Run,
        stage: str,
        costs: dict[_NewFile, float],
        step: Callable[[_Run, _NewFile, Report], Awaitable[None]],
    ) -> None:
        remaining, tally = iter(costs), _Tally(stage, costs, run.on_progress)

        async def work_through() -> None:
            for file in remaining:
                tally.advance(file, 0)
                try:
                    await step(run, file, functools.partial(tally.advance, file))
                except MediaError as error:
                    if file.must_be_media or not isinstance(error, NotMediaError):
                        run.outcome.failures[file.path] = str(error)
                tally.advance(file, 1)

        at_once = await self._analyser.files_at_once(run.route)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(at_once, len(costs))):
                    group.create_task(work_through())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _probe(self, run: _Run, file: _NewFile, _: Report) -> None:
        run.costs[file] = (await self._analyser.claims(file, run.route)).cost

    async def _take_in(self, run: _Run, file: _NewFile, report: Report) -> None:
        media_id = await self._analyser.identify(file, run.route, lambda share: report(share * _HASHING_SHARE))
        # Copies of one file, and two calls for one file, take turns, so that it is decoded once.
        async with self._turns.setdefault(media_id, asyncio.Lock()):
            with self._library.draft() as draft:
                media, offer = None, await asyncio.to_thread(self._offer, media_id, file.path, run.luts)
                if not await asyncio.to_thread(self._is_current, media_id, offer, run.outcome):
                    lut = offer if isinstance(offer, Lut) else None
                    analysis = await self._analyser.analyse(
                        file, media_id, lut, draft, run.route, report, lambda what: run.on_progress("loading", what, 0)
                    )
                    media = Media(media_id, analysis.info)
                    (run.outcome.decoded if analysis.was_decoded else run.outcome.taken_up).add(file.path)
                keeping = asyncio.ensure_future(asyncio.to_thread(self._keep, file, media_id, media, draft))
                try:
                    await asyncio.shield(keeping)
                finally:
                    await asyncio.wait([keeping])  # a finished file is kept even if the call is cancelled now
        if isinstance(offer, Fault):
            await asyncio.to_thread(self._is_current, media_id, offer, run.outcome)
        run.outcome.media_ids[file.path] = media_id

    def _keep(self, file: _NewFile, media_id: str, analysed: Media | None, draft: Path) -> None:
        file.check_unchanged()
        if analysed:
            with ArrayReader(draft) as record:
                table = Grade.read(record).lut
            self._library.add(analysed, draft, MAKERS | ({LUT: lut_digest(table)} if table else {}))
            self._add_to_corpus(analysed)
        self._library.place(media_id, file.path, file.stamp, file.fingerprint)


def _is_file(path: Path) -> bool:
    return path.is_absolute() and os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
