"""What a search asks for, and what it finds."""

import math
from dataclasses import dataclass

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.analysis.record import Record
from segue.arrays import Array, Floats
from segue.matching.clip import Point, Side
from segue.matching.corpus import Corpus
from segue.matching.kind import Kind, Parts, product
from segue.matching.kinds import AUTO
from segue.matching.priors import CAVEATS, priors
from segue.matching.reel import Glimpse, Reel

GOOD_SCORE = 0.5
"""Matches under this are weak, and are listed only on request."""


@dataclass(frozen=True)
class Query:
    point: Point
    """In the library, or a still that a host has exported."""
    side: Side = Side.OUTGOING
    speed: float = 1.0
    still: Point | None = None
    """What the timeline shows, if it has reframed the point."""
    glimpse: Glimpse | None = None
    """Of the very frame that is `shown`."""
    region: Region = WHOLE_PICTURE

    @property
    def shown(self) -> Point:
        return self.still or self.point

    def point_for(self, kind: Kind) -> Point:
        return self.point if kind.needs_time else self.shown

    def reel(self, point: Point, record: Record) -> Reel:
        return Reel(point.clip, record, point.reframing, self.speed, self.glimpse, self.region)


class Ranking:
    """What orders matches. Which of them are good enough to list is always the score's to say."""

    note: str = ""
    """For the editor, if it is anything but the score."""

    def worth(self, kind: str, parts: Parts) -> Floats:
        return product(parts)

    def ranked(self, matches: list["Match"]) -> list["Match"]:
        def worth(match: Match) -> float:
            return self.worth(match.kind.name, {name: np.array([part]) for name, part in match.parts.items()})[0]

        return sorted(matches, key=worth, reverse=True)


BY_SCORE = Ranking()


@dataclass(frozen=True)
class Wish:
    kinds: tuple[Kind, ...]
    top: int
    everything: bool = False
    """Also weak matches and near-duplicates."""
    may_flop: bool = False
    leniency: float = 0
    ranking: Ranking = BY_SCORE

    @property
    def name(self) -> str:
        return self.kinds[0].name if len(self.kinds) == 1 else AUTO

    @property
    def least_score(self) -> float:
        return 1e-6 if self.everything else GOOD_SCORE - self.leniency


@dataclass(frozen=True)
class Match:
    kind: Kind
    outgoing: Point
    incoming: Point
    details: tuple[Array, Array]
    parts: dict[str, float]
    side: Side = Side.INCOMING
    """The one that was found, for the other."""
    takes: tuple["Match", ...] = ()
    """Lesser matches from the same set-up."""

    @classmethod
    def scored(
        cls, corpus: Corpus, kind: Kind, points: tuple[Point, Point], details: tuple[Array, Array], side: Side
    ) -> "Match":
        """The query's point and detail come first, and then those found on that side of the cut."""
        moments = (np.array([corpus.moment_near(point)]) for point in points)
        parts = kind.calibrated_parts(*details) | priors(corpus, kind, *moments)
        return cls.found_for(kind, points, details, {name: float(part[0]) for name, part in parts.items()}, side)

    @classmethod
    def found_for(
        cls, kind: Kind, points: tuple[Point, Point], details: tuple[Array, Array], parts: dict[str, float], side: Side
    ) -> "Match":
        if side is Side.OUTGOING:
            points, details = (points[1], points[0]), (details[1], details[0])
        return cls(kind, *points, details, parts, side)

    def at(self, side: Side) -> Point:
        return self.outgoing if side is Side.OUTGOING else self.incoming

    @property
    def found(self) -> Point:
        return self.at(self.side)

    @property
    def score(self) -> float:
        return math.prod(self.parts.values())

    @property
    def why(self) -> str:
        uncalibrated = {name: part ** (1 / self.kind.strictness) for name, part in self.parts.items()}
        remarks = [self.kind.why(*self.details, uncalibrated)]
        remarks += [caveat for part, caveat in CAVEATS.items() if self.parts[part] < 0.9]
        return "; ".join(filter(None, [*remarks, str(self.found.reframing)]))


@dataclass(frozen=True)
class Answer:
    matches: list[Match]
    note: str = ""
    """Why there are none, or fewer than there were, and what has ranked them."""
    none_good: bool = False


NO_MEDIA = Answer([], "There is no media to search. Name or index a folder that has some.")


def no_good_matches(wish: Wish, has_limits: bool) -> Answer:
    advice = "Allow shorter shots or leave less out" if has_limits else "Index more footage"
    what, other = ("match", "frame") if wish.name == AUTO else (f"{wish.name} match", "kind")
    note = f"No good {what} was found between different set-ups. {advice}, or try another {other}."
    return Answer([], note, none_good=True)
