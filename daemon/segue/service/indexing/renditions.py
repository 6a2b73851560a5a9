"""Whether two files may be an original and its proxy, going by their names and headers."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from segue.media.info import Claims, MediaInfo
from segue.media.timecode import Clock

# Premiere's and Resolve's, Canon's and RED's, and Sony's after a clip's number.
_PROXY_ENDING = re.compile(r"([ _.-]+(proxy|prx|p)|(?<=\d{4})s\d\d)$")
_PROXY_FOLDER = re.compile(r"(?<![a-z])prox(y|ies)|^sub$", re.IGNORECASE)
_RED_PART = re.compile(r"(?<=^[a-z]\d{3}_[a-z]\d{3}_\w{6})_\d{3}$")
_REEL_AND_CLIP = re.compile(r"[a-z]_?\d{3,4}\w*[a-z]\d{3}")
_BARE_COUNTER = re.compile(r"\D{0,5}\d{1,5}")


@dataclass(frozen=True)
class Rendition:
    path: Path
    size: int
    clock: Clock | None
    frames: int
    pixels: int
    reel: str

    @classmethod
    def of(cls, path: Path, size: int, facts: Claims | MediaInfo, reel: str) -> Self:
        return cls(path, size, facts.clock, facts.frames, facts.width * facts.height, reel)

    @property
    def start(self) -> int:
        """0 if it has no timecode."""
        return self.clock.start_count if self.clock else 0

    @property
    def keys(self) -> set[tuple[str, int]]:
        """Its name, and its reel with its timecode. A proxy's reel is often its original's name."""
        name = clip_name(self.path)
        return {(name, 0), *((reel, self.start) for reel in (name, _folded(self.reel)) if reel)}

    @property
    def is_called_a_proxy(self) -> bool:
        folders = self.path.parent.parts[-3:]
        return bool(_PROXY_ENDING.search(_folded(self.path.stem)) or any(map(_PROXY_FOLDER.search, folders)))

    def outranks(self, other: "Rendition") -> bool:
        """Whether it is the original, of the two."""
        return (self.pixels, not self.is_called_a_proxy) > (other.pixels, not other.is_called_a_proxy)


def clip_name(path: Path) -> str:
    return _RED_PART.sub("", _PROXY_ENDING.sub("", _folded(path.stem)))


def have_the_same_frames(one: Rendition, other: Rendition) -> bool:
    """As far as is known. A proxy at half the rate, or with handles, has other frame numbers, and is its own media."""
    if not (one.clock and other.clock):
        return max(one.frames, other.frames) > 1
    return one.clock.rate == other.clock.rate and one.frames == other.frames > 1


def may_be_twins(one: Rendition, other: Rendition) -> bool:
    """Their pictures must bear it out. Two renders of one size may differ in a frame, so one must be the lesser."""
    return _agree(one, other) and one.size != other.size and (one.outranks(other) or other.outranks(one))


def is_proxy_of_raw(proxy: Rendition, raw: Rendition) -> bool:
    """There are no pictures to compare, so a name such as C0001, which every card has, is not enough."""
    if not _agree(proxy, raw):
        return False
    if proxy.start and raw.start:
        return True
    name, folder = clip_name(raw.path), proxy.path.parent
    is_beside = raw.path.parent in (folder, folder.parent if _PROXY_FOLDER.search(folder.name) else None)
    return (
        is_beside or bool(_REEL_AND_CLIP.match(name)) or (proxy.is_called_a_proxy and not _BARE_COUNTER.fullmatch(name))
    )


def _agree(one: Rendition, other: Rendition) -> bool:
    timecodes_differ = one.start and other.start and one.start != other.start
    return bool(one.keys & other.keys) and not timecodes_differ and have_the_same_frames(one, other)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()
