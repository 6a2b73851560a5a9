"""Which of the clips at one time on a timeline is the picture."""

import asyncio
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path, PurePath

from segue.errors import MediaError, TimelineError
from segue.hosts.open_timeline import OpenTimeline
from segue.media.identity import Stamp
from segue.service.jobs import MeasureCover
from segue.service.pool import Lane, Pool
from segue.timeline.events import Event, Nature, layers_at

_STILL_SUFFIXES = frozenset(".ai .bmp .exr .jpeg .jpg .png .psd .svg .tga .tif .tiff .webp".split())
_MAY_BE_CLEAR = _STILL_SUFFIXES | {".avi", ".gif", ".mkv", ".mov", ".webm"}
_REMEMBERED = 4096
_LEAST_OPACITY = 0.9
_LEAST_SHARE_OF_FRAME = 0.12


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


class Layers:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._covers: dict[tuple[Path, Stamp], tuple[int, float]] = {}

    def clear(self) -> None:
        self._covers.clear()

    async def under_playhead(self, timeline: OpenTimeline) -> Spot:
        """On a cut, or just past the last clip, that is the outgoing frame."""
        before, here = [await self._picture(timeline, at) for at in around_playhead(timeline)]
        if before and (here is None or here.event is not before.event):
            return before
        return here or await self.shown_at_playhead(timeline)

    async def shown_at_playhead(self, timeline: OpenTimeline) -> Spot:
        """On a cut, that is the incoming frame."""
        if spot := await self._picture(timeline, timeline.playhead()):
            return spot
        raise TimelineError("There is no footage under the playhead, so park it on a clip and try again.")

    async def is_overlay(self, event: Event, is_upper: bool) -> bool:
        """A video with nothing beneath it is taken for a picture unread, which saves a read on nearly every search."""
        suffix, path = _suffix(event), Path(event.source.path)
        is_still = suffix in _STILL_SUFFIXES and not event.source.is_sequence
        if suffix not in _MAY_BE_CLEAR or not (is_upper or is_still):
            return False
        try:
            key = path, await asyncio.to_thread(Stamp.of, path)
            if key not in self._covers:
                self._covers[key] = await self._pool.run(MeasureCover(path), Lane.QUERY)
        except (OSError, ValueError, MediaError):
            return is_upper and is_still
        pixels, opacity = self._covers[key]
        if len(self._covers) > _REMEMBERED:
            del self._covers[next(iter(self._covers))]
        is_logo = is_upper and is_still and 0 < event.share_per_pixel * pixels < _LEAST_SHARE_OF_FRAME
        return is_logo or opacity < _LEAST_OPACITY

    async def _picture(self, timeline: OpenTimeline, seconds: Fraction) -> Spot | None:
        layers = [event for event in layers_at(timeline.events, seconds) if event.nature is not Nature.GRAPHIC]
        for event in layers:
            is_upper = event is not layers[-1]
            # Premiere does not say which number means Normal, but the bottom clip will have it.
            lets_through = (
                event.is_translucent or event.blend != layers[-1].blend or event.share < _LEAST_SHARE_OF_FRAME
            )
            if not (is_upper and lets_through) and not await self.is_overlay(event, is_upper):
                return Spot(event, seconds)
        return None


def around_playhead(timeline: OpenTimeline) -> tuple[Fraction, Fraction]:
    playhead = timeline.playhead()
    return playhead - 1 / timeline.rate, playhead


def _suffix(event: Event) -> str:
    return PurePath(event.source.path).suffix.lower()
