"""Knowing a file or a sequence by its content, and knowing it again cheaply."""

import hashlib
import itertools
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from segue.media.sequence import Sequence

_READ_BYTES = 8 << 20
_SAMPLES = 8
_SAMPLE_BYTES = 16 << 10
_SECOND_NS = 10**9


@dataclass(frozen=True)
class Stamp:
    """Changes when a file is written to, and survives a move."""

    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        images = Sequence.at(path)
        return cls.of_sequence(images) if images else cls.of_status(path.stat())

    @classmethod
    def of_status(cls, status: os.stat_result) -> "Stamp":
        # A camera with an unset clock can give a time that does not fit the catalogue's 64 bits.
        return cls(status.st_size, status.st_mtime_ns % 2**63)

    @classmethod
    def of_sequence(cls, images: Sequence) -> "Stamp":
        """The newest image's second. The fraction is a checksum of all, since one can be put back from a backup."""
        sizes, times = [one.st_size for one in images.statuses], [one.st_mtime_ns for one in images.statuses]
        checksum = zlib.crc32(f"{sizes} {times}".encode())
        return cls(sum(sizes), (max(times) // _SECOND_NS * _SECOND_NS + checksum % _SECOND_NS) % 2**63)


def content_id(path: Path, on_progress: Callable[[float], None]) -> str:
    """SHA-256 of every byte: two renders in a fixed-size codec can differ in a single frame and nowhere else."""
    digest, images = hashlib.sha256(), Sequence.at(path)
    statuses = images.statuses if images else [path.stat()]
    done, size = 0, sum(status.st_size for status in statuses)
    for frame, status in enumerate(statuses):
        if images:  # or it would be the same media as one file that holds them end to end
            digest.update(status.st_size.to_bytes(8))
        with (images.image(frame) if images else path).open("rb") as file:
            while block := file.read(_READ_BYTES):
                digest.update(block)
                done += len(block)
                on_progress(done / max(size, done))
    return digest.hexdigest()


def fingerprint(path: Path, stamp: Stamp) -> str:
    """The stamp and a few samples, which is enough to recognise a moved file without reading it through."""
    digest = hashlib.sha256(f"{stamp.size} {stamp.modified_ns}".encode())
    for file_path, offsets in _samples(path, stamp.size):
        with file_path.open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def has_grown(path: Path, stamp: Stamp, its_fingerprint: str) -> bool:
    """Whether one file is what had that stamp and fingerprint, with more bytes after it."""
    return stamp.size < path.stat().st_size and fingerprint(path, stamp) == its_fingerprint


def is_stretch_of(images: Sequence, start: int, stamp: Stamp) -> bool:
    """Whether the stamp is that of the image at `start` as a still, or of a shorter run from there."""
    totals = itertools.accumulate(images.statuses[frame].st_size for frame in range(start, len(images)))
    count = len(list(itertools.takewhile(lambda total: total <= stamp.size, totals)))
    run = replace(images, statuses=images.statuses[start : start + count])
    its_stamp = Stamp.of_sequence(run) if count > 1 else Stamp.of_status(images.statuses[start])
    return count < len(images) and stamp == its_stamp


def _samples(path: Path, size: int) -> list[tuple[Path, list[int]]]:
    if images := Sequence.at(path):
        return [(images.image(frame), [images.statuses[frame].st_size // 2]) for frame in _spread(len(images) - 1)]
    return [(path, _spread(max(size - _SAMPLE_BYTES, 0)))]


def _spread(last: int) -> list[int]:
    return [last * sample // (_SAMPLES - 1) for sample in range(_SAMPLES)]
