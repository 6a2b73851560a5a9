"""Faster decoding, for indexing, which shrinks every picture."""

import contextlib
from enum import Enum, auto
from pathlib import Path

from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.video.stream import VideoStream

from segue.errors import MediaError
from segue.media import probe

# Without the loop filter, errors build up until the next key frame. In a large, lightly compressed picture they move a
# signature by a fifth of a level; in a heavily compressed one, by ten times that.
_LEAST_PIXELS_UNFILTERED, _LEAST_BITS_A_PIXEL = 3840 * 1600, 0.1
# What every card that torch supports can decode.
_CUDA_FORMATS = {"h264": {"yuv420p", "yuvj420p"}, "hevc": {"yuv420p", "yuvj420p", "yuv420p10le"}}
# Each file gets a CUDA context of its own, which a brief or small one would not repay.
_LEAST_BYTES_ON_CUDA = 20_000_000


class Haste(Enum):
    NONE = auto()
    CPU = auto()
    CUDA = auto()


def shortcuts(stream: VideoStream) -> dict[str, str]:
    """Options for its decoder."""
    pixels = stream.codec_context.width * stream.codec_context.height
    is_rich = stream.average_rate and (stream.bit_rate or 0) >= _LEAST_BITS_A_PIXEL * pixels * stream.average_rate
    return {"skip_loop_filter": "all"} if pixels >= _LEAST_PIXELS_UNFILTERED and is_rich else {}


def on_cuda(path: Path, container: InputContainer) -> InputContainer:
    """The same file, opened for the card's decoder in its place; or itself, if the card cannot or should not."""
    codec = probe.picture_stream(container).codec_context
    if codec.pix_fmt in _CUDA_FORMATS.get(codec.name, ()) and (container.size or 0) >= _LEAST_BYTES_ON_CUDA:
        with contextlib.suppress(MediaError, RuntimeError):
            accelerated, _ = probe.open_with_images(path, HWAccel("cuda", allow_software_fallback=False))
            container.close()
            return accelerated
    return container
