"""Index, Shots, Find and Pairs."""

import asyncio
import itertools
import threading
from pathlib import Path

from segue.errors import OutOfRangeError, WrongCallError
from segue.matching.corpus import Point
from segue.matching.match import Answer, Match, Query, Wish
from segue.matching.pairs import PairSearch
from segue.media.timecode import check_time, rate_text
from segue.service.engine import Engine, wish_of
from segue.service.indexer import OnProgress, Outcome
from segue.service.jobs import DrawSheet
from segue.service.pool import Lane
from segue.service.results import Results, failures
from segue.timeline.cuts import cuts_timeline
from segue.v1 import segue_pb2 as api

MOST_ON_A_SHEET = 100
_SHEET_SUFFIXES = {api.SHEET_FORMAT_JPEG: ".jpg", api.SHEET_FORMAT_PNG: ".png"}


class Searches:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._indexer, self._corpus = engine, engine.indexer, engine.corpus

    async def index(self, request: api.IndexRequest, on_progress: OnProgress) -> api.IndexResult:
        if not request.paths:
            raise WrongCallError("Name at least one file or folder to index.")
        outcome = await self._indexer.index(map(Path, request.paths), on_progress, for_query=False)
        sound = outcome.media_ids.keys() - outcome.failures.keys()
        indexed, reused = len(sound & outcome.decoded), len(sound - outcome.decoded)
        return api.IndexResult(indexed=indexed, reused=reused, failed=failures(outcome))

    async def shots(self, request: api.ShotsRequest, on_progress: OnProgress) -> api.ShotsResult:
        clip, outcome = await self._engine.index_one(Path(request.path), on_progress)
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
        if request.media_id:
            await self._indexer.loaded()
            clip, own = self._engine.shelf.clip(request.media_id), Outcome()
        else:
            clip, own = await self._engine.index_one(Path(request.path), on_progress)
        info = clip.media.info
        query = Point(clip, info.clock.locate(request.at, info.frames) if request.at else info.frames // 2)
        scope = await self._indexer.index(map(Path, request.within), on_progress, for_query=True)
        results = Results(self._engine.shelf, own.media_ids, scope.media_ids)
        within = set(scope.media_ids.values()) if request.within else None
        answer = await self._engine.find(Query(query), wish, within, results)
        position = results.position(query)
        name = f"Segue matches for {Path(position.path).name}"
        return api.FindResult(
            query=position,
            matches=map(results.match, answer.matches),
            note=answer.note,
            failed=failures(own, scope, Outcome(failures=results.changed)),
            exports=await self._export(name, answer.matches, results, request.options, on_progress),
        )

    async def pairs(self, request: api.PairsRequest, on_progress: OnProgress) -> api.PairsResult:
        wish = _wish(request.options)
        scope = await self._indexer.index(map(Path, request.paths), on_progress, for_query=True)
        results = Results(self._engine.shelf, scope.media_ids)
        loop, abandoned = asyncio.get_running_loop(), threading.Event()

        def report(share: float) -> None:
            if abandoned.is_set():
                raise asyncio.CancelledError
            loop.call_soon_threadsafe(on_progress, "searching", f"{wish.kind.name} pairs", share)

        def search() -> Answer:
            media_ids = dict.fromkeys(scope.media_ids.values()) if request.paths else self._corpus.media_ids()
            clips = list(filter(results.is_listable, map(self._corpus.clip, media_ids)))
            return PairSearch(self._corpus, wish, report).run(clips, self._engine.library.arrays)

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

    async def _export(
        self, name: str, matches: list[Match], results: Results, options: api.SearchOptions, on_progress: OnProgress
    ) -> api.Exports:
        exports = api.Exports()
        if matches and options.otio:
            exports.otio = await asyncio.to_thread(cuts_timeline, name, list(map(results.cut, matches)))
        if matches and options.sheet:
            job = DrawSheet(await asyncio.to_thread(results.sheet_rows, matches), _SHEET_SUFFIXES[options.sheet])
            exports.sheet = await self._engine.pool.run(
                job, Lane.QUERY, lambda done: on_progress("drawing", "sheet", done)
            )
        return exports


def _wish(options: api.SearchOptions) -> Wish:
    if options.sheet and options.top > MOST_ON_A_SHEET:
        raise OutOfRangeError(f"Ask for 1 to {MOST_ON_A_SHEET} results on a sheet, not {options.top}.")
    if options.sheet and options.sheet not in _SHEET_SUFFIXES:
        raise WrongCallError("A sheet is either JPEG or PNG.")
    return wish_of(options)
