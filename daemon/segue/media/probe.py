"""What a file's headers and packets say, without decoding it."""

import contextlib
import dataclasses
import errno
import itertools
import statistics
from fractions import Fraction
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from segue.errors import (
    MediaError,
    NoDecoderError,
    NotMediaError,
    PassingError,
    SoundOnlyError,
    WrongCallError,
    unreadable,
)
from segue.media.completeness import index_overruns_file
from segue.media.image_headers import clock_of_images
from segue.media.info import Claims
from segue.media.names import is_camera_raw
from segue.media.sequence import Sequence
from segue.media.timecode import Clock, snap_rate

MAX_RATE = 1000
MAX_PIXELS = 200_000_000
MAX_HOURS = 24
DECODER_LIMITS = {"max_pixels": str(MAX_PIXELS)}
_REFERRING_FORMATS = {"avisynth", "concat", "dash", "hls", "imf", "mlv", "rtp", "rtsp", "sap", "sdp"}
_REFERRING_FORMATS |= {"vapoursynth", "vobsub", "webm_dash_manifest"}
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # they would draw any text file as a video
# FFmpeg checks a format against this list before it reads the header, which is when a playlist opens what it names.
_CONFINED = {
    "format_whitelist": ",".join(av.formats_available - _REFERRING_FORMATS - _TEXT_FORMATS),
    "protocol_whitelist": "file",
}
_RAW_ADVICE = "unsupported: it is camera raw, which FFmpeg cannot decode. Make a proxy of it, and index that"
_TOO_LARGE = f"too large: pictures may have {MAX_PIXELS:,} pixels. Index a smaller copy"
_RATE_PACKETS = 2000
_RATE_OF_STILLS = Fraction(25)
# What analysing a frame, and reading and unpacking a byte, each cost, in pixels that could be decoded in that time.
_ANALYSIS_PIXELS, _PIXELS_A_BYTE = 1_000_000, 2


def open_container(path: Path) -> InputContainer:
    """A file, or the sequence that begins with it. Nothing that it refers to is ever opened."""
    return open_with_images(path)[0]


def open_with_images(path: Path, hwaccel: HWAccel | None = None) -> tuple[InputContainer, Sequence | None]:
    if path.suffix.lower() == ".cube":
        raise NotMediaError("no picture: it is a LUT. Put it beside its clips, and index those")
    try:
        if images := Sequence.at(path):
            name, start = images.pattern, str(images.first.number)
            options = {"pattern_type": "sequence", "start_number": start, "framerate": str(clock_of_images(path).rate)}
        else:  # or a name that holds %d would be read as a pattern
            name, options = str(path.absolute()), {"pattern_type": "none"}
        container = av.open(
            name,
            format="image2" if images else None,
            options=DECODER_LIMITS,
            container_options=options | _CONFINED,
            metadata_errors="replace",
            hwaccel=hwaccel,
        )
    except (OSError, av.FFmpegError) as error:
        raise _refusal(path, error) from error
    return container, images


def _refusal(path: Path, error: OSError | av.FFmpegError) -> MediaError:
    if error.errno == errno.EBUSY and path.suffix.lower() == ".y4m":  # FFmpeg's word for a size beyond its own limit
        return MediaError(_TOO_LARGE)
    if isinstance(error, OSError):
        return unreadable(error)
    if is_camera_raw(path):
        return NoDecoderError(_RAW_ADVICE)
    if error.errno == errno.EINVAL:
        return NotMediaError("no picture: it is a playlist or text, or its header is broken. Index the media itself")
    return NotMediaError(
        "unreadable: it is empty, damaged, only partly copied, or in a format that FFmpeg does not know. "
        "Copy it again, or index a proxy of it"
    )


def claims(path: Path) -> Claims:
    """Without decoding. A file whose picture has no decoder still says what it can, so that its proxy can be found."""
    try:
        container, images = open_with_images(path)
    except NoDecoderError as error:
        return Claims(refusal=str(error))
    with container:
        try:
            stream, refusal = picture_stream(container), ""
        except NoDecoderError as error:
            if not container.streams.video:
                return Claims(refusal=str(error))
            stream, refusal = container.streams.video[0], str(error)
        clock = clock_of_images(path) if images else embedded_clock(container, stream, nominal_rate(path, stream))
        frames = declared_frames(container, stream, clock, images)
        width, height = (0, 0) if refusal else (stream.width, stream.height)
        size = sum(status.st_size for status in images.statuses) if images else container.size or 0
        cost = (frames + 25) * (width * height + _ANALYSIS_PIXELS) + max(size, 0) * _PIXELS_A_BYTE
        is_cut_short = not images.statuses[-1].st_size if images else index_overruns_file(container, stream)
        reel, has_sound = _reel_name(container, stream), bool(container.streams.audio)
        return Claims(clock, frames, width, height, reel, cost, refusal, has_sound, is_cut_short)


