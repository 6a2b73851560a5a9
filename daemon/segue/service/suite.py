"""One open library, with its handlers and the work that goes on in it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, TypeVar

from filelock import Timeout
from google.protobuf.message import Message

from segue.errors import SegueError
from segue.home import Endpoint, Home
from segue.library.catalogue import Library
from segue.library.verdicts import Verdicts
from segue.service import titles
from segue.service.access import Access
from segue.service.conform.tracer import Tracer
from segue.service.desk import Desk
from segue.service.engine import Engine
from segue.service.handlers.auditions import Auditions
from segue.service.handlers.backlog import Backlog
from segue.service.handlers.browsing import Browsing
from segue.service.handlers.comparing import Comparing
from segue.service.handlers.conforming import Conforming
from segue.service.handlers.forgetting import Forgetting
from segue.service.handlers.learning import Learning
from segue.service.handlers.marks import Marks
from segue.service.handlers.page import Page
from segue.service.handlers.pictures import Pictures
from segue.service.handlers.searches import Searches
from segue.service.handlers.sharing import Shares
from segue.service.handlers.sourcing import Sourcing
from segue.service.handlers.status import Status
from segue.service.handlers.storage import Storage
from segue.service.handlers.usage import Usage
from segue.service.indexing.stock import DamagedError
from segue.service.layers import Layers
from segue.service.mailbox import Mailbox
from segue.service.mending import keep_mending
from segue.service.pool import Pool
from segue.service.watched import WatchedFolder
from segue.service.watcher import Watcher
from segue.sources.references import References
from segue.v1 import segue_pb2 as api

_TRIES_PAST_DAMAGE = 8

Value = TypeVar("Value")


class ClosedError(SegueError):
    def __init__(self) -> None:
        super().__init__("The library was closed meanwhile. Finished files are kept, so try again.")


class Suite:
    def __init__(
        self, engine: Engine, access: Access, endpoint: Endpoint, libraries: Callable[[], api.Libraries]
    ) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        folder, desk, layers, watcher = engine.home.watched, Desk(), Layers(engine.pool), Watcher(engine, self.start)
        auditions, marks = Auditions(engine, layers, desk), Marks(engine, layers, desk)
        backlog, pictures = Backlog(engine, auditions, self.start), Pictures(engine, access)
        page = Page(engine, desk, backlog, access, endpoint.http_address, libraries)
        sourcing = Sourcing(engine, tracer := Tracer(engine), layers, desk)
        self._handlers = (
            *(auditions, marks, backlog, page, pictures, Searches(engine), Browsing(engine), Learning(engine)),
            *(Storage(engine, watcher), Status(engine, watcher, endpoint), Shares(engine.analyser.sharing)),
            *(sourcing, Conforming(engine, tracer), Usage(engine, tracer)),
            Comparing(engine, sourcing.findings, pictures),
            Forgetting(engine, watcher, tracer, (auditions, backlog, pictures, desk, layers, sourcing)),
        )
        self.start(WatchedFolder(folder, marks, Mailbox(folder, auditions, sourcing, page, engine.pool)).run())
        self.start(keep_mending(engine))
        watcher.follow()

    def start(self, work: Coroutine[Any, Any, Value]) -> asyncio.Task[Value]:
        """It ends when the library closes."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def answer(self, name: str, *arguments: object) -> Message:
        (handle,) = [getattr(handler, name) for handler in self._handlers if hasattr(handler, name)]
        for _ in range(_TRIES_PAST_DAMAGE):
            with contextlib.suppress(DamagedError):
                return await self._finish(handle(*arguments))
        return await self._finish(handle(*arguments))

    async def end(self) -> None:
        while self._tasks:
            for task in (tasks := list(self._tasks)):
                task.cancel()
            await asyncio.wait(tasks)

    async def _finish(self, work: Coroutine[Any, Any, Message]) -> Message:
        try:
            return await self.start(work)
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
            raise ClosedError from None


@contextlib.asynccontextmanager
async def open_suite(
    home: Home, pool: Pool, access: Access, endpoint: Endpoint, libraries: Callable[[], api.Libraries]
) -> AsyncIterator[Suite]:
    async with contextlib.AsyncExitStack() as stack:
        try:
            if home.title:
                stack.enter_context(titles.lock_of(home.title))
            Verdicts.check_format(home.library)
            References.check_format(home.library)
            library = stack.enter_context(contextlib.closing(Library(home.library)))
            verdicts = stack.enter_context(contextlib.closing(Verdicts(home.library)))
            references = stack.enter_context(contextlib.closing(References(library)))
            stack.push_async_callback((engine := Engine(home, pool, library, verdicts, references)).close)
            stack.push_async_callback((suite := Suite(engine, access, endpoint, libraries)).end)
        except Timeout:
            raise SegueError(f"Another Segue has the library at {home.title} open. Close it there first.") from None
        except OSError as error:
            raise SegueError(f"The library cannot be opened ({error.strerror}). Check {home.library}.") from error
        yield suite
