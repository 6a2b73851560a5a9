"""An OTIO timeline's picture clips as events. OTIO's own transforms ignore speed, and take a pass for each clip."""

import dataclasses
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import opentimelineio as otio

from segue.errors import TimelineError
from segue.media.sequence import MOST_DIGITS, Numbered, first_image, stands_for_many
from segue.media.spelling import on_disk
from segue.media.timecode import float_rate, otio_seconds
from segue.timeline.events import MIXED_RATE_REACH, RETIME_REACH, Event, Nature, Source, first_shown
from segue.timeline.limits import check_extent
from segue.timeline.paths import native_path, sequence_path
from segue.timeline.sequences import run_of, showing

_FOREVER = Fraction(10**9)


@dataclass(frozen=True)
class _View:
    """How an item's parent lies on the timeline."""

    zero: Fraction = Fraction(0)
    start: Fraction = -_FOREVER
    end: Fraction = _FOREVER
    is_enabled: bool = True
    is_retimed: bool = False
    depth: int = 0


@dataclass(frozen=True)
class Placed:
    clip: otio.schema.Clip
    event: Event
    """It is empty if a nest's trim hides the whole clip."""
    zero: Fraction
    """Where the clip's source time 0 would fall on the timeline, at normal speed, which is how OTIO places markers."""


