"""An audition's keepers as markers and placements."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from segue.errors import TimelineError, WrongCallError
from segue.hosts import markers
from segue.hosts.open_timeline import OpenTimeline
from segue.matching.scope import Scope
from segue.media.info import MediaInfo
from segue.media.timecode import float_rate
from segue.service.project import Project
from segue.service.results import Results, nudged
from segue.service.shelf import Shelf
from segue.service.subject import Subject
from segue.timeline.cuts import found_frames
from segue.timeline.markers import Cut, Role, match_note, query_note
from segue.v1 import segue_pb2 as api


class _Keeper(NamedTuple):
    cut: Cut
    media_id: str
    is_offline: bool
    rate: Fraction
    """At which the host counts the match's frames."""
    shift: Fraction
    """How many seconds along the timeline the nudge has moved the cut."""


class Keeping:
    def __init__(
        self,
        shelf: Shelf,
        timeline: OpenTimeline,
        subject: Subject,
        project: Project,
        scope: Scope,
        request: api.KeepRequest,
    ) -> None:
        self._shelf, self._timeline, self._subject, self._project = shelf, timeline, subject, project
        self._scope = scope
        self._results = Results(shelf, preferred=project.paths)
        self._keepers = [self._keeper(cut, request.frame_rates) for cut in request.cuts]

    def media_markers(self) -> list[markers.Marker]:
        made = []
        for cut, media_id, _, rate, _ in self._keepers:
            note, item = (
                match_note(cut, self._subject.is_approximate),
                self._project.item_at(media_id, cut.found.path),
            )
            made.append(markers.on_media(self._timeline, note, cut.found, rate, media_id, item))
        return made

    def timeline_markers(self, role: Role) -> list[markers.Marker]:
        by_heading = defaultdict(list)
        for cut, *_, shift in self._keepers:
            by_heading[max(self._timeline.playhead() + shift, Fraction(0)), cut.is_into].append(cut)
        return [
            markers.on_timeline(self._timeline, query_note(cuts, role, self._subject.is_approximate), seconds)
            for (seconds, _), cuts in by_heading.items()
        ]

    def placements(self, tracks_now: OpenTimeline | None) -> list[api.Placement]:
        made = []
        for cut, media_id, is_offline, rate, shift in self._keepers:
            side = cut.found
            frame = self._timeline.media_positions(side.frame, side.info, rate)[0]
            made.append(api.Placement(media_id=media_id, source_frame=frame))
            if tracks_now and is_offline:
                raise TimelineError(f"{side.path.name} is offline, so connect its drive and try again.")
            if tracks_now:
                frames, at = found_frames(cut, self._scope.seconds), self._subject.spot.seconds + shift
                if cut.is_into:
                    frames = fitting_before(self._timeline, at, frames, side.info, rate)
                else:
                    at = max(at + 1 / self._timeline.rate, Fraction(0))
                made[-1].MergeFrom(tracks_now.placement(frames, rate, at, is_before=cut.is_into))
        return made

    def _keeper(self, kept: api.Cut, host_rates: Mapping[str, float]) -> _Keeper:
        subject, timeline_rate, is_into = self._subject, self._timeline.rate, kept.pair.into
        outgoing, incoming = nudged(self._shelf, kept)
        asked, found, nudge = (incoming, outgoing, kept.nudge_b) if is_into else (outgoing, incoming, kept.nudge_a)
        if asked.clip.media.id not in [point.clip.media.id for point in (subject.source, subject.still) if point]:
            raise WrongCallError("That cut is from another search, so press Find Match again.")
        cut = self._results.cut_between(outgoing, incoming, kept.pair)
        sides = (
            dataclasses.replace(cut.asked, title=subject.label(nudge)),
            dataclasses.replace(cut.found, shot=self._scope.room(found)),
        )
        return _Keeper(
            dataclasses.replace(cut, outgoing=sides[is_into], incoming=sides[not is_into]),
            found.clip.media.id,
            self._results.position(found).offline,
            host_rate(host_rates.get(found.clip.media.id, 0), cut.found.info),
            subject.timeline_frames(nudge, timeline_rate) / timeline_rate,
        )


def host_rate(stated: float, info: MediaInfo) -> Fraction:
    return float_rate(stated) if 1 <= stated <= 1000 else info.clock.rate


def fitting_before(timeline: OpenTimeline, end: Fraction, frames: range, info: MediaInfo, rate: Fraction) -> range:
    if (room := math.floor(end * rate)) < 1:
        raise TimelineError("The playhead is at the timeline's start, so nothing can be placed before it.")
    if rate != timeline.rate and not info.is_still:
        # The out point is rounded up, by as much as a frame of the timeline, and must stay inside the file.
        frames = range(frames.start, min(frames.stop, info.frames - math.ceil(rate / timeline.rate))) or frames
    return frames[-room:]
