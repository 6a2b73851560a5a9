"""Mark and MarkClips: a search from the last frame of every clip."""

import asyncio
import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from segue.errors import MediaError, TimelineError, WrongCallError
from segue.hosts import markers
from segue.hosts.reports import open_timeline
from segue.matching.clip import Clip
from segue.matching.match import Wish
from segue.media.scan import existing, existing_file
from segue.media.timecode import parse_rate
from segue.service.desk import Desk
from segue.service.engine import Engine, wish_of
from segue.service.indexer import OnProgress, Outcome
from segue.service.playhead import PlayheadReader, Spot, by_figures
from segue.service.project import Project
from segue.service.results import Results, counted, failures, printable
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


@dataclass
class _Run:
    wish: Wish
    results: Results
    on_progress: OnProgress
    indexed: Outcome
    relinker: Relinker
    within: Collection[str] | None
    report: api.MarkResult = field(default_factory=api.MarkResult)


class Marks:
    def __init__(self, engine: Engine, reader: PlayheadReader, desk: Desk) -> None:
        self._engine, self._reader, self._desk = engine, reader, desk

    async def mark(self, request: api.MarkRequest, on_progress: OnProgress) -> api.MarkResult:
        wish, rate = wish_of(request.options, _TOP), parse_rate(request.rate) if request.rate else None
        named = Path(request.path)
        # Final Cut's bundles are folders, and deserve the same advice as its files.
        await asyncio.to_thread(existing if named.suffix.lower() in FCPXML_SUFFIXES else existing_file, named)
        marking = await asyncio.to_thread(lambda: Marking(read_timeline(named, rate)))
        scope = await self._engine.indexer.index(map(Path, request.within), on_progress, for_query=True)
        events = [marking.events(timeline) for timeline in marking.timelines]
        run = await self._prepare([event for some in events for event in some], wish, on_progress)
        run.results = Results(self._engine.shelf, scope.media_ids, run.indexed.media_ids)
        run.within = set(scope.media_ids.values()) if request.within else None
        for timeline, some in zip(marking.timelines, events, strict=True):
            marking.apply(timeline, await self._search(run, some, timeline.rate), request.alternatives)
        run.report.failed.extend(failures(scope, Outcome(failures=run.results.changed)))
        run.report.otio = await asyncio.to_thread(marking.content)
        return run.report

    async def mark_clips(self, request: api.MarkClipsRequest, on_progress: OnProgress) -> api.Edits:
        timeline = open_timeline(request.timeline, request.project)
        if any(event.nature is Nature.UNDESCRIBED for event in timeline.events):
            raise WrongCallError("Send every clip's details.")
        options, whole_library = self._desk.choices if request.for_page else (request.options, request.whole_library)
        run = await self._prepare(timeline.events, wish_of(options, _TOP), on_progress)
        project = await Project.of(request.project, self._engine.indexer)
        run.results = Results(self._engine.shelf, preferred=project.paths)
        run.within = None if whole_library else project.searched
        findings, edits = await self._search(run, timeline.events, timeline.rate), api.Edits()
        for event in timeline.events:
            if (finding := findings.get(event.id)) and finding.cuts:
                note = outgoing_note(finding.cuts, Role.MARK, finding.is_approximate)
                edits.markers.add().update(
                    markers.on_clip(timeline, note, event, last_frame_time(event, timeline.rate))
                )
        report = run.report
        edits.summary = f"Marked {report.markers} of {counted(len(timeline.events), 'clip')}"
        edits.summary += f"; {len(report.unmatched)} had no match" * bool(report.unmatched)
        if report.skipped:
            first = report.skipped[0]
            cause = first.reason.partition(":")[0]
            edits.summary += f"; {len(report.skipped)} could not be searched, such as {first.clip} ({cause})"
        edits.summary += f"; {project.unindexed} of the project's are not indexed yet" * bool(project.unindexed) + "."
        if request.for_page:
            self._desk.notify(edits.summary)
        return edits

    async def _prepare(self, events: Sequence[Event], wish: Wish, on_progress: OnProgress) -> _Run:
        """Index whichever of the timeline's files are here, originals first and proxies where those fail."""
        indexer, corpus = self._engine.indexer, self._engine.corpus
        sources = [event.source for event in events if event.nature is Nature.FOOTAGE and event.is_enabled]
        choices = {(source.path, source.proxy) for source in sources}
        indexed = await indexer.index_first_readable(
            [list(map(Path, filter(None, one))) for one in choices], on_progress
        )
        seen = await asyncio.to_thread(self._engine.library.last_seen)
        known = (Known(path, one, corpus.clip(one).media.info) for path, one in seen.items() if one in corpus)
        return _Run(
            wish, Results(self._engine.shelf), on_progress, indexed, await asyncio.to_thread(Relinker, known), None
        )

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
                run.report.unmatched.add(clip=name, reason=answer.note.rstrip("."))
        return findings

    async def _clip(self, run: _Run, event: Event) -> Clip:
        if not event.is_enabled:
            raise TimelineError("disabled: it is not seen")
        if event.start == event.end:
            raise TimelineError("hidden: it has no frames on the timeline")
        if event.nature in _UNSEARCHABLE:
            raise TimelineError(_UNSEARCHABLE[event.nature])
        if event.is_flopped and not run.wish.kind.needs_time:
            raise TimelineError("flopped: its picture is not its file's. Use Find Match on it")
        with contextlib.suppress(ValueError):  # a name that no file can have
            for path in (Path(os.path.realpath(one)) for one in (event.source.path, event.source.proxy) if one):
                if path in run.indexed.media_ids:
                    if await self._reader.is_overlay(event, is_upper=False):
                        raise TimelineError(_UNSEARCHABLE[Nature.GRAPHIC])
                    return self._engine.corpus.clip(run.indexed.media_ids[path])
                if path in run.indexed.failures and not event.source.proxy:
                    raise MediaError(run.indexed.failures[path])
        return self._engine.corpus.clip(run.relinker.find(event.source).media_id)
