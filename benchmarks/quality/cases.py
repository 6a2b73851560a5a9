"""A kind's cases as they are kept beside their media. A shot's name is its path in the half's folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Filmed:
    source: int
    frames: int
    mark: int
    bar_rows: int
    is_watermarked: bool


@dataclass(frozen=True)
class Case:
    about: str
    query: str
    planted: str
    has_exact_frame: bool
    look_alikes: list[str]
    takes: list[str]
    copies: dict[str, str]
    """Of the query, by look."""
    rivals: list[str]
    """Shots that would be as right an answer as the planted one, and so are not searched."""


@dataclass(frozen=True)
class CaseSet:
    kind: str
    cases: list[Case]
    pool: list[str]
    shots: dict[str, Filmed]

    def scope(self, case: Case) -> list[str]:
        """What is searched, but for the query's own takes."""
        own = [name for one in self.cases for name in (one.planted, *one.look_alikes)]
        rivals = set(case.rivals)
        return [name for name in own + self.pool if name not in rivals]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "CaseSet":
        kept = json.loads(path.read_bytes())
        shots = {name: Filmed(**one) for name, one in kept["shots"].items()}
        return cls(kept["kind"], [Case(**one) for one in kept["cases"]], kept["pool"], shots)
