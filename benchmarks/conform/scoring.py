"""Marks a method's events against the truth.

A shot is placed when an event, exact or ambiguous, has its file, its direction and both its source ends within one
source frame. An end that is further out passes if it names an identical picture and the edit point is within a frame.
An exact event is wrong unless it places the shot that it mostly covers, with the right flop. So half a shot is wrong,
and so is any source for a title, for black or for withheld footage.

Shots that do not move are left out of the share that is placed. For them, a picture that does not visibly differ
passes as identical. µAP makes no allowance of either kind.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from benchmarks.conform.metric import Match, average_precision
from segue.analysis.geometry import Region
from segue.sources.spans import Event, Source, Span, Status
from training.recuts.halves import Role
from training.recuts.reels import Reel, are_identical, visibly_differ
from training.recuts.truth import CUT, Shot, Truth

_FLOP = "flop"
COLUMNS = ("µAP", "Both ends within a frame", "Exact", "Wrong exact events")


@dataclass(frozen=True)
class Mark:
    video: str
    shot: Shot
    event: Event | None
    fault: str
    """Empty if there is none."""

    @property
    def is_placed(self) -> bool:
        return self.fault in ("", _FLOP)

    @property
    def is_exact(self) -> bool:
        return self.event is not None and self.event.status is Status.EXACT

    def __str__(self) -> str:
        found = f"{self.event.status.value} {_described(self.event.span)}" if self.event else "nothing"
        truth = _described(self.shot.origin) or f"{self.shot.frames.start}-{self.shot.frames.stop}"
        return f"{self.video}: {self.fault}. Truth {truth} ({', '.join(_labels(self.shot))}). Found {found}"


class Marks:
    """`names` gives each source's file name by its id, and `reels` the footage by that name."""

    def __init__(self, reels: Mapping[str, Reel], sources: Iterable[Source], names: Mapping[str, str]) -> None:
        self._reels, self._names = reels, names
        self._infos = {names[source.media_id]: source.info for source in sources}
        self._truths: list[Match] = []
        self._answers: list[Match] = []
        self.shots: list[Mark] = []
        """One for each shot whose source is in the library."""
        self.exact_events: list[Mark] = []

    def add(self, truth: Truth, events: Iterable[Event], ranked: Iterable[Span] | None = None) -> None:
        """µAP ranks the events' spans, unless the method has more of them to give."""
        truth = _with_dips(truth)
        sourced = [replace(event, span=self._named(event.span)) for event in events if event.span]
        spans = [event.span for event in sourced if event.span] if ranked is None else map(self._named, ranked)
        self._truths += [self._match(truth, shot.span) for shot in truth.shots if shot.span]
        self._answers += [self._match(truth, span) for span in spans]
        events_of = defaultdict(list)
        for event in sourced:
            shot = max(truth.shots, key=lambda one: _agreement(one, event))
            events_of[shot].append(event)
            if event.status is Status.EXACT:
                self.exact_events.append(self._mark(truth, shot, event))
        for shot in truth.shots:
            if shot.span:
                best = max(events_of[shot], key=lambda one: _agreement(shot, one), default=None)
                self.shots.append(self._mark(truth, shot, best))

    @property
    def average_precision(self) -> float:
        return average_precision(self._truths, self._answers)

    @property
    def moving(self) -> list[Mark]:
        return [mark for mark in self.shots if mark.shot.is_moving]

    @property
    def wrong(self) -> list[Mark]:
        return [mark for mark in self.exact_events if mark.fault]

    def figures(self) -> tuple[str, ...]:
        """Under `COLUMNS`."""
        placed, exact = _share(one.is_placed for one in self.moving), _share(one.is_exact for one in self.moving)
        return f"{self.average_precision:.3f}", placed, exact, f"{len(self.wrong)} of {len(self.exact_events)}"

    def breakdown(self) -> str:
        """A table by change, and then every failure."""
        shots, wrong = defaultdict(list), [label for mark in self.wrong for label in _labels(mark.shot)]
        for mark in self.shots:
            for label in _labels(mark.shot):
                shots[label].append(mark)
        lines = [f"| Change | {' | '.join(COLUMNS[1:])} |", "|---|---|---|---|"]
        for label in sorted({*shots, *wrong}):
            placed, exact = _share(one.is_placed for one in shots[label]), _share(one.is_exact for one in shots[label])
            lines.append(f"| {label} | {placed} | {exact} | {wrong.count(label)} |")
        lines += ["", "Wrong exact events:", *map(str, self.wrong), "", "Other moving shots that were not placed:"]
        return "\n".join(lines + [str(mark) for mark in self.moving if not mark.is_placed and mark not in self.wrong])

    def _named(self, span: Span) -> Span:
        return replace(span, media_id=self._names[span.media_id])

    def _match(self, truth: Truth, span: Span) -> Match:
        info = self._infos[span.media_id]
        axes = (span.frames, truth.rate), (span.source_frames(info.frames), info.clock.rate)
        seconds, source_seconds = ((float(frames.start / rate), float(frames.stop / rate)) for frames, rate in axes)
        return Match(truth.name, span.media_id, seconds, source_seconds, span.score)

    def _mark(self, truth: Truth, shot: Shot, event: Event | None) -> Mark:
        return Mark(truth.name, shot, event, self._fault(shot, event.span) if event and event.span else "not found")

    def _fault(self, shot: Shot, found: Span) -> str:
        true = shot.origin
        if not true or (not shot.span and (shot.is_moving or true.media_id != found.media_id)):
            return "a source for a distractor"
        if true.media_id != found.media_id:
            return "wrong media"
        if shot.is_moving and true.step * found.step < 0:
            return "direction"
        reel = self._reels[true.media_id]
        ends = zip(_ends(true, len(reel)), _ends(found, self._infos[found.media_id].frames), strict=True)
        errors = []
        for (point, frame), (found_point, found_frame) in ends:
            is_in_place = abs(point - found_point) <= 1
            is_near = abs(frame - found_frame) <= 1 and (is_in_place or bool(true.step))
            if not is_near and not (is_in_place and _look_alike(reel, frame, found_frame, true.window, shot.is_moving)):
                errors.append(f"{found_frame - frame:+}")
        if errors:
            return f"ends out by {' and '.join(errors)}" if shot.span else "a source for a distractor"
        return _FLOP * (true.is_flopped != found.is_flopped)


