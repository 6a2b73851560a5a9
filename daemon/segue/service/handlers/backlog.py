"""QueueIndex: indexing that nobody waits for."""

import asyncio
from collections import deque
from pathlib import Path

from segue.errors import WrongCallError
from segue.media.scan import existing
from segue.service.calls import foreseen
from segue.service.handlers.auditions import Auditions
from segue.service.indexer import Indexer
from segue.service.project import picture_files
from segue.service.results import counted, failures, printable
from segue.v1 import segue_pb2 as api

_FAILURES_SHOWN = 100


class Backlog:
    def __init__(self, indexer: Indexer, auditions: Auditions) -> None:
        self._indexer, self._auditions = indexer, auditions
        self._running: set[asyncio.Task[None]] = set()
        self.failed: deque[api.Failure] = deque(maxlen=_FAILURES_SHOWN)

    async def queue_index(self, request: api.QueueIndexRequest) -> api.QueueIndexResponse:
        items = self._auditions.project_of(request.audition) if request.audition else request.project
        choices = list(filter(None, dict.fromkeys(tuple(picture_files(item)) for item in items if not item.left_out)))
        paths = [await asyncio.to_thread(existing, Path(path).expanduser()) for path in request.paths]
        if not choices and not paths:
            raise WrongCallError("These bins hold no footage, so import some and try again.")
        self.failed.clear()
        self._running.add(task := asyncio.create_task(self._index(choices, paths)))
        task.add_done_callback(self._running.discard)
        named = ", ".join([counted(len(choices), "clip")] * bool(choices) + [path.name for path in paths])
        return api.QueueIndexResponse(summary=printable(f"Segue is indexing {named}, and you can keep working."))

    async def _index(self, choices: list[tuple[Path, ...]], paths: list[Path]) -> None:
        try:
            self.failed += failures(await self._indexer.index_first_readable(choices, lambda *_: None, for_query=False))
            for path in paths:
                self.failed += failures(outcome := await self._indexer.index([path], lambda *_: None, for_query=False))
                if not outcome.media_ids and not outcome.failures:
                    self.failed.append(api.Failure(path=printable(str(path)), reason="no media was found there"))
        except Exception as error:
            self.failed.append(api.Failure(reason=str(foreseen(error)).rstrip(".")))
