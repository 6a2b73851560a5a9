"""The paper's pipeline, stage by stage. torch and timm are imported only once it runs."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from segue.analysis.record import MAKERS
from segue.arrays import Floats
from segue.media.info import MediaInfo
from segue.sources.methods import Report
from segue.sources.sam.events import events_of, span_of
from segue.sources.sam.grid import Scan
from segue.sources.sam.lines import Cells, Line, find_lines
from segue.sources.sam.recall import LEAST_SIMILARITY, Window, recall
from segue.sources.spans import Event, Source, Span

if TYPE_CHECKING:
    from segue.analysis.networks import Networks
    from segue.sources.sam.networks import Reader

LEAST_CHANCE = 0.1


class Sam:
    """The switches are for measuring what each network adds. Without HRNet, the similarities are the heat."""

    maker: ClassVar[str] = f"sam-1+{MAKERS['embeddings']}"

    def __init__(self, uses_filter: bool = True, uses_hrnet: bool = True) -> None:
        self._uses_filter, self._uses_hrnet = uses_filter, uses_hrnet

    def scan(self, video: Path, frames: range | None, scan: Path, networks: "Networks", report: Report) -> MediaInfo:
        from segue.sources.sam.scanning import write_scan

        return write_scan(video, frames, scan, networks, report)

    def trace(self, scan: Path, info: MediaInfo, sources: list[Source], cache: Path, report: Report) -> list[Event]:
        return events_of(self.spans(scan, info, sources, report), Scan.read(scan).frames)

    def spans(self, scan: Path, info: MediaInfo, sources: list[Source], report: Report = lambda _: None) -> list[Span]:
        """All that the three settings find, best first. They overlap."""
        scanned, spans = Scan.read(scan), []
        numbers = {source.media_id: number for number, source in enumerate(sources, 1)}
        for recalled in recall(scanned, sources):
            spans += [span_of(line, recalled, scanned, info.clock) for line in self.lines(recalled.windows)]
            report(numbers[recalled.source.media_id] / len(sources))
        return sorted(spans, key=lambda span: -span.score)

    def lines(self, windows: list[Window]) -> list[Line]:
        """The windows' heat maps are joined first, so that a long copy is one line."""
        if self._uses_filter:
            chances = _readers()[0]([window.similarities for window in windows])
            windows = [window for window, chance in zip(windows, chances, strict=True) if chance >= LEAST_CHANCE]
        if not windows:
            return []
        matrices = [window.similarities for window in windows]
        heats = _readers()[1](matrices) if self._uses_hrnet else map(plain_heat, matrices)
        return find_lines(Cells(*map(np.concatenate, zip(*map(_own_cells, windows, heats), strict=True))))


def plain_heat(similarities: Floats) -> Floats:
    return (similarities - LEAST_SIMILARITY) / (1 - LEAST_SIMILARITY)


def _own_cells(window: Window, heat: Floats) -> Cells:
    rows, columns = window.rows[window.own[0]], window.columns[window.own[1]]
    return Cells.of(heat[window.own][: len(rows), : len(columns)], rows.start, columns.start)


@functools.cache
def _readers() -> tuple["Reader", "Reader"]:
    from segue.analysis.device import best_device
    from segue.sources.sam.networks import ALIGNER_FILE, FILTER_FILE, Aligner, Reader, build_filter

    device = best_device()
    return Reader(build_filter(), device, FILTER_FILE), Reader(Aligner.narrow(), device, ALIGNER_FILE)
