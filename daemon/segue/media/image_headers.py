"""The rate and timecode in a DPX or EXR header. FFmpeg passes on only some of them."""

import contextlib
import re
import struct
from fractions import Fraction
from pathlib import Path

from segue.errors import WrongCallError, unreadable
from segue.media.timecode import Clock, float_rate

_USUAL_RATE = Fraction(24)
_HEADER_BYTES = 1 << 16
_DPX_BYTE_ORDERS = {b"SDPX": ">", b"XPDS": "<"}
# SMPTE ST 268: where the pixels start, the film header's rate, and the television header's timecode and rate.
_DPX_FIELDS, _DPX_HEADER_BYTES = "4xI1716xf192xI16xf", 2048
_EXR_SIGNATURE = b"v/1\x01"
_EXR_RATE = re.compile(rb"framesPerSecond\0rational\0\x08\0\0\0(.{8})", re.DOTALL)
_EXR_TIMECODE = re.compile(rb"timeCode\0timecode\0\x08\0\0\0(.{4})", re.DOTALL)
# SMPTE ST 12 packs flags between the digits.
_TIMECODE_DIGITS, _DROP_FRAME_FLAG = 0x3F7F7F3F, 0x40


def clock_of_images(first: Path) -> Clock:
    try:
        with first.open("rb") as file:
            rates, packed = _fields(file.read(_HEADER_BYTES))
    except OSError as error:
        raise unreadable(error) from error
    rate = next((float_rate(one) for one in rates if 1 <= one <= 1000), _USUAL_RATE)
    hours, minutes, seconds, frames = (packed & _TIMECODE_DIGITS).to_bytes(4).hex(" ").split()
    with contextlib.suppress(WrongCallError):  # DPX fills a field that is not in use with ones
        return Clock.starting_at(
            rate, f"{hours}:{minutes}:{seconds}{';' if packed & _DROP_FRAME_FLAG else ':'}{frames}"
        )
    return Clock(rate)


def _fields(header: bytes) -> tuple[list[float], int]:
    if (order := _DPX_BYTE_ORDERS.get(header[:4])) and len(header) >= _DPX_HEADER_BYTES:
        pixels_start, film_rate, packed, video_rate = struct.unpack_from(order + _DPX_FIELDS, header)
        return ([film_rate, video_rate], packed) if pixels_start >= _DPX_HEADER_BYTES else ([], 0)
    if not header.startswith(_EXR_SIGNATURE):
        return [], 0
    ratios = (struct.unpack("<iI", ratio) for ratio in _EXR_RATE.findall(header))
    timecodes = [int.from_bytes(packed, "little") for packed in _EXR_TIMECODE.findall(header)]
    return [frames / seconds for frames, seconds in ratios if seconds], next(iter(timecodes), 0)
