"""Working through a scan until every picture in it has a source, or has been tried."""

import bisect
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import UNSETTLED, Mark
from segue.sources.comparison import Comparison
from segue.sources.following import LEAST_FRAMES, Trace, follow, refitted
from segue.sources.methods import Report
from segue.sources.panes import overlap
from segue.sources.recall import Place, Recalled
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan, View
from segue.sources.seeds import Seed, Seeder

_FIRST_SHARE = 1 / 6
_FOLLOWED = 4
_OVERLAP_SECONDS = 1.5
_NEIGHBOUR_SECONDS = 2
_WIDEST_SECONDS = 900
_NOT_A_SEED = (UNSETTLED & ~Mark.BLEND).value


@dataclass(frozen=True)
class Finding:
    trace: Trace
    others: tuple[Trace, ...]
    """Further places that fit the same frames."""
    beside: tuple[Region, ...] = ()
    """The other parts of its split screen."""


class Search:
    def __init__(self, scan: Scan, rushes: Rushes, recalled: Recalled) -> None:
        self._scan, self._rushes, self._recalled = scan, rushes, recalled
        self._findings: list[Finding] = []
        self._by_frame: list[list[Finding]] = [[] for _ in scan.frames]
        self._tried: list[list[Region]] = [[] for _ in scan.frames]
        self._view_frames = [view.frame for view in scan.views]

    def run(self, report: Report) -> list[Finding]:
        """Most shots are found among the first few places recalled, so the rest are kept for those that are not."""
        views = sorted(self._scan.views, key=lambda view: bool(self._scan.marks(view.frame) & Mark.BLEND))
        for number, view in enumerate(views):
            self._try(view, _FIRST_SHARE)
            report(0.7 * number / len(views))
        self._tried = [[] for _ in self._scan.frames]
        for number, view in enumerate(views):
            self._try(view, 1)
            report(0.7 + 0.3 * number / len(views))
        for view in self._views_in_gaps():
            self._try(view, _FIRST_SHARE)
            report(1)
        return self._findings

    def _try(self, view: View, share: float) -> None:
        if self._owner(view.frame, view.pane) or view.pane in self._tried[view.frame - self._scan.frames.start]:
            return
        seeder, neighbours = Seeder(self._scan, view, self._rushes), self._neighbours(view)
        nearby = [self._continuation(trace, view.frame) for trace in neighbours]
        traces = self._followed(view, seeder.seeds([*self._recalled.places(view.number, share), *nearby]), neighbours)
        if not traces:
            return
        best, *others = sorted(traces, key=lambda trace: trace.verdict.doubt)
        parts = [one.pane for one in self._views_at(view.frame) if one.is_part]
        if not best.verdict.is_copy:
            # Another take would be followed again from each of its views.
            for frame in best.extent:
                self._tried[frame - self._scan.frames.start] += [view.pane] * (
                    abs(frame - view.frame) < self._scan.clock.rate
                )
        elif view.is_part or all(self._fills(best, part) for part in parts):
            beside = tuple(part for part in parts if view.is_part and part != view.pane)
            self._add(Finding(best, tuple(one for one in others if one.verdict.is_copy), beside))

    def _followed(self, view: View, seeds: list[Seed], neighbours: list[Trace]) -> list[Trace]:
        traces: list[Trace] = []
        bounds = self._bounds(view)
        for seed in seeds[:_FOLLOWED]:
            own = [trace for trace in traces if trace.media_id == seed.media_id]
            if any(trace.verdict.is_copy for trace in traces) and seed.registration.misfit > 0.3:
                break
            if any(trace.verdict.is_copy and self._is_one_shot(trace, view.frame, seed) for trace in own):
                continue
            guesses = [trace.line for trace in neighbours if trace.media_id == seed.media_id]
            comparison = Comparison(self._scan, self._rushes, seed.media_id, seed.registration)
            if trace := follow(comparison, view.frame, seed.frame, bounds, guesses):
                traces.append(trace if own else self._in_whole_take(trace, view.frame, bounds))
        return traces

    def _is_one_shot(self, trace: Trace, frame: int, seed: Seed) -> bool:
        return int(trace.line.at(frame)) in self._rushes.shot_around(seed.media_id, seed.frame)

    def _in_whole_take(self, trace: Trace, frame: int, bounds: range) -> Trace:
        """Descriptors cannot tell one minute of a locked-off take from another."""
        at, clock = int(trace.line.at(frame)), self._rushes.sources[trace.media_id].info.clock
        shot, reach = self._rushes.shot_around(trace.media_id, at), clock.frames_in(_WIDEST_SECONDS)
        if len(shot) < clock.frames_in(6) or trace.verdict.is_plain:
            return trace
        wider = refitted(trace, range(max(shot.start, at - reach), min(shot.stop, at + reach)))
        if abs(wider.line.at(frame) - at) <= 1:
            return wider
        return follow(wider.comparison, frame, int(wider.line.at(frame)), bounds, [wider.line]) or trace

    def _fills(self, trace: Trace, part: Region) -> bool:
        """If it does, the seams were lines in the picture."""
        registration = trace.comparison.registration
        placement = registration.placement._replace(pane=part)
        comparison = dataclasses.replace(trace.comparison, registration=registration._replace(placement=placement))
        frames = trace.core[[len(trace.core) // 2]]
        likeness = comparison.likeness(comparison.seen(frames), trace.line.at(frames))
        return overlap(part, trace.placement.shown()) > 0.5 and (likeness.misfit[0] < 0.7 or likeness.contrast[0] < 1.5)

    def _add(self, finding: Finding) -> None:
        self._findings.append(finding)
        for frame in finding.trace.extent:
            self._by_frame[frame - self._scan.frames.start].append(finding)

    def _owner(self, frame: int, pane: Region) -> Trace | None:
        there = self._by_frame[frame - self._scan.frames.start]
        return next((one.trace for one in there if overlap(one.trace.placement.pane, pane) > 0.5), None)

    def _around(self, view: View, way: int, seconds: float) -> Iterator[tuple[int, Trace | None]]:
        frames = range(view.frame, view.frame + way * self._scan.clock.frames_in(seconds), way)
        return ((frame, self._owner(frame, view.pane)) for frame in frames if frame in self._scan.frames)

    def _neighbours(self, view: View) -> list[Trace]:
        nearest = (
            next((trace for _, trace in self._around(view, way, _NEIGHBOUR_SECONDS) if trace), None) for way in (-1, 1)
        )
        return list(filter(None, nearest))

    def _bounds(self, view: View) -> range:
        """A little way into what has been found, since the join may have been put too late."""
        frames, reach = self._scan.frames, self._scan.clock.frames_in(_OVERLAP_SECONDS)
        start = next(
            (frame for frame in range(view.frame, frames.start, -1) if self._owner(frame, view.pane)), frames.start
        )
        later = [
            one.trace.extent.start
            for one in self._findings
            if one.trace.extent.start > view.frame and overlap(one.trace.placement.pane, view.pane) > 0.5
        ]
        return range(max(start - reach, frames.start), min(min(later, default=frames.stop) + reach, frames.stop))

    def _continuation(self, trace: Trace, frame: int) -> Place:
        at, length = int(trace.line.at(frame)), trace.comparison.source_length
        reach = self._rushes.sources[trace.media_id].info.clock.frames_in(1.5)
        at = min(max(at, 0), length - 1)
        return Place(trace.media_id, range(max(at - reach, 0), min(at + reach, length)))

    def _views_at(self, frame: int) -> list[View]:
        return self._scan.views[bisect.bisect_left(self._view_frames, frame) : bisect.bisect(self._view_frames, frame)]

    def _views_in_gaps(self) -> Iterator[View]:
        """For a short shot whose cuts went unseen, or a caption's pop: its frames, with the nearest descriptor."""
        frames = np.array(self._scan.frames)
        is_open = np.array([not found for found in self._by_frame]) & (self._scan.marks(frames) & _NOT_A_SEED == 0)
        for start, stop in np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2).tolist():
            gap = self._scan.frames[start:stop]
            inside = self._view_frames[
                bisect.bisect_left(self._view_frames, gap.start) : bisect.bisect_left(self._view_frames, gap.stop)
            ]
            ends = [range(gap.start, min(inside, default=gap.stop)), range(max(inside, default=gap.stop), gap.stop)]
            for frame in [
                end[len(end) // 2] for end in ends if len(end) >= (2 * LEAST_FRAMES if inside else LEAST_FRAMES)
            ]:
                nearest = self._view_frames[np.abs(np.array(self._view_frames) - frame).argmin()]
                yield from (view._replace(frame=frame) for view in self._views_at(nearest))
