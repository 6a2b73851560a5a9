"""A checksum at the end of each sheet, timeline and video that Segue writes.

It proves that a file is Segue's own and has not been changed since, and only such a file is ever replaced. It is spelt
in spaces and tabs, which JSON, JPEG and PNG readers all pass over, so a timeline gains nothing but its markers.
"""

import hashlib
import os
import uuid
from pathlib import Path

from segue.errors import SegueError, WrongCallError

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png")
VIDEO_SUFFIX = ".mp4"
_BITS = 256
_SPELLING = bytes.maketrans(b"01", b" \t")
_LARGEST_EXPORT_BYTES = 1 << 30


def sealed(content: bytes) -> bytes:
    digest = int.from_bytes(hashlib.sha256(content).digest())
    return content + f"{digest:0{_BITS}b}".encode().translate(_SPELLING)


def sealed_video(mp4: bytes) -> bytes:
    """An MP4 is all boxes, so its seal goes in one that players skip."""
    return sealed(mp4 + (8 + _BITS).to_bytes(4) + b"free")


def ends_with_seal(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _BITS, 0))
        ending = file.read()
    return len(ending) == _BITS and set(ending) == set(b" \t")


def may_write(path: Path) -> bool:
    if not os.path.lexists(path):
        return True
    if not path.is_file() or path.stat().st_size > _LARGEST_EXPORT_BYTES:
        return False
    content = path.read_bytes()
    return sealed(content[:-_BITS]) == content


def check_free(path: Path) -> None:
    if not path.parent.is_dir():
        raise WrongCallError(f"The folder {path.parent} does not exist. Make it, or choose another.")
    if not may_write(path):
        raise WrongCallError(f"{path} exists, and Segue replaces only its own untouched files. Choose another name.")


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".segue-{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise SegueError(f"{path} could not be written ({error.strerror}). Choose another place.") from error
    finally:
        draft.unlink(missing_ok=True)
