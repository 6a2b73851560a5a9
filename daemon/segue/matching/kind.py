"""What a kind of match must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from segue.arrays import Array, Flags, Floats, Integers
from segue.matching.chart import Chart
from segue.matching.clip import Side
from segue.matching.reel import Reel

Parts = dict[str, Floats]


@dataclass(frozen=True)
class Cues:
    """What a kind sees at some frames. Frames where it sees nothing are left out."""

    positions: Integers
    """Which of the frames asked for are here."""
    details: Array
    """A row of the kind's `detail` type each."""

    def __len__(self) -> int:
        return len(self.positions)


class Kind(ABC):
    name: str
    detail: np.dtype[np.void]
    strictness: float
    """The power that its parts are raised to, so that a score is as rare in one kind as in another."""
    needs_time: bool = True
    """It sees nothing in a still. If not, it sees the same on either side of a cut."""
    is_picture: bool = True
    suits_a_region: bool = True
    """If not, `auto` leaves it out of a search on one."""
    within_one_file: float = 1
    """The most that a match from the query's own file is worth."""
    nothing_here: str
    """Why a frame without a cue has no matches."""

    @abstractmethod
    def cue_frames(self, reel: Reel) -> dict[Side, Integers]:
        """The frames that a search should consider on each side of a cut, in ascending order."""

    @abstractmethod
    def cues(self, reel: Reel, frames: Integers, side: Side) -> Cues:
        """`frames` ascend, there is at least one, and each lies in a shot that has a moment.

        Each is the last before a cut when outgoing, and the first after one when incoming.
        """

    @abstractmethod
    def parts(self, query: Array, others: Array) -> Parts:
        """Named factors from 0 to 1 for each of `others`. `query` has one detail, or one for each of them.

        The two are from opposite sides of the cut, and the query may be either.
        """

    @abstractmethod
    def chart(self, details: Array) -> Chart:
        """As like `parts` as a distance can be, since only the nearest cues are scored. There is at least one."""

    @abstractmethod
    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        """The match between one detail and another, in an editor's words. `parts` are not calibrated."""

    def breadth(self, query: Array) -> int:
        """How many times the usual number of cues to recall, where its chart is less like its parts."""
        return 1

    def sketch(self, detail: Array) -> Array | None:
        """What to draw on a contact sheet: a map of labels to outline, or a field of arrows."""
        return None

    def calibrated_parts(self, query: Array, others: Array) -> Parts:
        return {name: part.clip(0, 1) ** self.strictness for name, part in self.parts(query, others).items()}

    def no_cues(self) -> Cues:
        return Cues(np.empty(0, np.intp), np.empty(0, self.detail))

    def cues_where(self, seen: Flags, **fields: Array) -> Cues:
        """From the fields of a detail for every frame, seen or not."""
        details = np.zeros(int(seen.sum()), self.detail)
        for name, rows in fields.items():
            details[name] = rows[seen]
        return Cues(np.flatnonzero(seen), details)


def product(parts: Parts) -> Floats:
    return np.prod(np.broadcast_arrays(*parts.values()), axis=0)


def parts_where(parts: Parts, wanted: Flags) -> Parts:
    return {name: np.broadcast_to(part, len(wanted))[wanted] for name, part in parts.items()}


def nearness(distance: Array, tolerance: Array | float) -> Floats:
    """1 at no distance, and a half at the tolerance."""
    return 1 / (1 + np.square(distance.astype(np.float32) / tolerance))


def ratio(first: Array, second: Array) -> Floats:
    """The lesser over the greater."""
    return np.minimum(first, second).astype(np.float32) / np.maximum(np.maximum(first, second), np.float32(1e-6))


def at_least(floor: Array | float, share: Array) -> Floats:
    """A part that may cost a match only so much."""
    return floor + (1 - floor) * share
