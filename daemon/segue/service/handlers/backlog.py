"""QueueIndex: indexing that nobody waits for."""

import asyncio
import itertools
from collections import deque
from pathlib import Path

from segue.errors import WrongCallError
from segue.media.scan import existing
from segue.service.calls import foreseen
from segue.service.engine import Engine
from segue.service.handlers.auditions import Auditions
from segue.service.indexing.outcome import Purpose
from segue.service.project import picture_files, timeline_files
from segue.service.results import counted, failures, printable
from segue.service.watcher import Start
from segue.v1 import segue_pb2 as api

_FAILURES_SHOWN = 100


class Backlog:
    def __init__(self, engine: Engine, auditions: Auditions, start: Start) -> None:
        self._indexer, self._title, self._auditions, self._start = engine.indexer, engine.home.title, auditions, start
        self._engine = engine
        self.failed: deque[api.Failure] = deque(maxlen=_FAILURES_SHOWN)

    def clear(self) -> None:
        self.failed.clear()

    async def queue_index(self, request: api.QueueIndexRequest) -> api.QueueIndexResponse:
        items = self._auditions.project_of(request.audition) if request.audition else request.project
        choices = list(filter(None, dict.fromkeys(tuple(picture_files(item)) for item in items if not item.left_out)))
        paths = [await asyncio.to_thread(existing, Path(path).expanduser()) for path in request.paths]
        if not choices and not paths:
            raise WrongCallError("These bins hold no footage, so import some and try again.")
        self.failed.clear()
        used = set(timeline_files(items))
        if used:
            await self._indexer.favour(used)
        self._start(self._index([one for one in choices if one[0] in used], choices, paths))
        named = ", ".join([counted(len(choices), "clip")] * bool(choices) + [path.name for path in paths])
        named += f" into {self._title}" if self._title else ""
        return api.QueueIndexResponse(summary=printable(f"Segue is indexing {named}, and you can keep working."))

    async def _index(self, used: list[tuple[Path, ...]], choices: list[tuple[Path, ...]], paths: list[Path]) -> None:
        try:
            # The open timeline's clips do not wait for the others to be probed.
            for some in (used, list(itertools.filterfalse(set(used).__contains__, choices))):
                self.failed += failures(await self._indexer.index_first_readable(some, lambda *_: None, Purpose.ORDER))
            for path in paths:
                self.failed += failures(outcome := await self._indexer.index([path], lambda *_: None, Purpose.ORDER))
                await asyncio.to_thread(self._engine.note_named, [path], outcome)
                if not outcome.media_ids and not outcome.failures:
                    self.failed.append(api.Failure(path=printable(str(path)), reason="no media was found there"))
        except Exception as error:
            self.failed.append(api.Failure(reason=str(foreseen(error)).rstrip(".")))
