"""A bank from annotated videos, as the Video Similarity Challenge 2022 has them: python -m training.sam.vsc"""

import argparse
import csv
import itertools
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segue.analysis.geometry import Region
from segue.arrays import Floats
from segue.errors import MediaError, WrongCallError
from segue.sources.panes import part_of
from segue.sources.sam.scanning import EachSecond, footage, panes_of
from training.sam.bank import EMBEDDING, Bank, Describer, Strip

_BATCH = 64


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
            copy = Copy(query, reference, *(float(time.replace(",", ".")) for time in times))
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


def annotated_bank(videos: Path, copies: list[Copy], describer: Describer) -> Bank:
    """Each id names a file, such as Q100001.mp4, anywhere in the folder."""
    paths = {path.stem: path for path in sorted(videos.rglob("*")) if path.is_file()}
    if absent := sorted({name for copy in copies for name in copy[:2]} - paths.keys()):
        raise WrongCallError(f"{videos} has no video named {absent[0]}. Give the folder with queries and references.")
    numbers = {name: number for number, name in enumerate(sorted({copy.ref_id for copy in copies}))}
    references = [_described(paths[name], describer, [Region()])[0] for name in numbers]
    of_query = defaultdict(list)
    for copy in copies:
        of_query[copy.query_id].append(copy)
    strips = []
    for name, own in of_query.items():
        panes, of_pane = _described(paths[name], describer), defaultdict(list)
        for copy in own:
            number = numbers[copy.ref_id]
            best = (panes[..., EMBEDDING] @ references[number][:, EMBEDDING].T).max(axis=(1, 2)).argmax()
            of_pane[best] += [(row, number, column) for row, column in copy.cells(panes.shape[1])]
        strips += [Strip(panes[pane], np.reshape(cells, (-1, 3))) for pane, cells in of_pane.items()]
    return Bank(references, strips)


def _described(path: Path, describer: Describer, panes: list[Region] | None = None) -> Floats:
    """By pane and second."""
    try:
        panes, pictures, parts = panes or panes_of(EachSecond(path)), iter(EachSecond(path)), []
        while batch := list(itertools.islice(pictures, _BATCH)):
            parts.append([describer([footage(part_of(rgb, pane)) for rgb in batch]) for pane in panes])
    except MediaError as error:
        raise WrongCallError(f"{path}: {error}") from error
    return np.concatenate(parts, axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder with the queries and the references")
    parser.add_argument("annotations", type=Path, help="the matching track's ground truth, as CSV")
    parser.add_argument("bank", type=Path, help="the .npz file to write")
    options = parser.parse_args()
    try:
        annotated_bank(options.videos, read_copies(options.annotations), Describer()).save(options.bank)
    except (WrongCallError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
