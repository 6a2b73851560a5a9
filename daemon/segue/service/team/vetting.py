"""Checking an array file that this daemon did not make, a chunk at a time, before anything else reads it."""

import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from segue.analysis.grade import lut_digest
from segue.analysis.record import FLOW_SIZE, LUT, PEOPLE_SIZE, SIGNATURE_SIZE, Mark, sample_step
from segue.analysis.sound import BANDS, ROWS_PER_SECOND
from segue.arrays import Array
from segue.library.arrayfile import CHUNK_ROWS, ArrayReader
from segue.library.label import LARGEST_LABEL_BYTES, MEMBER, Label
from segue.media.cube import LUT_SHAPE
from segue.media.info import MediaInfo
from segue.media.probe import MAX_HOURS, MAX_PIXELS, MAX_RATE

_LARGEST_READ_BYTES = 32 << 20
_HEADER_BYTES = 256
_LARGEST_THUMBNAIL_BYTES, _LARGEST_THUMBNAIL_PIXELS = 32 << 10, 1 << 16
_LONGEST_TEXT = 1000
_CHUNK_NAME = re.compile(r"([a-z_]+)/(0|[1-9]\d{0,6})\.npy", re.ASCII)


class UnsoundError(Exception):
    """The message says what is wrong, and quotes nothing from the file."""


def _within(least: float, most: float) -> Callable[[Array], bool]:
    return lambda rows: bool(least <= rows.min() and rows.max() <= most)


def _are_unit_vectors(rows: Array) -> bool:
    return bool(np.allclose(np.linalg.norm(rows.astype(np.float32), axis=1), 1, atol=0.05))


def _are_tones(rows: Array) -> bool:
    _, black, white, decade, _ = rows[0]
    return _within(0, 4)(rows) and black < white and decade > 0.05


def _are_thumbnails(rows: Array) -> bool:
    return all(
        0 < _jpeg_pixels(jpeg) <= _LARGEST_THUMBNAIL_PIXELS
        and cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) is not None
        for jpeg in rows.tolist()
    )


def _jpeg_pixels(jpeg: bytes) -> int:
    """Going by its header, which must be laid out as OpenCV writes one; otherwise 0."""
    place = 2
    while jpeg[place : place + 2] in (b"\xff\xe0", b"\xff\xdb"):
        place += 2 + int.from_bytes(jpeg[place + 2 : place + 4])
    if jpeg[:2] + jpeg[place : place + 2] != b"\xff\xd8\xff\xc0":
        return 0
    return int.from_bytes(jpeg[place + 5 : place + 7]) * int.from_bytes(jpeg[place + 7 : place + 9])


@dataclass(frozen=True)
class Form:
    row_for_each: str
    dtype: type
    shape: tuple[int, ...] = ()
    is_sound: Callable[[Array], bool] = lambda _: True


FORMS = {
    "signatures": Form("frame", np.uint8, SIGNATURE_SIZE[::-1]),
    "marks": Form("frame", np.uint8, (), _within(0, sum(Mark))),
    "shot_starts": Form("shot", np.int32),
    "cameras": Form("step", np.float16, (3, 2), _within(-1e4, 1e4)),
    "flow": Form("step", np.int8, (*FLOW_SIZE[::-1], 2), _within(-127, 127)),
    "flow_known": Form("step", np.bool_),
    "sound": Form("sound", np.uint8, (BANDS,)),
    "tone": Form("file", np.float64, (5,), _are_tones),
    "moment_frames": Form("moment", np.int32),
    "crops": Form("moment", np.float32, (2,), _within(0, 0.49)),
    "thumbnails": Form("moment", np.bytes_, (), _are_thumbnails),
    "colours": Form("moment", np.uint8, (18, 32, 3)),
    "palettes": Form("moment", np.float16, (147,), _within(0, 1)),
    "embeddings": Form("moment", np.float16, (384,), _are_unit_vectors),
    "people": Form("moment", np.uint8, PEOPLE_SIZE[::-1], _within(0, 8)),
    "heads": Form("moment", np.bool_, PEOPLE_SIZE[::-1]),
    "points": Form("moment", np.float16, (3, 17, 3), _within(-16, 16)),
    "layouts": Form("moment", np.int8, (3, 3, 3, 12), _within(-127, 127)),
    "objects": Form("moment", np.bool_, PEOPLE_SIZE[::-1]),
    LUT: Form("lut", np.uint8, LUT_SHAPE),
}


def vet(path: Path, media_id: str, recipes: list[dict[str, str]], report: Callable[[float], None]) -> Label:
    """Its label, if it holds sound arrays of that media whose makers are one of `recipes`."""
    try:
        with _ModestReader(io.FileIO(path)) as file, zipfile.ZipFile(file) as archive:
            label = Label.parse(_inflated(archive, archive.getinfo(MEMBER), LARGEST_LABEL_BYTES))
            _require(label.media_id == media_id, "it is of other media")
            _require(label.makers in recipes, "other models made it")
            _require(_is_possible(label.info), "its rate, length or size is impossible")
            _check_chunks(archive, label, report)
        with ArrayReader(path) as record:
            _check_frames(record, label.info)
            if LUT in label.makers:
                _require(lut_digest(record.rows(LUT).tobytes()) == label.makers[LUT], "its LUT is another")
    except UnsoundError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy have a dozen ways to say it
        raise UnsoundError("it is damaged, or is no array file") from error
    return label


