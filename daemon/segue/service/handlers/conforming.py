"""Conform, ListReferences and OpenReference."""

import asyncio
import datetime
from pathlib import Path

from segue.errors import NotFoundError, WrongCallError
from segue.service.conform.linking import Linker
from segue.service.conform.tracer import Tracer, Video, checked_method
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress, Outcome
from segue.service.results import Results, failures, with_coverage
from segue.service.scopes import coverage_of, scope_of
from segue.sources.references import Reference, References
from segue.sources.spans import Event
from segue.v1 import segue_pb2 as api


class Conforming:
    def __init__(self, engine: Engine, tracer: Tracer) -> None:
        self._engine, self._references, self._tracer = engine, engine.references, tracer

    async def conform(self, request: api.ConformRequest, on_progress: OnProgress) -> api.ConformResult:
        method, engine, begun = checked_method(request.method), self._engine, now()
        with self._tracer.working_on(Path(request.path)):
            video = await self._tracer.video(Path(request.path), on_progress)
            if video.info.is_still:
                raise WrongCallError(f"{request.path} is a still. Name a video, or search from it with `segue find`.")
            scope, named = await scope_of(engine, request.within, api.SearchOptions(), on_progress)
            await self._tracer.check_library()
            results, coverage = Results(engine.shelf, named.media_ids), coverage_of(engine, scope, named)
            was_offered = self._is_offered(video)
            info, events = await self._tracer.trace(video, None, method, scope, results, on_progress)
            reference = Reference(video.id, info, method, begun, is_limited=bool(request.within or results.changed))
            await asyncio.to_thread(self._references.keep, reference, events)
            preferred = {media_id: path for path, media_id in named.media_ids.items()}
            result = await asyncio.to_thread(self._result, reference, events, request, preferred, video.file.path)
        path, note = video.file.path, self._note(video, events, bool(request.within), was_offered)
        result.note = with_coverage(note, coverage)
        result.coverage.CopyFrom(coverage)
        named.failures.pop(path, None)
        own = Outcome(failures={path: info.defect.replace("indexed", "traced")} if info.defect else {})
        result.failed.extend(failures(named, Outcome(failures=results.changed), own))
        return result

    async def list_references(self, _: api.ListReferencesRequest) -> api.ListReferencesResponse:
        def listed() -> list[api.Reference]:
            return list(map(Linker(self._engine.library, self._references).reference, self._references.listed()))

        return api.ListReferencesResponse(references=await asyncio.to_thread(listed))

    async def open_reference(self, request: api.OpenReferenceRequest) -> api.ConformResult:
        return await asyncio.to_thread(lambda: self._result(*stored(self._references, request.id), request, {}))

    def _note(self, video: Video, events: list[Event], is_limited: bool, was_offered: bool) -> str:
        name, notes = video.file.path.name, []
        names = [Path(one.path).name for own in video.own_media for one in self._engine.library.places.of(own)]
        if names and name not in names:
            notes.append(f"The library has {name} itself, as {names[-1]}.")
            name = names[-1]
        if not any(event.span for event in events):
            where = "what was named" if is_limited else "the library"
            advice = "If it is a cut, index the footage" if names else "Index the footage"
            notes.append(f"Nothing in {where} is a source of {name}. {advice} that it was cut from.")
        if was_offered and not self._is_offered(video):
            notes.append(f"{name} is no longer offered as a source or a match. `segue index` on it undoes that.")
        return " ".join(notes)

    def _is_offered(self, video: Video) -> bool:
        return not all(map(self._references.is_withheld, video.own_media))

    def _result(
        self,
        reference: Reference,
        events: list[Event],
        wanted: api.ConformRequest | api.OpenReferenceRequest,
        preferred: dict[str, Path],
        path: Path | None = None,
    ) -> api.ConformResult:
        linker = Linker(self._engine.library, self._references, preferred)
        result = linker.result(reference, events := linker.linkable(events), path)
        video = Path(result.reference.path)
        result.exports.CopyFrom(linker.exports(video, reference.info, events, wanted.otio, wanted.csv))
        return result


def stored(references: References, reference_id: str) -> tuple[Reference, list[Event]]:
    for reference in references.listed():
        if reference.id == reference_id:
            return reference, references.events(reference_id)
    raise NotFoundError("Segue no longer has that reference, so conform it again.")


def now() -> str:
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
