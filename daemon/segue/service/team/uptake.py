"""Taking up an array file that was made elsewhere, or earlier."""

import contextlib
import os
from pathlib import Path

from segue.analysis.grade import Grade, Lut
from segue.analysis.record import PEOPLE_FINDERS, people_finder_of
from segue.library.arrayfile import ArrayReader
from segue.library.label import Label
from segue.service.jobs import Report, makers_with
from segue.service.team.errands import Adopt
from segue.service.team.vetting import UnsoundError, vet

LARGEST_FILE_BYTES = 16 << 30
_COPY_BYTES = 1 << 20


def recipes_for(lut: Lut | None, people: str) -> list[dict[str, str]]:
    """A folder's LUT is used only if the clip turns out to be log."""
    tables = [lut.table, b""] if lut else [b""]
    return [makers_with(table, finder) for finder in ([people] if people else PEOPLE_FINDERS) for table in tables]


def take_up(source: Path, draft: Path, media_id: str, lut: Lut | None, people: str, report: Report) -> Label | None:
    """None if it is sound but was graded otherwise. The copy is what is vetted, as others can change the source."""
    if not source.is_file() or source.stat().st_size > LARGEST_FILE_BYTES:
        raise UnsoundError("it is too large, or is no file")
    copy(source, draft, report)
    label = vet(draft, media_id, recipes_for(lut, people), report)
    with ArrayReader(draft) as record:
        wanted = lut.table if lut and lut.suits(Grade.read(record).flatness) else b""
    return label if label.makers == makers_with(wanted, people_finder_of(label.makers)) else None


def adopt(job: Adopt, report: Report) -> Label | None:
    with contextlib.suppress(UnsoundError, OSError):
        return take_up(job.arrays, job.draft, job.media_id, job.lut, job.people, report)
    return None


def copy(source: Path, target: Path, report: Report) -> None:
    size = source.stat().st_size
    with source.open("rb") as reading, target.open("wb") as writing:
        for start in range(0, size, _COPY_BYTES):
            writing.write(reading.read(_COPY_BYTES))
            report(start / size)
        writing.flush()
        os.fsync(writing.fileno())