class _ModestReader(io.BufferedReader):
    """zipfile reads a table of contents in one go, whatever size that claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        _require((size or 0) <= _LARGEST_READ_BYTES, "its table of contents is too large")
        return super().read(size)


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise UnsoundError(complaint)


def _inflated(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most_bytes: int) -> bytes:
    # The other methods are inflated without regard to the size that is asked for.
    _require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "it is packed in an unknown way")
    _require(member.file_size <= most_bytes, "a part of it is too large")
    with archive.open(member) as stream:
        return stream.read(most_bytes + 1)


def _is_possible(info: MediaInfo) -> bool:
    clock, texts = info.clock, [one for one in vars(info).values() if isinstance(one, str)]
    return (
        0 < clock.rate <= MAX_RATE
        and 0 < clock.seconds(info.frames) <= MAX_HOURS * 3600
        and 0 <= clock.start_count <= 24 * 3600 * MAX_RATE
        and (not clock.drop_frame or (clock.rate.denominator == 1001 and round(clock.rate) % 30 == 0))
        and min(info.width, info.height) > 0
        and info.width * info.height <= 4 * MAX_PIXELS  # it is counted in square pixels
        and all(len(text) <= _LONGEST_TEXT and text.isprintable() for text in texts)
    )


def _check_chunks(archive: zipfile.ZipFile, label: Label, report: Callable[[float], None]) -> None:
    frames, has_lut = label.info.frames, int(LUT in label.makers)
    steps = (frames - 1) // sample_step(label.info.clock)
    counts = {
        "frame": (frames, frames),
        "step": (steps, steps),
        "shot": (1, frames),
        "moment": (0, steps + 1),
        "sound": (0, (MAX_HOURS * 3600 + 60) * ROWS_PER_SECOND),
        "file": (1, 1),
        "lut": (has_lut, has_lut),
    }
    members = archive.infolist()
    _require(len(set(archive.namelist())) == len(members), "a part of it is there twice")
    rows: Counter[str] = Counter()
    for place, member in enumerate(one for one in members if one.filename != MEMBER):
        named = _CHUNK_NAME.fullmatch(member.filename)
        if not named or named[1] not in FORMS:
            raise UnsoundError("it has a part that is no array of Segue's")
        name, form = named[1], FORMS[named[1]]
        _require(rows[name] == int(named[2]) * CHUNK_ROWS, f"{name} has a gap")
        room = min(counts[form.row_for_each][1] - rows[name], CHUNK_ROWS)
        rows[name] += len(_chunk(archive, member, name, room))
        report(place / len(members))
    counts["moment"] = (rows["moment_frames"], rows["moment_frames"])
    for name, form in FORMS.items():
        least, most = counts[form.row_for_each]
        _require(least <= rows[name] <= most, f"{name} has the wrong length")


def _chunk(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, most_rows: int) -> Array:
    form = FORMS[name]
    item_bytes = np.dtype(form.dtype).itemsize or _LARGEST_THUMBNAIL_BYTES
    stream = io.BytesIO(_inflated(archive, member, _HEADER_BYTES + most_rows * math.prod(form.shape) * item_bytes))
    _require(np.lib.format.read_magic(stream) == (1, 0), f"{name} has an unknown format")
    shape, is_transposed, dtype = np.lib.format.read_array_header_1_0(stream, _HEADER_BYTES)
    _require(dtype.type is form.dtype and dtype.isnative and dtype.itemsize <= item_bytes, f"{name} has the wrong type")
    _require(shape and shape[1:] == form.shape, f"{name} has the wrong shape")
    _require(0 < shape[0] <= most_rows, f"{name} has the wrong length")
    rows = np.frombuffer(stream.read(), dtype).reshape(shape, order="F" if is_transposed else "C")
    is_sound = rows.view(np.uint8).max() <= 1 if dtype == np.bool_ else form.is_sound(rows)
    _require(is_sound, f"{name} has impossible values")
    return rows


def _check_frames(record: ArrayReader, info: MediaInfo) -> None:
    for name in ("shot_starts", "moment_frames"):
        gaps = np.diff(record.rows(name).astype(np.int64), prepend=-1, append=info.frames)
        _require(gaps.min() > 0, f"{name} is out of order, or outside the clip")
    _require(record.rows("shot_starts", 0, 1)[0] == 0, "its first shot starts late")
    _require(not (record.rows("moment_frames") % sample_step(info.clock)).any(), "a moment lies between samples")
