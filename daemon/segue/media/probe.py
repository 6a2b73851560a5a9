"""What a file's headers and packets say, without decoding it."""

import contextlib
import dataclasses
import itertools
import statistics
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from segue.errors import MediaError, NotMediaError, WrongCallError, unreadable
from segue.media.timecode import Clock, snap_rate

MAX_RATE = 1000
MAX_PIXELS = 16384 * 16384
# Playlists name other files, whose content they do not identify; the rest would draw any text file as a video.
_REFUSED_FORMATS = {"hls", "dash", "concat", "imf", "tty", "bin", "xbin", "adf", "idf"}
_RATE_PACKETS = 2000
_RATE_OF_STILLS = Fraction(25)


def open_container(path: Path) -> InputContainer:
    # Without these, a name holding %d would be read as a numbered sequence, and a playlist could reach the network.
    options = {"pattern_type": "none", "protocol_whitelist": "file"}
    if path.suffix.lower() == ".cube":
        raise NotMediaError("no picture: it is a LUT. Put it beside its clips, and index those")
    try:
        container = av.open(str(path.absolute()), container_options=options, metadata_errors="replace")
    except OSError as error:
        raise unreadable(error) from error
    except av.FFmpegError as error:
        raise NotMediaError(
            "unreadable: it is empty, damaged, only partly copied, or in a format that FFmpeg does not know. "
            "Copy it again, or index a proxy of it"
        ) from error
    if container.format.name in _REFUSED_FORMATS:
        container.close()
        raise NotMediaError("no picture: it is a playlist or text. Index the media files themselves")
    return container


def picture_stream(container: InputContainer) -> VideoStream:
    """The main moving picture: never cover art, and a still only when nothing moves."""
    covers = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & covers]
    if not streams:
        error = MediaError if container.streams.audio else NotMediaError
        raise error("no picture: it has no video stream, so there is nothing to match")
    if any(stream.disposition & Disposition.dependent and stream.frames <= 1 for stream in streams):
        raise MediaError("unsupported: it is a still stored in tiles, as HEIC is. Export it as JPEG, PNG or TIFF")
    decodable = [stream for stream in streams if stream.codec_context is not None]
    if not decodable:
        raise MediaError("unsupported: FFmpeg has no decoder for its picture. Index a proxy of it")
    best = max(decodable, key=lambda one: (one.frames != 1, one.width * one.height, -one.index))
    if best.width * best.height > MAX_PIXELS:
        raise MediaError(f"too large: pictures may have {MAX_PIXELS:,} pixels. Index a smaller copy")
    return best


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
    """Cameras and muxers each put the start timecode somewhere else."""
    for tags in (stream.metadata, container.metadata, *(other.metadata for other in container.streams)):
        for label in (value for key, value in tags.items() if key.lower() == "timecode"):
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
