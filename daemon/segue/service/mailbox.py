"""Find Match and Find Source for Resolve's sandboxed Lua, which writes only by exporting, and reads by running a file.

The script exports the media pool as ID.csv, and the timeline as ID_at_HH-MM-SS-FF.otio (with a d after it for
drop-frame). It is answered in ID_1.lua, ID_2.lua and so on, and says how each went by exporting ID_N_done.otio or
ID_N_failed.otio. It listens for as long as its request is there and the number in ID_pulse.lua keeps changing.
Find Source's ID begins with segue-find-source-.
"""

import asyncio
import contextlib
import itertools
import re
import time
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict

from segue.errors import SegueError, TimelineError
from segue.hosts.lua import lua_chunk
from segue.hosts.resolve_exports import ExportedTimeline
from segue.media.timecode import host_frame
from segue.seal import write_whole
from segue.service.calls import foreseen
from segue.service.handlers.auditions import Auditions
from segue.service.handlers.page import Page
from segue.service.handlers.sourcing import Sourcing
from segue.service.jobs import OpenBrowser
from segue.service.pool import Lane, Pool
from segue.timeline.markers import Role
from segue.v1 import segue_pb2 as api

_PREFIX = "segue-find-"
_REQUEST = re.compile(rf"({_PREFIX}[0-9A-Za-z-]+)_at_(\d\d)-(\d\d)-(\d\d)-(\d\d\d?)(d?)\.otio")
_PATIENCE_SECONDS, _POLL_SECONDS = 20, 0.02
_WRITING_SECONDS = 3
_IN_FIRST_MARKER = 5
_REFUSED = "Resolve refused, so close any open dialog, go back to that timeline and try again."


class _Conversation:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name, self._step = folder, name, 0

    async def pulse(self) -> None:
        for beat in itertools.count(1):
            with contextlib.suppress(SegueError):  # on Windows, while the script is reading it
                write_whole(self._folder / f"{self._name}_pulse.lua", lua_chunk(beat))
            await asyncio.sleep(1)

    async def tell(self, **reply: Any) -> bool:
        """Whether the script did as it was told."""
        self._step += 1
        stem = f"{self._name}_{self._step}"
        write_whole(self._folder / f"{stem}.lua", lua_chunk(reply))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (self._folder / f"{stem}_done.otio").exists():
            if (self._folder / f"{stem}_failed.otio").exists() or time.monotonic() > deadline:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        return True


class Mailbox:
    def __init__(self, folder: Path, auditions: Auditions, sourcing: Sourcing, page: Page, pool: Pool) -> None:
        self._sourcing = sourcing
        self._folder, self._auditions, self._page, self._pool = folder, auditions, page, pool
        self._taken: set[Path] = set()
        self._opening: asyncio.Future[None] | None = None

    def owns(self, path: Path) -> bool:
        return path.name.startswith(_PREFIX)

    def take(self, path: Path) -> bool:
        """Whether it is a request that nobody is answering yet."""
        is_new = path not in self._taken and bool(_REQUEST.fullmatch(path.name))
        self._taken.update([path] * is_new)
        return is_new

    def clear(self, name: str = _PREFIX) -> None:
        for path in self._folder.glob(f"{name}*"):
            with contextlib.suppress(OSError):  # on Windows, while Resolve has it open
                path.unlink()

    async def answer(self, path: Path) -> None:
        request = _REQUEST.fullmatch(path.name)
        assert request
        name, hours, minutes, seconds, frames, drop = request.groups()
        script, at = _Conversation(self._folder, name), 0
        self._opening, pulse = asyncio.ensure_future(self._open_page()), asyncio.ensure_future(script.pulse())
        try:
            timeline = await _read(path, f"{hours}:{minutes}:{seconds}{';' if drop else ':'}{frames}")
            at = host_frame(timeline.playhead(), timeline.rate)
            mark = self._mark_sources if name.startswith(f"{_PREFIX}source-") else self._mark_matches
            project = timeline.project(self._folder / f"{name}.csv")
            await self._pass_keepers_on(script, await mark(script, timeline, project, at))
        except Exception as error:
            with contextlib.suppress(SegueError):
                await script.tell(say=str(foreseen(error)), at=at)
        finally:
            pulse.cancel()
            self.clear(name)
            if not path.exists():
                self._taken.discard(path)

    async def _open_page(self) -> None:
        invitation = await self._page.invite(api.InviteRequest())
        if not invitation.page_is_open:
            with contextlib.suppress(SegueError):
                await self._pool.run(OpenBrowser(invitation.address), Lane.PICTURE)

    async def _mark_matches(
        self, script: _Conversation, timeline: ExportedTimeline, project: list[api.ProjectItem], at: int
    ) -> str:
        """Gives the id to listen by."""
        audition = await self._find(script, timeline, project)
        if audition.pairs:
            best = [api.Cut(pair=pair) for pair in audition.pairs[:_IN_FIRST_MARKER]]
            keeping = await self._auditions.keeping(api.KeepRequest(audition=audition.id, cuts=best))
            await script.tell(markers=keeping.timeline_markers(Role.MARK))
        else:
            await script.tell(say=audition.note, at=at)
        return audition.id

    async def _mark_sources(
        self, script: _Conversation, timeline: ExportedTimeline, project: list[api.ProjectItem], at: int
    ) -> str:
        request = api.FindSourceRequest(project=project, for_page=True)
        finding = (await self._sourcing.source_in(timeline, request, lambda *_: None, can_place=False)).finding
        if finding.sources:
            await script.tell(markers=[self._sourcing.findings[finding.id].marker_of_all()])
        else:
            await script.tell(say=finding.summary, at=at)
        return finding.id

    async def _find(
        self, script: _Conversation, timeline: ExportedTimeline, project: list[api.ProjectItem]
    ) -> api.Audition:
        request = api.FindAtPlayheadRequest(project=project, for_page=True)
        while True:
            result = await self._auditions.find_in(timeline, request, lambda *_: None, can_place=False)
            if result.HasField("audition"):
                return result.audition
            order = result.wanted_still
            request.still = order.name
            request.still_failed = not await script.tell(still={"at": order.at, "path": order.folder + order.name})

    async def _pass_keepers_on(self, script: _Conversation, audition_id: str) -> None:
        request = api.ListenRequest(audition=audition_id)
        while not (heard := await self._page.listen(request)).over:
            request.outcome = ""
            if heard.cuts:
                edits = await self._auditions.keep(api.KeepRequest(audition=audition_id, cuts=heard.cuts))
            elif heard.HasField("source"):
                edits = await self._sourcing.keep_source(
                    api.KeepSourceRequest(finding=audition_id, source=heard.source)
                )
            else:
                continue
            request.done = await script.tell(markers=list(map(MessageToDict, edits.markers)))
            request.outcome = edits.summary if request.done else _REFUSED


async def _read(path: Path, playhead: str) -> ExportedTimeline:
    deadline = time.monotonic() + _WRITING_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(TimelineError):  # Resolve may still be writing it
            return await asyncio.to_thread(ExportedTimeline, path, playhead)
        await asyncio.sleep(_POLL_SECONDS)
    raise TimelineError("Resolve's export of this timeline cannot be read, so try again.")
