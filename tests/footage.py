"""Makes test media with PyAV, so that the tests need no ffmpeg program."""

from fractions import Fraction

import av
import cv2
import numpy as np

from segue.cli.demo import SAMPLES
from segue.media.render import Renderer
from segue.media.video import Video

A = "testsrc2=s=320x180:r=24:d=4"
B = "smptebars=s=320x180:r=24:d=4"
AB = f"{A}[a];{B}[b];[a][b]concat=n=2"


def filtered(graph):
    """The frames of an FFmpeg filter graph."""
    with av.open(graph, format="lavfi") as source:
        yield from source.decode(video=0)


def from_arrays(pictures, rate=24):
    for number, rgb in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
        frame.pts, frame.time_base = number, 1 / Fraction(rate)
        yield frame


def encode(
    path, source, codec="libx264", rate=24, pix_fmt="yuv420p", options=None, muxer=None, prepare=None, form=None
):
    """`source` is a filter graph or frames. `prepare` is given the stream before anything is written."""
    with av.open(str(path), "w", form, container_options=muxer or {}) as output:
        stream = None
        for frame in filtered(source) if isinstance(source, str) else source:
            if stream is None:
                defaults = {"g": "24", "preset": "veryfast", "crf": "18"} if codec == "libx264" else {}
                stream = output.add_stream(codec, rate=Fraction(rate), options=defaults | (options or {}))
                stream.width, stream.height, stream.pix_fmt = frame.width, frame.height, pix_fmt
                if prepare:
                    prepare(stream)
            frame.pict_type = av.video.frame.PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def remux(source, path, shift_seconds=0, muxer=None, tags=None, retime=None, tone_seconds=0):
    with av.open(str(source)) as original, av.open(str(path), "w", container_options=muxer or {}) as output:
        stream = output.add_stream_from_template(original.streams.video[0])
        output.metadata.update(tags or {})
        if tone_seconds:
            output.mux(add_tone(output, float(tone_seconds)))
        for packet in original.demux(video=0):
            if packet.size:
                shift = int(Fraction(shift_seconds) / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                if retime:
                    retime(packet)
                output.mux(packet)
    return path


def add_tone(output, seconds):
    """Adds the stream at once, and gives its packets to be muxed."""
    stream = output.add_stream("aac", rate=44100, layout="mono")
    output.start_encoding()
    with av.open(f"sine=d={seconds}", format="lavfi") as tone:
        return [packet for frame in [*tone.decode(audio=0), None] for packet in stream.encode(frame)]


def shown(path, size=(160, 90)):
    """Every frame as Segue sees it, and the file's facts."""
    with Video(path) as video:
        renderer = Renderer(video.geometry, size)
        frames = [renderer.rgb(picture.decoded) for picture in video.pictures() for _ in picture.frames]
        return np.array(frames), video.info()


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


def sample_frames(name, size=(480, 270)):
    return shown(SAMPLES / name, size)[0]


def pan(picture, speed, frames=48, size=(320, 180)):
    """A window on a large picture whose content slides by `speed` (x, y) pixels a frame."""
    large = cv2.resize(picture, (1024, 640), interpolation=cv2.INTER_CUBIC)
    for number in range(frames):
        left, top = (
            round(spare / 2 - step * (number - frames / 2)) for spare, step in zip((704, 460), speed, strict=True)
        )
        yield large[top : top + size[1], left : left + size[0]]


def cube_rows(effect, points):
    """The table of a 3D .cube LUT, in which red changes fastest."""
    colours = np.indices([points] * 3).reshape(3, -1)[::-1].T / (points - 1)
    return "\n".join(f"{red:.6f} {green:.6f} {blue:.6f}" for red, green, blue in effect(colours))


IMAGE_CODECS = {
    ".dpx": ("dpx", "gbrp10le"),
    ".exr": ("exr", "gbrpf32le"),
    ".jpg": ("mjpeg", "yuvj420p"),
    ".png": ("png", "rgb24"),
    ".tga": ("targa", "bgr24"),
    ".tif": ("tiff", "rgb48le"),
}


def images(folder, name, pictures, start=1):
    """Numbered files, with names like `shot.{:04}.dpx`. An EXR holds linear light."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, rgb in enumerate(pictures, start):
        paths.append(path := folder / name.format(number))
        codec, pix_fmt = IMAGE_CODECS[path.suffix.lower()]
        encoder = av.CodecContext.create(codec, "w")
        encoder.height, encoder.width, encoder.pix_fmt, encoder.time_base = *rgb.shape[:2], pix_fmt, Fraction(1, 24)
        encoder.qmax = 3
        (frame,) = from_arrays([rgb])
        if codec == "exr":
            frame = av.VideoFrame.from_ndarray(((rgb / 255) ** 2.4).astype(np.float32), format=pix_fmt)
        path.write_bytes(b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode()])))
    return paths
