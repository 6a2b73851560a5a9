"""One kind's part in a search."""

from dataclasses import dataclass, field

from segue.arrays import Array, Floats, Integers
from segue.matching.cue_index import CueIndex
from segue.matching.kind import Cues, Kind, Parts


@dataclass
class Lead:
    kind: Kind
    cues: Cues
    is_flopped: bool
    index: CueIndex
    count: int
    """How many rows to recall."""
    rows: Integers = field(init=False)
    """Those that are good enough to list. The next four go with them."""
    depths: Integers = field(init=False)
    """How far down the recall each was."""
    details: Array = field(init=False)
    parts: Parts = field(init=False)
    worths: Floats = field(init=False)
    is_cut_short: bool = False
    """There are more rows, and it may yet recall them."""
    is_crowded: bool = False
    may_have_more: bool = False
