"""Mark and MarkClips: a search from the last frame of every clip."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from segue.errors import MediaError, TimelineError, WrongCallError
from segue.hosts import markers
from segue.hosts.reports import open_timeline
from segue.matching.clip import Clip
from segue.matching.match import Wish
from segue.matching.scope import Scope
from segue.service.desk import Desk
from segue.service.engine import Engine, wish_of
from segue.service.finder import Finder
from segue.service.indexing.outcome import OnProgress, Outcome
from segue.service.layers import Layers, Spot
from segue.service.project import Project
from segue.service.results import Results, counted, failures, printable, with_coverage
from segue.service.scopes import coverage_of, host_scope, scope_of
from segue.service.subject import by_figures
from segue.service.timeline_media import TimelineMedia, open_timeline_file
from segue.timeline.events import Event, Nature
from segue.timeline.markers import Role, query_note
from segue.timeline.marking import Finding, last_frame_time
from segue.v1 import segue_pb2 as api

_TOP = 5
_UNSEARCHABLE = {
    Nature.COMPOSITE: "no single file: it is a multicam, a compound or a run of stills. Use Find Match on it",
    Nature.GRAPHIC: "no footage: it is a title, a generator or an overlay",
}


@dataclass(frozen=True)
class _Run:
    wish: Wish
    media: TimelineMedia
    results: Results
    scope: Scope
    on_progress: OnProgress
    is_exact: bool
    report: api.MarkResult = field(default_factory=api.MarkResult)


class Marks:
    def __init__(self, engine: Engine, layers: Layers, desk: Desk) -> None:
        self._engine, self._layers, self._desk = engine, layers, desk

    async def mark(
        self, request: api.MarkRequest, on_progress: OnProgress, rate_advice: str = "Give it with --rate."
    ) -> api.MarkResult:
        wish = wish_of(request.options, _TOP)
        marking = await open_timeline_file(Path(request.path), request.rate, rate_advice)
        scope, named = await scope_of(self._engine, request.within, request.options, on_progress)
        events = [marking.events(timeline) for timeline in marking.timelines]
        media = await TimelineMedia.of(self._engine, [event for some in events for event in some], on_progress)
        results = Results(self._engine.shelf, named.media_ids, media.indexed.media_ids)
        run = _Run(wish, media, results, scope, on_progress, request.options.exact)
        run.report.coverage.CopyFrom(coverage_of(self._engine, scope, named))
        run.report.note = with_coverage(self._engine.tutor.applied(wish).ranking.note, run.report.coverage)
        for timeline, some in zip(marking.timelines, events, strict=True):
            marking.apply(timeline, await self._search(run, some, timeline.rate), request.alternatives)
        run.report.failed.extend(failures(named, Outcome(failures=results.changed)))
        run.report.otio = await asyncio.to_thread(marking.content)
        return run.report

    async def mark_clips(self, request: api.MarkClipsRequest, on_progress: OnProgress) -> api.Edits:
        timeline = open_timeline(request.timeline, request.project)
        if any(event.nature is Nature.UNDESCRIBED for event in timeline.events):
            raise WrongCallError("Send every clip's details.")
        asked = api.FindAtPlayheadRequest(
            options=request.options, whole_library=request.whole_library, unused_only=request.unused_only
        )
        choices = self._desk.choices if request.for_page else asked
        wish, media = wish_of(choices.options, _TOP), await TimelineMedia.of(self._engine, timeline.events, on_progress)
        project = await Project.of(request.project, self._engine.indexer)
        scope, _ = await host_scope(self._engine, timeline, project, choices, on_progress)
        run = _Run(
            wish, media, Results(self._engine.shelf, preferred=project.paths), scope, on_progress, choices.options.exact
        )
        findings, made = await self._search(run, timeline.events, timeline.rate), []
        for event in timeline.events:
            if (finding := findings.get(event.id)) and finding.cuts:
                note = query_note(finding.cuts, Role.MARK, finding.is_approximate)
                made.append(markers.on_clip(timeline, note, event, last_frame_time(event, timeline.rate)))
        summary = _summary(run.report, len(timeline.events), project.unindexed)
        summary = f"{summary} {self._engine.tutor.applied(wish).ranking.note}".strip()
        if request.for_page:
            self._desk.notify(summary)
        return api.Edits(markers=markers.one_to_a_frame(made), summary=summary)

    async def _search(self, run: _Run, events: Sequence[Event], rate: Fraction) -> dict[str, Finding]:
        findings, finder = {}, Finder(self._engine, run.wish, run.scope, run.results)
        for done, event in enumerate(events):
            run.on_progress("searching", event.name, done / len(events))
            name = printable(event.name or Path(event.source.path).name or "(no name)")
            try:
                subject = by_figures(Spot(event, last_frame_time(event, rate)), await self._clip(run, event))
            except (MediaError, TimelineError) as error:
                run.report.skipped.add(clip=name, reason=printable(str(error)).rstrip("."))
                continue
            answer = await finder.find(subject.query(), api.SearchOptions(exact=run.is_exact))
            findings[event.id] = Finding(
                [run.results.cut(match, run.scope.room) for match in answer.matches], subject.is_approximate
            )
            if answer.matches:
                run.report.markers += 1
            else:
                run.report.unmatched.add(clip=name, reason=answer.note.partition(". ")[0].rstrip("."))
        return findings

    async def _clip(self, run: _Run, event: Event) -> Clip:
        if not event.is_enabled:
            raise TimelineError("disabled: it, or its track, is switched off")
        if event.start == event.end:
            raise TimelineError("hidden: it has no frames on the timeline")
        if event.nature in _UNSEARCHABLE:
            raise TimelineError(_UNSEARCHABLE[event.nature])
        if await self._layers.is_overlay(event, is_upper=False):
            raise TimelineError(_UNSEARCHABLE[Nature.GRAPHIC])
        return run.media.clip(event)


def _summary(report: api.MarkResult, clips: int, unindexed: int) -> str:
    clauses = [f"Marked {report.markers} of {counted(clips, 'clip')}"]
    if report.unmatched:
        clauses.append(f"{len(report.unmatched)} had no match")
    if report.skipped:
        example = f"{report.skipped[0].clip} ({report.skipped[0].reason.partition(':')[0]})"
        clauses.append(f"{len(report.skipped)} could not be searched, such as {example}")
    if unindexed:
        clauses.append(f"{unindexed} of the project's are not indexed yet")
    return "; ".join(clauses) + "."
