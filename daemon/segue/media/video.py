"""Decoding: every picture in order with the frames that it is on screen for, or one frame by a verified seek."""

import contextlib
import heapq
import itertools
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av import VideoFrame
from av.format import Flags

from segue.errors import MediaError, PassingError, unreadable
from segue.media import probe
from segue.media.completeness import Completeness
from segue.media.haste import Haste, on_cuda, shortcuts
from segue.media.image_headers import clock_of_images
from segue.media.info import MediaInfo
from segue.media.render import Geometry
from segue.media.timecode import Clock

_LONGEST_GAP_SECONDS = 10
_MOST_B_FRAMES = 8
_SEEK_MARGINS_SECONDS = (0, 1, 4, 16)


@dataclass(frozen=True)
class Picture:
    frames: range
    """The nominal frames that show it: several, or none, where the rate varies."""
    decoded: VideoFrame


class Video:
    """Either read `pictures` once, and then `info`, or call `frame` and `pictures_from`."""

    def __init__(self, path: Path, haste: Haste = Haste.NONE) -> None:
        self._path = path
        self._container, self._images = probe.open_with_images(path)
        try:
            if haste is Haste.CUDA:
                self._container = on_cuda(path, self._container)
            self._start(haste)
        except BaseException:
            self._container.close()
            raise

    def _start(self, haste: Haste) -> None:
        self._stream = stream = probe.picture_stream(self._container)
        # Each thread would hold further pictures on the card, which has room for only so many.
        stream.thread_type = "NONE" if stream.codec_context.is_hwaccel else "AUTO"
        stream.codec_context.options = probe.DECODER_LIMITS | ({} if haste is Haste.NONE else shortcuts(stream))
        if self._container.format.name in ("image2", "jpeg_pipe") and stream.codec_context.name == "mjpeg":
            stream.codec_context.options["err_detect"] = "explode"  # or half a JPEG passes for a whole one
        self._completeness = Completeness(self._container, stream, len(self._images or ()))
        self._has_display_times = False
        self._may_jump = Flags.ts_discont in Flags(self._container.format.flags)
        self._from_head = self._decode()
        first = next(self._from_head, None)
        if first is None:
            raise PassingError(
                f"unreadable: not one of its pictures can be decoded, or they have over {probe.MAX_PIXELS:,} pixels. "
                "Copy it again, or index a proxy"
            )
        if self._images and first.pts:
            raise PassingError("unreadable: the first image of its sequence cannot be decoded. Copy that again")
        self._first = first
        self.geometry = Geometry.of(first, stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio)
        self.clock = clock_of_images(self._path) if self._images else self._embedded_clock()
        self.declared_frames = probe.declared_frames(self._container, stream, self.clock, self._images)
        rate = self.clock.rate
        self._tick = stream.time_base or 1 / rate
        # Timestamps are rounded to the time base, and have often been through milliseconds on the way.
        self._rounding = min(max(self._tick, Fraction(1, 1000)), 1 / (4 * rate))
        self.origin = self._timestamp(first) or Fraction(0)
        """The first picture's time on the container's clock."""
        self._frames_read = 0
        self._seekable = self._timestamp(first) is not None

    def _embedded_clock(self) -> Clock:
        rate = probe.nominal_rate(self._path, self._stream)
        if self._first.interlaced_frame and rate == 2 * (self._stream.codec_context.framerate or 0):
            rate /= 2  # a field-coded stream declares its field rate
        return probe.embedded_clock(self._container, self._stream, rate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def pictures(self) -> Iterator[Picture]:
        for picture in self._place(itertools.chain([self._first], self._from_head)):
            probe.check_length(self.clock.seconds(picture.frames.stop))
            self._frames_read = picture.frames.stop
            yield picture

    def info(self) -> MediaInfo:
        defect = self._completeness.defect(self._frames_read, self.declared_frames)
        size = self.geometry.width, self.geometry.height
        return MediaInfo(self.clock, self._frames_read, *size, self._seekable, defect)

    def frame(self, number: int, seekable: bool = True) -> VideoFrame:
        with contextlib.closing(self.pictures_from(number, seekable)) as pictures:
            return next(pictures).decoded

    def pictures_from(self, number: int, seekable: bool = True) -> Generator[Picture]:
        """What `pictures` gives from that frame on.

        A seek can land late, or between key frames, so it counts only once a key frame is seen at or before the
        target. Otherwise it is tried from further back, and at last from the head of the file.
        """
        for margin in _SEEK_MARGINS_SECONDS if seekable else ():
            with contextlib.suppress(av.FFmpegError):
                target = self.origin + self.clock.seconds(number) - margin
                self._container.seek(int(target / self._tick), stream=self._stream)
                if found := _showing(number, pictures := self._place(self._from_key_frame())):
                    yield from itertools.chain([found], pictures)
                    return
        with Video(self._path) as from_head:
            if found := _showing(number, pictures := from_head.pictures()):
                yield from itertools.chain([found], pictures)
                return
        raise MediaError(f"frame {number} cannot be decoded. Index the file again")

    def _from_key_frame(self) -> Iterator[VideoFrame]:
        # Where not every picture carries its display time, those just after a seek are guesses until the next key.
        keys_needed = 2 if self._may_jump or self._needs_sorting() else 1
        for frame in self._decode():
            keys_needed -= frame.key_frame and frame.pts is not None
            if keys_needed <= 0:
                yield frame

    def _needs_sorting(self) -> bool:
        return self._stream.codec_context.has_b_frames and not self._has_display_times

    def _decode(self) -> Iterator[VideoFrame]:
        """Pictures in display order. Some files time B-frames in decoding order; those times are dealt out afresh."""
        waiting: deque[VideoFrame] = deque()
        times: list[int] = []
        for frame in self._decode_packets():
            needs_sorting = self._needs_sorting()
            if frame.pts is not None and (waiting or needs_sorting):
                waiting.append(frame)
                heapq.heappush(times, frame.pts)
                while len(waiting) > (_MOST_B_FRAMES if needs_sorting else 0):
                    waiting[0].pts = heapq.heappop(times)
                    yield waiting.popleft()
            else:
                yield frame
        for frame in waiting:
            frame.pts = heapq.heappop(times)
            yield frame

    def _decode_packets(self) -> Iterator[VideoFrame]:
        frame = None
        try:
            for packet in self._container.demux():
                self._completeness.saw(packet)
                is_cut_off = packet.is_corrupt and not self._may_jump
                if packet.stream is self._stream and packet.size and not is_cut_off:
                    if self._container.format.name == "avi":
                        packet.pts = packet.dts  # AVI stores no display times, and FFmpeg's guesses have gaps
                    self._has_display_times |= packet.pts != packet.dts
                    for frame in self._decode_packet(packet):
                        yield frame
                    if self._images and packet.pts == len(self._images) - 1:
                        break  # FFmpeg finds the end by leaps, and can leap a gap into another run
        except OSError as error:
            # A failing drive says nothing about the content, so it must not be stored as a short file.
            raise unreadable(error) from error
        except av.FFmpegError:
            self._completeness.broke_off()
        for following in self._decode_packet(None):
            if frame and self._completeness.is_cut_short() and _has_gap(frame, following):
                return  # the B-frames in between went with the end of the file
            yield (frame := following)

    def _decode_packet(self, packet: "av.Packet[av.stream.Stream] | None") -> list[VideoFrame]:
        try:
            frames = self._stream.codec_context.decode(packet)
        except av.FFmpegError as error:
            if self._stream.codec_context.is_hwaccel:
                raise PassingError(f"unreadable: the GPU cannot decode it ({error.strerror})") from error
            self._completeness.lost_picture()
            return []
        self._completeness.decoded(len(frames))
        return frames

    def _timestamp(self, frame: VideoFrame) -> Fraction | None:
        return None if frame.pts is None else frame.pts * self._tick

    def _place(self, decoded: Iterable[VideoFrame]) -> Iterator[Picture]:
        """Frame n shows whichever picture is on screen n / rate after the first."""
        timed = self._timed(decoded)
        held = next(timed, None)
        if held is None:
            return
        start = self.clock.first_frame_from(held[0] - self._rounding)
        for following in timed:
            stop = max(self.clock.first_frame_from(following[0] - self._rounding), start)
            yield Picture(range(start, stop), held[1])
            held, start = following, stop
        yield Picture(range(start, start + self.clock.frames_in(held[1].duration * self._tick)), held[1])

    def _timed(self, decoded: Iterable[VideoFrame]) -> Iterator[tuple[Fraction, VideoFrame]]:
        """Seconds since the first picture. Where timestamps are missing or restart, the count simply runs on."""
        origin, previous = self.origin, None
        for frame in decoded:
            timestamp = self._timestamp(frame)
            expected = Fraction(0) if previous is None else previous + self.clock.seconds(1)
            seconds = expected if timestamp is None else timestamp - origin
            if previous is not None:
                jumped = self._may_jump and not -self.clock.seconds(2) < seconds - previous < _LONGEST_GAP_SECONDS
                if jumped or seconds < previous - 1:
                    origin += seconds - expected
                    seconds, self._seekable = expected, False
            previous = seconds
            yield seconds, frame


def _has_gap(earlier: VideoFrame, later: VideoFrame) -> bool:
    return earlier.pts is not None and later.pts is not None and later.pts - earlier.pts > 1.5 * earlier.duration


def _showing(number: int, pictures: Iterable[Picture]) -> Picture | None:
    for picture in pictures:
        if picture.frames.stop > number:
            return picture if number in picture.frames else None
    return None
