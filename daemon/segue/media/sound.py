"""Decoding sound: each track as an unbroken run of samples, with silence wherever the file has none."""

import contextlib
import itertools
from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av import AudioFrame
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard

from segue.arrays import Floats
from segue.errors import unreadable
from segue.media import probe

SAMPLE_RATE = 48_000
_RUN_UP_SECONDS = Fraction(1, 4)
_MOST_TRACKS = 16
_JITTER_SECONDS = 0.015
_LONGEST_GAP_SECONDS = 10


def read_sound(path: Path, start: Fraction, seconds: Fraction) -> Floats:
    """The tracks mixed to stereo, from `start` on the container's clock."""
    sound = np.zeros((2, round(seconds * SAMPLE_RATE)), np.float32)
    for track in tracks_of(path) if sound.size else ():
        blocks = track_blocks(path, track, start, SAMPLE_RATE, sound.shape[1], "stereo", seek=True)
        with contextlib.closing(blocks):
            sound += next(blocks, 0)
    return sound.clip(-1, 1)


def tracks_of(path: Path) -> list[int]:
    """Those that are heard together. A camera gives each microphone a track, but a dub is not part of the mix."""
    with probe.open_container(path) as container:
        tracks = [one for one in container.streams.audio if one.codec_context]
        languages = [None if one.language == "und" else one.language for one in tracks]
        first = next(filter(None, languages), None)
        return [one.index for one, tag in zip(tracks, languages, strict=True) if tag in (first, None)][:_MOST_TRACKS]


def track_blocks(
    path: Path, track: int, start: Fraction, rate: int, size: int, layout: str | None = None, seek: bool = False
) -> Generator[Floats]:
    """Blocks of (channels, size) samples from `start` on the container's clock until the track ends."""
    with probe.open_container(path) as container:
        frames = _decoded(container, track, start - _RUN_UP_SECONDS if seek else None)
        block, block_start = None, 0
        for place, samples in _resampled(_timed(frames, container, float(start)), rate, layout):
            if place > probe.MAX_HOURS * 3600 * rate:
                break
            if block is None:
                block = np.zeros((len(samples), size), np.float32)
            while place + samples.shape[1] > block_start:
                room = block[:, max(place - block_start, 0) :]
                wanted = samples[:, max(block_start - place, 0) :][:, : room.shape[1]]
                room[:, : wanted.shape[1]] = wanted
                if place + samples.shape[1] <= block_start + size:
                    break
                yield _within_reason(block)
                block, block_start = np.zeros_like(block), block_start + size
        if block is not None:
            yield _within_reason(block)


def _decoded(container: InputContainer, track: int, start: Fraction | None) -> Iterator[AudioFrame]:
    """What is damaged is left out."""
    stream = next(one for one in container.streams.audio if one.index == track)
    try:
        if start is not None:
            container.seek(max(int(start * av.time_base), 0))
        for other in container.streams:
            if other.index != track:
                other.discard = Discard.all
        for packet in container.demux(stream):
            with contextlib.suppress(av.FFmpegError):
                yield from packet.decode()
    except OSError as error:
        # A failing drive says nothing about the content, so it must not be stored as silence.
        raise unreadable(error) from error
    except (av.FFmpegError, IndexError):  # PyAV trips over streams that turn up partway
        return


def _timed(
    frames: Iterator[AudioFrame], container: InputContainer, origin: float
) -> Iterator[tuple[float, AudioFrame]]:
    """Each with the time at which its unbroken run began. As with pictures, timestamps that restart run on."""
    longest_gap = _LONGEST_GAP_SECONDS if Flags.ts_discont in Flags(container.format.flags) else np.inf
    began, expected = 0.0, None
    for frame in frames:
        seconds = (expected or 0) if frame.time is None else frame.time - origin
        if expected is not None and not -1 < seconds - expected < longest_gap:
            origin += seconds - expected
        elif expected is None or abs(seconds - expected) > _JITTER_SECONDS:
            began = expected = seconds
        expected += frame.samples / max(frame.sample_rate, 1)
        yield began, frame


def _resampled(
    timed: Iterator[tuple[float, AudioFrame]], rate: int, layout: str | None
) -> Iterator[tuple[int, Floats]]:
    """Samples and the number of the first. Unless a layout is given, the track keeps the one that it starts with."""
    for began, run in itertools.groupby(timed, lambda one: one[0]):
        place = round(began * rate)
        for (_, _, own_layout), frames in itertools.groupby((frame for _, frame in run), _format_of):
            layout = layout or own_layout
            with contextlib.suppress(av.FFmpegError, ValueError):
                resampler = av.AudioResampler("flt", layout, rate)
                for frame in itertools.chain(frames, [None]):
                    for block in filter(None, resampler.resample(frame)):
                        yield place, np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1).T
                        place += block.samples


def _format_of(frame: AudioFrame) -> tuple[str, int, str]:
    return frame.format.name, frame.sample_rate, frame.layout.name


def _within_reason(samples: Floats) -> Floats:
    """A floating-point track can hold anything."""
    return samples if np.abs(samples).max() < 100 else np.nan_to_num(samples).clip(-100, 100)
