"""Telling a truncated or damaged file from a sound one.

A header's frame count cannot tell: an edit list hides frames from a file that is whole.
"""

from fractions import Fraction

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

_SLACK_SECONDS = 1


def index_overruns_file(container: InputContainer, stream: VideoStream) -> bool:
    index, size = stream.index_entries, container.size
    return bool(size and len(index)) and index[-1].pos + index[-1].size > (size or 0)


class Completeness:
    def __init__(self, container: InputContainer, stream: VideoStream, images: int) -> None:
        """`images` is the length of a sequence, or 0 for a single file."""
        self._images = images
        self._container = container
        self._stream = stream
        self._ends: dict[int, int] = {}
        self._pictures = 0
        self._lost_pictures = 0
        self._broke_off = False

    def saw(self, packet: "av.Packet[Stream]") -> None:
        if packet.pts is not None:
            end = packet.pts + (packet.duration or 0)
            self._ends[packet.stream_index] = max(end, self._ends.get(packet.stream_index, end))

    def decoded(self, pictures: int) -> None:
        self._pictures += pictures

    def lost_picture(self) -> None:
        # Junk ahead of the first picture is usual in a file that was cut from a longer one.
        self._lost_pictures += self._pictures > 0

    def broke_off(self) -> None:
        self._broke_off = True

    def is_cut_short(self) -> bool:
        return self._broke_off or index_overruns_file(self._container, self._stream) or self._packets_end_early()

    def defect(self, frames: int, declared_frames: int) -> str:
        if self.is_cut_short():
            promised = f" of {declared_frames}" if declared_frames > frames else ""
            return f"incomplete: it breaks off after {frames}{promised} frames, which are indexed. Copy it again"
        # A decoder with several threads may drop its last pictures without an error.
        if lost := max(self._lost_pictures, self._images - self._pictures):
            return f"damaged: {lost} of its pictures cannot be decoded; the rest are indexed. Copy it again"
        return ""

    def _packets_end_early(self) -> bool:
        """Every stream counts, because the sound may rightly outlast the picture."""
        streams = self._container.streams
        if self._images:
            return self._ends.get(self._stream.index, 0) < self._images
        if self._container.format.name == "avi":  # FFmpeg shortens a cut-off AVI's duration to fit
            return self._ends.get(self._stream.index, 0) < self._stream.frames - 2
        ends = [end * (streams[index].time_base or 0) for index, end in self._ends.items()]
        return bool(ends) and max(ends) < Fraction(self._container.duration or 0, av.time_base) - _SLACK_SECONDS
