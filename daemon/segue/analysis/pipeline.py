"""All of a file's analysis, fed from one decoding pass and given out as it is made."""

import contextlib
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2
import numpy as np

from segue.analysis.contents import FindPeople, contents
from segue.analysis.edits import marked_blocks, shot_starts
from segue.analysis.flow import FlowMeter
from segue.analysis.frames import shrink_to_area, small_frames
from segue.analysis.grade import Grade
from segue.analysis.moments import Moment, MomentPicker
from segue.analysis.networks import Networks
from segue.arrays import Array, Bytes
from segue.media.video import Video

_THUMBNAIL_PIXELS = 208 * 117
_THUMBNAIL_OPTIONS = (cv2.IMWRITE_JPEG_QUALITY, 55, cv2.IMWRITE_JPEG_OPTIMIZE, 1)

Item = TypeVar("Item")


def analyse(
    video: Video, grade: Grade, networks: Networks, cores: int, find_people: FindPeople | None = None
) -> Generator[dict[str, Array]]:
    """Further rows for the arrays of `record.MAKERS`. Only a byte a frame is held until the end.

    Each core takes whole batches. Sharing one batch out would have them wait for each other, and for the decoder.
    """
    flow, picker = FlowMeter(video.clock), MomentPicker(video.clock, grade)
    batch_size, threads = networks.device.batch_size, cores if networks.device.name == "cpu" else 1
    all_marks = []
    waiting: list[Moment] = []
    batches: deque[Future[dict[str, Array]]] = deque()
    yield grade.rows()
    blocks = _one_ahead(marked_blocks(small_frames(video, grade), video.clock))
    with contextlib.closing(blocks), ThreadPoolExecutor(threads) as inference:
        for frames, marks in blocks:
            picked = picker.pick(frames, marks)
            waiting += picked.moments
            while len(waiting) >= batch_size:
                batches.append(inference.submit(_describe, waiting[:batch_size], networks, find_people))
                del waiting[:batch_size]
            all_marks.append(marks)
            yield {"signatures": np.stack([frame.signature for frame in frames]), "marks": picked.marks}
            yield flow.measure(frames, marks, picked.hidden)
            while len(batches) > 2 * threads:
                yield batches.popleft().result()
        batches.append(inference.submit(_describe, waiting, networks, find_people))
        yield from (batch.result() for batch in batches)
    yield {"shot_starts": shot_starts(np.concatenate(all_marks), video.clock)}


def _describe(moments: list[Moment], networks: Networks, find_people: FindPeople | None) -> dict[str, Array]:
    pictures = [moment.picture for moment in moments]
    return {
        "moment_frames": np.array([moment.number for moment in moments], np.int32),
        "crops": np.array([(one.sample.crop.side, one.sample.crop.top) for one in pictures], np.float32),
        "thumbnails": np.array([_thumbnail(one.shown) for one in pictures], np.bytes_),
        **contents([one.rgb for one in pictures], networks, find_people),
    }


def _thumbnail(rgb: Bytes) -> bytes:
    small = shrink_to_area(rgb, _THUMBNAIL_PIXELS)
    return cv2.imencode(".jpg", small[..., ::-1], _THUMBNAIL_OPTIONS)[1].tobytes()


def _one_ahead(items: Iterator[Item]) -> Generator[Item]:
    """Make the next item on another thread while this one is used, so that decoding overlaps inference."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
