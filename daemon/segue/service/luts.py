"""Which .cube LUT a clip is offered."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from segue.analysis.grade import FLAT_BESIDE_A_LUT, Lut
from segue.errors import MediaError, unreadable
from segue.media.cube import read_cube
from segue.media.identity import Stamp
from segue.media.scan import may_have_picture


@dataclass(frozen=True)
class Fault:
    """Why a LUT that was meant for a clip is not used."""

    path: Path
    reason: str
    is_own: bool

    def suits(self, flatness: float) -> bool:
        return self.is_own or flatness >= FLAT_BESIDE_A_LUT


@dataclass(frozen=True)
class _Folder:
    own: dict[str, Path]
    """LUTs by the name or stem of the clip that they are named like, in lower case."""
    shared: list[Path]


class LutFinder:
    """For one call, since it lists each folder only once."""

    def __init__(self, bins: Collection[Path]) -> None:
        self._bins = bins
        self._folder = functools.cache(_list)

    def for_copies(self, clips: Iterable[Path]) -> Lut | Fault | None:
        """Copies of a clip share one analysis, so they must agree: a LUT of its own, or else the first by path."""
        offers = filter(None, map(self._for_clip, sorted(clips)))
        return min(offers, key=lambda offer: not offer.is_own, default=None)

    def _for_clip(self, clip: Path) -> Lut | Fault | None:
        own = self._folder(clip.parent).own
        if path := own.get(clip.name.casefold()) or own.get(clip.stem.casefold()):
            return _load(path, is_own=True)
        top = max((depth for depth, folder in enumerate(clip.parents) if folder in self._bins), default=0)
        for folder in clip.parents[: top + 1]:
            match self._folder(folder).shared:
                case [path]:
                    return _load(path, is_own=False)
                case [first, second, *others]:
                    names = f"{first.name}, {second.name}" + f" and {len(others)} more" * bool(others)
                    reason = (
                        f"ambiguous: it has several LUTs ({names}), so its log clips get none. "
                        "Keep one, or name each like its clip"
                    )
                    return Fault(folder, reason.encode(errors="replace").decode(), is_own=False)
        return None


def _list(folder: Path) -> _Folder:
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        return _Folder({}, [])
    luts = [path for path in entries if path.suffix.lower() == ".cube" and not path.is_dir()]
    clips = {name.casefold() for path in entries if may_have_picture(path) for name in (path.name, path.stem)}
    return _Folder(
        {path.stem.casefold(): path for path in luts}, [path for path in luts if path.stem.casefold() not in clips]
    )


def _load(path: Path, is_own: bool) -> Lut | Fault:
    try:
        table = _table(path, Stamp.of(path))
    except OSError as error:
        table = unreadable(error)
    return Lut(table, is_own) if isinstance(table, bytes) else Fault(path, str(table), is_own)


@functools.lru_cache(256)
def _table(path: Path, _: Stamp) -> bytes | MediaError:
    try:
        return read_cube(path)
    except MediaError as error:
        return MediaError(str(error))  # without the traceback, which holds the file's text
