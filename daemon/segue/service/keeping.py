"""An audition's keepers as markers and placements."""

import dataclasses
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from segue.errors import TimelineError, WrongCallError
from segue.hosts import markers
from segue.hosts.open_timeline import OpenTimeline
from segue.media.timecode import float_rate
from segue.service.project import Project
from segue.service.results import Results, nudged
from segue.service.shelf import Shelf
from segue.service.subject import Subject
from segue.timeline.cuts import incoming_frames
from segue.timeline.markers import Cut, Role, incoming_note, outgoing_note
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
        self, shelf: Shelf, timeline: OpenTimeline, subject: Subject, project: Project, request: api.KeepRequest
    ) -> None:
        self._shelf, self._timeline, self._subject, self._project = shelf, timeline, subject, project
        self._results = Results(shelf, preferred=project.paths)
        self._keepers = [self._keeper(cut, request.frame_rates.get(cut.pair.b.media_id, 0)) for cut in request.cuts]

    def media_markers(self) -> list[markers.Marker]:
        made = []
        for cut, media_id, _, rate, _ in self._keepers:
            note, item = (
                incoming_note(cut, self._subject.is_approximate),
                self._project.item_at(media_id, cut.incoming.path),
            )
            made.append(markers.on_media(self._timeline, note, cut.incoming, rate, media_id, item))
        return made

    def timeline_markers(self, role: Role) -> list[markers.Marker]:
        by_time = defaultdict(list)
        for keeper in self._keepers:
            by_time[max(self._timeline.playhead() + keeper.shift, Fraction(0))].append(keeper.cut)
        return [
            markers.on_timeline(self._timeline, outgoing_note(cuts, role, self._subject.is_approximate), seconds)
            for seconds, cuts in by_time.items()
        ]

    def placements(self, tracks_now: OpenTimeline | None) -> list[api.Placement]:
        made = []
        for cut, media_id, is_offline, rate, shift in self._keepers:
            side = cut.incoming
            frame = self._timeline.media_positions(side.frame, side.info, rate)[0]
            made.append(api.Placement(media_id=media_id, source_frame=frame))
            if tracks_now and is_offline:
                raise TimelineError(f"{side.path.name} is offline, so connect its drive and try again.")
            if tracks_now:
                at = max(self._subject.spot.seconds + 1 / self._timeline.rate + shift, Fraction(0))
                made[-1].MergeFrom(tracks_now.placement(incoming_frames(side), rate, at))
        return made

    def _keeper(self, kept: api.Cut, host_rate: float) -> _Keeper:
        subject, timeline_rate = self._subject, self._timeline.rate
        outgoing, incoming = nudged(self._shelf, kept)
        if outgoing.clip not in [point.clip for point in (subject.source, subject.still) if point]:
            raise WrongCallError("That cut is from another search, so press Find Match again.")
        cut = self._results.cut_between(outgoing, incoming, kept.pair)
        return _Keeper(
            dataclasses.replace(cut, outgoing=dataclasses.replace(cut.outgoing, title=subject.label(kept.nudge_a))),
            incoming.clip.media.id,
            self._results.position(incoming).offline,
            float_rate(host_rate) if 1 <= host_rate <= 1000 else cut.incoming.info.clock.rate,
            subject.timeline_frames(kept.nudge_a, timeline_rate) / timeline_rate,
        )
