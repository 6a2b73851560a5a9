"""The single decoding pass, which leaves only small pictures behind."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from segue.analysis.grade import Grade
from segue.analysis.grading import graded_luma
from segue.analysis.letterbox import Crop, find_crop
from segue.analysis.record import SIGNATURE_SIZE, sample_step
from segue.analysis.signatures import structure
from segue.arrays import Array, Bytes, Floats
from segue.media.render import Geometry, Renderer
from segue.media.video import Video

_ROUGH_SIZE = (256, 144)
_TINY_SIZE = (64, 36)
_SAMPLE_PIXELS = 448 * 252
_AS_RECORDED = Grade()


@dataclass(frozen=True)
class Sample:
    rgb: Bytes
    """Free of letterbox bars, like `luma`. It is graded only if it becomes a moment."""
    luma: Bytes
    """Graded."""
    crop: Crop


@dataclass(frozen=True)
class Frame:
    number: int
    tiny: Bytes
    signature: Bytes
    structure: Floats
    sample: Sample | None


def small_frames(video: Video, grade: Grade = _AS_RECORDED) -> Iterator[Frame]:
    rough = Renderer(video.geometry, _ROUGH_SIZE, rough=True)
    fine = sample_renderer(video.geometry)
    step = sample_step(video.clock)
    crop = Crop()
    for picture in video.pictures():
        if not picture.frames:
            continue
        sample = None
        if picture.frames.start + -picture.frames.start % step in picture.frames:
            rgb = fine.rgb(picture.decoded)
            crop = find_crop(_luma(rgb), crop, is_flat=grade.changes_pictures)
            sample = sampled(rgb, crop, grade)
        rgb = rough.rgb(picture.decoded)
        tiny, signature = shrink(rgb, _TINY_SIZE), shrink(crop.apply(_luma(rgb)), SIGNATURE_SIZE)
        shapes = structure(signature)
        for number in picture.frames:
            yield Frame(number, tiny, signature, shapes, None if number % step else sample)


def sample_renderer(geometry: Geometry) -> Renderer:
    return Renderer(geometry, geometry.size_of_area(_SAMPLE_PIXELS))


def sampled(rgb: Bytes, crop: Crop, grade: Grade) -> Sample:
    inside = crop.apply(rgb)
    return Sample(inside, graded_luma(_luma(inside), grade), crop)


def still_signatures(path: Path, is_flopped: bool, frame: int = 0) -> list[Bytes]:
    """A still's signature without its bars and, if it has any, over the whole frame with the bars' cells at 0."""
    with Video(path) as video:
        luma = _luma(sample_renderer(video.geometry).rgb(video.frame(frame)))
    luma = np.ascontiguousarray(luma[:, :: -1 if is_flopped else 1])
    crop, inside = find_crop(luma, Crop()), np.zeros(luma.shape, np.float32)
    crop.apply(inside)[:] = 1
    signatures = [shrink(crop.apply(luma), SIGNATURE_SIZE).clip(1)]
    if crop != Crop():
        signatures.append(shrink(luma, SIGNATURE_SIZE).clip(1) * (shrink(inside, SIGNATURE_SIZE) > 0.99))
    return signatures


def shrink(picture: Array, size: tuple[int, int]) -> Array:
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def shrink_to_area(picture: Array, pixels: int) -> Array:
    rows, columns = picture.shape[:2]
    scale = np.sqrt(pixels / (rows * columns))
    return shrink(picture, (round(columns * scale), round(rows * scale)))


def _luma(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
