"""From the files, folders and timelines that a call names to the frames that it may offer."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from segue.errors import MediaError, OutOfRangeError
from segue.matching.scope import Scope
from segue.service.engine import Engine
from segue.service.indexer import OnProgress, Outcome
from segue.service.timeline_media import TimelineMedia, open_timeline_file
from segue.timeline.events import Nature
from segue.timeline.marking import last_frame_time
from segue.timeline.reading import FCPXML_SUFFIXES, FORMATS, RATE_IN_NAME_ADVICE, rate_in_name
from segue.v1 import segue_pb2 as api

_LONGEST_SECONDS = 3600


async def scope_of(
    engine: Engine, within: Sequence[str], options: api.SearchOptions, on_progress: OnProgress
) -> tuple[Scope, Outcome]:
    """The outcome has the media that was named, and whatever of it, or of a timeline's, cannot be searched."""
    seconds, outcome = usable_seconds(options), Outcome()
    whole, selects = await _named(engine, within, outcome, on_progress)
    # A used clip that the library does not have cannot be offered anyway, so it is no failure.
    left_out, used = await _named(engine, options.not_in, Outcome(), on_progress)
    for media_id in left_out:
        used[media_id].append(range(engine.corpus.clip(media_id).media.info.frames))
    only_in_part = {media_id: frames for media_id, frames in selects.items() if media_id not in whole}
    return Scope(dict.fromkeys([*whole, *selects]) if within else None, only_in_part, dict(used), seconds), outcome


def usable_seconds(options: api.SearchOptions) -> float:
    if not 0 <= options.length <= _LONGEST_SECONDS:
        raise OutOfRangeError(f"Ask for a length of up to {_LONGEST_SECONDS} seconds, not {options.length:g}.")
    return options.length


async def _named(
    engine: Engine, names: Sequence[str], outcome: Outcome, on_progress: OnProgress
) -> tuple[dict[str, None], dict[str, list[range]]]:
    """The media of the files and folders, and the frames that the timelines show."""
    timelines = [path for path in map(Path, names) if path.suffix.lower() in (*FORMATS, *FCPXML_SUFFIXES)]
    files = await engine.indexer.index(
        (one for one in map(Path, names) if one not in timelines), on_progress, for_query=True
    )
    outcome.media_ids |= files.media_ids
    outcome.failures |= files.failures
    stretches = defaultdict(list)
    for path in timelines:
        marking = await open_timeline_file(path, rate_in_name(path), RATE_IN_NAME_ADVICE)
        for timeline in marking.timelines:
            seen = [one for one in marking.events(timeline) if one.is_enabled and one.start < one.end]
            media = await TimelineMedia.of(engine, seen, on_progress)
            outcome.media_ids |= media.indexed.media_ids
            for event in (one for one in seen if one.nature is Nature.FOOTAGE):
                try:
                    source = media.clip(event).media
                except MediaError as error:
                    outcome.failures[Path(event.source.path or event.name)] = str(error)
                    continue
                ends = [event.frame_at(at, source.info) for at in (event.start, last_frame_time(event, timeline.rate))]
                stretches[source.id].append(range(min(ends), max(ends) + 1))
    return dict.fromkeys(files.media_ids.values()), stretches
