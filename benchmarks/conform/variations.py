"""The default method with other recall: without the backbone's descriptors, and with the paper's networks added."""

from pathlib import Path

from segue.media.info import MediaInfo
from segue.sources.methods import Report
from segue.sources.recall import Place, Recall, Recalled
from segue.sources.scan import View
from segue.sources.spans import Event, Source, Span
from segue.sources.tracing import Tracing


class WithoutDescriptors(Tracing):
    def recall_from(self, recalled: Recalled) -> Recall:
        return recalled.by_print


class WithSam(Tracing):
    """It also looks wherever the paper's pipeline has put a span."""

    def __init__(self) -> None:
        self.spans: list[Span] = []

    def trace(self, scan: Path, info: MediaInfo, sources: list[Source], cache: Path, report: Report) -> list[Event]:
        self._infos = {source.media_id: source.info for source in sources}
        return super().trace(scan, info, sources, cache, report)

    def recall_from(self, recalled: Recalled) -> Recall:
        return lambda view, start, stop: recalled.places(view, start, stop) + self._places(view)

    def _places(self, view: View) -> list[Place]:
        places = []
        for span in [span for span in self.spans if view.frame in span.frames][:6]:
            info = self._infos[span.media_id]
            at, second = min(max(span.source_frame(view.frame), 0), info.frames - 1), info.clock.frames_in(1)
            places.append(Place(span.media_id, range(max(at - second, 0), min(at + second, info.frames))))
        return places
