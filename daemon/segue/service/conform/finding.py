"""The sources of the frame under a playhead, as words, as markers and as a clip to place."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from segue.errors import NotFoundError, TimelineError
from segue.hosts import markers
from segue.hosts.open_timeline import OpenTimeline
from segue.media.sequence import range_name
from segue.media.timecode import host_frame
from segue.service.conform.linking import Linker, pane_words, shown_frame
from segue.service.keeping import fitting_before, host_rate
from segue.service.layers import Spot
from segue.service.project import Project
from segue.sources.references import Reference
from segue.sources.spans import Event, Span, Status, spans_of
from segue.timeline.conformed import Excerpt
from segue.timeline.markers import CutSide, Note, Role
from segue.v1 import segue_pb2 as api


@dataclass(frozen=True)
class _Choice:
    event: Event
    span: Span
    excerpt: Excerpt
    side: CutSide
    """Its frame is the one under the playhead."""
    found: api.FoundSource

    @property
    def line(self) -> str:
        return f"{self.side.label} ({self.found.remark})"


class Finding:
    def __init__(
        self, timeline: OpenTimeline, spot: Spot, frame: int, path: Path, reference: Reference, events: list[Event]
    ) -> None:
        self._timeline, self._spot, self._frame = timeline, spot, frame
        self.path, self.reference = path, reference
        self.events = [event for event in events if frame in event.frames]
        self._choices: dict[tuple[int, int], _Choice] = {}

    def link(self, linker: Linker, project: Project) -> api.Finding:
        self.events = linker.linkable(self.events)
        for event in self.events:
            for number in range(len(spans_of(event))):
                self._choices[event.track, number] = self._choice(event, number, linker, project)
        best = [choice.line for (_, number), choice in self._choices.items() if number == 0]
        whys = ", ".join(dict.fromkeys(event.why for event in self.events if event.why))
        answer = f"is from {' and '.join(best)}" if best else "has no source in the library" + f": {whys}" * bool(whys)
        return api.Finding(
            id=self.reference.id,
            summary=f"{self._label} {answer}.",
            excerpt=linker.result(self.reference, self.events, self.path),
            sources=[choice.found for choice in self._choices.values()],
        )

    def marker_of_all(self) -> markers.Marker:
        return self._on_timeline(list(self._choices.values()), Role.MARK)

    def edits(self, request: api.KeepSourceRequest, tracks_now: OpenTimeline | None) -> api.Edits:
        if not (choice := self._choices.get((request.source.track, request.source.choice))):
            raise NotFoundError("That source is from another search, so press Find Source again.")
        side, media_id = choice.side, choice.span.media_id
        rate, note = (
            host_rate(request.frame_rate, side.info),
            Note("Segue: used", [f"Used in {self._label}"], Role.KEEP),
        )
        on_media = markers.on_media(self._timeline, note, side, rate, media_id, choice.found.item)
        frame = self._timeline.media_positions(side.frame, side.info, rate)[0]
        placement, summary = api.Placement(media_id=media_id, source_frame=frame), f"Marked {side.label}."
        if tracks_now:
            placement.MergeFrom(self._placement(choice, rate, tracks_now))
            advice = f" Apply by hand: {choice.excerpt.changes}." * bool(choice.excerpt.changes)
            summary = f"Placed {side.path.name} on V{placement.video_track + 1}.{advice}"
        made = [on_media, self._on_timeline([choice], Role.KEEP)]
        return api.Edits(markers=made, placements=[placement], summary=summary)

    @property
    def _label(self) -> str:
        source, info = self._spot.event.source, self.reference.info
        is_doubtful = source.counts_other_frames(info) or bool(source.reach)
        return f"{self._spot.event.name} {info.clock.timecode(self._frame)}" + " (approximate)" * is_doubtful

    def _choice(self, event: Event, number: int, linker: Linker, project: Project) -> _Choice:
        span = spans_of(event)[number]
        source = linker.excerpt(span, self.reference.info)
        side = CutSide(source.path, source.info, shown_frame(span, self._frame, source.info), source.frames)
        if event.status is Status.EXACT:
            verdict = "the same pictures" if number else "exact"
        else:
            verdict = ": ".join(filter(None, [event.status.value, event.why]))
        pane = pane_words(event.pane)
        position = api.Position(
            path=str(side.path),
            frame=side.frame,
            timecode=side.info.clock.timecode(side.frame),
            offline=source.is_offline,
            media_id=span.media_id,
            image_range=range_name(side.path, side.info.frames),
        )
        found = api.FoundSource(
            track=event.track,
            choice=number,
            position=position,
            item=project.item_at(span.media_id, side.path),
            remark="; ".join(filter(None, [verdict, source.changes, pane and f"seen at {pane}"])),
        )
        return _Choice(event, span, source, side, found)

    def _on_timeline(self, choices: list[_Choice], role: Role) -> markers.Marker:
        note = Note("Segue: source", [f"Source of {self._label}", *(choice.line for choice in choices)], role)
        return markers.on_timeline(self._timeline, note, self._spot.seconds)

    def _placement(self, choice: _Choice, rate: Fraction, tracks_now: OpenTimeline) -> api.Placement:
        """Over the stretch that it stands for. No host's API retimes, so one that needs it only starts there."""
        source = choice.excerpt
        if source.is_offline:
            raise TimelineError(f"{source.path.name} is offline, so connect its drive and try again.")
        start, end = sorted(map(self._seconds_of, (choice.event.frames.start, choice.event.frames.stop)))
        frames = range(max(round((end - start) * rate), 1)) if source.info.is_still else source.frames
        if source.speed == self._spot.event.source.speed == 1 and end > 0:
            frames = fitting_before(self._timeline, end, frames, source.info, rate)
            return tracks_now.placement(frames, rate, end, is_before=True)
        return tracks_now.placement(frames, rate, start, is_before=False)

    def _seconds_of(self, frame: int) -> Fraction:
        """Where the timeline shows a frame of the traced file."""
        clip, rate = self._spot.event, self._timeline.rate
        pace = clip.source.rate_in(self.reference.info) * clip.source.speed
        seconds = self._spot.seconds + ((frame - self._frame) / pace if pace else 0)
        return host_frame(min(max(seconds, clip.start), clip.end), rate) / rate
