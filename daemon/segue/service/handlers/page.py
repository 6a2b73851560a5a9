"""Invite, Watch, Listen, Send and QueueIndex."""

import asyncio
import contextlib
import time
import zlib
from collections import deque
from pathlib import Path

from segue.errors import WrongCallError
from segue.matching.kinds import KINDS
from segue.media.scan import existing
from segue.service.access import Access
from segue.service.calls import foreseen
from segue.service.desk import Desk
from segue.service.engine import Engine
from segue.service.handlers.auditions import Auditions
from segue.service.project import picture_files
from segue.service.results import counted, failures, printable
from segue.v1 import segue_pb2 as api

_WATCH_SECONDS = 20
_FAILURES_SHOWN = 100


class Page:
    def __init__(self, engine: Engine, desk: Desk, auditions: Auditions, access: Access, address: str) -> None:
        self._engine, self._desk, self._auditions, self._access, self._address = (
            engine,
            desk,
            auditions,
            access,
            address,
        )
        self._queued: set[asyncio.Task[None]] = set()
        self._failed: deque[api.Failure] = deque(maxlen=_FAILURES_SHOWN)

    async def invite(self, _: api.InviteRequest) -> api.InviteResponse:
        address = f"http://{self._address}/#ticket={self._access.new_ticket()}"
        return api.InviteResponse(address=address, page_is_open=self._desk.call_page())

    async def watch(self, request: api.WatchRequest) -> api.WatchResponse:
        deadline = time.monotonic() + _WATCH_SECONDS
        with self._desk.page_watching() if request.from_page else contextlib.nullcontext():
            while (state := self._state()).revision == request.revision and time.monotonic() < deadline:
                await self._desk.news()
        return state

    async def listen(self, request: api.ListenRequest) -> api.ListenResponse:
        return await self._desk.listen(request.audition, request.outcome)

    async def send(self, request: api.SendRequest) -> api.SendResponse:
        if not request.cuts:
            raise WrongCallError("Keep at least one cut first.")
        return api.SendResponse(outcome=await self._desk.send(request))

    async def queue_index(self, request: api.QueueIndexRequest) -> api.QueueIndexResponse:
        items = self._auditions.project_of(request.audition) if request.audition else request.project
        choices = list(
            {tuple(paths): paths for item in items if not item.left_out and (paths := picture_files(item))}.values()
        )
        paths = [await asyncio.to_thread(existing, Path(path).expanduser()) for path in request.paths]
        if not choices and not paths:
            raise WrongCallError("These bins hold no footage, so import some and try again.")
        self._failed.clear()
        self._queued.add(task := asyncio.create_task(self._index(choices, paths)))
        task.add_done_callback(self._queued.discard)
        named = [counted(len(choices), "clip")] * bool(choices) + [path.name for path in paths]
        return api.QueueIndexResponse(
            summary=printable(f"Segue is indexing {', '.join(named)}, and you can keep working.")
        )

    async def _index(self, choices: list[list[Path]], paths: list[Path]) -> None:
        indexer = self._engine.indexer
        try:
            self._failed += failures(await indexer.index_first_readable(choices, lambda *_: None, for_query=False))
            self._failed += failures(await indexer.index(paths, lambda *_: None, for_query=False))
        except Exception as error:
            self._failed.append(api.Failure(reason=str(foreseen(error)).rstrip(".")))

    def _state(self) -> api.WatchResponse:
        state = self._desk.describe()
        for stage, activity, fraction in self._engine.indexer.under_way():
            state.work.add(stage=stage, activity=printable(activity), fraction=round(fraction, 3))
        state.failed.extend(self._failed)
        state.kinds.extend(KINDS)
        state.media, state.watched_folder = len(self._engine.corpus), str(self._engine.home.watched)
        state.revision = zlib.crc32(state.SerializeToString(deterministic=True)) >> 1 or 1
        return state