def _with_dips(truth: Truth) -> Truth:
    """A dissolve to or from a blank is a dip, picture for picture, so it is marked as one."""
    blanks = [shot.frames for shot in truth.shots if shot.role is Role.BLANK]
    shots = []
    for shot in truth.shots:
        early = shot.head.handle * any(blank.stop == shot.frames.start for blank in blanks)
        late = shot.tail.handle * any(blank.start == shot.frames.stop for blank in blanks)
        if origin := shot.origin:
            frames = range(shot.frames.start - early, shot.frames.stop + late)
            origin = replace(origin, frames=frames, position=origin.position - early * origin.step)
            shot = replace(shot, frames=frames, origin=origin)
        shots.append(shot)
    return replace(truth, shots=shots)


def _ends(span: Span, available: int) -> list[tuple[int, int]]:
    """The edit point and the source frame, at its head and at its tail."""
    frames = span.source_frames(available)[:: -1 if span.step < 0 else 1]
    return [(span.frames.start, frames[0]), (span.frames.stop, frames[-1])]


def _look_alike(reel: Reel, frame: int, other: int, window: Region, is_moving: bool) -> bool:
    if other >= len(reel):
        return False
    glances = reel.glances[frame], reel.glances[other]
    return are_identical(*glances, window) if is_moving else not visibly_differ(*glances, window)


def _agreement(shot: Shot, event: Event) -> float:
    """The frames that they share. Among the parts of a split screen, the file and then the place decide."""
    shared = len(range(max(shot.frames.start, event.frames.start), min(shot.frames.stop, event.frames.stop)))
    if not shot.origin or not event.span:
        return shared
    distance = sum(abs(one - other) for one, other in zip(shot.origin.pane, event.span.pane, strict=True))
    return shared * (1 + 0.1 * (shot.origin.media_id == event.span.media_id) - 0.01 * distance)


def _labels(shot: Shot) -> list[str]:
    if shot.role is not Role.COPY:
        return [f"distractor: {shot.role.value}", *["distractor: not moving"] * (not shot.is_moving)]
    if not shot.is_moving:
        return ["not moving"]
    labels = [*shot.changes, *sorted({shot.head.kind, shot.tail.kind} - {CUT})]
    return labels + ["plain"] * (set(shot.changes) <= {"another rate"})


def _described(span: Span | None) -> str:
    if not span:
        return ""
    place = f"{span.frames.start}-{span.frames.stop} {span.media_id} from {span.position:.1f}"
    return f"{place} by {span.step:.3f}" + " flopped" * span.is_flopped


def _share(passes: Iterable[bool]) -> str:
    marks = list(passes)
    return f"{sum(marks) / len(marks):.1%} of {len(marks)}" if marks else ""
