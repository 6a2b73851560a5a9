"""The ground truth of the matching track of the Video Similarity Challenge 2022."""

import csv
import itertools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segue.errors import WrongCallError


class Copy(NamedTuple):
    """A row of the matching track's ground truth. Times are seconds."""

    query_id: str
    ref_id: str
    query_start: float
    query_end: float
    ref_start: float
    ref_end: float

    def cells(self, rows: int) -> list[tuple[int, float]]:
        """Each second whose middle it covers, and that middle's column."""
        covered = range(math.ceil(self.query_start - 0.5), min(math.ceil(self.query_end - 0.5), rows))
        ends = (self.query_start, self.query_end), (self.ref_start, self.ref_end)
        return [(row, float(np.interp(row + 0.5, *ends)) - 0.5) for row in covered]


def read_copies(path: Path) -> list[Copy]:
    """The columns may come in any order, and among others."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for start, delimiter in itertools.product(range(min(len(lines), 10)), ",;\t"):
        rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        names = ["_".join(name.lower().split()) for name in next(rows)]
        if all(names.count(field) == 1 for field in Copy._fields):
            break
    else:
        raise WrongCallError(f"{path} needs one each of the columns {', '.join(Copy._fields)}. Save it as UTF-8 CSV.")
    copies = []
    for row in filter(lambda row: "".join(row).strip(), rows):
        try:
            named = dict(zip(names, map(str.strip, row), strict=False))
            query, reference, *times = (named[field] for field in Copy._fields)
            copy = Copy(
                query, reference, *(float(time if delimiter == "," else time.replace(",", ".")) for time in times)
            )
        except (KeyError, ValueError):
            copy = None
        if not copy or "".join(row[len(names) :]).strip() or not _is_sound(copy):
            raise WrongCallError(
                f"Line {start + rows.line_num} of {path} is {delimiter.join(row)[:80]!r}. "
                "Give two ids and four times in seconds, with no end before its start."
            )
        copies.append(copy)
    if not copies:
        raise WrongCallError(f"{path} lists no copies. Give the matching track's ground truth.")
    return copies


def _is_sound(copy: Copy) -> bool:
    spans = (copy.query_start, copy.query_end), (copy.ref_start, copy.ref_end)
    return bool(copy.query_id and copy.ref_id) and all(0 <= start <= end < math.inf for start, end in spans)
