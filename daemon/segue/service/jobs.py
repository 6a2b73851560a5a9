"""What the daemon asks of its workers. Both sides import this, so it loads neither torch, FAISS nor a decoder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from segue.arrays import Array
from segue.media.info import MediaInfo

Result = TypeVar("Result")
Report = Callable[[float], None]
"""Takes the share of a job that is done."""


class Job(Generic[Result]):
    pass


@dataclass(frozen=True)
class NameDevice(Job[tuple[str, str]]):
    """The processor that runs the networks, and its precision."""


@dataclass(frozen=True)
class LoadModels(Job[None]):
    pass


@dataclass(frozen=True)
class Probe(Job[float]):
    """Checks that a file has a picture, and gives the relative cost of analysing it."""

    path: Path


@dataclass(frozen=True)
class Identify(Job[str]):
    path: Path


@dataclass(frozen=True)
class Analyse(Job[MediaInfo]):
    path: Path
    arrays: Path


@dataclass(frozen=True)
class Panel:
    """One side of a cut on a contact sheet."""

    label: str
    path: Path | None
    """None for offline media, which is shown by its thumbnail."""
    frame: int
    seekable: bool
    crop: tuple[float, float]
    thumbnail: bytes
    sketch: Array


@dataclass(frozen=True)
class SheetRow:
    caption: str
    outgoing: Panel
    incoming: Panel


@dataclass(frozen=True)
class DrawSheet(Job[bytes]):
    rows: list[SheetRow]
    suffix: str
