"""Final Cut Pro 7 XML, which Premiere writes. OTIO's adapter leaves retimes and disabled flags in the metadata."""

import functools
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

import opentimelineio as otio

from segue.errors import TimelineError
from segue.timeline.limits import check_extent

# The adapter can be imported only by OTIO, as a plugin.
_ADAPTER = otio.adapters.from_name("fcp_xml").module()


def read_premiere_xml(content: bytes) -> otio.core.SerializableObject:
    root = ElementTree.fromstring(content)
    _check_unfolded_extent(root)
    timelines = _Parser(root).top_level_sequences()
    if not timelines:
        raise TimelineError("holds no sequence. In Premiere, select one and choose File > Export > Final Cut Pro XML.")
    return timelines[0] if len(timelines) == 1 else otio.schema.SerializableCollection("Sequences", timelines)


def _check_unfolded_extent(root: ElementTree.Element) -> None:
    """A nest is written out once and then named by its id, so a small file can unfold into any number of clips."""
    definitions: dict[str | None, ElementTree.Element] = {}
    for sequence in root.iterfind(".//sequence[@id]"):
        definitions.setdefault(sequence.get("id"), sequence)

    @functools.cache
    def clips_in(sequence: ElementTree.Element, nests: int) -> int:
        check_extent(0, nests)
        items = definitions.get(sequence.get("id"), sequence).iterfind("media/*/track/clipitem")
        return sum(
            1 if nest is None else max(clips_in(nest, nests + 1), 1) for nest in (one.find("sequence") for one in items)
        )

    check_extent(sum(clips_in(one, 0) for path in ("sequence", ".//children/sequence") for one in root.iterfind(path)))


class _Parser(_ADAPTER.FCP7XMLParser):  # type: ignore[misc, name-defined]
    def stack_for_element(self, element: ElementTree.Element, context: Any) -> otio.schema.Stack:
        """The adapter looks for a nest's tracks one level too high, and leaves it empty."""
        stack = super().stack_for_element(element, context)
        if (media := element.find("media")) is not None:
            tracks = super().stack_for_element(media, context.context_pushing_element(element))
            while len(tracks):
                stack.append(tracks.pop(0))
        return stack

    def track_for_element(self, element: ElementTree.Element, *context: Any) -> otio.schema.Track:
        track = super().track_for_element(element, *context)
        track.enabled = not _says(element.findtext("enabled"), "FALSE")
        return track

    def clip_for_element(self, element: ElementTree.Element, *context: Any) -> otio.core.Item:
        item = super().clip_for_element(element, *context)
        item.enabled = not _says(element.findtext("enabled"), "FALSE")
        if (remap := element.find("filter/effect[effectid='timeremap']")) is not None:
            settings = {one.findtext("parameterid"): one.findtext("value") for one in remap.iterfind("parameter")}
            _retime(item, element, settings)
        return item


def _says(text: str | None, word: str) -> bool:
    return (text or "").strip().upper() == word


def _retime(item: otio.core.Item, element: ElementTree.Element, settings: Mapping[str | None, str | None]) -> None:
    """`in`, `out` and `duration` count the frames of the retimed media, and OTIO wants the earliest of the file's."""
    if _says(settings.get("variablespeed"), "1"):
        item.effects.append(otio.schema.TimeEffect("Time Remap", "TimeRemap"))
        return
    percentage = float(settings.get("speed") or 100)
    speed, is_reversed = abs(percentage) / 100, percentage < 0 or _says(settings.get("reverse"), "TRUE")
    if speed == 1 and not is_reversed:
        return
    item.effects.append(otio.schema.LinearTimeWarp(time_scalar=-speed if is_reversed else speed))
    used, file_in = item.source_range, float(element.findtext("in") or 0)
    available = item.media_reference.available_range if isinstance(item, otio.schema.Clip) else None
    head = available.start_time.rescaled_to(used.start_time).value if available else 0
    retimed_start = used.start_time.value - head if available else file_in
    if is_reversed:
        retimed_start = max(float(element.findtext("duration") or 0) - retimed_start - used.duration.value, 0)
    start = otio.opentime.RationalTime(head + retimed_start * (speed or 1), used.start_time.rate)
    item.source_range = otio.opentime.TimeRange(start, used.duration)
