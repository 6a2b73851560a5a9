"""Where each shot of an edit came from.

The edit point of a dissolve is its middle. A dip belongs to its shot for as long as any of the picture is mixed in,
and the black or white that is held after it is a blank shot.
"""

import json
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from segue.analysis.geometry import Region
from segue.sources.spans import Span
from training.recuts.halves import Role

CUT, JUMP_CUT, DISSOLVE, BLACK, WHITE = "cut", "jump cut", "dissolve", "dip to black", "dip to white"


class Transition(NamedTuple):
    kind: str = CUT
    frames: int = 0
    """How many of the shot's own frames are mixed. A dissolve has as many again on the other side."""

    @property
    def handle(self) -> int:
        """For how many frames the shot is seen beyond its end."""
        return self.frames * (self.kind == DISSOLVE)


@dataclass(frozen=True)
class Shot:
    frames: range
    role: Role
    origin: Span | None = None
    """The footage that it shows, in the library or not. Its `media_id` is the file's name."""
    changes: tuple[str, ...] = ()
    head: Transition = Transition()  # noqa: RUF009
    tail: Transition = Transition()  # noqa: RUF009
    is_moving: bool = True
    """What is shown visibly changes from its start to its middle, and from there to its end. A freeze is of such."""
    track: int = 0

    @property
    def span(self) -> Span | None:
        """The right answer: None for `missing`."""
        return self.origin if self.role is Role.COPY else None


@dataclass(frozen=True)
class Truth:
    name: str
    rate: Fraction
    shots: list[Shot]

    @property
    def frames(self) -> int:
        return self.shots[-1].frames.stop

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), default=_plain), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Truth":
        saved = json.loads(path.read_bytes())
        return cls(saved["name"], Fraction(saved["rate"]), [_rebuilt(Shot, shot) for shot in saved["shots"]])


def _plain(value: range | Role | Fraction) -> object:
    if isinstance(value, range):
        return value.start, value.stop
    return value.value if isinstance(value, Role) else str(value)


def _rebuilt(kind: type, saved: dict[str, Any]) -> Any:
    readers: dict[str, Any] = {
        "frames": lambda ends: range(*ends),
        "role": Role,
        "origin": lambda span: span and _rebuilt(Span, span),
        "changes": tuple,
        **dict.fromkeys(("head", "tail"), Transition._make),
        **dict.fromkeys(("pane", "window", "picture"), Region._make),
    }
    return kind(**{name: readers[name](value) if name in readers else value for name, value in saved.items()})
