"""From a video to its events: knowing it, scanning it once, and tracing the scan against the library."""

import asyncio
import contextlib
import functools
import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from segue.errors import MediaError, PassingError, SegueError, WrongCallError, unreadable
from segue.library.arrayfile import ArrayReader
from segue.library.label import Label
from segue.library.places import Place
from segue.matching.scope import Scope
from segue.media.identity import Stamp, fingerprint
from segue.media.info import MediaInfo
from segue.media.scan import existing_file
from segue.service import jobs
from segue.service.analyser import NewFile
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress
from segue.service.pool import Lane
from segue.service.results import Results, printable
from segue.sources.references import Reference
from segue.sources.spans import Event, Source, Span, Status, restricted

DEFAULT_METHOD = "segue"
MOST_SCAN_BYTES = 2 * 10**9
_UNREAD = "unread-"


@dataclass(frozen=True)
class Video:
    id: str
    file: NewFile
    info: MediaInfo
    """By its header."""
    own_media: frozenset[str]
    """What the library has it as, itself or through a twin."""


class Tracer:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._library, self._places = engine, engine.library, engine.references.places
        self._makers: dict[str, str] = {}
        self._in_use: list[Path] = []
        self._whole_videos = asyncio.Lock()
        self.under_way: list[Path] = []

    @contextlib.contextmanager
    def working_on(self, path: Path) -> Iterator[None]:
        """Nothing may be forgotten meanwhile, since the work would write some of it again."""
        self.under_way.append(path)
        try:
            yield
        finally:
            self.under_way.remove(path)

    async def check_library(self) -> None:
        await self._engine.indexer.loaded()
        if not len(self._engine.corpus):
            raise SegueError(
                "The library has no footage to trace it to. Index the sources first: `segue index FOLDER`."
            )

    async def video(self, named: Path, on_progress: OnProgress, is_read_through: bool = True) -> Video:
        """One of which only some seconds are wanted is known by its fingerprint, unless it may be the library's."""
        path = await asyncio.to_thread(existing_file, named)
        with _naming(path):
            file = await asyncio.to_thread(_file, path)
            info = await self._engine.pool.run(jobs.ReadHeader(path), Lane.QUERY)
            indexed, traced = (one.with_fingerprint(file.fingerprint) for one in (self._library.places, self._places))
            known = (one.media_id for one in (indexed, traced) if one and not one.twin)
            video_id = next((one for one in known if not one.startswith(_UNREAD)), "")
            may_be_a_copy = not indexed and any(one.stamp.size == file.stamp.size for one in self._library.places.all())
            if not video_id and (is_read_through or may_be_a_copy):
                report = functools.partial(on_progress, "probing", path.name)
                video_id = await self._engine.pool.run(jobs.Identify(path), Lane.QUERY, report)
        video_id = video_id or _UNREAD + file.fingerprint
        return self._known_as(video_id, file, info)

    def video_of(self, reference: Reference) -> Video:
        """It may be offline, and then only a scan that has been kept will do. It belongs in a thread."""
        place = self._places.readable(reference.id) or self._places.of(reference.id)[-1]
        return self._known_as(reference.id, NewFile(Path(place.path), place.stamp, place.fingerprint), reference.info)

    async def trace(
        self,
        video: Video,
        frames: range | None,
        method: str,
        scope: Scope,
        results: Results,
        on_progress: OnProgress,
        sought: str = "",
    ) -> tuple[MediaInfo, list[Event]]:
        """The media whose id is `sought` is a source even if it is a reference."""
        file = video.file
        if method not in self._makers:
            self._makers[method] = await self._engine.pool.run(jobs.NameMaker(method), Lane.QUERY)
        # First, so that no scan is ever left without a path to forget it by.
        if (place := Place(str(file.path), video.id, file.stamp, file.fingerprint)) not in self._places.of(video.id):
            await asyncio.to_thread(self._places.add, [place])
        key = hashlib.sha256(f"{method} {self._makers[method]} {frames}".encode()).hexdigest()[:16]
        self._in_use.append(kept := self._library.scans.folder() / f"{video.id}.{key}.npz")
        try:
            # Whole videos take turns, so that one worker is always left for searches.
            async with self._whole_videos if frames is None else contextlib.nullcontext():
                with _naming(file.path), self._library.draft() as draft:
                    scan, info = await self._scan(video, frames, method, kept, draft, on_progress)
                    sources = await asyncio.to_thread(self._sources, video, scope, results, sought)
                    job = jobs.Trace(method, scan, info, sources, self._library.tracing.folder())
                    events = await self._trace(job, functools.partial(on_progress, "tracing", file.path.name))
        finally:
            self._in_use.remove(kept)
        is_selected = functools.partial(_is_selected, scope, {one.media_id: one.info.frames for one in sources})
        events = restricted(events, is_selected, "its source lies outside the selects")
        if not any(event.span for event in events):
            events = [Event(frames or range(info.frames), Status.MISSING, why="no source was found")]
        return info, events

    def _known_as(self, video_id: str, file: NewFile, info: MediaInfo) -> Video:
        indexed = self._library.places.with_fingerprint(file.fingerprint)
        own = {video_id, *([indexed.media_id] if indexed else ())}
        return Video(video_id, file, info, frozenset(filter(self._library.places.of, own)))

    async def _scan(
        self, video: Video, frames: range | None, method: str, kept: Path, draft: Path, on_progress: OnProgress
    ) -> tuple[Path, MediaInfo]:
        if info := await asyncio.to_thread(_scanned_before, kept):
            return kept, info
        await asyncio.to_thread(video.file.check_unchanged)
        on_progress("loading", "the model", 0)
        job = jobs.Scan(method, video.file.path, frames, draft, video.id)
        info = await self._engine.pool.run(job, Lane.QUERY, functools.partial(on_progress, "scanning", job.path.name))
        await asyncio.to_thread(video.file.check_unchanged)
        if info.defect:  # it may be the drive's, and must not be remembered
            return draft, info
        await asyncio.to_thread(draft.replace, kept)
        await asyncio.to_thread(self._library.scans.trim, MOST_SCAN_BYTES, self._in_use.copy())
        return kept, info

    async def _trace(self, job: jobs.Trace, report: jobs.Report) -> list[Event]:
        try:
            return await self._engine.pool.run(job, Lane.QUERY, report) if job.sources else []
        except PassingError:
            await asyncio.to_thread(self._set_aside_damaged, job.sources)
            raise

    def _set_aside_damaged(self, sources: Collection[Source]) -> None:
        for source in sources:
            with self._engine.stock.arrays(source.media_id) as record:
                record.check()

    def _sources(self, video: Video, scope: Scope, results: Results, sought: str) -> list[Source]:
        references = self._engine.references
        return [
            Source(clip.media.id, clip.media.info, self._library.array_file(clip.media.id))
            for clip in self._engine.corpus.clips(scope.media)
            if clip.media.id not in video.own_media and video.id not in references.ids_of(clip.media.id)
            if clip.media.id == sought or results.is_listable(clip)
        ]


def checked_method(name: str) -> str:
    if (method := name.strip().lower() or DEFAULT_METHOD) not in jobs.TRACING_METHODS:
        raise WrongCallError(f"{name[:40]!r} is not a way of tracing. Choose {' or '.join(jobs.TRACING_METHODS)}.")
    return method


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except MediaError as error:
        raise MediaError(f"{path}: {error}.") from error


def _file(path: Path) -> NewFile:
    if printable(str(path)) != str(path):
        raise MediaError("unreadable: its name is not valid Unicode. Rename it")
    try:
        return NewFile(path, stamp := Stamp.of(path), fingerprint(path, stamp))
    except OSError as error:
        raise unreadable(error) from error


def _scanned_before(scan: Path) -> MediaInfo | None:
    """A scan that is damaged, in whichever way, is as good as none."""
    with contextlib.suppress(Exception), ArrayReader(scan) as record:
        record.check()
        scan.touch()
        return Label.read(scan).info
    return None


def _is_selected(scope: Scope, lengths: dict[str, int], span: Span) -> bool:
    used = span.source_frames(lengths[span.media_id])
    return any(one.start < used.stop and used.start < one.stop for one in scope.selects.get(span.media_id, [used]))
