"""Working through a scan until every picture in it has a source, or has been tried."""

import bisect
import dataclasses
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import Mark
from segue.sources.claims import Claims, Finding
from segue.sources.comparison import Comparison
from segue.sources.following import LEAST_FRAMES, Trace, follow, refitted
from segue.sources.methods import Report
from segue.sources.panes import area, find_splits, overlap
from segue.sources.recall import Place, Recalled
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan, View, runs
from segue.sources.seeds import Seed, Seeder

_FIRST_SHARE, _FIRST_DOUBT = 1 / 6, 0.4
_FOLLOWED = 4
_OVERLAP_SECONDS = 1.5
_NEIGHBOUR_SECONDS = 2
_WIDEST_SECONDS = 900


class Search:
    def __init__(self, scan: Scan, rushes: Rushes, recalled: Recalled) -> None:
        self._scan, self._rushes, self._recalled = scan, rushes, recalled
        self._claims = Claims()
        self._tried: defaultdict[View, list[tuple[Seed, Trace | None]]] = defaultdict(list)
        self._view_frames = [view.frame for view in scan.views]

    def run(self, report: Report) -> list[Finding]:
        """By their starts. Most shots are among the first few places recalled; the rest are for those that are not."""
        views = sorted(self._scan.views, key=lambda view: bool(self._scan.marks(view.frame) & Mark.BLEND))
        for number, view in enumerate(views):
            self._try(view, _FIRST_SHARE, _FIRST_DOUBT)
            report(0.6 * number / len(views))
        for number, view in enumerate(views):
            self._try(view, 0 if self._scan.marks(view.frame) & Mark.CARD else 1, 1)
            report(0.6 + 0.3 * number / len(views))
        for view in self._views_in_gaps():
            self._try(view, _FIRST_SHARE, 1)
            report(0.9 + 0.1 * self._scan.frames.index(view.frame) / len(self._scan.frames))
        return self._claims.findings

    def _try(self, view: View, share: float, most_doubt: float) -> None:
        if self._claims.has(view.frame, view.pane) or not share:
            return
        self._follow_seeds(view, share)
        traces = sorted((trace for _, trace in self._tried[view] if trace and trace.verdict.is_copy), key=_doubt)
        if not traces or _doubt(best := traces[0]) > most_doubt:
            return
        if self._scan.marks(view.frame) & Mark.CARD and not best.verdict.is_plain:
            return
        smaller = [one.pane for one in self._views_at(view.frame) if one.pane != view.pane]
        parts = [pane for pane in smaller if overlap(pane, view.pane) > 0.5 and area(pane) < area(view.pane)]
        if all(self._fills(best, part) for part in parts):
            beside = tuple(pane for pane in smaller if overlap(pane, view.pane) < 0.5)
            self._claims.add(Finding(best, tuple(traces[1:]), beside))
            del self._tried[view]

    def _follow_seeds(self, view: View, share: float) -> None:
        tried, frames, clock = self._tried[view], self._scan.frames, self._scan.clock
        before, after = self._claims.either_side(view.frame, view.pane)
        # A little way into what has been found, since the join may have been put too late.
        start = (
            max(before.extent.stop - clock.frames_in(_OVERLAP_SECONDS), before.extent.start) if before else frames.start
        )
        stop = min(after.extent.start + clock.frames_in(_OVERLAP_SECONDS), after.extent.stop) if after else frames.stop
        reach = clock.frames_in(_NEIGHBOUR_SECONDS)
        neighbours = [
            one for one in (before, after) if one and one.extent.start - reach < view.frame < one.extent.stop + reach
        ]
        places = self._recalled.places(view.number, share) + [self._continuation(one, view.frame) for one in neighbours]
        for seed in Seeder(self._scan, view, self._rushes).seeds(places)[:_FOLLOWED]:
            if not self._adds_nothing(seed, view):
                guesses = [trace.line for trace in neighbours if trace.media_id == seed.media_id]
                comparison = Comparison(self._scan, self._rushes, seed.media_id, seed.registration)
                trace = follow(comparison, view.frame, seed.frame, range(start, stop), guesses)
                is_first = all(other.media_id != seed.media_id for other, _ in tried)
                tried.append(
                    (seed, self._in_whole_take(trace, view.frame, range(start, stop)) if trace and is_first else trace)
                )

    def _adds_nothing(self, seed: Seed, view: View) -> bool:
        shot = self._rushes.shot_around(seed.media_id, seed.frame)
        for other, trace in self._tried[view]:
            is_in_shot = other.media_id == seed.media_id and other.frame in shot
            if is_in_shot and (abs(other.frame - seed.frame) < 4 or (trace and _doubt(trace) < _FIRST_DOUBT)):
                return True
            if seed.registration.misfit > (
                2 * other.registration.misfit + 0.02 if is_in_shot else 4 * other.registration.misfit + 0.15
            ):
                return True
        return False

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

    def _continuation(self, trace: Trace, frame: int) -> Place:
        at, length = int(trace.line.at(frame)), trace.comparison.source_length
        reach = self._rushes.sources[trace.media_id].info.clock.frames_in(1.5)
        at = min(max(at, 0), length - 1)
        return Place(trace.media_id, range(max(at - reach, 0), min(at + reach, length)))

    def _views_at(self, frame: int) -> list[View]:
        return self._scan.views[bisect.bisect_left(self._view_frames, frame) : bisect.bisect(self._view_frames, frame)]

    def _views_in_gaps(self) -> Iterator[View]:
        """A short shot's only view may lie in a dissolve. These are beside what was found, with a near descriptor."""
        frames, view_frames = np.array(self._scan.frames), np.array(self._view_frames)
        is_open = np.array([frame not in self._claims for frame in self._scan.frames])
        for run in runs(is_open & (self._scan.marks(frames) & (Mark.BLANK | Mark.BARS).value == 0)):
            gap = self._scan.frames[run.start : run.stop]
            for frame in dict.fromkeys(
                [gap[len(gap) // 2], *gap[1:8:5], *gap[-2:-9:-5]] if len(gap) >= LEAST_FRAMES else []
            ):
                if frame not in self._claims and frame not in self._view_frames:
                    distances = np.abs(view_frames - frame) + 4 * (
                        (view_frames < gap.start) | (view_frames >= gap.stop)
                    )
                    nearest = self._views_at(int(view_frames[distances.argmin()]))
                    whole, _ = find_splits(self._scan.lumas(np.array([frame])))[0]
                    is_same = np.abs(np.subtract(whole, nearest[0].pane)).max() < 0.02
                    yield from (view._replace(frame=frame) for view in nearest)
                    yield from [View(frame, whole, nearest[0].number)] * (not is_same)


def _doubt(trace: Trace) -> float:
    return trace.verdict.doubt
