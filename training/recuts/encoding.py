"""Pictures to H.264."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from segue.arrays import Bytes


def encode(pictures: Iterable[Bytes], path: Path, rate: Fraction, size: tuple[int, int], crf: int) -> None:
    """The file appears only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    with av.open(str(draft), "w", "mp4") as output:
        options = {"preset": "veryfast", "crf": str(crf), "threads": "1", "colorspace": "smpte170m"}
        stream = output.add_stream("libx264", rate, options)
        stream.width, stream.height = size
        for picture in pictures:
            yuv = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(yuv, format="yuv420p")))
        output.mux(stream.encode())
    draft.replace(path)
