"""Reading a .cube LUT, in Adobe's dialect or Resolve's.

FFmpeg's reader will not do: it takes no shaper before a 3D table, and passes over input ranges without a word.
"""

import json
import math
import stat
from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates

from segue.arrays import Floats
from segue.errors import MediaError, unreadable

LUT_POINTS = 33
LUT_SHAPE = (LUT_POINTS, LUT_POINTS, LUT_POINTS, 3)
"""Bytes of RGB, by blue, green and red."""
_LARGEST_MEGABYTES = 32
_VIDEO_BLACK, _VIDEO_SPAN = 64 / 1023, 876 / 1023
_NUMBERS_AFTER = {
    "LUT_1D_SIZE": 1,
    "LUT_3D_SIZE": 1,
    "DOMAIN_MIN": 3,
    "DOMAIN_MAX": 3,
    "LUT_1D_INPUT_RANGE": 2,
    "LUT_3D_INPUT_RANGE": 2,
    "LUT_IN_VIDEO_RANGE": 0,
    "LUT_OUT_VIDEO_RANGE": 0,
}

Header = dict[str, list[float]]


def read_cube(path: Path) -> bytes:
    """Whatever tables it has, as one of `LUT_SHAPE`."""
    header, rows = _parse(_text(path))
    curve_points, cube_points = (_points(header, name) for name in ("LUT_1D_SIZE", "LUT_3D_SIZE"))
    if not curve_points and not cube_points:
        raise _refusal("it has no LUT_3D_SIZE or LUT_1D_SIZE line")
    if len(rows) != (expected := curve_points + cube_points**3):
        raise _refusal(f"its size calls for {expected} rows of numbers, and it has {len(rows)}")
    colours: Floats = np.indices(LUT_SHAPE[:3]).reshape(3, -1)[::-1].T / (LUT_POINTS - 1)
    if "LUT_IN_VIDEO_RANGE" in header:
        colours = _VIDEO_BLACK + _VIDEO_SPAN * colours
    if curve_points:
        places = _shares(colours, header, "LUT_1D_INPUT_RANGE") * (curve_points - 1)
        curves = rows[:curve_points].T
        colours = np.stack([np.interp(places[:, one], range(curve_points), curves[one]) for one in range(3)], axis=1)
        header = {name: values for name, values in header.items() if not name.startswith("DOMAIN")}
    if cube_points:
        places = _shares(colours, header, "LUT_3D_INPUT_RANGE") * (cube_points - 1)
        cubes = rows[curve_points:].T.reshape(3, *[cube_points] * 3)
        colours = np.stack([map_coordinates(cube, places.T[::-1], order=1, mode="nearest") for cube in cubes], axis=1)
    if "LUT_OUT_VIDEO_RANGE" in header:
        colours = (colours - _VIDEO_BLACK) / _VIDEO_SPAN
    if np.median(colours) > 2:
        raise _refusal("its values run far above 1, so it does not make a picture for a screen")
    return np.round(255 * colours.clip(0, 1)).astype(np.uint8).tobytes()


def _text(path: Path) -> str:
    try:
        if not stat.S_ISREG((status := path.stat()).st_mode):  # a pipe or a device would never end
            raise _refusal("it is not a file")
        if status.st_size > _LARGEST_MEGABYTES << 20:
            raise MediaError(f"too large: a LUT may take {_LARGEST_MEGABYTES} MB. Export it with 33 or 65 points")
        content = path.read_bytes()
    except OSError as error:
        raise unreadable(error) from error
    return content.decode(json.detect_encoding(content), errors="replace")


def _parse(text: str) -> tuple[Header, Floats]:
    header, values = {}, []
    for number, line in enumerate(text.splitlines(), start=1):
        words = line.partition("#")[0].split()
        if not words or (keyword := words[0].upper()) == "TITLE":
            continue
        if keyword in _NUMBERS_AFTER:
            header[keyword] = _numbers(words[1:], _NUMBERS_AFTER[keyword], number, line)
        else:
            values += _numbers(words, 3, number, line)
    return header, np.reshape(values, (-1, 3))


def _numbers(words: list[str], count: int, line_number: int, line: str) -> list[float]:
    try:
        numbers = [float(word) for word in words]
        if len(numbers) == count and math.isfinite(sum(numbers)):
            return numbers
    except ValueError:
        pass
    raise _refusal(f"line {line_number}, {line.strip()[:40]!a}, is neither a setting nor three numbers like 0.25")


def _points(header: Header, name: str) -> int:
    (points,) = header.get(name, [0.0])
    if name in header and (points < 2 or not points.is_integer()):
        raise _refusal(f"its {name} is {points:g}, and not a whole number from 2 up")
    return int(points)


def _shares(colours: Floats, header: Header, range_name: str) -> Floats:
    domain = [header.get("DOMAIN_MIN", [0.0] * 3), header.get("DOMAIN_MAX", [1.0] * 3)]
    low, high = np.array(header.get(range_name, domain))
    if np.any(high <= low):
        raise _refusal("its input range ends at or below its start")
    return ((colours - low) / (high - low)).clip(0, 1)


def _refusal(cause: str) -> MediaError:
    return MediaError(f"unreadable: {cause}. Export the LUT again as a .cube, or remove it")
