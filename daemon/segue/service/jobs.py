"""What the daemon asks of its workers. Both sides import this, so it loads neither torch, FAISS nor a decoder."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from segue.analysis.geometry import AS_SHOT, Reframing, Region
from segue.analysis.grade import Grade, Lut, lut_digest
from segue.analysis.record import LUT, MAKERS, OWN_HEADS, PEOPLE_FINDERS
from segue.arrays import Array, Bytes
from segue.media.info import Claims, MediaInfo
from segue.media.timecode import Clock
from segue.sources.spans import Event, Source

Result = TypeVar("Result")
Report = Callable[[float], None]
"""Takes the share of a job that is done."""


STALL_SECONDS = float(os.environ.get("SEGUE_STALL_SECONDS") or 900)
FRAMES_AT_EACH_END = 96
"""Of a long event, in a comparison."""
TRACING_METHODS = {"segue": "segue.sources.tracing:Tracing", "sam": "segue.sources.sam.method:Sam"}


class Job(Generic[Result]):
    """It must be safe to do twice."""

    needs_models: ClassVar[bool] = False
    crew: ClassVar[str] = ""
    """A worker does the jobs of only one crew, so that libraries that clash never meet."""
    patience_seconds: ClassVar[float] = STALL_SECONDS
    """How long it may go without progress."""


def makers_with(lut_table: bytes, people: str) -> dict[str, str]:
    return MAKERS | PEOPLE_FINDERS[people] | ({LUT: lut_digest(lut_table)} if lut_table else {})


@dataclass(frozen=True)
class NameDevice(Job[tuple[str, str]]):
    """The processor that runs the networks, and its precision."""


@dataclass(frozen=True)
class LoadModels(Job[None]):
    needs_models = True


@dataclass(frozen=True)
class Probe(Job[Claims]):
    """Checks that a file has a picture, and gives what its header says."""

    path: Path


@dataclass(frozen=True)
class Identify(Job[str]):
    path: Path


@dataclass(frozen=True)
class Analyse(Job[MediaInfo]):
    needs_models = True
    path: Path
    arrays: Path
    lut: Lut | None = None
    media_id: str = ""
    """For the array file's label. A host's still has none."""
    people: str = OWN_HEADS


@dataclass(frozen=True)
class ReadHeader(Job[MediaInfo]):
    """By its header and its first picture."""

    path: Path


@dataclass(frozen=True)
class NameMaker(Job[str]):
    """Of a tracing method's scans."""

    method: str


@dataclass(frozen=True)
class Scan(Job[MediaInfo]):
    needs_models = True
    method: str
    path: Path
    frames: range | None
    scan: Path
    video_id: str


@dataclass(frozen=True)
class Trace(Job[list[Event]]):
    method: str
    scan: Path
    info: MediaInfo
    sources: list[Source]
    cache: Path


@dataclass(frozen=True)
class SignStill(Job[list[Bytes]]):
    """Its signature without its bars, and with them as zeros, since they may be a matte that the source lacks."""

    path: Path
    is_flopped: bool
    frame: int = 0


@dataclass(frozen=True)
class MeasureCover(Job[tuple[int, float]]):
    """A picture's pixel count and mean opacity."""

    path: Path


@dataclass(frozen=True)
class OpenBrowser(Job[None]):
    """The daemon itself must start no program: it runs gRPC, and could hang in the fork."""

    address: str


@dataclass(frozen=True)
class Footage:
    """How to draw some media near one of its frames."""

    media_id: str
    path: Path | None
    """None for offline media, which is shown by its thumbnail."""
    seekable: bool
    crop: tuple[float, float]
    thumbnail: bytes
    grade: Grade


@dataclass(frozen=True)
class Run:
    footage: Footage
    frames: tuple[int, ...]
    reframing: Reframing = AS_SHOT
    has_sound: bool = True


@dataclass(frozen=True)
class Sight:
    footage: Footage
    frame: int
    region: Region | None
    light_frames: range | None = None
    """If given, only their light is wanted, which takes no network."""


@dataclass(frozen=True)
class Inspect(Job[list[dict[str, Array]]]):
    """Each frame's contents, as one row of each array; nothing for one that cannot be decoded."""

    needs_models = True
    sights: tuple[Sight, ...]


@dataclass(frozen=True)
class Describe(Job[Array]):
    """One of the paper's representations: a row for each shot."""

    representation: str
    maker: str
    footage: Footage
    clock: Clock
    shots: tuple[range, ...]
    crops: tuple[list[float], ...]


@dataclass(frozen=True)
class DrawFrames(Job[bytes]):
    runs: tuple[Run, ...]
    height: int | None = None


@dataclass(frozen=True)
class DrawPreview(Job[bytes]):
    runs: tuple[Run, ...]
    rate: Fraction


@dataclass(frozen=True)
class Sighting:
    """A part of some frames."""

    footage: Footage
    frames: tuple[int, ...]
    region: Region
    is_flopped: bool = False


@dataclass(frozen=True)
class DrawComparison(Job[bytes]):
    event: Sighting
    source: Sighting | None
    aspect: float
    rate: Fraction


@dataclass(frozen=True)
class Panel:
    """One side of a cut on a contact sheet."""

    label: str
    run: Run
    sketch: Array | None


@dataclass(frozen=True)
class SheetRow:
    caption: str
    outgoing: Panel
    incoming: Panel


@dataclass(frozen=True)
class DrawSheet(Job[bytes]):
    rows: list[SheetRow]
    suffix: str
