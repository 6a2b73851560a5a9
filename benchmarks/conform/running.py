"""Running a method over the edits, and over the copies that others made."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.conform.material import Material
from benchmarks.conform.scoring import Marks
from benchmarks.conform.variations import WithSam
from segue.sources.methods import Method
from segue.sources.sam.events import events_of
from segue.sources.sam.method import Sam
from segue.sources.spans import Source, Span
from training.recuts.indexed import sources_in
from training.recuts.truth import Truth

_ORIGINAL = "reuse_chair_orig_22_sd_bar.mp4"
_COPIES = ("reuse_chair_22_sd_sepia_bar.mp4", "reuse_chair_22_with_large_logo_bar.mp4")


def marks_for(method: Method, material: Material, edits: dict[Path, Truth]) -> Marks:
    """The paper's method and the baseline rank all of their spans for µAP, as the challenge's entries did."""
    sources, names = material.library
    marks = Marks(material.stock.reels, sources, names)
    with tempfile.TemporaryDirectory() as cache:
        for video, truth in edits.items():
            scan, info = material.scan(method, video)
            if isinstance(method, WithSam):
                method.spans = Sam().spans(*material.scan(Sam(), video), sources)
            if isinstance(method, Sam):
                spans = method.spans(scan, info, sources)
                marks.add(truth, events_of(spans, range(info.frames)), spans)
            else:
                marks.add(truth, method.trace(scan, info, sources, Path(cache), lambda _: None))
    return marks


def chair_rows(method: Method, material: Material, footage: Path) -> Iterator[tuple[str, ...]]:
    """Each copy is its original, frame for frame. The half's library is searched too."""
    paths = {name: footage.resolve() / "clips" / name for name in (_ORIGINAL, *_COPIES)}
    sources, names = sources_in(material.indexed("chairs", list(paths.values())))
    chairs: dict[str, Source] = {names[source.media_id]: source for source in sources}
    with tempfile.TemporaryDirectory() as cache:
        for copy, other in (_COPIES, _COPIES[::-1]):
            scan, info = material.scan(method, paths[copy])
            for library, held in {"the original": [_ORIGINAL], "the other copy too": [other, _ORIGINAL]}.items():
                searched = [*material.library[0], *(chairs[name] for name in held)]
                events = method.trace(scan, info, searched, Path(cache), lambda _: None)
                traced = [one.span for one in events if one.span and names.get(one.span.media_id) == _ORIGINAL]
                shares = sum(len(span.frames) for span in traced), sum(map(_frames_in_step, traced))
                statuses = ", ".join(event.status.value for event in events)
                yield copy, library, *(f"{frames / info.frames:.1%}" for frames in shares), statuses


def _frames_in_step(span: Span) -> int:
    return sum(abs(span.source_frame(frame) - frame) <= 1 for frame in span.frames)
