"""Forget."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from segue.errors import NotFoundError, SegueError, WrongCallError
from segue.library.database import damaged_copy
from segue.library.paths import within
from segue.library.places import Place
from segue.media.scan import list_media
from segue.service import logs
from segue.service.conform.tracer import Tracer
from segue.service.engine import Engine
from segue.service.results import counted
from segue.service.trained import trained_on
from segue.service.watcher import Watcher
from segue.v1 import segue_pb2 as api


class Memory(Protocol):
    """It holds names or pictures that can be had again."""

    def clear(self) -> None: ...


@dataclass(frozen=True)
class _Plan:
    media_ids: set[str]
    """The library's, and those of videos that have been traced."""
    places: list[Place]
    """Those of that media, and those inside the paths of media that is kept."""
    kept: list[str]
    bins: list[Path]
    failures: list[str]
    strays: set[str]
    """Nothing says that they are not of these files."""


class Forgetting:
    def __init__(self, engine: Engine, watcher: Watcher, tracer: Tracer, memories: Sequence[Memory]) -> None:
        self._references, self._tracer = engine.references, tracer
        self._engine, self._library, self._watcher, self._memories = engine, engine.library, watcher, memories

    async def forget(self, request: api.ForgetRequest) -> api.ForgetResponse:
        if not request.paths or not all(Path(one).is_absolute() and "\0" not in one for one in request.paths):
            raise WrongCallError("Give the whole path of each file or folder to forget.")
        await self._engine.indexer.loaded()
        tops = await asyncio.to_thread(self._spellings, request.paths)
        is_named = within(tops)
        plan = await asyncio.to_thread(self._plan, is_named)
        if plan.strays and (copy := damaged_copy(self._library.folder)):
            raise SegueError(
                f"The catalogue was damaged, so nothing says which files {counted(len(plan.strays), 'analysed clip')} "
                f"came from. Index your bins again, or delete {copy} to have all of those forgotten too."
            )
        if not (plan.places or plan.bins or plan.failures or (plan.strays and any(map(os.path.exists, tops)))):
            raise NotFoundError("The library holds nothing from there. `segue bins` lists its folders.")
        models = await asyncio.to_thread(trained_on, self._engine.home, plan.media_ids)
        warnings = [f"The model {path.stem} was trained on that media, and goes with it." for path in models]
        if not request.dry_run:

            def overlaps(path: Path) -> bool:
                return is_named(path) or any(map(within([path]), tops))

            async with self._watcher.suspended(list(filter(overlaps, self._library.bins.standing()))):
                if busy := next(filter(overlaps, self._engine.indexer.queue.claimed()), None):
                    raise SegueError(f"{busy} is being indexed. Wait for that, or end it with `segue stop`.")
                if traced := next(iter(self._tracer.under_way), None):
                    raise SegueError(f"{traced} is being traced. Wait for that, or end it with `segue stop`.")
                plan = await asyncio.to_thread(self._plan, is_named)
                warnings += await asyncio.shield(self._carry_out(plan))
        return api.ForgetResponse(forgotten=len(plan.media_ids), kept=plan.kept, bins=len(plan.bins), warnings=warnings)

    def _spellings(self, names: Sequence[str]) -> list[Path]:
        """With the files that links in them lead to, unless those lie in another bin."""
        paths = [path for name in names for path in self._library.places.spellings(Path(name))]
        return [*paths, *_linked_from(paths, unless_in=self._library.bins.all())]

    def _plan(self, is_named: Callable[[Path | str], bool]) -> _Plan:
        """A copy elsewhere keeps its media only if it is online, since each rename leaves an old name behind."""
        both, gone, kept = (self._library.places, self._references.places), set(), set()
        inside = [place for places in both for place in places.all() if is_named(place.path)]
        for media_id in {place.media_id for place in inside}:
            outside = ((places, one) for places in both for one in places.of(media_id) if not is_named(one.path))
            if copy := next((one for places, one in outside if places.holds(one)), None):
                kept.add(copy.path)
            else:
                gone.add(media_id)
        return _Plan(
            gone,
            list({*inside, *(place for places in both for media_id in gone for place in places.of(media_id))}),
            sorted(kept),
            list(filter(is_named, self._library.bins.all())),
            list(filter(is_named, self._library.failures.all())),
            self._library.strays(),
        )

    async def _carry_out(self, plan: _Plan) -> list[str]:
        for memory in self._memories:
            memory.clear()
        still_ids = self._engine.shelf.forget_stills(plan.media_ids)
        warnings = await self._engine.analyser.sharing.withdraw(plan.media_ids)
        await asyncio.to_thread(self._erase, plan, still_ids)
        return warnings

    def _is_still_astray(self, media_id: str) -> bool:
        return not (self._engine.indexer.is_keeping(media_id) or self._library.places.of(media_id))

    def _erase(self, plan: _Plan, still_ids: set[str]) -> None:
        """The places go last, so that the same command finishes the work after a crash."""
        library = self._library
        self._engine.verdicts.forget(plan.media_ids | still_ids)
        self._engine.tutor.relearn()
        for model in trained_on(self._engine.home, plan.media_ids):
            model.unlink()
        for folder in plan.bins:
            library.bins.remove(folder)
        is_watched = within([*library.bins.standing(), *_linked_from(library.bins.standing())])
        library.bins.pass_over([place for place in plan.places if is_watched(place.path)])
        library.failures.remove(plan.failures)
        gone = {*plan.media_ids, *filter(self._is_still_astray, plan.strays)}
        self._references.forget(gone)
        self._engine.stock.remove(gone)
        library.places.remove(plan.places)
        # A reference that is kept for a copy in the library goes by that copy's path from now on.
        traced = filter(self._references.places.of, {place.media_id for place in plan.places})
        self._references.places.add([place for media_id in traced for place in library.places.of(media_id)])
        self._references.places.remove(plan.places)
        self._references.scrub()
        library.scrub()
        logs.clear(self._engine.home)


def _linked_from(paths: list[Path], unless_in: Iterable[Path] = ()) -> list[Path]:
    """The files outside those folders that links in them lead to."""
    is_inside, listing = within([*paths, *unless_in]), list_media(filter(os.path.isdir, paths), lambda *_: True)
    return [path for path in listing.files if not is_inside(path)]
