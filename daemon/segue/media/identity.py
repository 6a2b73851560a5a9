"""Knowing a file by its content, and knowing it again cheaply."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_READ_BYTES = 8 << 20
_SAMPLES = 8
_SAMPLE_BYTES = 16 << 10


@dataclass(frozen=True)
class Stamp:
    """Changes when a file is written to, and survives a move."""

    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        # A camera with an unset clock can give a time that does not fit the catalogue's 64 bits.
        return cls(status.st_size, status.st_mtime_ns % 2**63)


def content_id(path: Path, on_progress: Callable[[float], None]) -> str:
    """SHA-256 of every byte: two renders in a fixed-size codec can differ in a single frame and nowhere else."""
    digest, size = hashlib.sha256(), path.stat().st_size
    with path.open("rb") as file:
        while block := file.read(_READ_BYTES):
            digest.update(block)
            on_progress(file.tell() / max(size, file.tell()))
    return digest.hexdigest()


def fingerprint(path: Path, stamp: Stamp) -> str:
    """The stamp and a few samples, which is enough to recognise a moved file without reading it through."""
    digest = hashlib.sha256(f"{stamp.size} {stamp.modified_ns}".encode())
    with path.open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(max(stamp.size - _SAMPLE_BYTES, 0) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()
