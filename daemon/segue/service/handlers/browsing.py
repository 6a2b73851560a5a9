"""Browse, Judge, Recall and Export."""

import asyncio
import math
from pathlib import Path

from segue.errors import OutOfRangeError, WrongCallError
from segue.library.verdicts import CutKey, Judgement
from segue.matching.clip import Point
from segue.service.engine import MOST_RESULTS, Engine
from segue.service.results import Results, nudged
from segue.timeline.cuts import cuts_timeline
from segue.timeline.paths import comparable_parts
from segue.v1 import segue_pb2 as api

_AT_ONCE = 200
_VERDICTS = ("keep", "reject", "")


class Browsing:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._verdicts = engine, engine.verdicts

    async def browse(self, request: api.BrowseRequest) -> api.BrowseResponse:
        await self._engine.indexer.loaded()
        return await asyncio.to_thread(self._browse, request)

    async def judge(self, cut: api.Cut) -> api.Cut:
        if cut.verdict not in _VERDICTS:
            raise WrongCallError("A verdict is keep, reject or empty.")
        if not all(map(math.isfinite, [cut.pair.score, *cut.pair.parts.values()])):
            raise WrongCallError("That cut's score is no number. Send the pair as the search gave it.")
        judgement = Judgement(cut.verdict, cut.nudge_a, cut.nudge_b)
        judged = self._cut(cut.pair, judgement)
        await asyncio.to_thread(self._verdicts.store, _key(cut.pair), judgement, cut.pair.score, cut.pair.parts)
        await asyncio.to_thread(self._engine.tutor.relearn)
        if cut.verdict == "keep":
            self._engine.shelf.keep_still((cut.pair.b if cut.pair.into else cut.pair.a).media_id)
        return judged

    async def recall(self, request: api.RecallRequest) -> api.Cuts:
        def cuts() -> list[api.Cut]:
            return [self._cut(pair, self._verdicts.recall(_key(pair))) for pair in request.pairs]

        return api.Cuts(cuts=await asyncio.to_thread(cuts))

    async def export(self, request: api.Cuts) -> api.Exports:
        if not 0 < len(request.cuts) <= MOST_RESULTS:
            raise OutOfRangeError(f"Keep 1 to {MOST_RESULTS} cuts first.")
        shelf = self._engine.shelf
        sides = (side for kept in request.cuts for side in (kept.pair.a, kept.pair.b))
        results, cuts = Results(shelf, preferred={side.media_id: Path(side.path) for side in sides}), []
        for kept in request.cuts:
            outgoing, incoming = nudged(shelf, kept)
            cuts.append(results.cut_between(shelf.source_of(outgoing), shelf.source_of(incoming), kept.pair))
        return api.Exports(otio=await asyncio.to_thread(cuts_timeline, "Segue keepers", cuts))

    def _browse(self, request: api.BrowseRequest) -> api.BrowseResponse:
        corpus, results = self._engine.corpus, Results(self._engine.shelf)
        words, start = _comparable(request.words).split(), max(request.offset, 0)
        seen = self._engine.library.places.latest()
        offered = set(corpus.media_ids()) - self._engine.references.withheld()
        paths = sorted((_comparable(path), one.media_id) for path, one in seen.items() if one.media_id in offered)
        fitting = list(dict.fromkeys(one for path, one in paths if all(word in path for word in words)))
        response = api.BrowseResponse(total=len(fitting))
        for clip in filter(results.is_listable, corpus.clips(fitting[start : start + _AT_ONCE])):
            info = clip.media.info
            poster = results.position(Point(clip, info.frames // 2))
            response.media.add(poster=poster, frames=info.frames, seconds=float(info.clock.seconds(info.frames)))
        return response

    def _cut(self, pair: api.Pair, judgement: Judgement) -> api.Cut:
        cut = api.Cut(pair=pair, **judgement._asdict())
        cut.timecode_a, cut.timecode_b = (
            point.clip.media.info.clock.timecode(point.frame) for point in nudged(self._engine.shelf, cut)
        )
        return cut


def _key(pair: api.Pair) -> CutKey:
    return CutKey(pair.a.media_id, pair.a.frame, pair.b.media_id, pair.b.frame, pair.kind)


def _comparable(text: str) -> str:
    return "/".join(comparable_parts(text)[::-1])
