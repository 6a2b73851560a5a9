"""What a kind of match must provide."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum

import numpy as np

from segue.analysis.record import Record
from segue.arrays import Array, Floats, Integers
from segue.matching.clip import Clip


class Side(Enum):
    OUTGOING = "outgoing"
    INCOMING = "incoming"

    @property
    def other(self) -> "Side":
        return Side.INCOMING if self is Side.OUTGOING else Side.OUTGOING


@dataclass(frozen=True)
class Cues:
    """What a kind sees at some frames. Frames where it sees nothing are left out."""

    positions: Integers
    """Which of the frames asked for are here."""
    vectors: Floats
    """Short and of unit length, for recall."""
    details: list[Array]
    """For the true score."""

    @classmethod
    def none(cls) -> "Cues":
        return cls(np.empty(0, np.intp), np.empty((0, 0), np.float32), [])


@dataclass(frozen=True)
class Playback:
    """How a timeline plays the query's clip."""

    speed: float = 1.0
    is_flopped: bool = False


class Kind(ABC):
    name: str
    dimensions: int
    good_score: float
    """Matches under this are weak, and are listed only on request."""
    needs_time: bool = False
    """It sees nothing in a still."""
    nothing_here: str
    """Why a frame without a cue has no matches."""

    @abstractmethod
    def cues(self, clip: Clip, record: Record, frames: Integers, side: Side) -> Cues:
        """`frames` ascend. Each is the last before a cut when outgoing, and the first after one when incoming."""

    @abstractmethod
    def parts(self, outgoing: Array, incoming: Array) -> dict[str, float]:
        """Named factors from 0 to 1, whose product is the score."""

    @abstractmethod
    def why(self, outgoing: Array, incoming: Array) -> str:
        """The match in an editor's words."""

    @abstractmethod
    def sketch(self, detail: Array) -> Array:
        """What to draw on a contact sheet: a map of labels to outline, or a field of arrows."""

    def query_cues(self, clip: Clip, record: Record, frame: int, side: Side, playback: Playback) -> Cues:
        """A kind that looks at one frame can pass over the playback: a flopped clip is given to it as a still."""
        return self.cues(clip, record, np.array([frame]), side)

    def score(self, outgoing: Array, incoming: Array) -> float:
        return math.prod(self.parts(outgoing, incoming).values())


def unit_rows(rows: Array) -> Floats:
    floats = rows.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), np.float32(1e-9))
