"""Giving events their files, timecodes and words."""

import functools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from segue.analysis.geometry import Region
from segue.library.catalogue import Library
from segue.library.places import Location, Presence
from segue.media.info import MediaInfo
from segue.media.sequence import range_name
from segue.media.timecode import rate_text
from segue.service.results import counted
from segue.sources.references import SOURCE_IS_GONE, Reference, References
from segue.sources.spans import Event, Span, Status, restricted
from segue.timeline.conformed import Conformed, Excerpt, Shot
from segue.timeline.rebuild import rebuilt_timeline
from segue.timeline.spreadsheet import spreadsheet
from segue.v1 import segue_pb2 as api

_LEAST_CROP = 0.03


class Linker:
    """For one call. It looks at the disk, and so belongs in a thread."""

    def __init__(
        self, library: Library, references: References, preferred: Mapping[str, Path] = {}, takes_proxies: bool = False
    ) -> None:
        """Of an original's copies it names the `preferred`. Unless it `takes_proxies`, it never prefers a proxy."""
        self._references, self._infos = references, {media.id: media.info for media in library.all_media()}
        locate = library.places.locate if takes_proxies else library.places.original
        self._locate = functools.cache(lambda one: locate(one, [preferred[one]] if one in preferred else []))

    def linkable(self, events: Sequence[Event]) -> list[Event]:
        return restricted(events, lambda span: self._location(span) is not None, SOURCE_IS_GONE)

    def result(self, reference: Reference, events: Sequence[Event], path: Path | None = None) -> api.ConformResult:
        """For events that are linkable."""
        return api.ConformResult(
            reference=self.reference(reference, path),
            events=[self.event(event, reference.info) for event in events],
            summary=_summary(events),
        )

    def exports(self, video: Path, info: MediaInfo, events: Sequence[Event], otio: bool, csv: bool) -> api.Exports:
        conformed = Conformed(video, info, [self._shot(event, info) for event in events])
        return api.Exports(
            otio=rebuilt_timeline(conformed) if otio else b"", csv=spreadsheet(conformed) if csv else b""
        )

    def reference(self, reference: Reference, path: Path | None = None) -> api.Reference:
        """One whose file has been written over keeps its last name."""
        places, clock = self._references.places, reference.info.clock
        location = Location(path, Presence.ONLINE) if path else places.locate(reference.id)
        return api.Reference(
            id=reference.id,
            path=str(location.path) if location else places.of(reference.id)[-1].path,
            offline=location is None or location.is_offline,
            rate=rate_text(clock.rate),
            frames=reference.info.frames,
            start_timecode=clock.timecode(0),
            method=reference.method,
            conformed=reference.conformed,
        )

    def event(self, event: Event, video: MediaInfo) -> api.ConformEvent:
        return api.ConformEvent(
            start_frame=event.frames.start,
            end_frame=event.frames.stop,
            start_timecode=video.clock.timecode(event.frames.start),
            end_timecode=video.clock.timecode(event.frames.stop),
            status=event.status.value,
            source=self._span(event.span, video) if event.span else None,
            alternatives=[self._span(span, video) for span in event.alternatives],
            why=event.why,
            pane=_region(event.pane),
            track=event.track,
            dissolve_frames=event.dissolve_frames,
        )

    def excerpt(self, span: Span, video: MediaInfo) -> Excerpt:
        location = self._location(span)
        assert location
        info = location.twin.info(self._infos[span.media_id]) if location.twin else self._infos[span.media_id]
        earliest = min(shown_frame(span, frame, info) for frame in (span.frames[0], span.frames[-1]))
        return Excerpt(
            location.path,
            info,
            span.source_frames(info.frames),
            earliest,
            float(span.speed(video.clock.rate, info.clock.rate)),
            round(float(span.score), 4),
            bool(span.is_flopped),
            _framing(span),
            location.is_offline,
        )

    def _location(self, span: Span) -> Location | None:
        location = self._locate(span.media_id) if span.media_id in self._infos else None
        return location if location and location.presence is not Presence.CHANGED else None

    def _span(self, span: Span, video: MediaInfo) -> api.SourceSpan:
        source = self.excerpt(span, video)
        return api.SourceSpan(
            path=str(source.path),
            offline=source.is_offline,
            media_id=span.media_id,
            image_range=range_name(source.path, source.info.frames),
            source_start_frame=source.frames.start,
            source_end_frame=source.frames.stop,
            source_start_timecode=source.timecodes[0],
            source_end_timecode=source.timecodes[1],
            source_rate=rate_text(source.info.clock.rate),
            speed=source.speed,
            flipped=source.is_flopped,
            score=source.score,
            window=_region(span.window),
            changes=source.changes,
        )

    def _shot(self, event: Event, video: MediaInfo) -> Shot:
        source = self.excerpt(event.span, video) if event.span else None
        others = tuple(self.excerpt(span, video) for span in event.alternatives)
        words = event.why, pane_words(event.pane)
        return Shot(event.frames, event.status.value, source, others, *words, event.track, int(event.dissolve_frames))


def shown_frame(span: Span, frame: int, source: MediaInfo) -> int:
    return min(max(span.source_frame(frame), 0), source.frames - 1)


def pane_words(pane: Region) -> str:
    extents = ("across", pane.left, pane.right), ("down", pane.top, pane.bottom)
    return ", ".join(f"{start:.0%} to {end:.0%} {way}" for way, start, end in extents if end - start < 1 - _LEAST_CROP)


def _framing(span: Span) -> str:
    """A punch-in enlarges it both ways, and what that does not account for is a crop. Its own bars are none."""
    seen, filled, whole = _sides(span.window), _sides(span.pane), _sides(span.picture)
    zoom = max(min(filled[side] / seen[side] for side in seen), 1)
    kept = {side: zoom * seen[side] / whole[side] for side in seen}
    crops = [f"{share:.0%} of its {side}" for side, share in kept.items() if share < 1 - _LEAST_CROP]
    steps = [f"punched in to {zoom:.0%}"] * (zoom > 1 + _LEAST_CROP)
    return ", ".join(steps + [f"cropped to {' and '.join(crops)}"] * bool(crops))


def _sides(region: Region) -> dict[str, float]:
    return {"width": region.right - region.left, "height": region.bottom - region.top}


def _region(region: Region) -> api.Region:
    return api.Region(**{edge: round(float(share), 4) for edge, share in region._asdict().items()})


def _summary(events: Collection[Event]) -> str:
    counts = Counter(event.status for event in events)
    tally = ", ".join(f"{counts[status]} {status.value}" for status in Status if counts[status])
    return f"{counted(len(events), 'event')}: {tally}."
