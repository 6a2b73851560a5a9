"""One kind's part in a search."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from segue.arrays import Array, Floats, Integers
from segue.matching.cue_index import CueIndex
from segue.matching.kind import Cues, Kind, Parts


class Candidates(NamedTuple):
    """Some rows of an index that are good enough to list."""

    rows: Integers
    depths: Integers
    """How far down the recall each was."""
    details: Array
    parts: Parts
    worths: Floats


@dataclass
class Lead:
    kind: Kind
    cues: Cues
    is_flopped: bool
    index: CueIndex
    count: int
    """How many rows to recall."""
    recalled: Integers = field(default_factory=lambda: np.empty(0, np.intp))
    batches: list[Candidates] = field(default_factory=list)
    is_cut_short: bool = False
    """There are more rows, and it may yet recall them."""
    is_crowded: bool = False
    may_have_more: bool = False


class Choice(NamedTuple):
    lead: Lead
    batch: Candidates
    place: int

    @property
    def row(self) -> int:
        return int(self.batch.rows[self.place])
