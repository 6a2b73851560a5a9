"""A user's own labelled pairs, in a CSV file."""

import os
from pathlib import Path
from typing import NamedTuple

from segue.errors import OutOfRangeError, WrongCallError
from segue.learning.tables import read_table

MOST_PAIRS = 100_000
_LABELS = dict.fromkeys("yes y 1 1.0 true keep match".split(), True)
_LABELS |= dict.fromkeys("no n 0 0.0 false reject".split(), False)


class Listed(NamedTuple):
    place: str
    sides: tuple[tuple[Path, str], ...]
    """Each shot's file, and a time in it, which may be empty."""
    is_match: bool


def read_pair_list(path: Path) -> list[Listed]:
    """Files are named from the list's own folder."""
    listed = []
    for place, row in read_table(path, ("a", "b", "label")):
        if (label := _LABELS.get(row["label"].lower())) is None:
            raise WrongCallError(f"{place} has {row['label'][:20]!r} for a label. Write yes or no.")
        if not (row["a"] and row["b"]) or "\0" in row["a"] + row["b"]:
            raise WrongCallError(f"{place} lacks a file. Name one under a, and one under b.")
        files = (path.parent / os.path.expanduser(row[side]) for side in "ab")  # noqa: PTH111 (as in cli.options)
        listed.append(
            Listed(place, tuple(zip(files, (row.get(f"{side}_at", "") for side in "ab"), strict=True)), label)
        )
        if len(listed) > MOST_PAIRS:
            raise OutOfRangeError(f"{path} has more than {MOST_PAIRS:,} pairs. Train on fewer.")
    return listed
