"""One library's use of its shared folder. No fault there stops indexing: each becomes a warning."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from segue.analysis.record import are_current
from segue.errors import MediaError, SegueError
from segue.library.catalogue import Library
from segue.library.label import Label
from segue.seal import write_whole
from segue.service.jobs import Report, Result
from segue.service.pool import Lane, Pool
from segue.service.team import errands
from segue.service.team.errands import Errand
from segue.service.team.layout import Share, ShareError

_RETRY_SECONDS = 30
_SHUN_SECONDS = 600


@dataclass
class Tally:
    published: int = 0
    already_shared: int = 0
    warnings: set[str] = field(default_factory=set)


class Sharing:
    def __init__(self, library: Library, pool: Pool) -> None:
        self._library, self._pool = library, pool
        self._settings = library.folder / "sharing.json"
        self.share: Share | None = None
        self.fault = ""
        """Why the folder could not be used when it was last tried."""
        self._owed: set[str] = set()
        """Forgotten media that is still to be withdrawn."""
        self._forgotten: set[str] = set()
        self._shunned_until = 0.0
        self._turn, self._is_behind = asyncio.Lock(), asyncio.Event()
        self._load()
        self._is_behind.set()
        self._keeping_up = asyncio.ensure_future(self._keep_up())

    async def close(self) -> None:
        self._keeping_up.cancel()
        await asyncio.wait([self._keeping_up])

    def fall_behind(self) -> None:
        """The library may now have what the folder lacks."""
        self._is_behind.set()

    async def choose(self, folder: Path | None) -> None:
        self._shunned_until = 0
        if folder:
            await self._run(errands.Establish(Share(folder)), Lane.QUERY)
        self.share, self.fault = Share(folder) if folder else None, ""
        self._forgotten.clear()
        self._save()

    async def attempt(
        self, errand: Errand[Result], lane: Lane, warnings: set[str], report: Report = lambda _: None
    ) -> Result | None:
        try:
            return await self._run(errand, lane, report)
        except SegueError as error:
            warnings.add(str(error))
            return None

    async def publish(self, label: Label, arrays: Path, lane: Lane, warnings: set[str]) -> None:
        """What has just been analysed."""
        self._forgotten.discard(label.media_id)
        if self.share and _is_for_sharing(label):
            await self.attempt(errands.Publish(self.share, label, arrays), lane, warnings)

    def withdraw_later(self, media_ids: Collection[str]) -> None:
        if self.share and media_ids:
            self._owed.update(media_ids)
            self._forgotten.update(media_ids)
            self._save()
            self.fall_behind()

    async def withdraw(self, media_ids: Collection[str]) -> list[str]:
        """For media that is leaving the library. It gives warnings, and what cannot be done now is done later."""
        if not (share := self.share):
            return []
        self.withdraw_later(media_ids)
        try:
            await self._settle(share)
        except SegueError as error:
            return [f"{error} The shared analysis of what was forgotten will be removed then."]
        return []

    async def catch_up(self, report: Callable[[float], None] = lambda _: None) -> Tally:
        """Publish whatever the library has and the folder lacks."""
        tally = Tally()
        if not (share := self.share):
            return tally
        try:
            await self._settle(share)
            present = await self._run(errands.ListEntries(share), Lane.QUERY)
            labels = await asyncio.to_thread(self._labels)
            missing = [one for one in labels if share.entry(one.media_id, one.makers).name not in present]
            tally.already_shared = len(labels) - len(missing)
            for place, label in enumerate(missing):
                report(place / len(missing))
                await self._publish_earlier(share, label, tally)
        except ShareError as error:
            tally.warnings.add(str(error))
        return tally

    async def _publish_earlier(self, share: Share, label: Label, tally: Tally) -> None:
        if share != self.share or label.media_id in self._forgotten:
            return
        for place in self._library.places.of(label.media_id):
            if not place.twin:
                await self._run(errands.Vouch(share, Path(place.path), place.stamp, label.media_id), Lane.BULK)
        try:
            await self._run(errands.Publish(share, label, self._library.array_file(label.media_id)), Lane.BULK)
            tally.published += 1
        except ShareError:
            raise
        except SegueError as error:
            tally.warnings.add(str(error))
        if label.media_id in self._forgotten:  # it happened meanwhile
            await self.withdraw([label.media_id])

    async def _settle(self, share: Share) -> None:
        async with self._turn:
            if owed := tuple(self._owed):
                await self._run(errands.Withdraw(share, owed), Lane.QUERY)
                self._owed.difference_update(owed)
                self._save()

    async def _keep_up(self) -> None:
        while await self._is_behind.wait():
            self._is_behind.clear()
            try:
                await self.catch_up()
            except Exception:
                logging.exception("The shared folder could not be brought up to date.")
            await asyncio.sleep(_RETRY_SECONDS)

    async def _run(self, errand: Errand[Result], lane: Lane, report: Report = lambda _: None) -> Result:
        try:
            if time.monotonic() < self._shunned_until:
                raise ShareError(self.fault)
            try:
                result = await self._pool.run(errand, lane, report)
            except MediaError as error:
                # Each file would otherwise wait out a dead mount in its turn.
                self._shunned_until = time.monotonic() + _SHUN_SECONDS
                raise ShareError(f"The shared folder {errand.share.folder} is left alone for now ({error}).") from None
        except ShareError as error:
            if errand.share == self.share:
                self.fault = str(error)
                self._is_behind.set()
            raise
        self.fault = ""
        return result

    def _labels(self) -> list[Label]:
        labels = (Label(one.id, one.info, self._library.makers(one.id)) for one in self._library.all_media())
        return list(filter(_is_for_sharing, labels))

    def _load(self) -> None:
        try:
            settings = json.loads(self._settings.read_bytes())
            self.share, self._owed = settings["folder"] and Share(Path(settings["folder"])), set(settings["owed"])
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError):
            self.fault = f"{self._settings} is damaged, so nothing is shared. Run `segue share` with the folder."

    def _save(self) -> None:
        settings = {"folder": self.share and str(self.share.folder), "owed": sorted(self._owed)}
        write_whole(self._settings, json.dumps(settings).encode())


def _is_for_sharing(label: Label) -> bool:
    """A file with a defect is most often a copy that broke off, which nobody else has."""
    return are_current(label.makers) and not label.info.defect
