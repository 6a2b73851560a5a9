"""Finding a file whose path is spelt otherwise than the disk has it."""

import contextlib
import os
import unicodedata
from pathlib import Path

from segue.media.sequence import first_image, lowest_numbered


def on_disk(path: Path) -> Path:
    """The path itself if it is there, or if nothing is.

    macOS takes é as one character or as two for the same name, so its timelines hold either. Linux and Windows do not.
    """
    if path.is_absolute() and not os.path.lexists(path):
        with contextlib.suppress(OSError, ValueError):
            real = _in_any_form(Path(first_image(str(path))))
            return real if os.path.lexists(real) else lowest_numbered(real) or path
    return path


def _in_any_form(path: Path) -> Path:
    """Each part on its own, since folders that were made on different systems can differ."""
    if str(path).isascii():
        return path
    real = Path(path.anchor)
    for part in path.parts[1:]:
        forms = (real / name for name in (part, *(unicodedata.normalize(form, part) for form in ("NFC", "NFD"))))
        real = next(filter(os.path.lexists, forms), None) or real / _listed_as(real, part)
    return real


def _listed_as(folder: Path, name: str) -> str:
    """HFS+ decomposes some scripts and not others, so a name can be in neither form."""
    composed = unicodedata.normalize("NFC", name)
    return next((one.name for one in folder.iterdir() if unicodedata.normalize("NFC", one.name) == composed), name)
