"""The shared footage, encoded again as cameras and cutting rooms would have it."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
from av.video.frame import PictureType

RATE = 24
CLIP_FRAMES = 3 * RATE
_EDITED = ("films/tears_of_steel_opening_100s.mp4", "films/tears_of_steel_battle_71s.webm")
_TAKES = ("clips/bottles_on_table.mp4", "clips/cars_overhead.mp4", "clips/people_enter_one_by_one.mp4")
_H264 = {"preset": "veryfast", "b": "10M", "x264-params": f"keyint={CLIP_FRAMES}:scenecut=0"}
_HEVC = {"preset": "ultrafast", "b": "50M", "x265-params": "keyint=48:sao=1:log-level=error"}


class Medium(NamedTuple):
    title: str
    sources: tuple[str, ...]
    seconds: range
    codec: str
    options: dict[str, str]
    pixel_format: str = "yuv420p"
    height: int = 1080


MEDIA = {
    "film": Medium("1080p H.264, an edited film", _EDITED, range(120), "libx264", _H264),
    "takes": Medium("1080p H.264, long static takes", _TAKES, range(120), "libx264", _H264),
    "hevc": Medium("4K HEVC, 10-bit", _EDITED, range(20, 40), "libx265", _HEVC, "yuv420p10le", 2160),
    "prores": Medium("1080p ProRes 422 HQ", _EDITED, range(10, 70), "prores_aw", {"profile": "3"}, "yuv422p10le"),
}


def decoded(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(str(path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


def made(name: str, footage: Path, work: Path) -> Path:
    medium, path = MEDIA[name], work / f"{name}.mov"
    if path.exists():
        return path
    frames = itertools.chain.from_iterable(decoded(footage / source) for source in medium.sources)
    wanted = itertools.islice(frames, RATE * medium.seconds.start, RATE * medium.seconds.stop)
    with av.open(str(draft := work / "draft.mov"), "w") as output:
        stream = output.add_stream(medium.codec, rate=RATE, options=medium.options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = medium.height * 16 // 9, medium.height, medium.pixel_format
        stream.thread_type = "AUTO"
        for number, frame in enumerate(wanted):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, RATE), PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return draft.replace(path)


def in_clips(film: Path, count: int, folder: Path) -> tuple[Path, Path]:
    """A folder of that many pieces of the film, which repeats if it must, and the same pieces as one file."""
    (clips := folder / "clips").mkdir()
    with av.open(str(film)) as container:
        packets = [packet for packet in container.demux(video=0) if packet.size]
        pieces = [packets[start : start + CLIP_FRAMES] for start in range(0, len(packets), CLIP_FRAMES)]
        chosen = list(itertools.islice(itertools.cycle(pieces), count))
        for number, piece in enumerate(chosen):
            _join([piece], container.streams.video[0], clips / f"take {number} of the day.mov")
        _join(chosen, container.streams.video[0], joined := folder / "joined.mov")
    return clips, joined


def _join(pieces: Iterable[list["av.Packet[av.VideoStream]"]], template: av.VideoStream, path: Path) -> None:
    assert template.time_base
    ticks = round(CLIP_FRAMES / RATE / template.time_base)
    with av.open(str(path), "w") as output:
        output.metadata["title"] = path.stem  # so that no two files are one piece of media
        stream = output.add_stream_from_template(template)
        for place, piece in enumerate(pieces):
            shift = place * ticks - (piece[0].pts or 0)
            for packet in piece:
                moved: av.Packet[av.stream.Stream] = av.Packet(bytes(packet))
                moved.stream, moved.time_base, moved.is_keyframe = stream, template.time_base, packet.is_keyframe
                moved.pts, moved.dts = (packet.pts or 0) + shift, (packet.dts or 0) + shift
                moved.duration = packet.duration
                output.mux(moved)
