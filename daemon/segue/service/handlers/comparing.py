"""Compare."""

import asyncio
import dataclasses
from collections.abc import Mapping
from pathlib import Path

from segue.analysis.grade import Grade
from segue.errors import NotFoundError
from segue.service.conform.finding import Finding
from segue.service.conform.linking import Linker, shown_frame
from segue.service.engine import Engine
from segue.service.handlers.conforming import stored
from segue.service.handlers.pictures import Pictures
from segue.service.jobs import FRAMES_AT_EACH_END, DrawComparison, Footage, Sighting
from segue.service.results import Results
from segue.sources.spans import spans_of
from segue.v1 import segue_pb2 as api

_WITH_BARS = (0.0, 0.0)


class Comparing:
    def __init__(self, engine: Engine, findings: Mapping[str, Finding], pictures: Pictures) -> None:
        self._engine, self._findings, self._pictures = engine, findings, pictures

    async def compare(self, request: api.CompareRequest) -> api.Comparison:
        await self._engine.indexer.loaded()
        job, comparison = await asyncio.to_thread(self._planned, request)
        comparison.content = await self._pictures.drawing(job)
        return comparison

    def _planned(self, request: api.CompareRequest) -> tuple[DrawComparison, api.Comparison]:
        engine, path = self._engine, None
        if finding := self._findings.get(request.reference):
            reference, events, path = finding.reference, finding.events, finding.path
        else:
            reference, events = stored(engine.references, request.reference)
            path = Path(place.path) if (place := engine.references.places.readable(reference.id)) else None
        linker, info = Linker(engine.library, engine.references), reference.info
        asked = [one for one in events if (one.track, one.frames.start) == (request.track, request.start_frame)]
        event = next(iter(linker.linkable(asked)), None)
        if event is None or not 0 <= request.choice <= len(event.alternatives):
            raise NotFoundError("That reference has been conformed again since, so open it again.")
        span = spans_of(event)[request.choice] if event.span else None
        frames = tuple(sorted({*event.frames[:FRAMES_AT_EACH_END], *event.frames[-FRAMES_AT_EACH_END:]}))
        pane = span.pane if span else event.pane
        aspect = info.width * (pane.right - pane.left) / (info.height * (pane.bottom - pane.top))
        seen = Sighting(Footage(reference.id, path, info.seekable, _WITH_BARS, b"", Grade()), frames, pane)
        comparison = api.Comparison(
            frame_seconds=float(1 / info.clock.rate), timecodes=map(info.clock.timecode, frames)
        )
        if span is None:
            return DrawComparison(seen, None, aspect, info.clock.rate), comparison
        source = linker.excerpt(span, info).info
        shown = tuple(shown_frame(span, frame, source) for frame in frames)
        footage = Results(engine.shelf).footage(engine.shelf.point(span.media_id, shown[len(shown) // 2]))
        lined_up = Sighting(dataclasses.replace(footage, crop=_WITH_BARS), shown, span.window, span.is_flopped)
        comparison.source_timecodes.extend(map(source.clock.timecode, shown))
        return DrawComparison(seen, lined_up, aspect, info.clock.rate), comparison
