"""An event beside its source, and their difference, drawn in a worker."""

import io
import itertools

import av
import cv2
import numpy as np

from segue.analysis.geometry import Region
from segue.arrays import Bytes
from segue.service.jobs import FRAMES_AT_EACH_END, DrawComparison, Report, Run, Sighting
from segue.service.previews import PreviewStream, pictures_of

_HEIGHT, _WIDEST, _NARROWEST = 360, 3.0, 0.25
# It divides the length of a long event's head, so that nothing between that and its tail is decoded.
_FRAMES_AT_ONCE = FRAMES_AT_EACH_END // 2
_QUANTILES = np.linspace(0, 1, 17)
_GAIN = 3


def draw_comparison(job: DrawComparison, report: Report) -> bytes:
    size = 2 * round(_HEIGHT * min(max(job.aspect, _NARROWEST), _WIDEST) / 2), _HEIGHT
    content, count = io.BytesIO(), len(job.event.frames)
    with av.open(content, "w", "mp4") as output:
        stream = PreviewStream(output, job.rate, 3 * size[0], _HEIGHT)
        for start in range(0, count, _FRAMES_AT_ONCE):
            report(start / count)
            part = slice(start, start + _FRAMES_AT_ONCE)
            sources = _seen(job.source, part, size) if job.source else []
            for event, source in itertools.zip_longest(_seen(job.event, part, size), sources):
                others = [np.zeros_like(event)] * 2 if source is None else [source, _difference(event, source)]
                stream.add(np.hstack([event, *others]))
        stream.finish()
    return content.getvalue()


def _seen(sighting: Sighting, part: slice, size: tuple[int, int]) -> list[Bytes]:
    pictures = pictures_of(Run(sighting.footage, sighting.frames[part]))
    return [_cut_out(picture, sighting.region, size, sighting.is_flopped) for picture in pictures]


def _cut_out(picture: Bytes, region: Region, size: tuple[int, int], is_flopped: bool) -> Bytes:
    first, last = np.reshape(region, (2, 2)) * picture.shape[1::-1]
    if is_flopped:
        first[0], last[0] = last[0], first[0]
    steps = (last - first) / size
    matrix = np.column_stack([np.diag(steps), first + steps / 2 - 0.5])
    return np.asarray(cv2.warpAffine(picture, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))


def _difference(event: Bytes, source: Bytes) -> Bytes:
    """The source is first given the event's levels, or a regrade would light up all of it."""
    wanted, own = (np.quantile(one[::6, ::6], _QUANTILES, axis=(0, 1)).T for one in (event, source))
    curves = np.stack([np.interp(np.arange(256), *pair) for pair in zip(own, wanted, strict=True)], axis=-1)
    levelled = cv2.LUT(source, curves.round().astype(np.uint8)[None])
    return np.asarray(cv2.convertScaleAbs(cv2.absdiff(event, levelled), alpha=_GAIN))
