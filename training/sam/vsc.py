"""A bank from annotated videos, as the Video Similarity Challenge 2022 has them: python -m training.sam.vsc"""

import argparse
import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np

from segue.analysis.geometry import Region
from segue.arrays import Floats
from segue.errors import MediaError, WrongCallError
from segue.sources.panes import part_of
from segue.sources.sam.scanning import EachSecond, footage, panes_of
from training.sam.annotations import Copy, read_copies
from training.sam.bank import EMBEDDING, Bank, Describer, Strip

_BATCH = 64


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
        panes = _described(paths[name], describer)
        of_pane: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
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
