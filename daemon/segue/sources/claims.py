"""Which frames and panes of a video have been accounted for."""

import bisect
from dataclasses import dataclass

from segue.analysis.geometry import Region
from segue.sources.panes import overlap
from segue.sources.trace import Trace


@dataclass(frozen=True)
class Finding:
    trace: Trace
    copies: tuple[Trace, ...]
    """Further places that hold the same pictures."""
    rivals: tuple[Trace, ...]
    """Places with other pictures, which fit about as well."""
    beside: tuple[Region, ...]
    """What else its frame holds, if that is a split screen, largest first."""

    @property
    def pane(self) -> Region:
        return self.trace.placement.pane

    def is_in(self, pane: Region) -> bool:
        return overlap(self.pane, pane) > 0.5


class Claims:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._by_frame: dict[int, list[Finding]] = {}

    def add(self, finding: Finding) -> None:
        bisect.insort(self.findings, finding, key=_start)
        for frame in finding.trace.extent:
            self._by_frame.setdefault(frame, []).append(finding)

    def __contains__(self, frame: int) -> bool:
        return frame in self._by_frame

    def has(self, frame: int, pane: Region) -> bool:
        return any(finding.is_in(pane) for finding in self._by_frame.get(frame, ()))

    def either_side(self, frame: int, pane: Region) -> tuple[Trace | None, Trace | None]:
        place = bisect.bisect(self.findings, frame, key=_start)
        ways = range(place)[::-1], range(place, len(self.findings))
        before, after = (
            next((self.findings[one].trace for one in way if self.findings[one].is_in(pane)), None) for way in ways
        )
        return before, after


def _start(finding: Finding) -> int:
    return finding.trace.extent.start
