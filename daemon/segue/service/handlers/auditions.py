"""FindAtPlayhead and Keep."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from segue.errors import NotFoundError, SegueError, TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.hosts.reports import open_timeline
from segue.matching.scope import Scope
from segue.service.desk import Desk
from segue.service.engine import Engine, wish_of
from segue.service.indexer import OnProgress
from segue.service.keeping import Keeping
from segue.service.layers import Layers, around_playhead
from segue.service.project import Project
from segue.service.results import Results, counted
from segue.service.scopes import usable_seconds
from segue.service.subject import Subject, UnreadableSourceError, by_figures, by_still, source_clip
from segue.timeline.events import Nature, layers_at
from segue.timeline.markers import Role
from segue.v1 import segue_pb2 as api

_REMEMBERED = 64
_TOP = 24
_NO_MOTION = "This clip is no single file, so Segue has only a still of it. Match by framing."


@dataclass(frozen=True)
class _Search:
    timeline: OpenTimeline
    items: Sequence[api.ProjectItem]
    subject: Subject


class Auditions:
    def __init__(self, engine: Engine, layers: Layers, desk: Desk) -> None:
        self._engine, self._layers, self._desk = engine, layers, desk
        self._searches: dict[str, _Search] = {}

    async def find_at_playhead(
        self, request: api.FindAtPlayheadRequest, on_progress: OnProgress
    ) -> api.FindAtPlayheadResult:
        if not request.audition:
            return await self.find_in(open_timeline(request.timeline, request.project), request, on_progress)
        audition = await self._audition(request.audition, request.options, request.whole_library)
        if request.for_page:
            self._desk.choices = api.SearchOptions(kind=audition.kind, length=audition.length), request.whole_library
            self._desk.update(audition)
        return api.FindAtPlayheadResult(audition=audition)

    async def find_in(
        self,
        timeline: OpenTimeline,
        request: api.FindAtPlayheadRequest,
        on_progress: OnProgress,
        can_place: bool = True,
    ) -> api.FindAtPlayheadResult:
        try:
            result = await self._next_step(timeline, request, on_progress)
        except SegueError as error:
            if request.for_page:
                self._desk.notify(str(error))
            raise
        if request.for_page and result.HasField("audition"):
            self._desk.show(result.audition, can_place)
        return result

    async def keep(self, request: api.KeepRequest) -> api.Edits:
        keeping = await self.keeping(request)
        tracks_now = open_timeline(request.timeline) if request.HasField("timeline") else None
        return api.Edits(
            markers=[*keeping.media_markers(), *keeping.timeline_markers(Role.KEEP)],
            placements=keeping.placements(tracks_now),
            summary=f"{'Placed' if tracks_now else 'Marked'} {counted(len(request.cuts), 'cut')}.",
        )

    async def keeping(self, request: api.KeepRequest) -> Keeping:
        search = self._search(request.audition)
        project = await Project.of(search.items, self._engine.indexer)
        return Keeping(self._engine.shelf, search.timeline, search.subject, project, request)

    def project_of(self, audition_id: str) -> Sequence[api.ProjectItem]:
        return self._search(audition_id).items

    async def _next_step(
        self, timeline: OpenTimeline, request: api.FindAtPlayheadRequest, on_progress: OnProgress
    ) -> api.FindAtPlayheadResult:
        options, whole_library = self._desk.choices if request.for_page else (request.options, request.whole_library)
        shelf = self._engine.shelf
        near = (event for at in around_playhead(timeline) for event in layers_at(timeline.events, at))
        if unknown := dict.fromkeys(event.id for event in near if event.nature is Nature.UNDESCRIBED):
            return api.FindAtPlayheadResult(wanted_details=api.ClipIds(ids=unknown))
        spot = await self._layers.under_playhead(timeline)

        def ask_for_still() -> api.FindAtPlayheadResult:
            name, at = shelf.new_still_name(), timeline.playhead_text(spot.seconds)
            order = api.StillOrder(at=at, folder=f"{shelf.stills_folder}{os.sep}", name=name)
            return api.FindAtPlayheadResult(wanted_still=order)

        # Before any indexing, while the editor is still looking at that timeline.
        if spot.wants_still and not request.still:
            return ask_for_still()
        still = await shelf.exported_still(request.still) if request.still and not request.still_failed else None
        try:
            clip = await source_clip(self._engine, spot.event, on_progress)
        except UnreadableSourceError:
            if not request.still:
                return ask_for_still()
            if still is None:
                raise
            clip = None
        if still:
            subject = await by_still(self._engine, spot, clip, still, on_progress)
        elif clip:
            subject = by_figures(spot, clip)
        else:
            raise TimelineError(f"{spot.event.name} is no single file and its picture was not exported, so try again.")
        self._searches[audition_id := uuid.uuid4().hex] = _Search(timeline, request.project, subject)
        for old in list(self._searches)[:-_REMEMBERED]:
            del self._searches[old]
        return api.FindAtPlayheadResult(audition=await self._audition(audition_id, options, whole_library))

    async def _audition(self, audition_id: str, options: api.SearchOptions, whole_library: bool) -> api.Audition:
        wish, seconds = wish_of(options, _TOP), usable_seconds(options)
        search = self._search(audition_id)
        subject, project = search.subject, await Project.of(search.items, self._engine.indexer)
        query, results = subject.query(wish.kind), Results(self._engine.shelf, preferred=project.paths)
        answer = await self._engine.find(
            query, wish, Scope(None if whole_library else project.searched, seconds=seconds), results
        )
        notes = [_NO_MOTION if wish.kind.needs_time and subject.source is None else answer.note]
        if project.unindexed:
            notes.append(f"Not searched: {counted(project.unindexed, 'clip')} that Index Bins has yet to index.")
        pairs = list(map(results.pair, answer.matches))
        items = {pair.b.media_id: project.item_at(pair.b.media_id, pair.b.path) for pair in pairs}
        return api.Audition(
            id=audition_id,
            label=subject.label(),
            approximate=subject.is_approximate,
            query=results.position(query.point),
            speed=query.playback.speed,
            flopped=query.playback.is_flopped,
            kind=wish.kind.name,
            length=seconds,
            whole_library=whole_library,
            pairs=pairs,
            items={media_id: item for media_id, item in items.items() if item},
            note=" ".join(filter(None, notes)),
            unindexed=project.unindexed,
        )

    def _search(self, audition_id: str) -> _Search:
        if audition_id not in self._searches:
            raise NotFoundError("Segue no longer has that search, so press Find Match again.")
        return self._searches[audition_id]
