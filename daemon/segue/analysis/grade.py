"""How one file's pictures are brought to normal contrast: not at all, by an estimated tone curve, or by a LUT."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from segue.analysis.record import LUT, Record
from segue.arrays import Array
from segue.media.cube import LUT_SHAPE

FLAT = 0.8
# A LUT in the folder is itself a sign that the footage is log.
FLAT_BESIDE_A_LUT = 0.3


class Tone(NamedTuple):
    """A log curve, in signal levels from 0 to 1."""

    black: float
    white: float
    decade: float
    """How far the signal rises with ten times the light."""
    saturation: float
    """The gain that restores the colours."""


_NO_TONE = Tone(0.0, 1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Lut:
    table: bytes
    """Of `LUT_SHAPE`."""
    is_own: bool
    """It is named like the clip, and not just found in its folder."""

    def suits(self, flatness: float) -> bool:
        return self.is_own or flatness >= FLAT_BESIDE_A_LUT


@dataclass(frozen=True)
class Grade:
    flatness: float = 0.0
    """The chance that the file is log."""
    tone: Tone = _NO_TONE
    lut: bytes = b""

    @classmethod
    def read(cls, record: Record) -> Self:
        if not len(tones := record.rows("tone")):
            return cls()
        flatness, *tone = tones[0].tolist()
        return cls(flatness, Tone(*tone), record.rows(LUT).tobytes())

    def rows(self) -> dict[str, Array]:
        return {
            "tone": np.array([(self.flatness, *self.tone)], np.float64),
            LUT: np.frombuffer(self.lut, np.uint8).reshape(-1, *LUT_SHAPE),
        }

    @property
    def changes_pictures(self) -> bool:
        return bool(self.lut) or self.flatness >= FLAT


def lut_digest(table: bytes) -> str:
    return hashlib.sha256(table).hexdigest()
