"""Mark and MarkClips: a search from the last frame of every clip."""

import asyncio
import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from segue.errors import MediaError, RateError, TimelineError, WrongCallError
from segue.hosts import markers
from segue.hosts.reports import open_timeline
from segue.matching.clip import Clip
from segue.matching.match import Wish
from segue.media.scan import existing, existing_file
from segue.media.timecode import parse_rate
from segue.service.desk import Desk
from segue.service.engine import Engine, wish_of
from segue.service.indexer import OnProgress, Outcome
from segue.service.layers import Layers, Spot
from segue.service.project import Project
from segue.service.results import Results, counted, failures, printable
from segue.service.subject import by_figures
from segue.timeline.events import Event, Nature
from segue.timeline.markers import Role, outgoing_note
from segue.timeline.marking import Finding, Marking, last_frame_time
from segue.timeline.reading import FCPXML_SUFFIXES, read_timeline
from segue.timeline.relink import Known, Relinker
from segue.v1 import segue_pb2 as api

_TOP = 5
_UNSEARCHABLE = {
    Nature.COMPOSITE: "no single file: it is a multicam, a compound or an image sequence. Use Find Match on it",
    Nature.GRAPHIC: "no footage: it is a title, a generator or an overlay",
}


@dataclass(frozen=True)
class _Sources:
    indexed: Outcome
    relinker: Relinker


@dataclass(frozen=True)
class _Run:
    wish: Wish
    sources: _Sources
    results: Results
    within: Collection[str] | None
    on_progress: OnProgress
    report: api.MarkResult = field(default_factory=api.MarkResult)


class Marks:
    def __init__(self, engine: Engine, layers: Layers, desk: Desk) -> None:
        self._engine, self._layers, self._desk = engine, layers, desk

    async def mark(
        self, request: api.MarkRequest, on_progress: OnProgress, rate_advice: str = "Give it with --rate."
    ) -> api.MarkResult:
        wish, rate = wish_of(request.options, _TOP), parse_rate(request.rate) if request.rate else None
        named = Path(request.path)
        # Final Cut's bundles are folders, and deserve the same advice as its files.
        await asyncio.to_thread(existing if named.suffix.lower() in FCPXML_SUFFIXES else existing_file, named)
        try:
            marking = await asyncio.to_thread(lambda: Marking(read_timeline(named, rate)))
        except RateError as error:
            raise RateError(f"{error} {rate_advice}") from error
        scope = await self._engine.indexer.index(map(Path, request.within), on_progress, for_query=True)
        events = [marking.events(timeline) for timeline in marking.timelines]
        sources = await self._sources([event for some in events for event in some], on_progress)
        results = Results(self._engine.shelf, scope.media_ids, sources.indexed.media_ids)
        run = _Run(wish, sources, results, set(scope.media_ids.values()) if request.within else None, on_progress)
        for timeline, some in zip(marking.timelines, events, strict=True):
            marking.apply(timeline, await self._search(run, some, timeline.rate), request.alternatives)
        run.report.failed.extend(failures(scope, Outcome(failures=results.changed)))
        run.report.otio = await asyncio.to_thread(marking.content)
        return run.report

    async def mark_clips(self, request: api.MarkClipsRequest, on_progress: OnProgress) -> api.Edits:
        timeline = open_timeline(request.timeline, request.project)
        if any(event.nature is Nature.UNDESCRIBED for event in timeline.events):
            raise WrongCallError("Send every clip's details.")
        options, whole_library = self._desk.choices if request.for_page else (request.options, request.whole_library)
        wish, sources = wish_of(options, _TOP), await self._sources(timeline.events, on_progress)
        project = await Project.of(request.project, self._engine.indexer)
        results = Results(self._engine.shelf, preferred=project.paths)
        run = _Run(wish, sources, results, None if whole_library else project.searched, on_progress)
        findings, made = await self._search(run, timeline.events, timeline.rate), []
        for event in timeline.events:
            if (finding := findings.get(event.id)) and finding.cuts:
                note = outgoing_note(finding.cuts, Role.MARK, finding.is_approximate)
                made.append(markers.on_clip(timeline, note, event, last_frame_time(event, timeline.rate)))
        summary = _summary(run.report, len(timeline.events), project.unindexed)
        if request.for_page:
            self._desk.notify(summary)
        return api.Edits(markers=markers.one_to_a_frame(made), summary=summary)

    async def _sources(self, events: Sequence[Event], on_progress: OnProgress) -> _Sources:
        """Whichever of the timeline's files are here are indexed, and the library is made ready for the rest."""
        indexer, corpus = self._engine.indexer, self._engine.corpus
        files = {tuple(event.source.files) for event in events if event.nature is Nature.FOOTAGE and event.is_enabled}
        await indexer.loaded()
        indexed = await indexer.index_first_readable(list(files), on_progress)
        seen = await asyncio.to_thread(self._engine.library.last_seen)
        known = (Known(path, one, corpus.clip(one).media.info) for path, one in seen.items() if one in corpus)
        return _Sources(indexed, await asyncio.to_thread(Relinker, known))

    async def _search(self, run: _Run, events: Sequence[Event], rate: Fraction) -> dict[str, Finding]:
        findings = {}
        for done, event in enumerate(events):
            run.on_progress("searching", event.name, done / len(events))
            name = printable(event.name or Path(event.source.path).name or "(no name)")
            try:
                subject = by_figures(Spot(event, last_frame_time(event, rate)), await self._clip(run, event))
            except (MediaError, TimelineError) as error:
                run.report.skipped.add(clip=name, reason=printable(str(error)).rstrip("."))
                continue
            answer = await self._engine.find(subject.query(run.wish.kind), run.wish, run.within, run.results)
            findings[event.id] = Finding(list(map(run.results.cut, answer.matches)), subject.is_approximate)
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
        if event.is_flopped and not run.wish.kind.needs_time:
            raise TimelineError("flopped: its picture is not its file's. Use Find Match on it")
        with contextlib.suppress(ValueError):  # a name that no file can have
            for path in (Path(os.path.realpath(one)) for one in event.source.files):
                if media_id := run.sources.indexed.media_ids.get(path):
                    if await self._layers.is_overlay(event, is_upper=False):
                        raise TimelineError(_UNSEARCHABLE[Nature.GRAPHIC])
                    return self._engine.corpus.clip(media_id)
                if reason := run.sources.indexed.failures.get(path):
                    raise MediaError(reason)
        return self._engine.corpus.clip(run.sources.relinker.find(event.source).media_id)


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
