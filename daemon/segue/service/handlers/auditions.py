"""FindAtPlayhead and Keep."""

import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from segue.errors import NotFoundError, SegueError, TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.hosts.reports import open_timeline
from segue.matching.clip import Side
from segue.matching.match import Answer
from segue.matching.scope import Scope
from segue.service.desk import Desk
from segue.service.engine import Engine, wish_of
from segue.service.finder import Finder
from segue.service.indexing.outcome import OnProgress
from segue.service.keeping import Keeping
from segue.service.layers import Layers, Spot, around_playhead
from segue.service.project import Project, timeline_files
from segue.service.results import Results, counted
from segue.service.scopes import host_scope
from segue.service.subject import Subject, UnreadableSourceError, by_figures, by_still, source_clip
from segue.timeline.events import Nature, layers_at
from segue.timeline.markers import Role
from segue.v1 import segue_pb2 as api

_REMEMBERED = 64
_TOP = 24
_NO_MOTION = "This clip is no single file, so Segue has only a still of it. Match by another kind."
_OTHER_SIDE = "The playhead was on a cut, so press Find Match again for the frame on its other side."

_OnDraft = Callable[[api.FindAtPlayheadResult], None]


@dataclass
class _Search:
    timeline: OpenTimeline
    items: Sequence[api.ProjectItem]
    subject: Subject
    is_into: bool
    scope: Scope = field(default_factory=Scope)
    """As last chosen, which is what keepers are placed by."""

    @property
    def is_on_a_cut(self) -> bool:
        return self.timeline.playhead() in (self.subject.spot.event.start, self.subject.spot.event.end)


class Auditions:
    def __init__(self, engine: Engine, layers: Layers, desk: Desk) -> None:
        self._engine, self._layers, self._desk = engine, layers, desk
        self._searches: dict[str, _Search] = {}

    async def find_at_playhead(
        self, request: api.FindAtPlayheadRequest, on_progress: OnProgress, on_draft: _OnDraft
    ) -> api.FindAtPlayheadResult:
        if not request.audition:
            timeline = open_timeline(request.timeline, request.project)
            return await self.find_in(timeline, request, on_progress, on_draft=on_draft)
        is_first = True

        def answer(result: api.FindAtPlayheadResult) -> api.FindAtPlayheadResult:
            """A draft counts too, since the editor may send its keepers or press Find Match before the rest comes."""
            nonlocal is_first
            if request.for_page:
                if is_first:
                    self._desk.choose(request)
                self._desk.update(result.audition)
            is_first = False
            return result

        audition = await self._audition(request.audition, request, on_progress, lambda draft: on_draft(answer(draft)))
        return answer(api.FindAtPlayheadResult(audition=audition))

    async def find_in(
        self,
        timeline: OpenTimeline,
        request: api.FindAtPlayheadRequest,
        on_progress: OnProgress,
        can_place: bool = True,
        on_draft: _OnDraft = lambda _: None,
    ) -> api.FindAtPlayheadResult:
        try:
            result = await self._next_step(timeline, request, on_progress, on_draft)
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
        return Keeping(self._engine.shelf, search.timeline, search.subject, project, search.scope, request)

    def clear(self) -> None:
        self._searches.clear()

    def project_of(self, audition_id: str) -> Sequence[api.ProjectItem]:
        return self._search(audition_id).items

    async def _next_step(
        self, timeline: OpenTimeline, request: api.FindAtPlayheadRequest, on_progress: OnProgress, on_draft: _OnDraft
    ) -> api.FindAtPlayheadResult:
        choices = self._desk.choices if request.for_page else request
        shelf = self._engine.shelf
        near = (event for at in around_playhead(timeline) for event in layers_at(timeline.events, at))
        wanted = timeline.events if choices.unused_only else near
        if unknown := dict.fromkeys(event.id for event in wanted if event.nature is Nature.UNDESCRIBED):
            return api.FindAtPlayheadResult(wanted_details=api.ClipIds(ids=unknown))
        spot = await self._spot(timeline, choices.into)
        if self._engine.indexer.under_way():
            described = (path for event in timeline.events for path in event.source.files)
            await self._engine.indexer.favour({*described, *timeline_files(request.project)})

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
        self._searches[audition_id := uuid.uuid4().hex] = _Search(timeline, request.project, subject, choices.into)
        for old in list(self._searches)[:-_REMEMBERED]:
            del self._searches[old]
        return api.FindAtPlayheadResult(audition=await self._audition(audition_id, choices, on_progress, on_draft))

    async def _spot(self, timeline: OpenTimeline, is_into: bool) -> Spot:
        """On a cut, the frame to cut into is the incoming one."""
        spot = await self._layers.under_playhead(timeline.from_playhead() if is_into else timeline)
        return Spot(next(event for event in timeline.events if event.id == spot.event.id), spot.seconds)

    async def _audition(
        self, audition_id: str, choices: api.FindAtPlayheadRequest, on_progress: OnProgress, on_draft: _OnDraft
    ) -> api.Audition:
        options, wish, search = choices.options, wish_of(choices.options, _TOP), self._search(audition_id)
        subject, project = search.subject, await Project.of(search.items, self._engine.indexer)
        scope, notes = await host_scope(self._engine, search.timeline, project, choices, on_progress)
        search.scope = scope
        notes += [_OTHER_SIDE] * (choices.into != search.is_into and search.is_on_a_cut)
        query = subject.query(Side.INCOMING if choices.into else Side.OUTGOING)
        results = Results(self._engine.shelf, preferred=project.paths)

        def audition_of(answer: Answer, is_exact: bool) -> api.Audition:
            lacks_time = subject.source is None and all(kind.needs_time for kind in wish.kinds)
            pairs = list(map(results.pair, answer.matches))
            found = (one.a if choices.into else one.b for pair in pairs for one in (pair, *pair.takes))
            items = {one.media_id: project.item_at(one.media_id, one.path) for one in found}
            return api.Audition(
                id=audition_id,
                label=subject.label(),
                approximate=subject.is_approximate,
                query=results.position(query.point_for(wish.kinds[0])),
                speed=query.speed,
                pairs=pairs,
                items={media_id: item for media_id, item in items.items() if item},
                note=" ".join(filter(None, [_NO_MOTION if lacks_time else answer.note, *notes])),
                unindexed=project.unindexed,
                kind=wish.name,
                length=scope.seconds,
                flop=options.flop,
                exact=is_exact,
                region=options.region if options.HasField("region") else None,
                **{name: getattr(choices, name) for name in ("whole_library", "into", "within", "unused_only")},
            )

        answer = await Finder(self._engine, wish, scope, results).find(
            query, options, lambda draft: on_draft(api.FindAtPlayheadResult(audition=audition_of(draft, False)))
        )
        return audition_of(answer, options.exact)

    def _search(self, audition_id: str) -> _Search:
        if audition_id not in self._searches:
            raise NotFoundError("Segue no longer has that search, so press Find Match again.")
        return self._searches[audition_id]
