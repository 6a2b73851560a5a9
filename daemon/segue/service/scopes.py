"""From the files, folders and timelines that a call names to the frames that it may offer."""

import asyncio
import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from segue.errors import MediaError, OutOfRangeError
from segue.hosts.open_timeline import OpenTimeline
from segue.matching.scope import Scope
from segue.media.scan import list_media, real_path
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress, Outcome, Purpose
from segue.service.project import Project
from segue.service.results import counted, with_coverage
from segue.service.timeline_media import TimelineMedia, open_timeline_file
from segue.timeline.events import Event, Nature
from segue.timeline.marking import last_frame_time
from segue.timeline.reading import FCPXML_SUFFIXES, FORMATS, RATE_IN_NAME_ADVICE, rate_in_name
from segue.v1 import segue_pb2 as api

_LONGEST_SECONDS = 3600


async def scope_of(
    engine: Engine, within: Sequence[str], options: api.SearchOptions, on_progress: OnProgress
) -> tuple[Scope, Outcome]:
    """The outcome has the media that was named, and whatever of it, or of a timeline's, cannot be searched."""
    seconds = _usable_seconds(options)
    (files, selects_files), (other_files, used_files) = (
        _files_and_timelines(within),
        _files_and_timelines(options.not_in),
    )
    (offline, files), (left_out, other_files) = [await engine.indexer.offline(some) for some in (files, other_files)]
    outcome = await engine.indexer.index(files, on_progress, Purpose.QUERY)
    outcome.media_ids |= offline
    outcome.failures |= await asyncio.to_thread(engine.withheld, outcome, map(real_path, files))
    whole = dict.fromkeys(outcome.media_ids.values())
    selects, used = [await _shown(engine, paths, outcome, on_progress) for paths in (selects_files, used_files)]
    # What the library does not have cannot be offered, so it is not indexed just to be left out.
    known = await engine.indexer.recognise((await asyncio.to_thread(list_media, other_files)).files)
    unwanted = engine.corpus.clips([*left_out.values(), *(media_id for media_id, _ in known.values())])
    used |= {clip.media.id: [range(clip.media.info.frames)] for clip in unwanted}
    only_in_part = {media_id: frames for media_id, frames in selects.items() if media_id not in whole}
    return Scope(dict.fromkeys([*whole, *selects]) if within else None, only_in_part, used, seconds), outcome


def coverage_of(engine: Engine, scope: Scope, named: Outcome) -> api.Coverage:
    """For before the search, so that it claims nothing that came in meanwhile."""
    withheld = engine.references.withheld()
    if scope.media is None:
        waiting = len(engine.indexer.queue.waiting()) or len(engine.stock.damaged | engine.stock.outdated)
        return api.Coverage(searched=len(engine.corpus) - len(engine.corpus.clips(withheld)), waiting=waiting)
    return api.Coverage(searched=len(set(scope.media) - withheld), waiting=len(named.waiting))


async def host_scope(
    engine: Engine,
    timeline: OpenTimeline,
    project: Project,
    choices: api.FindAtPlayheadRequest,
    on_progress: OnProgress,
) -> tuple[Scope, list[str]]:
    """For a search from an open timeline, with what the editor should know of it."""
    scope, named = await scope_of(engine, choices.within, choices.options, on_progress)
    notes = []
    if not (choices.within or choices.whole_library):
        scope = dataclasses.replace(scope, media=project.searched)
    if project.unindexed and not choices.within:
        whole = f"{len(project.searched)} of the project's {len(project.searched) + project.unindexed}"
        lacking = f"{counted(project.unindexed, 'clip')} that Index Bins has yet to index"
        notes.append(f"Not searched: {lacking}. That leaves {whole}.")
    if choices.within or choices.whole_library:
        notes.append(with_coverage("", coverage_of(engine, scope, named)))
    if named.failures:
        notes.append(f"Not searched in full: {counted(len(named.failures), 'file')} that cannot be read.")
    if choices.unused_only and any(event.nature is Nature.UNDESCRIBED for event in timeline.events):
        notes.append("Press Find Match again to leave out what the timeline uses.")
    elif choices.unused_only:
        used = await _frames_shown(engine, timeline.events, timeline.rate, named, on_progress)
        both = {one: [*scope.used.get(one, ()), *used.get(one, ())] for one in {*scope.used, *used}}
        scope = dataclasses.replace(scope, used=both)
    return scope, notes


def _usable_seconds(options: api.SearchOptions) -> float:
    if not 0 <= options.length <= _LONGEST_SECONDS:
        raise OutOfRangeError(f"Ask for a length of up to {_LONGEST_SECONDS} seconds, not {options.length:g}.")
    return options.length


def _files_and_timelines(names: Sequence[str]) -> tuple[list[Path], list[Path]]:
    timelines = [path for path in map(Path, names) if path.suffix.lower() in (*FORMATS, *FCPXML_SUFFIXES)]
    return [path for path in map(Path, names) if path not in timelines], timelines


async def _frames_shown(
    engine: Engine, events: Sequence[Event], rate: Fraction, outcome: Outcome, on_progress: OnProgress
) -> dict[str, list[range]]:
    """By media id. `outcome` is given their media, and whatever of it cannot be searched."""
    stretches = defaultdict(list)
    seen = [one for one in events if one.is_enabled and one.start < one.end]
    media = await TimelineMedia.of(engine, seen, on_progress)
    outcome.media_ids |= media.indexed.media_ids
    for event in (one for one in seen if one.nature is Nature.FOOTAGE):
        try:
            source = media.clip(event).media
        except MediaError as error:
            outcome.failures[Path(event.source.path or event.name)] = str(error)
            continue
        ends = [event.frame_at(at, source.info) for at in (event.start, last_frame_time(event, rate))]
        stretches[source.id].append(range(min(ends), max(ends) + 1))
    return stretches


async def _shown(
    engine: Engine, timelines: list[Path], outcome: Outcome, on_progress: OnProgress
) -> dict[str, list[range]]:
    stretches: dict[str, list[range]] = defaultdict(list)
    for path in timelines:
        marking = await open_timeline_file(path, rate_in_name(path), RATE_IN_NAME_ADVICE)
        for timeline in marking.timelines:
            shown = await _frames_shown(engine, marking.events(timeline), timeline.rate, outcome, on_progress)
            for media_id, frames in shown.items():
                stretches[media_id] += frames
    return {media_id: _joined(frames) for media_id, frames in stretches.items()}


def _joined(stretches: list[range]) -> list[range]:
    """A select that has been cut with the razor is still one select."""
    joined: list[range] = []
    for frames in sorted(stretches, key=lambda one: one.start):
        if joined and frames.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, frames.stop))
        else:
            joined.append(frames)
    return joined
