"""Segue's own way of tracing a video: recall, one frame's match, and from that the whole shot, to the frame."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from segue.analysis.record import MAKERS
from segue.library.arrayfile import ArrayReader
from segue.media.info import MediaInfo
from segue.media.video import Video
from segue.sources.events import events_of
from segue.sources.methods import Report
from segue.sources.recall import Recall, Recalled
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan
from segue.sources.search import Search
from segue.sources.spans import Event, Source

if TYPE_CHECKING:
    from segue.analysis.networks import Networks

_RECALL_SHARE = 0.1


class Tracing:
    maker: ClassVar[str] = "+".join(["tracing-2", *(MAKERS[name] for name in ("embeddings", "moment_frames", "marks"))])

    def scan(self, video: Path, frames: range | None, scan: Path, networks: "Networks", report: Report) -> MediaInfo:
        from segue.sources.scanning import write_scan  # it loads torch, which tracing does not need

        with Video(video) as opened:
            write_scan(opened, frames, scan, networks, report)
            info = opened.info()
            return dataclasses.replace(info, frames=opened.declared_frames, defect="") if frames else info

    def trace(self, scan: Path, info: MediaInfo, sources: list[Source], cache: Path, report: Report) -> list[Event]:
        with ArrayReader(scan) as record, Rushes(sources) as rushes:
            scanned = Scan(record, info)
            if not scanned.views:
                return events_of([], scanned)
            recalled = Recalled(scanned, sources, cache, lambda share: report(_RECALL_SHARE * share))
            search = Search(scanned, rushes, self.recall_from(recalled))
            return events_of(search.run(lambda share: report(_RECALL_SHARE + (1 - _RECALL_SHARE) * share)), scanned)

    def recall_from(self, recalled: Recalled) -> Recall:
        """The benchmark varies this."""
        return recalled.places