class Flat:
    """Bottom track first. Times count from the timeline's own zero, without its start timecode."""

    def __init__(self, root: otio.schema.Timeline | otio.core.Item) -> None:
        is_timeline = isinstance(root, otio.schema.Timeline)
        self.top = root.tracks if is_timeline else root
        self.placed: list[Placed] = []
        self._as_on_disk, self._run_of = functools.cache(_as_on_disk), functools.cache(run_of)
        try:
            start = root.global_start_time if is_timeline else None
            self.rate = float_rate(start.rate if start is not None else next(_rates(self.top), 24))
            self.start = _seconds(start) if start is not None else Fraction(0)
            self._walk(self.top, Fraction(0), _View())
        except (ArithmeticError, ValueError) as error:
            raise TimelineError("The timeline has a time or a rate that is no number. Export it again.") from error

    @property
    def events(self) -> list[Event]:
        return [one.event for one in self.placed]

    def _walk(self, item: otio.core.Item, position: Fraction, parent: _View) -> Fraction:
        """Gives the item's length."""
        # The timeline, and each nest in it, is a stack of tracks.
        check_extent(len(self.placed) + isinstance(item, otio.schema.Clip), (parent.depth - 1) // 2, "The timeline ")
        used = item.source_range or (
            item.media_reference.available_range if isinstance(item, otio.schema.Clip) else None
        )
        start = parent.zero + position
        trim, length = (_seconds(used.start_time), _seconds(used.duration)) if used else (Fraction(0), _FOREVER)
        # The EDL adapter gives a track's start timecode as a negative trim, and leaves it out of the length.
        lead_in = -trim if trim < 0 and isinstance(item, otio.schema.Track) else Fraction(0)
        view = _View(
            start - trim,
            max(parent.start, start),
            min(parent.end, start + lead_in + length),
            parent.is_enabled and item.enabled,
            parent.is_retimed,
            parent.depth + 1,
        )
        if isinstance(item, otio.schema.Clip) and used:
            self.placed.append(Placed(item, self._event(item, used, view), view.zero))
        elif isinstance(item, otio.core.Composition) and getattr(item, "kind", "") != otio.schema.TrackKind.Audio:
            view = dataclasses.replace(view, is_retimed=view.is_retimed or _speed(item) != 1)
            end = Fraction(0)
            for child in (child for child in item if isinstance(child, otio.core.Item)):
                at = end if isinstance(item, otio.schema.Track) else Fraction(0)
                end = max(end, at + self._walk(child, at, view))
            return length if used else end
        return length if used else Fraction(0)

    def _event(self, clip: otio.schema.Clip, used: otio.opentime.TimeRange, view: _View) -> Event:
        reference, speed = clip.media_reference, _speed(clip)
        available, lowest = reference.available_range, _seconds(used.start_time)
        rate = float_rate((available.duration if available else used.start_time).rate)
        is_doubtful = speed is None or speed < 0 or view.is_retimed
        speed = Fraction(1) if speed is None else speed
        # An EDL gives the frame that a reversed clip starts on, and OTIO the earliest. Premiere's EDLs mix the two up.
        starts_on_it = available is None and lowest + _seconds(used.duration) * speed >= 0
        first = lowest if starts_on_it else first_shown(lowest, _seconds(used.duration), speed, self.rate)
        spelt, is_sequence = _file_of(reference)
        source = Source(
            path=self._as_on_disk(spelt),
            names=_names(clip),
            is_offline=isinstance(reference, otio.schema.ExternalReference),
            first=first + (view.start - view.zero - lowest) * speed,
            speed=speed,
            origin=_seconds(available.start_time) if available else None,
            rate=rate,
            frames=round(available.duration.value) or None if available else None,
            reach=RETIME_REACH if is_doubtful else MIXED_RATE_REACH if speed != 1 or rate != self.rate else Fraction(0),
        )
        changed = _changed_in_resolve(clip)
        event = Event(
            str(len(self.placed)),
            view.start,
            max(view.end, view.start),
            Nature.GRAPHIC if isinstance(reference, otio.schema.GeneratorReference) else Nature.FOOTAGE,
            _title(clip),
            source,
            view.is_enabled,
            is_translucent="Composite" in changed,
            share=float(changed.get("Transform", {}).get("transformationZoomX") or 1) ** 2,
            is_reframed="Transform" in changed or "Dynamic Zoom" in changed,
            is_flopped="transformationFlipX" in changed.get("Transform", ()),
        )
        return showing(event, *self._run_of(source.path) if spelt else (None, 0)) if is_sequence else event


def _file_of(reference: otio.core.MediaReference) -> tuple[str, bool]:
    """Its path, and whether that stands for a sequence. A sequence that skips numbers has none."""
    if not isinstance(reference, otio.schema.ImageSequenceReference):
        path = native_path(getattr(reference, "target_url", ""))
        return first_image(path), stands_for_many(path)
    if reference.frame_step != 1 or not reference.name_suffix or not 0 <= reference.frame_zero_padding <= MOST_DIGITS:
        return "", True
    first = Numbered(reference.name_prefix, reference.start_frame, reference.frame_zero_padding, reference.name_suffix)
    return sequence_path(reference.target_url_base, first.name()), True


def _as_on_disk(path: str) -> str:
    """Another system's path keeps its own spelling."""
    return path if (real := on_disk(Path(path))) == Path(path) else str(real)


def _seconds(time: otio.opentime.RationalTime) -> Fraction:
    return otio_seconds(time.value, time.rate)


def _rates(top: otio.core.Item) -> Iterator[float]:
    items = top.find_children(descended_from_type=otio.core.Item) if isinstance(top, otio.core.Composition) else [top]
    # A gap is counted at the timeline's rate, where a clip may be counted at its own.
    for item in sorted(items, key=lambda item: not isinstance(item, otio.schema.Gap)):
        if item.source_range:
            yield item.source_range.duration.rate


def _speed(item: otio.core.Item) -> Fraction | None:
    """None for a curve, which each host keeps in metadata of its own."""
    speed = Fraction(1)
    for effect in item.effects:
        if isinstance(effect, otio.schema.LinearTimeWarp) and effect.enabled:
            speed *= Fraction(effect.time_scalar).limit_denominator(100_000)
        elif isinstance(effect, otio.schema.TimeEffect) and effect.enabled:
            return None
    return speed


def _title(clip: otio.schema.Clip) -> str:
    """An EDL's event without a clip name has only its number."""
    reel = clip.metadata.get("cmx_3600", {}).get("reel")
    return f"{clip.name} ({reel})" if reel and clip.name.isdigit() else clip.name


def _names(clip: otio.schema.Clip) -> tuple[str, ...]:
    edl = clip.metadata.get("cmx_3600", {})
    files = [line.partition(":")[2] for line in edl.get("comments", ()) if line.startswith("SOURCE FILE:")]
    return (*files, clip.media_reference.name, clip.name, edl.get("reel", ""))


def _changed_in_resolve(clip: otio.schema.Clip) -> dict[str, dict[str, Any]]:
    """Resolve lists every effect on every clip, with just the parameters that are not at their defaults."""
    settings: list[Any] = [effect.metadata.get("Resolve_OTIO", {}) for effect in clip.effects]
    return {
        one.get("Effect Name"): {each.get("Parameter ID"): each.get("Parameter Value") for each in one["Parameters"]}
        for one in settings
        if one.get("Enabled") and one.get("Parameters")
    }
