"""Whether two machines are looking at the same file, without reading it through."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from segue.media.identity import Stamp, fingerprint
from segue.service.team.layout import short_digest

_SECOND = 10**9
# FAT; HFS+ and many copying tools; exFAT; cloud drives; rsync on macOS; NTFS and SMB; the rest.
_TICKS_NS = (2 * _SECOND, _SECOND, 10**7, 10**6, 10**3, 100, 1)


@dataclass(frozen=True)
class Likeness:
    key: str
    """A digest of its name, size and samples."""
    modified_ns: int
    folder: str
    """A digest of its folder's name."""

    @classmethod
    def of(cls, path: Path, stamp: Stamp) -> "Likeness":
        key = short_digest(f"{_plain(path.name)} {fingerprint(path, Stamp(stamp.size, 0))}")
        return cls(key, stamp.modified_ns, short_digest(_plain(path.parent.name)))

    def resembles(self, other: "Likeness") -> bool:
        """Their times agree as far as the coarser of their file systems could tell."""
        return self.key == other.key and abs(self.modified_ns - other.modified_ns) < self._tick(other)

    def is_surely(self, other: "Likeness") -> bool:
        """Two versions of a render can be copied within a second, so such a time needs the folder to bear it out."""
        return self.resembles(other) and (self._tick(other) < _SECOND or self.folder == other.folder)

    def _tick(self, other: "Likeness") -> int:
        return next(tick for tick in _TICKS_NS if not self.modified_ns % tick or not other.modified_ns % tick)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
