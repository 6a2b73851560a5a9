"""Saving sheets, timelines, reports and videos, whole or not at all, and never over anything of the user's."""

from dataclasses import dataclass
from pathlib import Path

from segue.errors import WrongCallError
from segue.seal import IMAGE_SUFFIXES, VIDEO_SUFFIX, check_free, write_whole
from segue.v1 import segue_pb2 as api

_SUFFIXES = {"otio": (".otio",), "sheet": IMAGE_SUFFIXES, "preview": (VIDEO_SUFFIX,), "csv": (".csv",)}


@dataclass(frozen=True)
class Destinations:
    otio: Path | None
    sheet: Path | None = None
    preview: Path | None = None
    csv: Path | None = None

    def check(self) -> None:
        """Call this before the search, so that a slip does not cost the wait."""
        for name, suffixes in _SUFFIXES.items():
            if (path := getattr(self, name)) is not None:
                check_free(path)
                if path.suffix.lower() not in suffixes:
                    raise WrongCallError(f"{path} needs a name that ends in {' or '.join(suffixes)}.")

    @property
    def sheet_format(self) -> api.SheetFormat:
        if self.sheet is None:
            return api.SHEET_FORMAT_UNSPECIFIED
        return api.SHEET_FORMAT_PNG if self.sheet.suffix.lower() == ".png" else api.SHEET_FORMAT_JPEG

    def save(self, exports: api.Exports) -> list[str]:
        """A line for each file that was asked for, saying what became of it."""
        lines = []
        for path, content in ((getattr(self, name), getattr(exports, name)) for name in _SUFFIXES):
            if path is not None and content:
                _write(path, content)
                lines.append(f"Wrote {path}")
            elif path is not None:
                lines.append(f"Nothing to put in {path}" + (", which is from an earlier search" * path.exists()))
        return lines


def _write(path: Path, content: bytes) -> None:
    check_free(path)
    write_whole(path, content)
