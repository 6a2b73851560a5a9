"""Which of the library's media a timeline's clips show."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from segue.errors import MediaError, RateError
from segue.matching.clip import Clip
from segue.media.scan import existing, existing_file, real_path
from segue.media.timecode import parse_rate
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress, Outcome
from segue.service.shelf import Shelf
from segue.timeline.events import Event, Nature
from segue.timeline.marking import Marking
from segue.timeline.reading import FCPXML_SUFFIXES, read_timeline
from segue.timeline.relink import Known, Relinker


@dataclass(frozen=True)
class TimelineMedia:
    indexed: Outcome
    _shelf: Shelf
    _relinker: Relinker

    @classmethod
    async def of(cls, engine: Engine, events: Sequence[Event], on_progress: OnProgress) -> "TimelineMedia":
        """Whichever of the timeline's files are here are indexed, and the library is made ready for the rest."""
        files = {tuple(event.source.files) for event in events if event.nature is Nature.FOOTAGE and event.is_enabled}
        await engine.indexer.loaded()
        indexed, shelf = await engine.indexer.index_first_readable(list(files), on_progress), engine.shelf
        seen = await asyncio.to_thread(engine.library.places.latest)
        known = (
            Known(path, one.media_id, shelf.clip(one.media_id, path).media.info)
            for path, one in seen.items()
            if one.media_id in engine.corpus
        )
        return cls(indexed, shelf, await asyncio.to_thread(Relinker, known))

    def clip(self, event: Event) -> Clip:
        """Raises MediaError, with the reason, if there is none."""
        with contextlib.suppress(OSError, ValueError):  # a name that no file can have
            for path in map(real_path, event.source.files):
                if media_id := self.indexed.media_ids.get(path):
                    return self._shelf.clip(media_id, path)
                if reason := self.indexed.failures.get(path):
                    raise MediaError(reason)
        known = self._relinker.find(event.source)
        return self._shelf.clip(known.media_id, known.path)


async def open_timeline_file(path: Path, edl_rate: str, rate_advice: str) -> Marking:
    rate = parse_rate(edl_rate) if edl_rate else None
    # Final Cut's bundles are folders, and deserve the same advice as its files.
    await asyncio.to_thread(existing if path.suffix.lower() in FCPXML_SUFFIXES else existing_file, path)
    try:
        return await asyncio.to_thread(lambda: Marking(read_timeline(path, rate)))
    except RateError as error:
        raise RateError(f"{error} {rate_advice}") from error
