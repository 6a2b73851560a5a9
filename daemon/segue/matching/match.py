"""What a search asks for, and what it finds."""

from dataclasses import dataclass, field

import numpy as np

from segue.arrays import Array, Flags, Integers
from segue.matching.corpus import Corpus, Point
from segue.matching.kind import Kind, Playback, Side


@dataclass(frozen=True)
class Query:
    point: Point
    """In the library, or a still that a host has exported."""
    playback: Playback = field(default_factory=Playback)
    source: Point | None = None
    """The library's frame that such a still was made from, if that is known."""
    side: Side = Side.OUTGOING


@dataclass(frozen=True)
class Wish:
    kind: Kind
    top: int
    everything: bool
    """Also weak matches and near-duplicates."""

    def hides(self, corpus: Corpus, moment: int, others: Integers) -> Flags:
        """Which of `others` are too like `moment` to be listed with it. Its own shot always is."""
        own_shot = corpus.shots(others) == corpus.shots(np.array(moment))
        return own_shot if self.everything else own_shot | corpus.same_setup(moment, others)

    def is_strong_enough(self, score: float) -> bool:
        return score > 0 if self.everything else score >= self.kind.good_score


@dataclass(frozen=True)
class Match:
    kind: Kind
    outgoing: Point
    incoming: Point
    details: tuple[Array, Array]

    def at(self, side: Side) -> Point:
        return self.outgoing if side is Side.OUTGOING else self.incoming

    @property
    def score(self) -> float:
        return self.kind.score(*self.details)

    @property
    def parts(self) -> dict[str, float]:
        return self.kind.parts(*self.details)

    @property
    def why(self) -> str:
        return self.kind.why(*self.details)


@dataclass(frozen=True)
class Answer:
    matches: list[Match]
    note: str = ""
    """Why there are none."""


NO_MEDIA = Answer([], "There is no media to search. Name or index a folder that has some.")


def no_good_matches(wish: Wish, has_limits: bool) -> Answer:
    advice = "Allow shorter shots or more frames" if has_limits else "Index more footage"
    return Answer(
        [], f"No good {wish.kind.name} match was found between different set-ups. {advice}, or try another kind."
    )
