"""Putting Segue's markers, and its track of alternatives, into somebody's OTIO timeline."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import opentimelineio as otio

from segue.media.timecode import Clock, float_rate, host_frame, otio_seconds
from segue.timeline.cuts import SECONDS_EACH_SIDE, incoming_clip, otio_bytes
from segue.timeline.events import Event
from segue.timeline.flatten import Flat, Placed
from segue.timeline.markers import Cut, Role, has_role, query_note

_ALTERNATIVES = "Segue alternatives"


@dataclass(frozen=True)
class Finding:
    """What a search from one clip's last frame gave."""

    cuts: Sequence[Cut]
    is_approximate: bool


def last_frame_time(event: Event, timeline_rate: Fraction) -> Fraction:
    return max(event.end - 1 / timeline_rate, event.start)


class Marking:
    def __init__(self, root: otio.core.SerializableObject) -> None:
        self._root = root
        members = list(root) if isinstance(root, otio.schema.SerializableCollection) else [root]
        self.timelines = [Flat(one) for one in members if isinstance(one, otio.schema.Timeline | otio.core.Item)]

    def events(self, timeline: Flat) -> list[Event]:
        return [one.event for one in timeline.placed if not _is_alternatives(one.clip.parent())]

    def apply(self, timeline: Flat, findings: Mapping[str, Finding], alternatives: bool) -> None:
        """`findings` are by event id. A clip without one is left alone."""
        best: dict[int, Cut] = {}
        searched = [one for one in timeline.placed if one.event.id in findings]
        if isinstance(timeline.top, otio.schema.Stack):  # where Mark Timeline puts some of its own
            _remove_suggestions(
                timeline.top, lambda at: any(one.event.start <= at <= one.event.end for one in searched)
            )
            for index in reversed(range(len(timeline.top))):
                if _is_alternatives(timeline.top[index]):
                    del timeline.top[index]
        for placed in searched:
            _remove_suggestions(placed.clip, lambda _: True)
            if (finding := findings[placed.event.id]).cuts:
                note = query_note(finding.cuts, Role.MARK, finding.is_approximate)
                placed.clip.markers.append(note.marker(*_last_frame(placed, timeline.rate)))
                best[host_frame(placed.event.end, timeline.rate)] = finding.cuts[0]
        if alternatives and best:
            stack = self._stack(timeline)
            stack.append(_alternatives(best, timeline.rate, stack))

    def content(self) -> bytes:
        return otio_bytes(self._root)

    def _stack(self, timeline: Flat) -> otio.schema.Stack:
        """A lone clip or track has to be put in a timeline before a track can lie over it."""
        top = timeline.top
        if isinstance(top, otio.schema.Stack):
            return top
        track = top if isinstance(top, otio.schema.Track) else otio.schema.Track("V1", [top])
        wrapper = otio.schema.Timeline(top.name, [track])
        if top is self._root:
            self._root = wrapper
        else:
            self._root[list(self._root).index(top)] = wrapper
        return wrapper.tracks


def _remove_suggestions(owner: otio.core.Item, is_outdated: Callable[[Fraction], bool]) -> None:
    for index in reversed(range(len(owner.markers))):
        start = (marker := owner.markers[index]).marked_range.start_time
        if has_role(marker, Role.MARK) and is_outdated(otio_seconds(start.value, start.rate)):
            del owner.markers[index]


def _last_frame(placed: Placed, timeline_rate: Fraction) -> tuple[float, float]:
    """In the clip's source time, timecode included. Hosts count that one for one with the timeline at any speed."""
    start = placed.clip.trimmed_range().start_time
    elapsed = last_frame_time(placed.event, timeline_rate) - placed.zero - otio_seconds(start.value, start.rate)
    return start.value + host_frame(elapsed, float_rate(start.rate)), start.rate


def _is_alternatives(track: otio.core.Composition | None) -> bool:
    """Once the editor has enabled it, it is theirs."""
    return isinstance(track, otio.schema.Track) and track.name == _ALTERNATIVES and not track.enabled


def _alternatives(best: Mapping[int, Cut], rate: Fraction, stack: otio.schema.Stack) -> otio.schema.Track:
    clock, track = Clock(rate), otio.schema.Track(_ALTERNATIVES)
    track.enabled = False
    trim = stack.source_range.start_time if stack.source_range else otio.opentime.RationalTime()
    end = -host_frame(otio_seconds(trim.value, trim.rate), rate)
    starts = sorted(best)
    for start, following in zip(starts, [*starts[1:], math.inf], strict=True):
        if start > end:
            track.append(otio.schema.Gap(duration=otio.opentime.RationalTime(start - end, float(rate))))
        clip = incoming_clip(best[start], clock, min((following - start) / rate, SECONDS_EACH_SIDE))
        track.append(clip)
        end = start + host_frame(otio_seconds(clip.duration().value, clip.duration().rate), rate)
    return track
