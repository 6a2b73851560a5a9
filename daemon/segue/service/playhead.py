"""From a place on a timeline to the frame to search from."""

import asyncio
import os
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path, PurePath

from segue.errors import MediaError, TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.matching.clip import Clip
from segue.matching.corpus import Point
from segue.matching.kind import Kind, Playback
from segue.matching.match import Query
from segue.matching.settle import Settled, settle
from segue.media.identity import Stamp
from segue.service.engine import Engine
from segue.service.indexer import OnProgress
from segue.service.jobs import Analyse, CheckSeeThrough, SignStill
from segue.service.pool import Lane
from segue.service.shelf import arrays_of_still
from segue.timeline.events import Event, Nature, layers_at

_STILL_SUFFIXES = frozenset(".ai .bmp .exr .jpeg .jpg .png .psd .svg .tga .tif .tiff .webp".split())
_MAY_BE_CLEAR = _STILL_SUFFIXES - {".jpeg", ".jpg"} | {".avi", ".gif", ".mkv", ".mov", ".webm"}
_FRAMES_OF_SLACK = 2


@dataclass(frozen=True)
class Spot:
    event: Event
    seconds: Fraction

    @property
    def wants_still(self) -> bool:
        """Known before any file is read. A photo is nearly always reframed, and may be one of a numbered sequence."""
        event = self.event
        is_doubtful = event.is_reframed or bool(event.source.reach) or _suffix(event) in _STILL_SUFFIXES
        return event.nature is Nature.COMPOSITE or is_doubtful


@dataclass(frozen=True)
class Subject:
    """What the timeline shows at a spot: a file's frame, an exported still, or both if they differ."""

    spot: Spot
    source: Point | None
    still: Point | None = None
    is_approximate: bool = False

    def label(self, nudge: int = 0) -> str:
        if self.source is None or self.source.clip.media.info.is_still:
            return self.spot.event.name
        return f"{self.spot.event.name} {self.source.clip.media.info.clock.timecode(self.source.frame + nudge)}"

    def timeline_frames(self, nudge: int, timeline_rate: Fraction) -> int:
        """How far along the timeline a nudge of the source's frame goes."""
        source = self.spot.event.source
        if self.source is None or not source.speed:
            return 0
        return round(nudge / source.rate_in(self.source.clip.media.info) / source.speed * timeline_rate)

    def query(self, kind: Kind) -> Query:
        if self.still and not (kind.needs_time and self.source):
            return Query(self.still, source=self.source)
        assert self.source
        event = self.spot.event
        conform = event.source.rate_in(self.source.clip.media.info) / self.source.clip.media.info.clock.rate
        return Query(self.source, Playback(float(event.source.speed * conform), event.is_flopped))


class UnreadableSourceError(TimelineError):
    """The host can show the clip and Segue cannot read its file, so a still would do."""


