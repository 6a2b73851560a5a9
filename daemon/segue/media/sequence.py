"""Numbered images that are the frames of one clip, which goes by the path of its first.

Names and sizes alone decide what is a clip, so that listing a folder opens nothing.
"""

import itertools
import os
import re
import stat
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

MOST_DIGITS = 9
_FILM_SUFFIXES = "ari|arx|dpx|exr|j2c"
_PHOTO_SUFFIXES = "bmp|dng|jp2|jpe?g|png|tga|tiff?|webp"
_SUFFIX = rf"\.(?:{_FILM_SUFFIXES}|{_PHOTO_SUFFIXES})"
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
_FILM = re.compile(rf"\.(?:{_FILM_SUFFIXES})", _FLAGS)
_NUMBERED = re.compile(rf"(.*\D|)(\d{{1,{MOST_DIGITS}}})({_SUFFIX})", _FLAGS)
_RANGE = re.compile(rf"(.*)\[(\d{{1,{MOST_DIGITS}}})-\d{{1,{MOST_DIGITS}}}\]({_SUFFIX})", _FLAGS)
_PLACEHOLDER = re.compile(rf"(.*[^#]|)(?:%0?\d?d|#{{1,{MOST_DIGITS}}})({_SUFFIX})", _FLAGS)
# What stills cameras and phones call their pictures: IMG_0001.PNG, DSC01234.JPG, _MG_0001.TIF, P1000001.DNG.
_PHOTO = re.compile(r"IMG_.*|(?!\d{4})[A-Z\d_]{4}\d{4}\.(?i:dng|jpe?g|tiff?)", re.ASCII)
_FEWEST_FRAMES = 10
# From one frame to the next a file's size moves by about 1%, and from one photo to the next by about 25%.
_MOST_CHANGE_IN_SIZE = 0.05


@dataclass(frozen=True)
class Numbered:
    """The name of one image."""

    prefix: str
    number: int
    digits: int
    suffix: str

    @classmethod
    def parse(cls, name: str) -> "Numbered | None":
        parts = _NUMBERED.fullmatch(name)
        return cls(parts[1], int(parts[2]), len(parts[2]), parts[3]) if parts else None

    def name(self, later: int = 0) -> str:
        return f"{self.prefix}{self.number + later:0{self.digits}}{self.suffix}"

    def earlier_names(self) -> list[str]:
        """Before 10 comes 09 or 9."""
        spellings = (f"{self.number - 1:0{self.digits}}", f"{self.number - 1:0{self.digits - 1}}")
        may_be_unpadded = self.number == 10 ** (self.digits - 1) > 1
        return [f"{self.prefix}{one}{self.suffix}" for one in spellings[: bool(self.number) + may_be_unpadded]]


@dataclass(frozen=True)
class Sequence:
    folder: Path
    first: Numbered
    statuses: list[os.stat_result]

    @classmethod
    def at(cls, path: Path) -> "Sequence | None":
        """The clip that begins with this image, if any does."""
        return _beginning_with(path.parent, path.name, _Folder(path.parent))

    def __len__(self) -> int:
        return len(self.statuses)

    def image(self, frame: int) -> Path:
        return self.folder / self.first.name(frame)

    @property
    def pattern(self) -> str:
        """As FFmpeg takes it."""
        start = str(self.folder.absolute() / f"{self.first.prefix}_")[:-1]
        return f"{start.replace('%', '%%')}%0{self.first.digits}d{self.first.suffix}"


class _Folder:
    def __init__(self, path: Path) -> None:
        self._start = f"{path}{os.sep}"

    def get(self, name: str) -> os.stat_result | None:
        try:
            status = os.stat(self._start + name)  # noqa: PTH116 (a Path for each image would double the time)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status if stat.S_ISREG(status.st_mode) else None


def sequences_among(folder: Path, files: Mapping[str, os.stat_result]) -> Iterator[Sequence]:
    return filter(None, (_beginning_with(folder, name, files) for name in files))


def first_image(path: str) -> str:
    """`shot.1001.exr` for `shot.[1001-1100].exr`, which is how Resolve spells it. Other paths are left alone."""
    parts = _RANGE.fullmatch(path)
    return "".join(parts.groups()) if parts else path


def first_of_clip(path: Path, frames: int) -> Numbered | None:
    """None unless the media at that path, which may be offline, is a sequence."""
    first = Numbered.parse(path.name) if frames > 1 else None
    if first and first.suffix.lower() in (".png", ".webp") and os.path.lexists(path):  # one file can be an animation
        return first if os.path.lexists(path.with_name(first.name(1))) else None
    return first


def range_name(path: Path, frames: int) -> str:
    """What `first_image` undoes. Empty for media that is no sequence."""
    if not (first := first_of_clip(path, frames)):
        return ""
    numbers = "-".join(f"{first.number + frame:0{first.digits}}" for frame in (0, frames - 1))
    return str(path.with_name(f"{first.prefix}[{numbers}]{first.suffix}"))


def stands_for_many(path: str) -> bool:
    return bool(_RANGE.fullmatch(path) or _PLACEHOLDER.fullmatch(path))


def lowest_numbered(path: Path, files_in: Callable[[Path], Iterable[Path]] = Path.iterdir) -> Path | None:
    """The first image that `shot.%04d.exr` or `shot.####.exr` stands for."""
    if not (parts := _PLACEHOLDER.fullmatch(path.name)):
        return None
    images = filter(None, (Numbered.parse(one.name) for one in files_in(path.parent)))
    fitting = [one for one in images if (one.prefix, one.suffix) == parts.groups()]
    return path.with_name(min(fitting, key=lambda one: one.number).name()) if fitting else None


def start_of_run(image: Path) -> tuple[Path, int]:
    """The first of the unbroken run of images that leads up to this one, and how many earlier it is."""
    name, count, files = image.name, 0, _Folder(image.parent)
    while (numbered := Numbered.parse(name)) and (earlier := list(filter(files.get, numbered.earlier_names()))):
        name, count = earlier[0], count + 1
    return image.parent / name, count


def _beginning_with(folder: Path, name: str, files: Mapping[str, os.stat_result] | _Folder) -> Sequence | None:
    first = Numbered.parse(name)
    if not first or _PHOTO.fullmatch(name) or any(map(files.get, first.earlier_names())):
        return None
    statuses: list[os.stat_result] = []
    while status := files.get(first.name(len(statuses))):
        statuses.append(status)
    is_clip = len(statuses) > 1 if _FILM.fullmatch(first.suffix) else _change_as_frames_do(statuses)
    return Sequence(folder, first, statuses) if is_clip else None


def _change_as_frames_do(statuses: list[os.stat_result]) -> bool:
    sizes = [status.st_size for status in statuses]
    changes = (abs(one - other) / max(one, other, 1) for one, other in itertools.pairwise(sizes))
    return len(sizes) >= _FEWEST_FRAMES and statistics.median(changes) <= _MOST_CHANGE_IN_SIZE