def picture_stream(container: InputContainer) -> VideoStream:
    """The main moving picture: never cover art, and a still only when nothing moves."""
    covers = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & covers]
    decodable = [stream for stream in streams if stream.codec_context is not None]
    if is_camera_raw(Path(container.name)) and not (streams and decodable == streams and streams[0].format):
        raise NoDecoderError(_RAW_ADVICE)  # what does decode in it is a thumbnail
    if not streams:
        error = SoundOnlyError if container.streams.audio else NotMediaError
        raise error("no picture: it has no video stream, so there is nothing to match")
    if any(stream.disposition & Disposition.dependent and stream.frames <= 1 for stream in streams):
        raise MediaError("unsupported: it is a still stored in tiles, as HEIC is. Export it as JPEG, PNG or TIFF")
    if not decodable:
        raise NoDecoderError(
            "unsupported: FFmpeg has no decoder for its picture, which may be camera raw. "
            "Make a proxy of it, and index that"
        )
    best = max(decodable, key=lambda one: (one.frames != 1, one.width * one.height, -one.index))
    if best.width * best.height > MAX_PIXELS:
        raise MediaError(_TOO_LARGE)
    if not best.width and (container.format.name == "image2" or container.format.name.endswith("_pipe")):
        raise PassingError(  # FFmpeg does not say which
            f"unreadable: its picture is damaged, or has over {MAX_PIXELS:,} pixels. Index a sound, smaller copy"
        )
    return best


def check_length(seconds: Fraction) -> None:
    if seconds > MAX_HOURS * 3600:
        raise MediaError(f"too long: a file may run for {MAX_HOURS} hours. Split it")


def declared_frames(container: InputContainer, stream: VideoStream, clock: Clock, images: Sequence | None) -> int:
    seconds = clock.seconds(len(images)) if images else declared_seconds(container, stream)
    if Flags.ts_discont not in Flags(container.format.flags):  # where timestamps may jump, the length is a guess
        check_length(seconds)
    return clock.frames_in(seconds)


def _reel_name(container: InputContainer, stream: VideoStream) -> str:
    return next((name for name in map(str.strip, _tags(container, stream, "reel_name")) if name), "")


def _tags(container: InputContainer, stream: VideoStream, name: str) -> list[str]:
    """Cameras and muxers each put them somewhere else."""
    places = (stream.metadata, container.metadata, *(other.metadata for other in container.streams))
    return [value for tags in places for key, value in tags.items() if key.lower() == name]


def nominal_rate(path: Path, stream: VideoStream) -> Fraction:
    """The rate at which an NLE counts the file's frames."""
    declared = stream.guessed_rate or stream.average_rate or _RATE_OF_STILLS
    if not stream.average_rate or abs(stream.average_rate / declared - 1) > Fraction(1, 100):
        declared = _rate_from_packets(path, stream.index, declared)
    if declared > MAX_RATE:
        raise MediaError(f"unsupported: its rate is over {MAX_RATE} frames a second. Conform it to a playback rate")
    return snap_rate(declared)


def _rate_from_packets(path: Path, stream_index: int, declared: Fraction) -> Fraction:
    """For variable-rate media, FFmpeg's guess may be only a grid that the times lie on, such as 120 for 30."""
    times = []
    with open_container(path) as container, contextlib.suppress(av.FFmpegError):
        for packet in itertools.islice(container.demux(container.streams[stream_index]), _RATE_PACKETS):
            if packet.pts is not None:
                times.append(packet.pts * packet.time_base)
    intervals = [later - earlier for earlier, later in itertools.pairwise(sorted(set(times)))]
    at_declared_rate = sum(abs(interval * declared - 1) < Fraction(1, 10) for interval in intervals)
    if at_declared_rate >= len(intervals) / 20:
        return declared
    return snap_rate(1 / statistics.median(intervals), tolerance=Fraction(1, 20))


def embedded_clock(container: InputContainer, stream: VideoStream, rate: Fraction) -> Clock:
    for label in _tags(container, stream, "timecode"):
        with contextlib.suppress(WrongCallError):
            return _at_its_tracks_rate(container, Clock.starting_at(rate, label), label)
    return Clock(rate)


def _at_its_tracks_rate(container: InputContainer, clock: Clock, label: str) -> Clock:
    """Cameras often give 50p and 60p a timecode track at half the rate. The count that the track stores tells."""
    counters = [one.index_entries[0] for one in container.streams.data if len(one.index_entries) == 1]
    for counter in counters if clock.rate > 30 else ():
        with Path(container.name).open("rb") as file, contextlib.suppress(WrongCallError):
            file.seek(counter.pos)
            half = Clock.starting_at(clock.rate / 2, label)
            if int.from_bytes(file.read(4)) == half.start_count != clock.start_count:
                return dataclasses.replace(clock, start_count=2 * half.start_count)
    return clock


def declared_seconds(container: InputContainer, stream: VideoStream) -> Fraction:
    """The length that the header promises, or zero."""
    if stream.duration and stream.time_base:
        return stream.duration * stream.time_base
    return Fraction(container.duration or 0, av.time_base)
