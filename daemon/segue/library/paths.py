"""Whether a path lies in a folder, and whether its drive is there."""

import errno
import os
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path


def within(tops: Iterable[Path]) -> Callable[[Path | str], bool]:
    """A test of whether a path is one of these or lies under one, in whichever Unicode form."""
    names = {_composed(top).rstrip(os.sep) for top in tops}
    lengths = set(map(len, names))

    def is_within(path: Path | str) -> bool:
        text = _composed(path) + os.sep
        return any(text[length : length + 1] == os.sep and text[:length] in names for length in lengths)

    return is_within


def is_away(path: Path) -> bool:
    """Whether nothing is there, or only the empty folder that a drive was mounted on."""
    try:
        with os.scandir(path) as entries:
            return path.is_absolute() and next(entries, None) is None
    except (NotADirectoryError, ValueError):
        return False
    except OSError as error:
        return path.is_absolute() and error.errno not in (errno.ENAMETOOLONG, errno.ELOOP, errno.EACCES)


def _composed(path: Path | str) -> str:
    return unicodedata.normalize("NFC", str(path))
