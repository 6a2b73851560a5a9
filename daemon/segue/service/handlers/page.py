"""Invite, Watch, Listen and Send."""

import contextlib
import time
import zlib
from collections.abc import Callable
from urllib.parse import quote

from segue.errors import WrongCallError
from segue.matching.kinds import CHOICES
from segue.service.access import Access
from segue.service.desk import Desk
from segue.service.engine import Engine
from segue.service.handlers.backlog import Backlog
from segue.service.results import work_under_way
from segue.v1 import segue_pb2 as api

_WATCH_SECONDS = 20


class Page:
    def __init__(
        self,
        engine: Engine,
        desk: Desk,
        backlog: Backlog,
        access: Access,
        address: str,
        libraries: Callable[[], api.Libraries],
    ) -> None:
        self._libraries = libraries
        self._engine, self._desk, self._backlog, self._access, self._address = engine, desk, backlog, access, address

    async def invite(self, request: api.InviteRequest) -> api.InviteResponse:
        view = f"&reference={quote(request.reference, safe='')}" * bool(request.reference)
        address = f"http://{self._address}/#ticket={self._access.new_ticket()}{view}"
        return api.InviteResponse(address=address, page_is_open=self._desk.call_page())

    async def watch(self, request: api.WatchRequest) -> api.WatchResponse:
        deadline = time.monotonic() + _WATCH_SECONDS
        with self._desk.page_watching() if request.from_page else contextlib.nullcontext():
            while (state := self._state()).revision == request.revision and time.monotonic() < deadline:
                await self._desk.news()
        return state

    async def listen(self, request: api.ListenRequest) -> api.ListenResponse:
        return await self._desk.listen(request)

    async def send(self, request: api.SendRequest) -> api.SendResponse:
        if not (request.cuts or request.HasField("source")):
            raise WrongCallError("Keep at least one cut first.")
        return await self._desk.send(request)

    def _state(self) -> api.WatchResponse:
        state = self._desk.describe()
        state.work.extend(work_under_way(self._engine.indexer))
        state.libraries.CopyFrom(self._libraries())
        state.failed.extend(self._backlog.failed)
        state.kinds.extend(CHOICES)
        state.has_taste = self._engine.tutor.describe().in_use
        state.media, state.watched_folder = len(self._engine.corpus), str(self._engine.home.watched)
        state.revision = zlib.crc32(state.SerializeToString(deterministic=True)) >> 1 or 1
        return state
