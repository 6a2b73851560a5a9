"""The ways of tracing a video. Each runs in a worker, in two steps, of which the first need be done only once."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol

from segue.media.info import MediaInfo
from segue.sources.spans import Event, Source

if TYPE_CHECKING:
    from segue.analysis.networks import Networks

Report = Callable[[float], None]


class Method(Protocol):
    maker: ClassVar[str]
    """A scan is good for as long as this stays the same."""

    def scan(self, video: Path, frames: range | None, scan: Path, networks: "Networks", report: Report) -> MediaInfo:
        """Decodes those frames, or all, and writes an array file. With `frames`, the length is the header's."""

    def trace(self, scan: Path, info: MediaInfo, sources: list[Source], cache: Path, report: Report) -> list[Event]:
        """Over the frames scanned, by their start. `cache` is a folder for files named `MEDIA_ID.*`, which may go."""
