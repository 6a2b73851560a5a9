"""The API's calls, free of any transport. Each is named after its method in the .proto file."""

import asyncio
import itertools
import os
import threading
from collections.abc import Callable
from pathlib import Path

from segue import __version__
from segue.errors import MediaError, OutOfRangeError, WrongCallError
from segue.home import Home
from segue.library.catalogue import Library
from segue.matching.clip import Clip
from segue.matching.corpus import Corpus, Point
from segue.matching.find import find_matches
from segue.matching.kinds import kind_named
from segue.matching.match import Answer, Match, Wish
from segue.matching.pairs import PairSearch
from segue.media.scan import existing_file
from segue.media.timecode import check_time, rate_text
from segue.service.indexer import Indexer, OnProgress, Outcome
from segue.service.jobs import DrawSheet, NameDevice
from segue.service.pool import Lane, Pool
from segue.service.results import Results, failures
from segue.timeline.cuts import cuts_timeline
from segue.v1 import segue_pb2 as api

DEFAULT_TOP = 10
MOST_RESULTS = 500
MOST_ON_A_SHEET = 100
_SHEET_SUFFIXES = {api.SHEET_FORMAT_JPEG: ".jpg", api.SHEET_FORMAT_PNG: ".png"}


class Handlers:
    def __init__(self, home: Home, library: Library, pool: Pool, address: str, stop: Callable[[], None]) -> None:
        self._home, self._library, self._pool, self._address, self._stop = home, library, pool, address, stop
        self._corpus = Corpus()
        self._indexer = Indexer(library, self._corpus, pool)
        self._device: tuple[str, str] | None = None

    def close(self) -> None:
        self._indexer.close()

    async def index(self, request: api.IndexRequest, on_progress: OnProgress) -> api.IndexResult:
        if not request.paths:
            raise WrongCallError("Name at least one file or folder to index.")
        outcome = await self._indexer.index(map(Path, request.paths), on_progress, for_query=False)
        sound = outcome.media_ids.keys() - outcome.failures.keys()
        indexed, reused = len(sound & outcome.decoded), len(sound - outcome.decoded)
        return api.IndexResult(indexed=indexed, reused=reused, failed=failures(outcome))

    async def shots(self, request: api.ShotsRequest, on_progress: OnProgress) -> api.ShotsResult:
        clip, outcome = await self._index_one(request.path, on_progress)
        info, edges = clip.media.info, clip.shot_edges.tolist()
        label = info.clock.timecode
        shots = [
            api.Shot(start_frame=start, end_frame=end, start_timecode=label(start), end_timecode=label(end))
            for start, end in itertools.pairwise(edges)
        ]
        return api.ShotsResult(
            rate=rate_text(info.clock.rate),
            frames=info.frames,
            start_timecode=label(0),
            shots=shots,
            failed=failures(outcome),
        )

    async def find(self, request: api.FindRequest, on_progress: OnProgress) -> api.FindResult:
        wish = _wish(request.options)
        if request.at:
            check_time(request.at)
        clip, own = await self._index_one(request.path, on_progress)
        info = clip.media.info
        query = Point(clip, info.clock.locate(request.at, info.frames) if request.at else info.frames // 2)
        scope = await self._indexer.index(map(Path, request.within), on_progress, for_query=True)
        results = Results(self._library, own.media_ids, scope.media_ids)
        within = set(scope.media_ids.values()) if request.within else None

        def search() -> Answer:
            with self._library.arrays(clip.media.id) as record:
                return find_matches(self._corpus, query, record, wish, within, results.is_listable)

        answer = await asyncio.to_thread(search)
        name = f"Segue matches for {Path(request.path).name}"
        return api.FindResult(
            query=results.position(query),
            matches=map(results.match, answer.matches),
            note=answer.note,
            failed=failures(own, scope, Outcome(failures=results.changed)),
            exports=await self._export(name, answer.matches, results, request.options, on_progress),
        )

    async def pairs(self, request: api.PairsRequest, on_progress: OnProgress) -> api.PairsResult:
        wish = _wish(request.options)
        scope = await self._indexer.index(map(Path, request.paths), on_progress, for_query=True)
        results = Results(self._library, scope.media_ids)
        loop, abandoned = asyncio.get_running_loop(), threading.Event()

        def report(share: float) -> None:
            if abandoned.is_set():
                raise asyncio.CancelledError
            loop.call_soon_threadsafe(on_progress, "searching", f"{wish.kind.name} pairs", share)

        def search() -> Answer:
            media_ids = dict.fromkeys(scope.media_ids.values()) if request.paths else self._corpus.media_ids()
            clips = list(filter(results.is_listable, map(self._corpus.clip, media_ids)))
            return PairSearch(self._corpus, wish, report).run(clips, self._library.arrays)

        try:
            answer = await asyncio.to_thread(search)
        finally:
            abandoned.set()
        name = f"Segue {wish.kind.name} pairs"
        return api.PairsResult(
            pairs=map(results.pair, answer.matches),
            note=answer.note,
            failed=failures(scope, Outcome(failures=results.changed)),
            exports=await self._export(name, answer.matches, results, request.options, on_progress),
        )

    async def status(self, _: api.StatusRequest) -> api.StatusResponse:
        self._device = self._device or await self._pool.run(NameDevice(), Lane.QUERY)
        located = await asyncio.to_thread(lambda: [self._library.locate(one.id) for one in self._library.all_media()])
        locations = [location for location in located if location]
        return api.StatusResponse(
            pid=os.getpid(),
            grpc_address=self._address,
            device=self._device[0],
            precision=self._device[1],
            media=len(locations),
            offline=sum(location.is_offline for location in locations),
            home=str(self._home.folder),
            version=__version__,
        )

    async def stop(self, _: api.StopRequest) -> api.StopResponse:
        self._stop()
        return api.StopResponse()

    async def _index_one(self, named: str, on_progress: OnProgress) -> tuple[Clip, Outcome]:
        path = await asyncio.to_thread(existing_file, Path(named))
        outcome = await self._indexer.index([path], on_progress, for_query=True)
        if path not in outcome.media_ids:
            raise MediaError(f"{path}: {outcome.failures[path]}.")
        return self._corpus.clip(outcome.media_ids[path]), outcome

    async def _export(
        self, name: str, matches: list[Match], results: Results, options: api.SearchOptions, on_progress: OnProgress
    ) -> api.Exports:
        exports = api.Exports()
        if matches and options.otio:
            exports.otio = await asyncio.to_thread(cuts_timeline, name, list(map(results.cut, matches)))
        if matches and options.sheet:
            job = DrawSheet(await asyncio.to_thread(results.sheet_rows, matches), _SHEET_SUFFIXES[options.sheet])
            exports.sheet = await self._pool.run(job, Lane.QUERY, lambda done: on_progress("drawing", "sheet", done))
        return exports


def _wish(options: api.SearchOptions) -> Wish:
    most = MOST_ON_A_SHEET if options.sheet else MOST_RESULTS
    if not 0 <= options.top <= most:
        raise OutOfRangeError(
            f"Ask for 1 to {most} results{' on a sheet' if options.sheet else ''}, not {options.top}."
        )
    if options.sheet and options.sheet not in _SHEET_SUFFIXES:
        raise WrongCallError("A sheet is either JPEG or PNG.")
    return Wish(kind_named(options.kind), options.top or DEFAULT_TOP, options.all)
