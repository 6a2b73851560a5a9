"""Frames, strips and playable previews of cuts, drawn in a worker."""

import contextlib
import io
import itertools
from fractions import Fraction

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from segue.analysis.geometry import AS_SHOT, Reframing
from segue.analysis.grading import graded
from segue.analysis.letterbox import Crop
from segue.arrays import Array, Bytes, Floats
from segue.errors import MediaError
from segue.media.render import Renderer
from segue.media.sound import SAMPLE_RATE, read_sound
from segue.media.video import Video
from segue.service.jobs import Footage, Report, Run

HEIGHT = 432
_WIDEST, _NARROWEST = 2.4, 16 / 9
# Enough for one outgoing side, which every match shares, and two incoming ones.
_REMEMBERED_FRAMES = 160
# Key frames come often, so that the page can play backwards.
_VIDEO_OPTIONS = {"preset": "ultrafast", "crf": "21", "g": "6"}

_decoded: dict[tuple[object, ...], Bytes] = {}


class PreviewStream:
    """H.264 that a browser plays and steps through."""

    def __init__(self, output: OutputContainer, rate: Fraction, width: int, height: int) -> None:
        self._output, self._scaler, self._numbers = output, VideoReformatter(), itertools.count()
        video = output.add_stream("libx264", rate, _VIDEO_OPTIONS, width=width, height=height, pix_fmt="yuv420p")
        video.codec_context.colorspace = video.codec_context.color_primaries = video.codec_context.color_trc = 1
        video.thread_type = "FRAME"  # so that encoding overlaps the next frame's scaling
        self._video = video

    def add(self, picture: Array) -> None:
        rgb = av.VideoFrame.from_ndarray(picture, "rgb24")
        frame = self._scaler.reformat(
            rgb, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
        )
        frame.pts = next(self._numbers)
        self._output.mux(self._video.encode(frame))

    def finish(self) -> None:
        self._output.mux(self._video.encode())


def draw_frames(runs: tuple[Run, ...], height: int | None) -> bytes:
    """With a height, they stand side by side, each 16:9. Without, there is one, in its own shape."""
    frames = [picture for run in runs for picture in pictures_of(run)]
    if height:
        frames = [centred(at_height(frame, height), round(height * _NARROWEST)) for frame in frames]
    return cv2.imencode(".jpg", np.hstack(frames)[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()


def draw_preview(runs: tuple[Run, ...], rate: Fraction, on_progress: Report) -> bytes:
    """Every shot at one height and centred, which is how they are compared. One is held in memory at a time."""
    width = 2 * round(min(max(pictures_of(runs[0])[0].shape[1], HEIGHT * _NARROWEST), HEIGHT * _WIDEST) / 2)
    content = io.BytesIO()
    with av.open(content, "w", "mp4") as output:
        video, samples = PreviewStream(output, rate, width, HEIGHT), 0
        audio = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        for done, run in enumerate(runs):
            on_progress(done / len(runs))
            for picture in pictures_of(run):
                video.add(centred(picture, width))
            sound = av.AudioFrame.from_ndarray(_sound(run, rate), "fltp", "stereo")
            sound.rate, sound.pts, samples = SAMPLE_RATE, samples, samples + sound.samples
            output.mux(audio.encode(sound))
        video.finish()
        output.mux(audio.encode())
    return content.getvalue()


def pictures_of(run: Run) -> list[Bytes]:
    """Graded, free of bars and HEIGHT high. Media that cannot be read is shown by its thumbnail."""
    footage = run.footage
    pictures = {frame: _decoded.pop(key) for frame in run.frames if (key := _key(footage, frame)) in _decoded}
    if footage.path and (missing := sorted(set(run.frames) - pictures.keys())):
        with contextlib.suppress(MediaError):
            pictures |= _decode(footage, missing)
    _decoded.update((_key(footage, frame), picture) for frame, picture in pictures.items())
    for old in list(_decoded)[:-_REMEMBERED_FRAMES]:
        del _decoded[old]
    stand_in = _stand_in(footage) if pictures.keys() != set(run.frames) else None
    return [_reframed(np.asarray(pictures.get(frame, stand_in)), run.reframing) for frame in run.frames]


def at_height(picture: Array, height: int) -> Bytes:
    size = max(round(height * picture.shape[1] / picture.shape[0]), 1), height
    return np.asarray(cv2.resize(np.ascontiguousarray(picture), size, interpolation=cv2.INTER_AREA))


def centred(picture: Array, width: int) -> Array:
    spare = width - picture.shape[1]
    if spare < 0:
        return np.ascontiguousarray(picture[:, -spare // 2 :][:, :width])
    return np.pad(picture, [(0, 0), (spare // 2, spare - spare // 2), *[(0, 0)] * (picture.ndim - 2)])


def _key(footage: Footage, frame: int) -> tuple[object, ...]:
    return footage.media_id, footage.crop, footage.grade, frame


def _decode(footage: Footage, frames: list[int]) -> dict[int, Bytes]:
    assert footage.path
    crop = Crop(*footage.crop)
    pictures: dict[int, Bytes] = {}
    with Video(footage.path) as video, contextlib.closing(video.pictures_from(frames[0], footage.seekable)) as decoded:
        height = round(HEIGHT / (1 - 2 * crop.top))
        aspect = min(video.geometry.width / video.geometry.height, 8)
        renderer = Renderer(video.geometry, (max(round(height * aspect), 2), height))
        for picture in itertools.takewhile(lambda one: one.frames.start <= frames[-1], decoded):
            if shown := [frame for frame in frames if frame in picture.frames]:
                rgb = at_height(crop.apply(renderer.rgb(picture.decoded)), HEIGHT)
                pictures |= dict.fromkeys(shown, graded(rgb, footage.grade))
    return pictures


def _reframed(picture: Bytes, reframing: Reframing) -> Bytes:
    if reframing == AS_SHOT:
        return picture
    size = np.array(picture.shape[1::-1])
    scales, middle = reframing.zoom * np.array([-1 if reframing.is_flopped else 1, 1]), (size - 1) / 2
    matrix = np.column_stack([np.diag(scales), middle * (1 - scales) + size * (reframing.across, reframing.down)])
    return np.asarray(cv2.warpAffine(picture, matrix, size.tolist()))


def _stand_in(footage: Footage) -> Bytes:
    if not footage.thumbnail:
        return np.zeros((HEIGHT, round(HEIGHT * _NARROWEST), 3), np.uint8)
    return at_height(np.asarray(cv2.imdecode(np.frombuffer(footage.thumbnail, np.uint8), cv2.IMREAD_COLOR_RGB)), HEIGHT)


def _sound(run: Run, rate: Fraction) -> Floats:
    seconds, path = len(run.frames) / rate, run.footage.path
    if path and run.has_sound and run.footage.seekable:
        with contextlib.suppress(MediaError), Video(path) as video:
            return read_sound(path, video.origin + video.clock.seconds(run.frames[0]), seconds)
    return np.zeros((2, round(seconds * SAMPLE_RATE)), np.float32)