class PlayheadReader:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._see_through: dict[tuple[str, Stamp], bool] = {}

    async def spot(self, timeline: OpenTimeline) -> Spot:
        """On a cut, or just past the last clip, that is the outgoing frame."""
        before, here = [
            Spot(event, at) if (event := await self._picture(timeline, at)) else None
            for at in around_playhead(timeline)
        ]
        if before and (here is None or here.event is not before.event):
            return before
        if here is None:
            raise TimelineError("There is no footage under the playhead, so park it on a clip and try again.")
        return here

    async def source_clip(self, event: Event, on_progress: OnProgress) -> Clip | None:
        """The original if it can be read, and else its proxy. Either is indexed ahead of the queue if it is new."""
        if event.nature is Nature.COMPOSITE:
            return None
        cause = ""
        for path in map(Path, filter(None, (event.source.path, event.source.proxy))):
            if path.is_absolute() and await asyncio.to_thread(os.path.isfile, path):
                try:
                    return (await self._engine.index_one(path, on_progress))[0]
                except MediaError as error:
                    cause = str(error).removeprefix(f"{path}: ").partition(".")[0]
        if event.source.is_offline and not cause:
            raise TimelineError(f"{event.name} is offline, so connect its drive or relink it and try again.")
        cause = cause or "its file is not where the timeline says"
        raise UnreadableSourceError(f"{event.name} cannot be searched ({cause}), so make a proxy of it.")

    async def subject(self, spot: Spot, clip: Clip | None, still: Path | None, on_progress: OnProgress) -> Subject:
        if still is None:
            if clip is None:
                raise TimelineError(
                    f"{spot.event.name} is no single file and its picture was not exported, so try again."
                )
            return by_figures(spot, clip)
        event = spot.event
        found = await self._settle(spot, clip, still) if clip else None
        if clip and not event.is_flopped and (found or not (event.is_reframed or clip.media.info.is_still)):
            self._engine.shelf.discard_still(still)
            if found is None:
                return by_figures(spot, clip)
            return Subject(spot, Point(clip, found.frame), None, bool(event.source.reach) and not found.is_exact)
        guessed = by_figures(spot, clip) if clip and not clip.media.info.is_still else None
        source = Point(clip, found.frame) if clip and found else guessed.source if guessed else None
        on_progress("loading", "the model", 0)
        info = await self._engine.pool.run(Analyse(still, arrays_of_still(still)), Lane.QUERY)
        is_approximate = bool(guessed and event.source.reach) and not (found and found.is_exact)
        return Subject(spot, source, self._engine.shelf.add_still(still, info, source), is_approximate)

    async def _settle(self, spot: Spot, clip: Clip, still: Path) -> Settled | None:
        info = clip.media.info
        guess = min(max(spot.event.frame_at(spot.seconds, info), 0), info.frames - 1)
        reach = round(spot.event.source.reach * info.clock.rate)
        frames = range(max(guess - reach, 0), min(guess + reach + 1, info.frames))
        signatures = await self._engine.pool.run(SignStill(still, spot.event.is_flopped), Lane.QUERY)

        def compare() -> Settled | None:
            with self._engine.shelf.arrays(clip.media.id) as record:
                return settle(signatures, record, frames, guess)

        return await asyncio.to_thread(compare)

    async def _picture(self, timeline: OpenTimeline, seconds: Fraction) -> Event | None:
        layers = [event for event in layers_at(timeline.events, seconds) if event.nature is not Nature.GRAPHIC]
        for event in layers:
            is_upper = event is not layers[-1]
            if not (is_upper and event.is_translucent) and not await self.is_overlay(event, is_upper):
                return event
        return None

    async def is_overlay(self, event: Event, is_upper: bool) -> bool:
        """A video with nothing beneath it is taken for a picture unread, which saves a read on nearly every search."""
        suffix, path = _suffix(event), Path(event.source.path)
        if suffix not in _MAY_BE_CLEAR or not (is_upper or suffix in _STILL_SUFFIXES):
            return False
        try:
            key = str(path), await asyncio.to_thread(Stamp.of, path)
            if key not in self._see_through:
                self._see_through[key] = await self._engine.pool.run(CheckSeeThrough(path), Lane.QUERY)
            return self._see_through[key]
        except (OSError, ValueError, MediaError):
            return is_upper and suffix in _STILL_SUFFIXES


def around_playhead(timeline: OpenTimeline) -> tuple[Fraction, Fraction]:
    playhead = timeline.playhead()
    return playhead - 1 / timeline.rate, playhead


def by_figures(spot: Spot, clip: Clip) -> Subject:
    event, info = spot.event, clip.media.info
    frame = event.frame_at(spot.seconds, info)
    slack = _FRAMES_OF_SLACK + event.source.reach * info.clock.rate
    if not -slack <= frame < info.frames + slack:
        raise TimelineError(f"{event.name} runs outside its file, so check that it is linked to the right one.")
    return Subject(spot, Point(clip, min(max(frame, 0), info.frames - 1)), None, bool(event.source.reach))


def _suffix(event: Event) -> str:
    return PurePath(event.source.path).suffix.lower()
