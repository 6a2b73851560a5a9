"""Find and Pairs by one of the paper's methods, which compare whole shots."""

import asyncio
import functools

import numpy as np

from segue.arrays import Array
from segue.errors import MediaError, OutOfRangeError, WrongCallError
from segue.matching.clip import Point, Side
from segue.matching.find import NO_MOMENT
from segue.matching.match import NO_MEDIA, Answer, Match, Wish
from segue.matching.methods import METHODS, Method
from segue.matching.scope import Scope
from segue.matching.shot_pairs import ShotMatch, best_pairs, centre_of, duplicates
from segue.service.engine import Engine, wish_of
from segue.service.indexing.outcome import OnProgress
from segue.service.representations import Describer
from segue.service.results import Results, counted
from segue.service.threads import in_thread
from segue.service.trained import trained_methods
from segue.v1 import segue_pb2 as api

MOST_SHOTS = 50_000
_FOR_DUPLICATES = "mobilenet"


def method_named(engine: Engine, name: str) -> Method:
    if method := METHODS.get(name.strip().lower()):
        return method
    if load := (trained := trained_methods(engine.home)).get(name.strip().lower()):
        return load()
    raise WrongCallError(f"{name[:40]!r} is not a method. Choose one of {', '.join([*METHODS, *trained])}.")


async def method_and_wish(engine: Engine, options: api.SearchOptions) -> tuple[Method | None, Wish]:
    """The method is None for a search by Segue's own kinds."""
    if not options.method:
        return None, wish_of(options)
    if options.kind or options.exact or options.flop or options.HasField("region"):
        raise WrongCallError(
            "A method compares whole shots in its own way, so it takes no kind, region, flop or exact."
        )
    method = await asyncio.to_thread(method_named, engine, options.method)
    return method, wish_of(api.SearchOptions(top=options.top, all=options.all))


class PaperSearch:
    """For one call. A shot is offered by its centre frame, and those that have no moment are passed over."""

    def __init__(
        self, engine: Engine, method: Method, wish: Wish, scope: Scope, results: Results, on_progress: OnProgress
    ) -> None:
        self._engine, self._method, self._wish, self._scope, self._results = engine, method, wish, scope, results
        self._describer, self._on_progress = Describer(engine, on_progress), on_progress
        self._dropped = 0

    async def find(self, point: Point, side: Side) -> Answer:
        query = centre_of(point)
        if query.clip.moments_near(np.array([query.frame]))[0] < 0:
            return Answer([], NO_MOMENT)
        own = query.clip.media.id, query.frame
        others = [one for one in await self._offered(side.other) if (one.clip.media.id, one.frame) != own]
        if not others:
            return self._answer([]) if self._scope.media is None or self._scope.media else NO_MEDIA
        self._expect([query, *others])
        if not len(asked := (await self._rows([query]))[1]):
            self._require_described(query)
            return Answer([], self._method.nothing_here)
        distinct = await self._distinct([query, *others])
        if query not in distinct[:1]:
            self._require_described(query)
        self._check_pairs(len(distinct) - 1)
        ours, theirs = ([query], asked), await self._rows(distinct[1:])
        outgoing, incoming = (ours, theirs) if side is Side.OUTGOING else (theirs, ours)
        return await self._best(outgoing, incoming, side.other)

    async def pairs(self) -> Answer:
        if len(points := await self._offered(*Side)) < 2:
            return self._answer([]) if points else NO_MEDIA
        self._expect(points)
        await self._rows(points[:1])  # weights that cannot be had should end the call before any long work
        distinct = await self._distinct(points)
        self._check_pairs(len(distinct) * (len(distinct) - 1) // 2)
        return await self._best(await self._rows(distinct), None, Side.INCOMING)

    async def _offered(self, *sides: Side) -> list[Point]:
        """By path, and not as they came to be indexed, since the order decides which of two near-duplicates stays."""

        def centres() -> list[Point]:
            listable = filter(self._results.is_listable, self._engine.corpus.clips(self._scope.media))
            clips = sorted(listable, key=lambda clip: self._results.position(Point(clip, 0)).path)
            shots = (
                centre_of(Point(clip, start))
                for clip in clips
                for start in clip.shot_edges[np.unique(clip.shots_of(clip.moment_frames))].tolist()
            )
            return [one for one in shots if all(self._scope.admits(one, side) for side in sides)]

        if len(points := await asyncio.to_thread(centres)) > MOST_SHOTS:
            raise OutOfRangeError(
                f"A method searches up to {MOST_SHOTS:,} shots, not {len(points):,}. Name fewer files."
            )
        return points

    def _expect(self, points: list[Point]) -> None:
        self._describer.expect([self._method.representation, *[_FOR_DUPLICATES] * (not self._wish.everything)], points)

    async def _distinct(self, points: list[Point]) -> list[Point]:
        if self._wish.everything:
            return points
        points, embeddings = await self._describer.rows(_FOR_DUPLICATES, points)
        repeats = await in_thread(functools.partial(duplicates, embeddings), "near-duplicates", self._on_progress)
        self._dropped = int(repeats.sum())
        return [point for point, is_repeat in zip(points, repeats, strict=True) if not is_repeat]

    async def _rows(self, points: list[Point]) -> tuple[list[Point], Array]:
        """Of the shots in which the method sees anything."""
        points, rows = await self._describer.rows(self._method.representation, points)
        seen = np.asarray(rows.any(axis=1))
        points = [point for point, is_seen in zip(points, seen, strict=True) if is_seen]
        return points, await asyncio.to_thread(self._method.embedded, rows[seen]) if points else rows[seen]

    def _require_described(self, query: Point) -> None:
        if reason := self._describer.failures.get(query.clip.media.id):
            raise MediaError(f"{self._results.position(query).path}: {reason}.")

    def _check_pairs(self, count: int) -> None:
        if count > (most := self._method.most_pairs):
            raise OutOfRangeError(f"{self._method.name} scores up to {most:,} pairs, not {count:,}. Name fewer files.")

    async def _best(
        self, outgoing: tuple[list[Point], Array], incoming: tuple[list[Point], Array] | None, side: Side
    ) -> Answer:
        (firsts, first_rows), (seconds, second_rows), method = outgoing, incoming or outgoing, self._method
        if not (firsts and seconds):
            return self._answer([])
        search = functools.partial(best_pairs, method, first_rows, incoming[1] if incoming else None, self._wish.top)
        return self._answer(
            [
                ShotMatch(method, firsts[a], seconds[b], (first_rows[a], second_rows[b]), {method.name: score}, side)
                for a, b, score in await in_thread(search, f"{method.name} pairs", self._on_progress)
            ]
        )

    def _answer(self, matches: list[Match]) -> Answer:
        for media_id, reason in self._describer.failures.items():
            self._results.leave_out(media_id, reason)
        lack = f"No two shots match by {self._method.name}. Search more footage, or try another method."
        dropped = f"Left out: {counted(self._dropped, 'near-duplicate shot')}."
        return Answer(matches, " ".join([lack] * (not matches) + [dropped] * bool(self._dropped)))
