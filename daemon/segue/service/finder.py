"""A search from one frame: the quick answer and, on request, exact ones as they are settled."""

import asyncio
import dataclasses
from collections.abc import Callable, Iterable, Sequence

from segue.analysis.geometry import Region
from segue.errors import MediaError, OutOfRangeError
from segue.matching.clip import Point
from segue.matching.exact import Refiner
from segue.matching.match import Answer, Match, Query, Wish, no_good_matches
from segue.matching.reel import Glimpse
from segue.matching.scope import Scope
from segue.matching.still import StillKind
from segue.service.engine import Engine
from segue.service.jobs import Inspect, Sight
from segue.service.pool import Lane
from segue.service.results import Results
from segue.v1 import segue_pb2 as api

MOST_EXACT = 100
# A match may be much better a few frames from where the quick search saw it.
_SPARE_CANDIDATES, _LENIENCY = 6, 0.08
_SETTLED_AT_ONCE = 4


class Finder:
    def __init__(self, engine: Engine, wish: Wish, scope: Scope, results: Results) -> None:
        self._engine, self._wish, self._scope, self._results = engine, engine.tutor.applied(wish), scope, results
        self._refiner = Refiner(engine.corpus, scope, engine.shelf.arrays)

    async def find(
        self, query: Query, options: api.SearchOptions, on_draft: Callable[[Answer], None] = lambda _: None
    ) -> Answer:
        if options.exact and self._wish.top > MOST_EXACT:
            raise OutOfRangeError(f"Ask for 1 to {MOST_EXACT} exact results, not {self._wish.top}.")
        if options.HasField("region"):
            query = await self._with_region(query, options.region)
        if not options.exact:
            return await self._search(query, self._wish)
        quick = None
        if self._needs_glimpse(query):
            on_draft(quick := await self._search(query, self._wish))
            query = dataclasses.replace(query, glimpse=(await self._glimpses([query.shown]))[0])
        wider = dataclasses.replace(self._wish, top=self._wish.top + _SPARE_CANDIDATES, leniency=_LENIENCY)
        if not (answer := await self._search(query, wider)).matches:
            return answer
        if quick is None:
            on_draft(quick := self._listed(answer.matches))
        followed = await asyncio.to_thread(lambda: list(map(self._refiner.followed, answer.matches)))
        matches = self._wish.ranking.ranked(followed)
        unsettled = {rank for rank, match in enumerate(matches) if isinstance(match.kind, StillKind)}
        # A match that does not hold at a closer look makes room for a spare.
        while ranks := sorted(unsettled.intersection(self._in_the_running(matches, unsettled)))[:_SETTLED_AT_ONCE]:
            on_draft(self._listed(matches))
            runs = [self._refiner.light_frames(matches[one]) for one in ranks]
            glimpses = await self._glimpses([matches[one].found for one in ranks], runs=runs)
            for rank, glimpse in zip(ranks, glimpses, strict=True):
                matches[rank] = await asyncio.to_thread(self._refiner.settled, matches[rank], glimpse)
            unsettled -= set(ranks)
        answer = self._listed([match for rank, match in enumerate(matches) if rank not in unsettled])
        if answer.matches and (lost := len(quick.matches) - len(answer.matches)) > 0:
            note = f"{lost} of the quick matches did not hold at the exact frame. {answer.note}"
            return Answer(answer.matches, note.strip())
        return answer

    def _needs_glimpse(self, query: Query) -> bool:
        """Whether a kind would see more in the very frame than the query has of it."""
        has_frame = query.glimpse is not None or query.shown.clip.media.info.is_still
        return not has_frame and not all(kind.needs_time for kind in self._wish.kinds)

    def _in_the_running(self, matches: list[Match], unsettled: set[int]) -> list[int]:
        ranks = (rank for rank, one in enumerate(matches) if rank in unsettled or one.score >= self._wish.least_score)
        return list(ranks)[: self._wish.top]

    async def _search(self, query: Query, wish: Wish) -> Answer:
        return await asyncio.to_thread(self._engine.matches, query, wish, self._scope, self._results)

    def _listed(self, matches: list[Match]) -> Answer:
        def strong(some: Iterable[Match]) -> list[Match]:
            return [one for one in some if one.score >= self._wish.least_score]

        good = [
            dataclasses.replace(one, takes=tuple(strong(one.takes)))
            for one in strong(self._wish.ranking.ranked(matches))[: self._wish.top]
        ]
        return Answer(good, self._wish.ranking.note) if good else no_good_matches(self._wish, self._scope.goes_by_frame)

    async def _with_region(self, query: Query, asked: api.Region) -> Query:
        region = Region(asked.left, asked.top, asked.right, asked.bottom)
        is_box = region.right - region.left > 0.0199 and region.bottom - region.top > 0.0199
        if not (all(0 <= edge <= 1 for edge in region) and (is_box or region.is_point)):
            raise OutOfRangeError("A region is a point, or a box at least 2% wide and high, inside the picture.")
        as_filed = Region.flopped if query.shown.reframing.is_flopped else lambda region: region
        (glimpse,) = await self._glimpses([query.shown], as_filed(region))
        if glimpse is None:
            raise MediaError("A region is read from the clip's file, which cannot be read now. Connect its drive.")
        box = Region(*glimpse.arrays["regions"][0].tolist())
        return dataclasses.replace(query, glimpse=glimpse, region=as_filed(box))

    async def _glimpses(
        self, points: list[Point], region: Region | None = None, runs: Sequence[range | None] = ()
    ) -> list[Glimpse | None]:
        """None for offline media, and for a still, whose one moment is its only frame."""

        def sights() -> dict[int, Sight]:
            return {
                place: Sight(self._results.footage(point), point.frame, region, runs[place] if runs else None)
                for place, point in enumerate(points)
                if region or not point.clip.media.info.is_still
            }

        readable = {place: sight for place, sight in (await asyncio.to_thread(sights)).items() if sight.footage.path}
        if not readable:
            return [None] * len(points)
        looking = asyncio.ensure_future(self._engine.pool.run(Inspect(tuple(readable.values())), Lane.QUERY))
        looking.add_done_callback(lambda done: done.cancelled() or done.exception())
        # Cancelling it would end the worker, and the next search would wait for the models to load.
        seen = await asyncio.shield(looking)
        firsts = {place: (sight.light_frames or [sight.frame])[0] for place, sight in readable.items()}
        glimpses = {one: Glimpse(firsts[one], arrays) for one, arrays in zip(readable, seen, strict=True) if arrays}
        return list(map(glimpses.get, range(len(points))))
