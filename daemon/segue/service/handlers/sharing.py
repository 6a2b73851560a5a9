"""Share."""

import functools
from pathlib import Path

from segue.errors import WrongCallError
from segue.service.indexing.outcome import OnProgress
from segue.service.results import printable
from segue.service.team.sharing import Sharing
from segue.v1 import segue_pb2 as api


class Shares:
    def __init__(self, sharing: Sharing) -> None:
        self._sharing = sharing

    async def share(self, request: api.ShareRequest, on_progress: OnProgress) -> api.ShareResult:
        if request.folder and request.off:
            raise WrongCallError("Name a folder or switch sharing off, but not both.")
        if request.folder and (not Path(request.folder).is_absolute() or "\0" in request.folder):
            raise WrongCallError("Give the whole path of the shared folder.")
        if request.folder or request.off:
            await self._sharing.choose(Path(request.folder) if request.folder else None)
        tally = await self._sharing.catch_up(functools.partial(on_progress, "sharing", "earlier analysis"))
        return api.ShareResult(
            folder=str(self._sharing.share.folder) if self._sharing.share else "",
            published=tally.published,
            already_shared=tally.already_shared,
            warnings=sorted(map(printable, tally.warnings)),
        )
