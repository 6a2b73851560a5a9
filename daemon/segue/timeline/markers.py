"""What Segue's markers say, and how they are known again."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import opentimelineio as otio

from segue.media.info import MediaInfo

_APPROXIMATE = " (approximate)"


class Role(StrEnum):
    MARK = "mark"
    """Suggestions, which the next run replaces."""
    KEEP = "keep"
    """The editor's choices, which add up."""
    CONFORM = "conform"
    """What to check in a timeline that has been rebuilt from its sources."""

    @property
    def tag(self) -> str:
        """A line of the note. It is all that survives a trip through an NLE."""
        return f"[Segue {self}]"


@dataclass(frozen=True)
class CutSide:
    path: Path
    info: MediaInfo
    frame: int
    """The last frame before the cut, or the first after it."""
    shot: range
    title: str = ""
    """Its label, if its file and timecode would not do."""

    @property
    def label(self) -> str:
        return self.title or f"{self.path.name} {self.info.clock.timecode(self.frame)}"


@dataclass(frozen=True)
class Cut:
    outgoing: CutSide
    incoming: CutSide
    kind: str
    score: float
    why: str
    is_into: bool = False
    """The outgoing side was found for the incoming one."""

    @property
    def asked(self) -> CutSide:
        return self.incoming if self.is_into else self.outgoing

    @property
    def found(self) -> CutSide:
        return self.outgoing if self.is_into else self.incoming


@dataclass(frozen=True)
class Note:
    name: str
    lines: list[str]
    role: Role

    def marker(
        self, start: float, rate: float, frames: int = 1, colour: str = "", **details: Any
    ) -> otio.schema.Marker:
        """At `start` in its owner's time."""
        comment = "\n".join([*(" ".join(line.splitlines()) for line in self.lines), self.role.tag])
        marked = otio.opentime.TimeRange(*(otio.opentime.RationalTime(value, rate) for value in (start, frames)))
        colour = colour or (otio.schema.MarkerColor.PURPLE if self.role is Role.MARK else otio.schema.MarkerColor.GREEN)
        metadata = {"Resolve_OTIO": {"Keywords": [], "Note": comment}, "segue": {"role": str(self.role), **details}}
        return otio.schema.Marker(self.name, marked, colour, metadata, comment)


def query_note(cuts: Sequence[Cut], role: Role, is_approximate: bool = False) -> Note:
    """One for them all, because Resolve allows only one marker on a frame."""
    heading = f"{'Into' if cuts[0].is_into else 'From'} {cuts[0].asked.label}{_APPROXIMATE * is_approximate}"
    if role is Role.KEEP:
        return Note(
            f"Segue: cut {'from' if cuts[0].is_into else 'to'}",
            [heading, *(f"{'Cut from ' * cut.is_into}{_line(cut.found, cut)}" for cut in cuts)],
            role,
        )
    kind = f"{cuts[0].kind} " * all(cut.kind == cuts[0].kind for cut in cuts)
    name = f"Segue: {len(cuts)} {kind}match{'es' if len(cuts) > 1 else ''}"
    return Note(name, [heading, *(f"{rank}. {_line(cut.found, cut)}" for rank, cut in enumerate(cuts, 1))], role)


def match_note(cut: Cut, is_approximate: bool = False) -> Note:
    line = f"Cuts {'into' if cut.is_into else 'from'} {_line(cut.asked, cut, _APPROXIMATE * is_approximate)}"
    return Note(f"Segue: {cut.kind} match", [line], Role.KEEP)


def has_role(marker: otio.schema.Marker, role: Role) -> bool:
    elsewhere = (
        marker.metadata.get(host, {}).get(key) for host, key in (("Resolve_OTIO", "Note"), ("fcp_xml", "comment"))
    )
    return any(role.tag in str(note).splitlines() for note in (marker.comment, *elsewhere))


def _line(other: CutSide, cut: Cut, caveat: str = "") -> str:
    return f"{other.label}{caveat} ({cut.kind} {cut.score:.2f}): {cut.why}"
