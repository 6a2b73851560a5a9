"""Why a call indexes, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

OnProgress = Callable[[str, str, float], None]
"""Takes the stage, the activity and the share done."""


class Purpose(Enum):
    QUERY = auto()
    """A search needs the files. It goes first, and leaves alone the bins that are being seen to."""
    ORDER = auto()
    """Somebody has asked for them to be indexed."""
    UPKEEP = auto()
    """Nobody is waiting, so a file that may still be on its way is left for later."""


@dataclass
class Outcome:
    media_ids: dict[Path, str] = field(default_factory=dict)
    """Every file that can now be searched."""
    decoded: set[Path] = field(default_factory=set)
    taken_up: set[Path] = field(default_factory=set)
    failures: dict[Path, str] = field(default_factory=dict)
    waiting: set[Path] = field(default_factory=set)
    """New files that were left for another call, or until they are whole."""
    warnings: set[str] = field(default_factory=set)
    seconds_to_scan: float = 0
