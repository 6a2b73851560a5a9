"""FindAtPlayhead and Keep."""

import dataclasses
import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from segue.errors import NotFoundError, SegueError, TimelineError, WrongCallError
from segue.hosts import markers
from segue.hosts.open_timeline import OpenTimeline
from segue.hosts.reports import open_timeline
from segue.matching.match import Wish
from segue.media.timecode import float_rate
from segue.service.desk import Desk
from segue.service.engine import Engine, wish_of
from segue.service.indexer import OnProgress
from segue.service.jobs import CountChannels
from segue.service.playhead import PlayheadReader, Subject, UnreadableSourceError, around_playhead
from segue.service.pool import Lane
from segue.service.project import Project
from segue.service.results import Results, counted, nudged
from segue.timeline.cuts import incoming_frames
from segue.timeline.events import Nature, layers_at
from segue.timeline.markers import Cut, Role, incoming_note, outgoing_note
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
    def __init__(self, engine: Engine, reader: PlayheadReader, desk: Desk) -> None:
        self._engine, self._reader, self._desk = engine, reader, desk
        self._searches: dict[str, _Search] = {}

    async def find_at_playhead(
        self, request: api.FindAtPlayheadRequest, on_progress: OnProgress
    ) -> api.FindAtPlayheadResult:
        if not request.audition:
            return await self.find_in(open_timeline(request.timeline, request.project), request, on_progress)
        wish = wish_of(request.options, _TOP)
        audition = await self._audition(request.audition, wish, request.whole_library)
        if request.for_page:
            self._desk.choices = request.options, request.whole_library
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

    async def keep(self, request: api.KeepRequest, role: Role = Role.KEEP) -> api.Edits:
        search, shelf = self._search(request.audition), self._engine.shelf
        timeline, subject = search.timeline, search.subject
        project = await Project.of(search.items, self._engine.indexer)
        results, edits = Results(shelf, preferred=project.paths), api.Edits()
        tracks_now = open_timeline(request.timeline) if request.HasField("timeline") else None
        by_shift: dict[int, list[Cut]] = {}
        for kept in request.cuts:
            outgoing, incoming = nudged(shelf, kept)
            if outgoing.clip not in [point.clip for point in (subject.source, subject.still) if point]:
                raise WrongCallError("That cut is from another search, so press Find Match again.")
            cut = results.cut_between(outgoing, incoming, kept.pair)
            cut = dataclasses.replace(
                cut, outgoing=dataclasses.replace(cut.outgoing, title=subject.label(kept.nudge_a))
            )
            shift = subject.timeline_frames(kept.nudge_a, timeline.rate)
            by_shift.setdefault(shift, []).append(cut)
            side, media_id = cut.incoming, incoming.clip.media.id
            given_rate = request.frame_rates.get(media_id, 0)
            rate = float_rate(given_rate) if 1 <= given_rate <= 1000 else side.info.clock.rate
            edits.markers.add().update(
                markers.on_media(timeline, incoming_note(cut, subject.is_approximate), side, rate, media_id)
            )
            placement = api.Placement(
                media_id=media_id, source_frame=timeline.media_positions(side.frame, side.info, rate)[0]
            )
            if tracks_now:
                if results.position(incoming).offline:
                    raise TimelineError(f"{side.path.name} is offline, so connect its drive and try again.")
                channels = await self._engine.pool.run(CountChannels(side.path), Lane.QUERY)
                at = subject.spot.seconds + (1 + shift) / timeline.rate
                placement.MergeFrom(
                    tracks_now.placement(incoming_frames(side), side.info, rate, max(at, Fraction(0)), channels)
                )
            edits.placements.append(placement)
        for shift, cuts in by_shift.items():
            at = max(timeline.playhead() + shift / timeline.rate, Fraction(0))
            edits.markers.add().update(
                markers.on_timeline(timeline, outgoing_note(cuts, role, subject.is_approximate), at)
            )
        edits.summary = f"{'Placed' if tracks_now else 'Marked'} {counted(len(request.cuts), 'cut')}."
        return edits

    def project_of(self, audition_id: str) -> Sequence[api.ProjectItem]:
        return self._search(audition_id).items

    async def _next_step(
        self, timeline: OpenTimeline, request: api.FindAtPlayheadRequest, on_progress: OnProgress
    ) -> api.FindAtPlayheadResult:
        options, whole_library = self._desk.choices if request.for_page else (request.options, request.whole_library)
        wish, shelf = wish_of(options, _TOP), self._engine.shelf
        layers = (event for at in around_playhead(timeline) for event in layers_at(timeline.events, at))
        if unknown := dict.fromkeys(event.id for event in layers if event.nature is Nature.UNDESCRIBED):
            return api.FindAtPlayheadResult(wanted_details=api.ClipIds(ids=unknown))
        spot = await self._reader.spot(timeline)

        def ask_for_still() -> api.FindAtPlayheadResult:
            name, at = shelf.new_still_name(), timeline.playhead_text(spot.seconds)
            order = api.StillOrder(at=at, folder=f"{shelf.stills_folder}{os.sep}", name=name)
            return api.FindAtPlayheadResult(wanted_still=order)

        # Before any indexing, while the editor is still looking at that timeline.
        if spot.wants_still and not request.still:
            return ask_for_still()
        still = await shelf.exported_still(request.still) if request.still and not request.still_failed else None
        try:
            clip = await self._reader.source_clip(spot.event, on_progress)
        except UnreadableSourceError:
            if not request.still:
                return ask_for_still()
            if still is None:
                raise
            clip = None
        subject = await self._reader.subject(spot, clip, still, on_progress)
        self._searches[audition_id := uuid.uuid4().hex] = _Search(timeline, request.project, subject)
        for old in list(self._searches)[:-_REMEMBERED]:
            del self._searches[old]
        return api.FindAtPlayheadResult(audition=await self._audition(audition_id, wish, whole_library))

    async def _audition(self, audition_id: str, wish: Wish, whole_library: bool) -> api.Audition:
        search = self._search(audition_id)
        subject, project = search.subject, await Project.of(search.items, self._engine.indexer)
        query, results = subject.query(wish.kind), Results(self._engine.shelf, preferred=project.paths)
        answer = await self._engine.find(query, wish, None if whole_library else project.searched, results)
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
