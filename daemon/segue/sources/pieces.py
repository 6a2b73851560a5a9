"""Findings cut together: merged where they are one, and ended where the next begins."""

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from segue.analysis.geometry import Region
from segue.sources.claims import Finding
from segue.sources.ends import End, end_of
from segue.sources.joins import Join, join
from segue.sources.merging import merged
from segue.sources.panes import area

_MOST_AT_ONCE = 32


@dataclass(frozen=True)
class Piece:
    finding: Finding
    frames: range
    has_sure_ends: bool
    dissolve_frames: int

    @property
    def pane(self) -> Region:
        return self.finding.pane


def pieces_of(findings: list[Finding], frames: range) -> list[Piece]:
    """Both by their starts. Pieces that share a pane never overlap."""
    pieces: list[Piece] = []
    for finding, head, tail, dissolve_frames in _joined(_merged(_uncovered(_merged(findings)))):
        taken = [one.frames.stop for one in pieces[-_MOST_AT_ONCE:] if finding.is_in(one.pane)]
        own = range(max([head.frame, frames.start, *taken]), min(tail.frame, frames.stop))
        if len(own) > 1:
            is_sure = head.is_sure and tail.is_sure and own.start == head.frame
            pieces.append(Piece(finding, own, is_sure, dissolve_frames))
    return pieces


def _uncovered(findings: list[Finding]) -> Iterator[Finding]:
    """Without any that a far better fit has grown over since."""
    for place, finding in enumerate(findings):
        own, near = finding.trace, findings[max(place - _MOST_AT_ONCE, 0) : place + _MOST_AT_ONCE]
        better = [one.trace for one in near if one.is_in(finding.pane) and _outdoes(one, finding)]
        if np.mean([any(frame in one.extent for one in better) for frame in own.core.tolist()]) < 0.8:
            yield finding


def _outdoes(one: Finding, other: Finding) -> bool:
    """A corner of a picture fits more closely than the whole, and says less."""
    growth = area(one.trace.placement.shown()) / area(other.trace.placement.shown())
    if one.trace.media_id == other.trace.media_id and not 1 / 2 < growth < 2:
        return growth > 1
    return 2 * one.trace.verdict.misfit < other.trace.verdict.misfit


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in findings:
        place = next((place for place in range(len(kept))[::-1] if kept[place].is_in(finding.pane)), None)
        if place is not None and (whole := merged(kept[place].trace, finding.trace)):
            longer = max(kept[place], finding, key=lambda one: len(one.trace.extent))
            shorter = finding if longer is kept[place] else kept[place]
            copies = tuple(
                one for one in longer.copies if any(one.media_id == other.media_id for other in shorter.copies)
            )
            kept[place] = dataclasses.replace(longer, trace=whole, copies=copies)
        else:
            kept.append(finding)
    return kept


def _joined(findings: list[Finding]) -> Iterator[tuple[Finding, End, End, int]]:
    """Each with its head, its tail, and the length of any dissolve into it."""
    tails: dict[int, End] = {}
    heads: dict[int, Join] = {}
    for number, finding in enumerate(findings):
        for before in range(max(number - _MOST_AT_ONCE, 0), number):
            is_open = before not in tails or tails[before].frame > finding.trace.extent.start
            if is_open and findings[before].is_in(finding.pane):
                heads[number] = join(findings[before].trace, finding.trace)
                tails[before] = heads[number].outgoing
    for number, finding in enumerate(findings):
        into, tail = heads.get(number), tails.get(number) or end_of(finding.trace, +1)
        yield (
            finding,
            into.incoming if into else end_of(finding.trace, -1),
            tail,
            into.dissolve_frames if into else 0,
        )
