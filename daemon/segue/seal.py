"""A checksum inside each sheet and timeline that Segue writes.

It proves that a file is Segue's own and has not been changed since, and only such a file is ever replaced.
"""

import hashlib
import re
from pathlib import Path

BLANK_SEAL = "segue-seal-" + "0" * 64
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png")
_SEAL = re.compile(rb"segue-seal-[0-9a-f]{64}")
_LARGEST_EXPORT_BYTES = 256 << 20


def sealed(content: bytes) -> bytes:
    """Fill in the seal that `content` carries."""
    blank = _SEAL.sub(BLANK_SEAL.encode(), content)
    return blank.replace(BLANK_SEAL.encode(), f"segue-seal-{hashlib.sha256(blank).hexdigest()}".encode())


def is_untouched_export(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > _LARGEST_EXPORT_BYTES:
        return False
    content = path.read_bytes()
    return _SEAL.search(content) is not None and sealed(content) == content


def ends_with_seal(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(BLANK_SEAL), 0))
        return _SEAL.fullmatch(file.read()) is not None
