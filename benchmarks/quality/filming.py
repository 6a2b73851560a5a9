"""From a shot to a file."""

import functools
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.quality.shots import SOUND_RATE, Shot
from segue.arrays import Array, Bytes

_LOG_SATURATION = 0.65
_WATERMARK_OPACITY = 0.35
_WHITE = (255, 255, 255)


def film(shot: Shot, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with av.open(str(draft), "w", format="mp4") as container:
        video = container.add_stream("libx264", shot.rate, {"preset": "ultrafast", "crf": "21", "threads": "1"})
        video.width, video.height = shot.format.frame
        video.gop_size = 2 * shot.rate
        audio = None if shot.sound is None else container.add_stream("aac", SOUND_RATE, layout="mono")
        last_placed = None
        for number, placed in enumerate(shot.placements(shot.times)):
            if placed != last_placed:
                rgb, last_placed = _graded(shot, shot.draw(*placed, shot.format.picture)), placed
                planes = _framed(shot, rgb)
            if shot.look == "burnt-in":
                planes = _framed(shot, _burnt_in(rgb, path.stem, number, shot.rate))
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts, frame.time_base = number, Fraction(1, shot.rate)
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if audio and shot.sound is not None:
            samples = av.AudioFrame.from_ndarray(shot.sound[None].astype(np.float32), "fltp", "mono")
            samples.sample_rate, samples.pts = SOUND_RATE, 0
            container.mux(audio.encode(samples) + audio.encode())
    draft.replace(path)


def _framed(shot: Shot, rgb: Array) -> Bytes:
    bar = (shot.format.frame[1] - shot.format.picture[1]) // 2
    return np.asarray(
        cv2.cvtColor(cv2.copyMakeBorder(rgb, bar, bar, 0, 0, cv2.BORDER_CONSTANT), cv2.COLOR_RGB2YUV_I420)
    )


def _graded(shot: Shot, rgb: Array) -> Array:
    if shot.look == "log":
        mixing = _LOG_SATURATION * np.eye(3) + (1 - _LOG_SATURATION) * np.array([0.2126, 0.7152, 0.0722])
        return cv2.LUT(cv2.transform(rgb, mixing), _s_log3())
    return rgb if shot.exposure == 1 else cv2.convertScaleAbs(rgb, alpha=shot.exposure)


@functools.cache
def _s_log3() -> Bytes:
    """For each sRGB level. Middle grey goes to 41% and white to 58%."""
    levels = np.arange(256) / 255
    light = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    codes = np.where(light >= 0.01125, 420 + 261.5 * np.log10((light + 0.01) / 0.19), 95 + light * 76.2103 / 0.01125)
    return np.round(codes * 255 / 1023).astype(np.uint8)


def _burnt_in(rgb: Array, name: str, frame: int, rate: int) -> Array:
    height, width = rgb.shape[:2]
    marked = rgb.copy()
    for text, down in (("PROPERTY OF", 0.46), ("THE STUDIO", 0.66)):
        _write(marked, text, width // 2, round(down * height), height / 150, 3)
    marked = cv2.addWeighted(marked, _WATERMARK_OPACITY, rgb, 1 - _WATERMARK_OPACITY, 0)
    timecode = f"14:07:{31 + frame // rate}:{frame % rate:02}"
    for text, across, down in ((timecode, 0.5, 0.94), (f"A014_C{name[:3]}", 0.18, 0.1)):
        x, y = round(across * width), round(down * height)
        marked[y - height // 15 : y + height // 50, x - width // 8 : x + width // 8] = 0
        _write(marked, text, x, y, height / 520, 1)
    return marked


def _write(rgb: Array, text: str, centre: int, baseline: int, scale: float, thickness: int) -> None:
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, thickness)
    cv2.putText(rgb, text, (centre - width // 2, baseline), cv2.FONT_HERSHEY_SIMPLEX, scale, _WHITE, thickness)
