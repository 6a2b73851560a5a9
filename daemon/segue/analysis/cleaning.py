"""A sample made ready for the networks."""

from dataclasses import dataclass

from segue.analysis.burn_ins import find_overlays
from segue.analysis.cards import is_card
from segue.analysis.frames import Sample
from segue.analysis.grade import Grade
from segue.analysis.grading import graded
from segue.analysis.painting import painted_out
from segue.arrays import Bytes, Flags


@dataclass(frozen=True)
class Cleaned:
    sample: Sample
    shown: Bytes
    """Graded, and with its burn-ins, as previews show it."""
    rgb: Bytes
    """Graded, and with its burn-ins painted out."""
    hidden: Flags | None
    is_card: bool


def cleaned(sample: Sample, grade: Grade, follows_a_card: bool = False) -> Cleaned:
    shown = graded(sample.rgb, grade)
    overlays = find_overlays(shown)
    rgb = painted_out(shown, overlays.hidden)
    return Cleaned(sample, shown, rgb, overlays.hidden, is_card(rgb, overlays, follows_a_card))
