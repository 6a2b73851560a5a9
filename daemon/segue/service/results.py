"""Turning matches into what a client is given: positions, a timeline and a contact sheet."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from segue.analysis.grade import Grade
from segue.arrays import Array
from segue.errors import NotFoundError
from segue.library.places import Location, Presence
from segue.matching.clip import Clip, Point, Side
from segue.matching.match import Match
from segue.media.info import MediaInfo
from segue.media.sequence import range_name
from segue.service.indexing.indexer import Indexer
from segue.service.indexing.outcome import Outcome
from segue.service.jobs import Footage, Panel, Run, SheetRow
from segue.service.shelf import Shelf
from segue.timeline.markers import Cut, CutSide
from segue.v1 import segue_pb2 as api

_LONGEST_LABEL = 56


class Results:
    """For one call. Media is named by the path that the call used for it, if any, and else by the library's."""

    def __init__(self, shelf: Shelf, *named: dict[Path, str], preferred: Mapping[str, Path] | None = None) -> None:
        """Earlier `named` paths go before later ones, and those before the `preferred`."""
        self._shelf, self._preferred = shelf, {one: [path] for one, path in (preferred or {}).items()}
        self.changed: dict[Path, str] = {}
        """Files that were left out because they are no longer what was indexed, or cannot be read now."""
        self._locations: dict[str, Location | None] = {}
        for media_ids in reversed(named):
            paths = defaultdict(list)
            for path, media_id in media_ids.items():
                paths[media_id].append(path)
            self._preferred |= paths

    def is_listable(self, clip: Clip) -> bool:
        if self._shelf.is_withheld(clip.media.id):
            return False
        location = self._locate(clip.media.id)
        if location and location.presence is Presence.CHANGED:
            self.changed[location.path] = (
                "changed: it was written to after it was indexed, and is left out. Index it again"
            )
        return location is not None and location.presence is not Presence.CHANGED

    def leave_out(self, media_id: str, reason: str) -> None:
        if location := self._locate(media_id):
            self.changed[location.path] = reason

    def position(self, point: Point) -> api.Position:
        location, timecode = self._location(point), self._info(point).clock.timecode(point.frame)
        zoom, across, down, is_flopped = point.reframing
        return api.Position(
            path=str(location.path),
            frame=point.frame,
            timecode=timecode,
            offline=location.is_offline,
            media_id=point.clip.media.id,
            reframing=api.Reframing(zoom=zoom, across=across, down=down, flopped=is_flopped),
            image_range=range_name(location.path, point.clip.media.info.frames),
        )

    def match(self, match: Match) -> api.Match:
        at = self.position(match.found)
        return api.Match(
            path=at.path,
            frame=at.frame,
            timecode=at.timecode,
            offline=at.offline,
            media_id=at.media_id,
            reframing=at.reframing,
            takes=map(self.match, match.takes),
            **_verdict(match),
        )

    def pair(self, match: Match) -> api.Pair:
        a, b, takes = self.position(match.outgoing), self.position(match.incoming), map(self.pair, match.takes)
        return api.Pair(a=a, b=b, takes=takes, into=match.side is Side.OUTGOING, **_verdict(match))

    def cut(self, match: Match, room: Callable[[Point], range]) -> Cut:
        """`room` gives the frames around a point that may be played."""
        outgoing, incoming = (replace(self._side(one), shot=room(one)) for one in (match.outgoing, match.incoming))
        return Cut(outgoing, incoming, match.kind.name, match.score, match.why, match.side is Side.OUTGOING)

    def cut_between(self, outgoing: Point, incoming: Point, pair: api.Pair) -> Cut:
        return Cut(self._side(outgoing), self._side(incoming), pair.kind, pair.score, pair.why, pair.into)

    def footage(self, point: Point) -> Footage:
        location, media = self._location(point), point.clip.media
        (moment,) = point.clip.moments_near(np.array([point.frame]))
        crop, thumbnail = [0.0, 0.0], b""
        with self._shelf.arrays(media.id) as record:
            grade = Grade.read(record)
            if moment >= 0:
                (crop,), (thumbnail,) = (
                    record.rows(one, moment, moment + 1).tolist() for one in ("crops", "thumbnails")
                )
        path = self._shelf.file_to_draw(media.id, location)
        return Footage(media.id, path, media.info.seekable, (crop[0], crop[1]), thumbnail, grade)

    def sheet_rows(self, matches: Sequence[Match]) -> list[SheetRow]:
        return [
            SheetRow(
                f"{rank}.  {match.kind.name} {match.score:.2f}:  {match.why}",
                self._panel(match.outgoing, match.kind.sketch(match.details[0])),
                self._panel(match.incoming, match.kind.sketch(match.details[1])),
            )
            for rank, match in enumerate(matches, start=1)
        ]

    def _locate(self, media_id: str) -> Location | None:
        if media_id not in self._locations:
            self._locations[media_id] = self._shelf.locate(media_id, self._preferred.get(media_id, ()))
        return self._locations[media_id]

    def _location(self, point: Point) -> Location:
        if location := self._locate(point.clip.media.id):
            return location
        raise NotFoundError("That clip's file has been replaced by another, so search again.")

    def _info(self, point: Point) -> MediaInfo:
        return self._shelf.clip(point.clip.media.id, self._location(point).path).media.info

    def _side(self, point: Point) -> CutSide:
        return CutSide(self._location(point).path, self._info(point), point.frame, point.clip.shot_around(point.frame))

    def _panel(self, point: Point, sketch: Array | None) -> Panel:
        label = self._side(point).label + (" (offline)" if self._location(point).is_offline else "")
        short_label = label if len(label) <= _LONGEST_LABEL else f"…{label[-_LONGEST_LABEL:]}"
        return Panel(short_label, Run(self.footage(point), (point.frame,), point.reframing), sketch)


def nudged(shelf: Shelf, cut: api.Cut) -> tuple[Point, Point]:
    a, b = cut.pair.a, cut.pair.b
    return shelf.point(a.media_id, a.frame + cut.nudge_a, a.path), shelf.point(
        b.media_id, b.frame + cut.nudge_b, b.path
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def work_under_way(indexer: Indexer) -> list[api.Progress]:
    return [
        api.Progress(stage=stage, activity=printable(activity), fraction=round(fraction, 3))
        for stage, activity, fraction in indexer.under_way()
    ]


def with_coverage(note: str, coverage: api.Coverage) -> str:
    whole = counted(coverage.searched + coverage.waiting, "clip")
    shortfall = f"Searched {coverage.searched} of {whole}. The rest have yet to be indexed."
    return f"{note} {shortfall}".strip() if coverage.waiting else note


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
