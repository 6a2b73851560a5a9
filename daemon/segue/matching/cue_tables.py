"""Every cue of a clip, as the rows of a table for each kind. Those that follow time have one for each side of a cut."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segue.analysis.record import UNSETTLED
from segue.arrays import Array, Integers
from segue.matching.clip import Side
from segue.matching.kind import Kind
from segue.matching.kinds import KINDS
from segue.matching.reel import Reel

SIDE_BITS = {Side.OUTGOING: 1, Side.INCOMING: 2}
_FRAMES_AT_ONCE = 256


@dataclass(frozen=True)
class Table:
    number: int
    kind: Kind
    sides: tuple[Side, ...]

    @functools.cached_property
    def width(self) -> int:
        return self.kind.chart(np.ones(1, self.kind.detail)).codes().shape[1]

    @functools.cached_property
    def row(self) -> np.dtype[np.void]:
        """What recall needs of a cue. `moment` is the nearest of its clip's, and `cell` is for a `CueIndex` to say."""
        places = [("frame", np.int32), ("moment", np.int32), ("sides", np.uint8)]
        return np.dtype([*places, ("cell", np.uint16), ("code", np.int8, self.width)])


def _tables() -> Iterator[tuple[Kind, tuple[Side, ...]]]:
    for kind in KINDS.values():
        yield from ((kind, (side,)) for side in Side) if kind.needs_time else [(kind, tuple(Side))]


TABLES = tuple(Table(number, *one) for number, one in enumerate(_tables()))


def table_of(kind: Kind, side: Side) -> Table:
    return next(table for table in TABLES if table.kind is kind and side in table.sides)


def worked_out(reel: Reel) -> Iterator[tuple[Array, Array]]:
    """Each table's rows and details."""
    for kind in KINDS.values():
        frames = {side: usable_frames(reel, some, side) for side, some in kind.cue_frames(reel).items()}
        yield from (_cues(table, reel, frames) for table in TABLES if table.kind is kind)


def usable_frames(reel: Reel, frames: Integers, side: Side) -> Integers:
    """Of ascending frames, those that can be cut to, or from."""
    if not len(frames):
        return frames
    marks = reel.record.rows("marks", int(frames[0]), int(frames[-1]) + 1)[frames - frames[0]]
    has_moment = reel.clip.moments_near(frames) >= 0
    return frames[has_moment & (marks & UNSETTLED.value == 0) & reel.clip.leaves_no_flash(frames, side)]


def _cues(table: Table, reel: Reel, usable: dict[Side, Integers]) -> tuple[Array, Array]:
    runs = list(_in_runs(np.unique(np.concatenate([usable[side] for side in table.sides])), reel))
    found = [table.kind.no_cues(), *(table.kind.cues(reel, run, table.sides[0]) for run in runs)]
    rows = np.zeros(sum(map(len, found)), table.row)
    if len(rows):
        rows["frame"] = np.concatenate([run[cues.positions] for run, cues in zip(runs, found[1:], strict=True)])
        rows["moment"] = reel.clip.moments_near(rows["frame"])
        rows["sides"] = sum(SIDE_BITS[side] * np.isin(rows["frame"], usable[side]) for side in table.sides)
        rows["code"] = np.concatenate([table.kind.chart(cues.details).codes() for cues in found if cues])
    return rows, np.concatenate([cues.details for cues in found])


def _in_runs(frames: Integers, reel: Reel) -> Iterator[Integers]:
    """A kind reads all that lies between the frames that it is given, so they must be few and near each other."""
    start, span = 0, reel.clip.media.info.clock.frames_in(_FRAMES_AT_ONCE)
    while start < len(frames):
        stop = min(start + _FRAMES_AT_ONCE, int(np.searchsorted(frames, frames[start] + span)))
        yield frames[start:stop]
        start = stop
