"""Uses."""

import asyncio
import dataclasses
import datetime
from pathlib import Path

from segue.errors import MediaError
from segue.matching.scope import Scope
from segue.service.conform.linking import Linker
from segue.service.conform.tracer import DEFAULT_METHOD, Tracer
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress, Outcome
from segue.service.results import Results, counted, failures
from segue.sources.references import Reference
from segue.sources.spans import Event, spans_of
from segue.v1 import segue_pb2 as api

_UNCHECKED = "not checked: it must be traced against this clip, and cannot be read now. Connect it, or forget it"


class Usage:
    def __init__(self, engine: Engine, tracer: Tracer) -> None:
        self._engine, self._references, self._tracer = engine, engine.references, tracer

    async def uses(self, request: api.UsesRequest, on_progress: OnProgress) -> api.UsesResult:
        clip, outcome = await self._engine.index_one(Path(request.path), on_progress)
        media_id, unchecked = clip.media.id, Outcome()
        path = next(path for path, one in outcome.media_ids.items() if one == media_id)
        references, events = await asyncio.to_thread(self._references.listed), {}
        using, untried = await asyncio.to_thread(self._sorted_out, references, media_id)
        with self._tracer.working_on(path):
            for reference in (one for one in references if one.id in using | untried):
                traced = reference.id in untried and await self._traced(reference, media_id, unchecked, on_progress)
                events[reference] = traced or await asyncio.to_thread(self._references.events, reference.id)
        result = await asyncio.to_thread(self._listed, events, media_id, path)
        if not references:
            result.note = "Nothing has been conformed yet. Run `segue conform VIDEO` on each finished cut first."
        elif not result.uses:
            result.note = f"{path.name} was not found in {counted(len(references), 'reference')}."
        result.failed.extend(failures(outcome, unchecked))
        return result

    def _sorted_out(self, references: list[Reference], media_id: str) -> tuple[set[str], set[str]]:
        """The ids of those whose events name it, and of those whose events may lack some of its uses."""
        using, own = self._references.using(media_id), self._references.ids_of(media_id)
        indexed = self._engine.library.array_file(media_id).stat().st_mtime
        is_a_reference = any(one.id in own for one in references)
        untried = {
            one.id
            for one in references
            if one.is_limited or one.method != DEFAULT_METHOD or is_a_reference or _began(one) <= indexed
        }
        return using, untried - own

    async def _traced(
        self, reference: Reference, media_id: str, unchecked: Outcome, on_progress: OnProgress
    ) -> list[Event]:
        alone = Scope([media_id])
        video, results = await asyncio.to_thread(self._tracer.video_of, reference), Results(self._engine.shelf)
        try:
            return (await self._tracer.trace(video, None, DEFAULT_METHOD, alone, results, on_progress, media_id))[1]
        except MediaError:
            unchecked.failures[video.file.path] = _UNCHECKED
            return []

    def _listed(self, events: dict[Reference, list[Event]], media_id: str, path: Path) -> api.UsesResult:
        linker = Linker(self._engine.library, self._references, {media_id: path}, takes_proxies=True)
        result = api.UsesResult()
        for reference, some in events.items():
            described = linker.reference(reference)
            for event in linker.linkable(some):
                for span in (one for one in spans_of(event) if one.media_id == media_id):
                    others = tuple(one for one in spans_of(event) if one is not span)
                    use = dataclasses.replace(event, span=span, alternatives=others)
                    result.uses.add(reference=described, event=linker.event(use, reference.info))
        return result


def _began(reference: Reference) -> float:
    return datetime.datetime.fromisoformat(reference.conformed).timestamp()
