"""Bringing files into the library, decoding only content that it has never seen."""

import asyncio
import logging
import weakref
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from segue.analysis.record import MAKERS
from segue.errors import MediaError, NotMediaError, unreadable
from segue.library.catalogue import Library, Media
from segue.matching.corpus import Corpus
from segue.media.identity import Stamp, fingerprint
from segue.media.scan import list_media
from segue.service.jobs import Analyse, Identify, Probe
from segue.service.pool import Lane, Pool

_HASHING_SHARE = 0.05

OnProgress = Callable[[str, str, float], None]
"""Takes the stage, the activity and the share done."""


@dataclass
class Outcome:
    media_ids: dict[Path, str] = field(default_factory=dict)
    """Every file that can now be searched."""
    decoded: set[Path] = field(default_factory=set)
    failures: dict[Path, str] = field(default_factory=dict)


@dataclass
class _NewFile:
    path: Path
    stamp: Stamp
    fingerprint: str
    must_be_media: bool
    cost: float = 0.0
    share_done: float = 0.0


class Indexer:
    def __init__(self, library: Library, corpus: Corpus, pool: Pool) -> None:
        self._library, self._corpus, self._pool = library, corpus, pool
        self._turns: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()
        self._is_closed = False
        self._loading = asyncio.ensure_future(asyncio.to_thread(self._load_corpus))

    def close(self) -> None:
        self._is_closed = True

    async def index(self, paths: Iterable[Path], lane: Lane, on_progress: OnProgress) -> Outcome:
        await asyncio.shield(self._loading)
        outcome = Outcome()
        new_files = await asyncio.to_thread(self._survey, paths, outcome)
        probed = 0

        async def probe(file: _NewFile) -> None:
            nonlocal probed
            on_progress("probing", file.path.name, probed / len(new_files))
            probed += 1
            file.cost = await self._pool.run(Probe(file.path), lane)

        await self._for_each(new_files, probe, outcome)
        pictures = [file for file in new_files if file.cost]
        total, done = sum(file.cost for file in pictures), 0.0

        async def take_in(file: _NewFile) -> None:
            def advance(share: float) -> None:
                nonlocal done
                done += file.cost * (share - file.share_done)
                file.share_done = share
                on_progress("indexing", file.path.name, min(done / total, 1))

            try:
                await self._take_in(file, lane, outcome, advance)
            finally:
                advance(1)

        await self._for_each(pictures, take_in, outcome)
        for path, media_id in outcome.media_ids.items():
            if defect := self._corpus.clip(media_id).media.info.defect:
                outcome.failures[path] = defect
        return outcome

    def _load_corpus(self) -> None:
        for media in self._library.all_media():
            if self._is_closed:
                return
            try:
                self._add_to_corpus(media)
            except Exception:
                logging.exception("The arrays of %s are damaged. Indexing its file will make them again.", media.id)

    def _add_to_corpus(self, media: Media) -> None:
        with self._library.arrays(media.id) as record:
            self._corpus.add(media, record)

    def _survey(self, paths: Iterable[Path], outcome: Outcome) -> list[_NewFile]:
        """Settle the files that are known by their place or by their fingerprint, and give back the others."""
        listing = list_media(paths)
        outcome.failures.update((path, str(unreadable(error))) for path, error in listing.unreadable.items())
        new_files = []
        for path, must_be_media in listing.files.items():
            try:
                stamp = Stamp.of(path)
                if (media_id := self._library.id_at(path, stamp)) not in self._corpus:
                    file = _NewFile(path, stamp, fingerprint(path, stamp), must_be_media)
                    if (media_id := self._library.id_with_fingerprint(file.fingerprint)) not in self._corpus:
                        new_files.append(file)
                        continue
                    self._library.place(str(media_id), path, stamp, file.fingerprint)
                outcome.media_ids[path] = str(media_id)
            except UnicodeEncodeError:
                outcome.failures[path] = "unreadable: its name is not valid Unicode. Rename it"
            except OSError as error:
                outcome.failures[path] = str(unreadable(error))
        return new_files

    async def _for_each(
        self, files: list[_NewFile], step: Callable[[_NewFile], Awaitable[None]], outcome: Outcome
    ) -> None:
        remaining = iter(files)

        async def work_through() -> None:
            for file in remaining:
                try:
                    await step(file)
                except MediaError as error:
                    if file.must_be_media or not isinstance(error, NotMediaError):
                        outcome.failures[file.path] = str(error)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._pool.bulk_workers, len(files))):
                    group.create_task(work_through())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _take_in(self, file: _NewFile, lane: Lane, outcome: Outcome, advance: Callable[[float], None]) -> None:
        media_id = await self._pool.run(Identify(file.path), lane, lambda share: advance(share * _HASHING_SHARE))
        # Copies of one file, and two calls for one file, take turns, so that it is decoded once.
        async with self._turns.setdefault(media_id, asyncio.Lock()):
            with self._library.draft() as draft:
                media = None
                if media_id not in self._corpus:
                    job = Analyse(file.path, draft)
                    info = await self._pool.run(job, lane, lambda share: advance(max(share, _HASHING_SHARE)))
                    media = Media(media_id, info)
                    outcome.decoded.add(file.path)
                keeping = asyncio.ensure_future(asyncio.to_thread(self._keep, file, media_id, media, draft))
                try:
                    await asyncio.shield(keeping)
                finally:
                    await asyncio.wait([keeping])  # a finished file is kept even if the call is cancelled now
        outcome.media_ids[file.path] = media_id

    def _keep(self, file: _NewFile, media_id: str, analysed: Media | None, draft: Path) -> None:
        try:
            is_unchanged = Stamp.of(file.path) == file.stamp
        except OSError as error:
            raise unreadable(error) from error
        if not is_unchanged:
            raise MediaError("changing: it was written to while it was being read. Index it again when it is whole")
        if analysed:
            self._library.add(analysed, draft, MAKERS)
            self._add_to_corpus(analysed)
        self._library.place(media_id, file.path, file.stamp, file.fingerprint)
