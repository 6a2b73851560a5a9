"""Shots, Find, Pairs and Chain."""

import asyncio
import dataclasses
import functools
import itertools
from collections.abc import Callable
from pathlib import Path

from segue.errors import OutOfRangeError, WrongCallError
from segue.matching.chain import BRANCHES, longest_chain
from segue.matching.clip import Point, Side
from segue.matching.match import Answer, Query, Wish
from segue.matching.pairs import find_pairs
from segue.matching.scope import Scope
from segue.matching.shot_pairs import centre_of
from segue.media.timecode import check_time, rate_text
from segue.service.engine import Engine, wish_of
from segue.service.exports import check_exports, export
from segue.service.finder import Finder
from segue.service.indexing.outcome import OnProgress, Outcome
from segue.service.jobs import Report
from segue.service.paper_search import PaperSearch, method_and_wish
from segue.service.results import Results, failures, with_coverage
from segue.service.scopes import coverage_of, scope_of
from segue.service.threads import in_thread
from segue.v1 import segue_pb2 as api

_CHAIN_SHOTS, _MOST_CHAIN_SHOTS = 6, 50
_CHAIN_SECONDS, _MOST_CHAIN_SECONDS = 1, 10


class Searches:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._indexer, self._corpus = engine, engine.indexer, engine.corpus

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

    async def find(
        self, request: api.FindRequest, on_progress: OnProgress, on_draft: Callable[[api.FindResult], None]
    ) -> api.FindResult:
        method, wish = await method_and_wish(self._engine, request.options)
        side = Side.INCOMING if request.into else Side.OUTGOING
        check_exports(request.options)
        point, own = await self._point(request.path, request.at, on_progress, request.media_id)
        scope, named = await scope_of(self._engine, request.within, request.options, on_progress)
        results = Results(self._engine.shelf, own.media_ids, named.media_ids)
        coverage = coverage_of(self._engine, scope, named)

        def result_of(answer: Answer) -> api.FindResult:
            return api.FindResult(
                query=results.position(centre_of(point) if method else point),
                matches=map(results.match, answer.matches),
                note=with_coverage(answer.note, coverage),
                none_good=answer.none_good,
                coverage=coverage,
                failed=failures(own, named, Outcome(failures=results.changed)),
            )

        if method:
            answer = await PaperSearch(self._engine, method, wish, scope, results, on_progress).find(point, side)
        else:
            finder = Finder(self._engine, wish, scope, results)
            answer = await finder.find(Query(point, side), request.options, lambda draft: on_draft(result_of(draft)))
        result = result_of(answer)
        name = f"Segue matches for {Path(result.query.path).name}"
        exports = await export(self._engine.pool, name, answer.matches, results, scope, request.options, on_progress)
        result.exports.CopyFrom(exports)
        return result

    async def pairs(self, request: api.PairsRequest, on_progress: OnProgress) -> api.PairsResult:
        _check_without_query(request.options)
        method, wish = await method_and_wish(self._engine, request.options)
        check_exports(request.options)
        scope, named = await scope_of(self._engine, request.paths, request.options, on_progress)
        results, coverage = Results(self._engine.shelf, named.media_ids), coverage_of(self._engine, scope, named)
        what = f"{(method or wish).name} pairs"
        if method:
            answer = await PaperSearch(self._engine, method, wish, scope, results, on_progress).pairs()
        else:
            wish = self._engine.tutor.applied(wish)
            answer = await in_thread(functools.partial(self._pairs, wish, scope, results), what, on_progress)
        name = f"Segue {what}"
        return api.PairsResult(
            pairs=map(results.pair, answer.matches),
            note=with_coverage(answer.note, coverage),
            none_good=answer.none_good,
            coverage=coverage,
            failed=failures(named, Outcome(failures=results.changed)),
            exports=await export(self._engine.pool, name, answer.matches, results, scope, request.options, on_progress),
        )

    async def chain(self, request: api.ChainRequest, on_progress: OnProgress) -> api.PairsResult:
        _check_without_query(request.options)
        wish = Wish(wish_of(request.options).kinds, BRANCHES)
        shots, seconds = request.shots or _CHAIN_SHOTS, request.options.length or _CHAIN_SECONDS
        check_exports(request.options)
        if not (2 <= shots <= _MOST_CHAIN_SHOTS and 0 < seconds <= _MOST_CHAIN_SECONDS):
            raise OutOfRangeError(
                f"A chain has 2 to {_MOST_CHAIN_SHOTS} shots, of up to {_MOST_CHAIN_SECONDS} seconds each."
            )
        if request.at and not request.path:
            raise WrongCallError("A time needs the file that the chain starts from. Name it with --from.")
        first, own = await self._point(request.path, request.at, on_progress) if request.path else (None, Outcome())
        scope, named = await scope_of(self._engine, request.within, request.options, on_progress)
        coverage = coverage_of(self._engine, scope, named)
        scope, results = (
            dataclasses.replace(scope, seconds=seconds),
            Results(self._engine.shelf, own.media_ids, named.media_ids),
        )

        @functools.cache
        def matches_from(point: Point) -> Answer:
            return self._engine.matches(Query(point), wish, scope, results)

        def search(report: Report) -> Answer:
            opening = matches_from(first) if first else self._pairs(wish, scope, results, report)
            starts = list(dict.fromkeys(match.outgoing for match in opening.matches))
            links = longest_chain(self._corpus, starts, shots, seconds, matches_from, report)
            shortfall = (
                f"No run of {shots} shots from different scenes was found. Index more footage, or shorten the shots."
            )
            return Answer(list(links), opening.note or shortfall * (len(links) + 1 < shots))

        answer, name = await in_thread(search, "a chain", on_progress), f"Segue {wish.name} chain"
        return api.PairsResult(
            pairs=map(results.pair, answer.matches),
            note=with_coverage(answer.note, coverage),
            coverage=coverage,
            failed=failures(own, named, Outcome(failures=results.changed)),
            exports=await export(
                self._engine.pool, name, answer.matches, results, scope, request.options, on_progress, is_chain=True
            ),
        )

    async def _point(self, path: str, at: str, on_progress: OnProgress, media_id: str = "") -> tuple[Point, Outcome]:
        shelf = self._engine.shelf
        if at:
            check_time(at)
        if media_id:
            await self._indexer.loaded()
            location = await asyncio.to_thread(shelf.locate, media_id)
            clip, outcome = shelf.clip(media_id, location.path if location else ""), Outcome()
        else:
            clip, outcome = await self._engine.index_one(Path(path), on_progress)
        info = clip.media.info
        return shelf.point(clip.media.id, info.clock.locate(at, info.frames) if at else info.frames // 2), outcome

    def _pairs(self, wish: Wish, scope: Scope, results: Results, report: Report) -> Answer:
        listable = list(filter(results.is_listable, self._corpus.clips(scope.media)))
        return find_pairs(self._corpus, wish, scope, listable, report)


def _check_without_query(options: api.SearchOptions) -> None:
    if options.exact or options.flop or options.HasField("region"):
        raise WrongCallError("Exact frames, flops and regions need a frame to search from. Use Find.")
