"""Which .cube LUT a clip is offered."""

import functools
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from segue.analysis.grade import Lut, lut_digest
from segue.errors import MediaError, unreadable
from segue.media.cube import read_cube
from segue.media.identity import Stamp
from segue.media.names import may_have_picture

digest_of = functools.lru_cache(16)(lut_digest)


@dataclass(frozen=True)
class Fault:
    """Why a LUT that was meant for a clip is not used."""

    path: Path
    reason: str
    is_own: bool

    def suits(self, flatness: float) -> bool:
        """Whether the LUT would have been used."""
        return Lut(b"", self.is_own).suits(flatness)


@dataclass(frozen=True)
class _Folder:
    own: dict[str, Path]
    """LUTs by the name or stem of the clip that they are named like, in lower case."""
    shared: list[Path]


class LutFinder:
    """For one call, since it lists each folder only once."""

    def __init__(self, bins: Collection[Path]) -> None:
        self._bins = bins
        self._folder, self._load = functools.cache(_list), functools.cache(_load)
        self._for_clip, self._for_folder = functools.cache(self._find), functools.cache(self._find_shared)

    def for_copies(self, clips: Iterable[Path]) -> Lut | Fault | None:
        """Copies of a clip share one analysis, so they must agree."""
        return next(map(self._for_clip, self.by_claim(clips)), None)

    def by_claim(self, clips: Iterable[Path]) -> list[Path]:
        """Those that are offered one: first by a LUT of their own, and then by path."""
        offers = {clip: offer for clip in clips if (offer := self._for_clip(clip))}
        return sorted(offers, key=lambda clip: (not offers[clip].is_own, clip.parts))

    def _find(self, clip: Path) -> Lut | Fault | None:
        own = self._folder(folder := clip.parent).own
        if own and (path := own.get(clip.name.casefold()) or own.get(clip.stem.casefold())):
            return self._load(path, is_own=True)
        return self._for_folder(folder)

    def _find_shared(self, lowest: Path) -> Lut | Fault | None:
        folders = [lowest, *lowest.parents]
        top = max((depth for depth, folder in enumerate(folders) if folder in self._bins), default=0)
        for folder in folders[: top + 1]:
            match self._folder(folder).shared:
                case [path]:
                    return self._load(path, is_own=False)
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
        names = [name for name in os.listdir(folder) if not name.startswith(".")]  # noqa: PTH208 (Paths are slow)
    except OSError:
        return _Folder({}, [])
    luts = [folder / name for name in sorted(names) if name.lower().endswith(".cube") and not (folder / name).is_dir()]
    pictures = filter(may_have_picture, map(PurePath, names if luts else ()))
    clips = {name.casefold() for path in pictures for name in (path.name, path.stem)}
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
