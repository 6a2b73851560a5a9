"""Passing each call to the library that is open. While none can be, each call is told why, and nothing is made."""

import asyncio
import contextlib
import functools
import zlib
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from segue.errors import NotFoundError, SegueError, WrongCallError
from segue.home import Home
from segue.service import titles
from segue.service.results import printable
from segue.service.suite import ClosedError, Suite
from segue.service.titles import Titles
from segue.v1 import segue_pb2 as api

_RETRY_SECONDS = 1


class Switchboard:
    def __init__(
        self, chosen: Titles, open_suite: Callable[[Home], AbstractAsyncContextManager[Suite]], stop: Callable[[], None]
    ) -> None:
        self._titles, self._open_suite, self._stop = chosen, open_suite, stop
        self._turn, self._closing = asyncio.Lock(), contextlib.AsyncExitStack()
        self._suite: Suite | None = None
        self._mount = 0

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return functools.partial(self._forward, name)

    async def stop(self, _: api.StopRequest) -> api.StopResponse:
        self._stop()
        return api.StopResponse()

    async def watch(self, request: api.WatchRequest) -> Message:
        """It outlasts the library, so that the page and the panel can say what is wrong and offer another."""
        while True:
            try:
                return await self._forward("watch", request)
            except ClosedError:
                continue
            except SegueError as error:
                state = api.WatchResponse(notice=printable(str(error)), libraries=self._titles.listed())
                state.revision = zlib.crc32(state.SerializeToString()) >> 1 or 1
                await asyncio.sleep(_RETRY_SECONDS * (state.revision == request.revision))
                return state

    async def choose_library(self, request: api.ChooseLibraryRequest) -> api.Libraries:
        if request.action not in ("", "open", "new", "remove"):
            raise WrongCallError("A library can be opened, made or removed: give open, new or remove.")
        if (request.folder or request.action == "new") and not Path(request.folder).is_absolute():
            raise WrongCallError("Give the whole path of the library's folder.")
        folder = await asyncio.to_thread(Path(request.folder).resolve) if request.folder else None
        if request.action == "new" and folder:
            await asyncio.to_thread(titles.create, folder)
        if request.action == "remove":
            self._titles.remove(folder)
        elif request.action:
            await asyncio.shield(self._change_to(folder))
        return self._titles.listed()

    async def look(self) -> None:
        """Opens the library if its drive has come, and closes it if that has gone."""
        with contextlib.suppress(SegueError):
            await asyncio.shield(self._current())

    async def keep_looking(self) -> None:
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            await self.look()

    async def close(self) -> None:
        self._suite = None
        await self._closing.aclose()

    async def _forward(self, name: str, *arguments: object) -> Message:
        # Shielded, because a caller that leaves must not leave a library half closed.
        return await (await asyncio.shield(self._current())).answer(name, *arguments)

    async def _change_to(self, folder: Path | None) -> None:
        async with self._turn:
            if folder != self._titles.current:
                try:
                    await asyncio.to_thread(titles.mount_of, folder)
                except SegueError as error:
                    raise NotFoundError(str(error)) from None
                await self.close()
            await self._opened(folder)
            try:
                self._titles.choose(folder)
            except SegueError:
                await self.close()
                raise

    async def _current(self) -> Suite:
        async with self._turn:
            return await self._opened(self._titles.current)

    async def _opened(self, folder: Path | None) -> Suite:
        try:
            mount = await asyncio.to_thread(titles.mount_of, folder) if folder else 0
        except SegueError:
            await self.close()
            raise
        if self._suite is None or mount != self._mount:
            await self.close()
            self._suite = await self._closing.enter_async_context(self._open_suite(self._titles.home(folder)))
            self._mount = mount
        return self._suite
