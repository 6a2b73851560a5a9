"""Turning matches into what a client is given: positions, a timeline and a contact sheet."""

from pathlib import Path
from typing import Any

import numpy as np

from segue.arrays import Array
from segue.library.catalogue import Library, Location, Presence
from segue.matching.clip import Clip
from segue.matching.corpus import Point
from segue.matching.match import Match
from segue.service.indexer import Outcome
from segue.service.jobs import Panel, SheetRow
from segue.timeline.cuts import Cut, CutSide
from segue.v1 import segue_pb2 as api

_LONGEST_LABEL = 56


class Results:
    """For one call. Media is named by the path that the call used for it, if any, and else by the library's."""

    def __init__(self, library: Library, *named: dict[Path, str]) -> None:
        self._library = library
        self.changed: dict[Path, str] = {}
        """Files that were left out because they are no longer what was indexed."""
        self._locations: dict[str, Location | None] = {}
        for media_ids in named:
            for path, media_id in media_ids.items():
                self._locations.setdefault(media_id, Location(path, Presence.ONLINE))

    def is_listable(self, clip: Clip) -> bool:
        if clip.media.id not in self._locations:
            self._locations[clip.media.id] = self._library.locate(clip.media.id)
        location = self._locations[clip.media.id]
        if location and location.presence is Presence.CHANGED:
            self.changed[location.path] = (
                "changed: it was written to after it was indexed, and is left out. Index it again"
            )
        return location is not None and location.presence is not Presence.CHANGED

    def position(self, point: Point) -> api.Position:
        location, timecode = self._location(point), point.clip.media.info.clock.timecode(point.frame)
        return api.Position(path=str(location.path), frame=point.frame, timecode=timecode, offline=location.is_offline)

    def match(self, match: Match) -> api.Match:
        at = self.position(match.incoming)
        return api.Match(path=at.path, frame=at.frame, timecode=at.timecode, offline=at.offline, **_verdict(match))

    def pair(self, match: Match) -> api.Pair:
        return api.Pair(a=self.position(match.outgoing), b=self.position(match.incoming), **_verdict(match))

    def cut(self, match: Match) -> Cut:
        return Cut(self._side(match.outgoing), self._side(match.incoming), match.kind.name, match.score, match.why)

    def sheet_rows(self, matches: list[Match]) -> list[SheetRow]:
        return [
            SheetRow(
                f"{rank}.  {match.kind.name} {match.score:.2f}:  {match.why}",
                self._panel(match.outgoing, match.kind.sketch(match.details[0])),
                self._panel(match.incoming, match.kind.sketch(match.details[1])),
            )
            for rank, match in enumerate(matches, start=1)
        ]

    def _location(self, point: Point) -> Location:
        location = self._locations[point.clip.media.id]
        assert location is not None
        return location

    def _side(self, point: Point) -> CutSide:
        clip = point.clip
        return CutSide(self._location(point).path, clip.media.info, point.frame, clip.shot_around(point.frame))

    def _panel(self, point: Point, sketch: Array) -> Panel:
        location, media = self._location(point), point.clip.media
        (moment,) = point.clip.moments_near(np.array([point.frame]))
        with self._library.arrays(media.id) as record:
            (crop,), (thumbnail,) = (record.rows(name, moment, moment + 1).tolist() for name in ("crops", "thumbnails"))
        label = self._side(point).label + (" (offline)" if location.is_offline else "")
        short_label = label if len(label) <= _LONGEST_LABEL else f"…{label[-_LONGEST_LABEL:]}"
        path = None if location.is_offline else location.path
        return Panel(short_label, path, point.frame, media.info.seekable, crop, thumbnail, sketch)


def failures(*outcomes: Outcome) -> list[api.Failure]:
    by_path = {
        path: api.Failure(path=printable(str(path)), reason=reason, searchable=path in outcome.media_ids)
        for outcome in outcomes
        for path, reason in outcome.failures.items()
    }
    return [by_path[path] for path in sorted(by_path)]


def printable(text: str) -> str:
    """A file's name may hold bytes that are not text, and a message cannot."""
    return text.encode(errors="replace").decode()


def _verdict(match: Match) -> dict[str, Any]:
    parts = {name: round(value, 4) for name, value in match.parts.items()}
    return {"kind": match.kind.name, "score": round(match.score, 4), "parts": parts, "why": match.why}
