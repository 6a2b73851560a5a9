"""Where the audition page and a listening bridge meet."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from segue.errors import SegueError
from segue.v1 import segue_pb2 as api

_BROWSER_START_SECONDS = 60
_BROWSER_RETRY_SECONDS = 10
_RELOAD_SECONDS = 3
_BETWEEN_CALLS_SECONDS = 0.5
_LISTEN_SECONDS = 10
_BRIDGE_BUSY_SECONDS = 30
_GLANCE_SECONDS = 0.25
_NOBODY_LISTENS = "Resolve is not listening for these. Search from there again, or save them as OTIO."


@dataclass
class _Sitting:
    shown: api.Audition | api.Finding
    can_place: bool
    busy_until: float
    """The bridge counts as listening until then, between its calls."""
    items: dict[str, str]
    listeners: int = 0
    keepers: api.ListenResponse | None = None
    outcome: asyncio.Future[api.SendResponse] | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Desk:
    def __init__(self) -> None:
        self.choices = api.FindAtPlayheadRequest()
        """What was last chosen on the page, for a search from another frame."""
        self._sitting: _Sitting | None = None
        self._notice = ""
        self._pages, self._page_left, self._page_called = 0, -float("inf"), -float("inf")
        self._news = asyncio.Event()

    def clear(self) -> None:
        self.choices, self._sitting = api.FindAtPlayheadRequest(), None
        self.notify("")

    def choose(self, request: api.FindAtPlayheadRequest) -> None:
        """A region belongs to its frame and `top` to its list. The page asks for exact frames, so no bridge waits."""
        self.choices = api.FindAtPlayheadRequest()
        self.choices.CopyFrom(request)
        for name in ("region", "top", "exact"):
            self.choices.options.ClearField(name)
        self.notify("")

    def show(self, shown: api.Audition | api.Finding, can_place: bool) -> None:
        items = dict(shown.items) if isinstance(shown, api.Audition) else {}
        self._sitting = _Sitting(shown, can_place, time.monotonic() + _BRIDGE_BUSY_SECONDS, items)
        self.notify("")

    def update(self, audition: api.Audition) -> None:
        """With the answer to another search from the same frame."""
        if self._sitting and self._sitting.shown.id == audition.id:
            self._sitting.shown = audition
            self._sitting.items |= audition.items
            self._announce()

    def notify(self, sentence: str) -> None:
        self._notice = sentence
        self._announce()

    def describe(self) -> api.WatchResponse:
        state = api.WatchResponse(notice=self._notice)
        if sitting := self._sitting:
            if isinstance(sitting.shown, api.Audition):
                state.audition.CopyFrom(sitting.shown)
            else:
                state.finding.CopyFrom(sitting.shown)
            state.listening, state.can_place = _is_listening(sitting), sitting.can_place
        return state

    async def news(self) -> None:
        """Returns on a change, and soon in any case."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), _GLANCE_SECONDS)

    @contextlib.contextmanager
    def page_watching(self) -> Iterator[None]:
        self._pages, self._page_called = self._pages + 1, -float("inf")
        try:
            yield
        finally:
            self._pages, self._page_left = self._pages - 1, time.monotonic()

    def call_page(self) -> bool:
        """Whether one is there already. If not, the caller opens one."""
        if self._has_page(_BETWEEN_CALLS_SECONDS, _BROWSER_RETRY_SECONDS):
            return True
        self._page_called = time.monotonic()
        return False

    async def listen(self, request: api.ListenRequest) -> api.ListenResponse:
        sitting = self._sitting
        if sitting is None or sitting.shown.id != request.audition:
            return api.ListenResponse(over=True)
        if request.outcome and sitting.outcome and not sitting.outcome.done():
            sitting.outcome.set_result(api.SendResponse(outcome=request.outcome, done=request.done))
        sitting.listeners, sitting.busy_until = sitting.listeners + 1, 0
        deadline = time.monotonic() + _LISTEN_SECONDS
        try:
            while not sitting.keepers and time.monotonic() < deadline:
                if sitting is not self._sitting or not self._has_page(_RELOAD_SECONDS, _BROWSER_START_SECONDS):
                    return api.ListenResponse(over=True)
                await self.news()
            keepers, sitting.keepers = sitting.keepers, None
            sitting.busy_until = time.monotonic() + _BRIDGE_BUSY_SECONDS
            return keepers or api.ListenResponse()
        finally:
            sitting.listeners -= 1

    async def send(self, request: api.SendRequest) -> api.SendResponse:
        sitting = self._sitting
        if sitting is None or sitting.shown.id != request.audition or not _is_listening(sitting):
            raise SegueError(_NOBODY_LISTENS)
        async with sitting.turn:
            sitting.keepers = api.ListenResponse(
                cuts=request.cuts, place=request.place and sitting.can_place, items=sitting.items
            )
            if request.HasField("source"):
                sitting.keepers.source.CopyFrom(request.source)
            sitting.outcome = asyncio.get_running_loop().create_future()
            self._announce()
            try:
                return await asyncio.wait_for(sitting.outcome, _BRIDGE_BUSY_SECONDS)
            except TimeoutError:
                raise SegueError(_NOBODY_LISTENS) from None
            finally:
                sitting.keepers = None

    def _has_page(self, seconds_since_left: float, seconds_since_called: float) -> bool:
        now = time.monotonic()
        is_recent = now - self._page_left < seconds_since_left or now - self._page_called < seconds_since_called
        return self._pages > 0 or is_recent

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


def _is_listening(sitting: _Sitting) -> bool:
    return sitting.listeners > 0 or time.monotonic() < sitting.busy_until
