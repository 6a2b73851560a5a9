"""FindSource and KeepSource."""

import asyncio
import uuid
from collections.abc import Sequence
from pathlib import Path

from segue.errors import MediaError, NotFoundError, SegueError, TimelineError, WrongCallError
from segue.hosts.open_timeline import OpenTimeline
from segue.hosts.reports import open_timeline
from segue.matching.scope import Scope
from segue.media.info import MediaInfo
from segue.service.conform.finding import Finding
from segue.service.conform.linking import Linker
from segue.service.conform.tracer import DEFAULT_METHOD, Tracer, Video
from segue.service.desk import Desk
from segue.service.engine import Engine
from segue.service.handlers.conforming import now
from segue.service.indexing.outcome import OnProgress, Outcome
from segue.service.layers import Layers, Spot
from segue.service.project import Project
from segue.service.results import Results, with_coverage
from segue.service.scopes import coverage_of
from segue.service.subject import frame_in_file
from segue.sources.references import Reference
from segue.timeline.events import Event, Nature, layers_at
from segue.timeline.marking import last_frame_time
from segue.v1 import segue_pb2 as api

_REMEMBERED = 64
_SECONDS_EACH_WAY = 5


class Sourcing:
    def __init__(self, engine: Engine, tracer: Tracer, layers: Layers, desk: Desk) -> None:
        self._engine, self._tracer, self._layers, self._desk = engine, tracer, layers, desk
        self.findings: dict[str, Finding] = {}

    def clear(self) -> None:
        self.findings.clear()

    async def find_source(self, request: api.FindSourceRequest, on_progress: OnProgress) -> api.FindSourceResult:
        return await self.source_in(open_timeline(request.timeline, request.project), request, on_progress)

    async def source_in(
        self, timeline: OpenTimeline, request: api.FindSourceRequest, on_progress: OnProgress, can_place: bool = True
    ) -> api.FindSourceResult:
        try:
            under = layers_at(timeline.events, timeline.playhead())
            if unknown := [event.id for event in under if event.nature is Nature.UNDESCRIBED]:
                return api.FindSourceResult(wanted_details=api.ClipIds(ids=unknown))
            spot = await self._layers.shown_at_playhead(timeline)
            with self._tracer.working_on(Path(spot.event.source.path)):
                finding = await self._find(timeline, spot, request.project, on_progress)
        except SegueError as error:
            if request.for_page:
                self._desk.notify(str(error))
            raise
        if request.for_page:
            self._desk.show(finding, can_place)
        return api.FindSourceResult(finding=finding)

    async def keep_source(self, request: api.KeepSourceRequest) -> api.Edits:
        if request.finding not in self.findings:
            raise NotFoundError("Segue no longer has that search, so press Find Source again.")
        tracks_now = open_timeline(request.timeline) if request.HasField("timeline") else None
        return self.findings[request.finding].edits(request, tracks_now)

    async def _find(
        self, timeline: OpenTimeline, spot: Spot, items: Sequence[api.ProjectItem], on_progress: OnProgress
    ) -> api.Finding:
        engine = self._engine
        await self._tracer.check_library()
        video = await self._video(spot.event, on_progress)
        frame, frames = _frames_around(spot, timeline, video.info)
        coverage = coverage_of(engine, Scope(), Outcome())
        info, events = await self._tracer.trace(
            video, frames, DEFAULT_METHOD, Scope(), Results(engine.shelf), on_progress
        )
        reference = Reference(uuid.uuid4().hex, info, DEFAULT_METHOD, now())
        finding = Finding(timeline, spot, frame, video.file.path, reference, events)
        project = await Project.of(items, engine.indexer)
        linker = await asyncio.to_thread(Linker, engine.library, engine.references, project.paths, takes_proxies=True)
        answer = await asyncio.to_thread(finding.link, linker, project)
        answer.summary = with_coverage(answer.summary, coverage)
        self.findings[answer.id] = finding
        for old in list(self.findings)[:-_REMEMBERED]:
            del self.findings[old]
        return answer

    async def _video(self, clip: Event, on_progress: OnProgress) -> Video:
        """The original if it can be read, and else its proxy."""
        refusal = f"{clip.name} is no single file, so open it and park on the clip inside."
        for path in clip.source.files:
            try:
                video = await self._tracer.video(path, on_progress, is_read_through=False)
            except WrongCallError:
                refusal = f"{clip.name} is offline, so connect its drive or relink it and try again."
            except MediaError:
                refusal = f"Segue cannot read {clip.name}, so make a proxy of it and try again."
            else:
                if not video.info.is_still:
                    return video
                refusal = f"{clip.name} is a still, so park on a video and try again."
        raise TimelineError(refusal)


def _frames_around(spot: Spot, timeline: OpenTimeline, info: MediaInfo) -> tuple[int, range]:
    """The file's frame under the playhead, and those near it that the clip shows. A freeze has all that are near."""
    clip, reach = spot.event, info.clock.frames_in(_SECONDS_EACH_WAY)
    frame = frame_in_file(spot, info)
    ends = [frame, *(clip.frame_at(at, info) for at in (clip.start, last_frame_time(clip, timeline.rate)))]
    first, last = (min(ends), max(ends)) if clip.source.speed else (0, info.frames)
    return frame, range(max(frame - reach, first, 0), min(frame + reach, last, info.frames - 1) + 1)
