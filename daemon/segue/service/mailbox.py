"""Find Match for Resolve's sandboxed Lua, which can write only by exporting, and read only by running a file.

The script exports the media pool as ID.csv, and the timeline as ID_at_HH-MM-SS-FF.otio (with a d after it for
drop-frame). It is answered in ID_1.lua, ID_2.lua and so on, and says how each went by exporting ID_N_done.otio or
ID_N_failed.otio. It listens for as long as its request is there.
"""

import asyncio
import contextlib
import csv
import io
import json
import re
import time
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict

from segue.errors import SegueError, TimelineError
from segue.hosts.lua import lua_chunk
from segue.hosts.resolve import Resolve
from segue.media.timecode import host_frame, rate_text
from segue.seal import write_whole
from segue.service.calls import foreseen
from segue.service.handlers.auditions import Auditions
from segue.service.handlers.page import Page
from segue.service.jobs import OpenBrowser
from segue.service.pool import Lane, Pool
from segue.timeline.flatten import Flat
from segue.timeline.markers import Role
from segue.timeline.reading import read_timeline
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

    async def tell(self, **reply: Any) -> bool:
        """Whether the script did as it was told. An empty reply says only that the daemon is there."""
        self._step += 1
        stem = f"{self._name}_{self._step}"
        write_whole(self._folder / f"{stem}.lua", lua_chunk(reply))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while reply and not (self._folder / f"{stem}_done.otio").exists():
            if (self._folder / f"{stem}_failed.otio").exists() or time.monotonic() > deadline:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        return True


class Mailbox:
    def __init__(self, folder: Path, auditions: Auditions, page: Page, pool: Pool) -> None:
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
        script, timeline = _Conversation(self._folder, name), None
        self._opening = asyncio.ensure_future(self._open_page())
        try:
            await script.tell()
            timeline = await _read(path, f"{hours}:{minutes}:{seconds}{';' if drop else ':'}{frames}")
            await self._converse(script, timeline, _project(self._folder / f"{name}.csv", timeline))
        except Exception as error:
            with contextlib.suppress(SegueError):
                at = host_frame(timeline.playhead(), timeline.rate) if timeline else 0
                await script.tell(say=str(foreseen(error)), at=at)
        finally:
            self.clear(name)
            self._taken.difference_update([] if path.exists() else [path])

    async def _open_page(self) -> None:
        invitation = await self._page.invite(api.InviteRequest())
        if not invitation.page_is_open:
            with contextlib.suppress(SegueError):
                await self._pool.run(OpenBrowser(invitation.address), Lane.PICTURE)

    async def _converse(self, script: _Conversation, timeline: Resolve, project: list[api.ProjectItem]) -> None:
        request = api.FindAtPlayheadRequest(project=project, for_page=True)
        while not (
            result := await self._auditions.find_in(timeline, request, lambda *_: None, can_place=False)
        ).HasField("audition"):
            order = result.wanted_still
            request.still = order.name
            request.still_failed = not await script.tell(still={"at": order.at, "path": order.folder + order.name})
        audition = result.audition

        async def markers(cuts: list[api.Cut], role: Role) -> list[dict[str, Any]]:
            edits = await self._auditions.keep(api.KeepRequest(audition=audition.id, cuts=cuts), role)
            return list(map(MessageToDict, edits.markers))

        if audition.pairs:
            best = await markers([api.Cut(pair=pair) for pair in audition.pairs[:_IN_FIRST_MARKER]], Role.MARK)
            await script.tell(markers=best[-1:])
        else:
            await script.tell(say=audition.note, at=host_frame(timeline.playhead(), timeline.rate))
        outcome = ""
        while not (heard := await self._page.listen(api.ListenRequest(audition=audition.id, outcome=outcome))).over:
            outcome = ""
            if heard.cuts:
                is_done = await script.tell(markers=await markers(list(heard.cuts), Role.KEEP))
                outcome = f"Marked {len(heard.cuts)} in Resolve." if is_done else _REFUSED


async def _read(path: Path, playhead: str) -> Resolve:
    deadline = time.monotonic() + _WRITING_SECONDS
    while True:
        try:
            flat = await asyncio.to_thread(lambda: Flat(read_timeline(path)))
            break
        except TimelineError:  # Resolve may still be writing it
            if time.monotonic() > deadline:
                raise TimelineError("Resolve's export of this timeline cannot be read, so try again.") from None
            await asyncio.sleep(_POLL_SECONDS)
    start = str(host_frame(flat.start, flat.rate))
    timeline = Resolve(api.HostTimeline(rate=rate_text(flat.rate), start=start, playhead=playhead))
    timeline.events = flat.events
    return timeline


def _project(listing: Path, timeline: Resolve) -> list[api.ProjectItem]:
    """The timeline's own media too, so that something is searched if Resolve would not list the pool."""
    paths = [event.source.path for event in timeline.events]
    with contextlib.suppress(OSError, ValueError, csv.Error):
        content = listing.read_bytes()
        rows = csv.DictReader(io.StringIO(content.decode(json.detect_encoding(content)), newline=""))
        paths += [
            str(Path(row["Clip Directory"], row["File Name"]))
            for row in rows
            if row.get("Clip Directory") and row.get("File Name")
        ]
    return [api.ProjectItem(id=path, name=Path(path).name, path=path) for path in dict.fromkeys(paths) if path]
