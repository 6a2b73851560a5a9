"""Working through a scan until every picture in it has a source, or has been tried."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.analysis.record import NO_PICTURE, Mark
from segue.sources.attempts import Attempt, Attempts
from segue.sources.claims import Claims, Finding
from segue.sources.comparison import Comparison
from segue.sources.following import follow, refitted, regrown
from segue.sources.methods import Report
from segue.sources.originals import finding_of
from segue.sources.panes import are_one, area, find_splits, overlap
from segue.sources.recall import Place, Recall
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan, View, runs
from segue.sources.seeds import Seed, Seeder
from segue.sources.trace import Trace
from segue.sources.walking import LEAST_FRAMES

_FOLLOWED, _MOST_PLACES_IN_A_TAKE = 4, 80
_OVERLAP_SECONDS = 1.5
_NEIGHBOUR_SECONDS = 2
_LONG_TAKE_SECONDS, _WIDEST_SECONDS = 6, 900


class _Round(NamedTuple):
    depth: tuple[float, float]
    most_doubt: float
    seconds_apart: float
    """Of the views that are looked for."""


_QUICK, _THOROUGH, _GAPS = _Round((0, 1 / 6), 0.5, 0), _Round((1 / 6, 1), 1, 0.8), _Round((0, 1 / 6), 1, 0)


class Search:
    def __init__(self, scan: Scan, rushes: Rushes, recall: Recall) -> None:
        self._scan, self._rushes, self._recall = scan, rushes, recall
        self._claims, self._attempts = Claims(), Attempts()
        self._view_frames = np.array([view.frame for view in scan.views])

    def run(self, report: Report) -> list[Finding]:
        """By their starts. Most shots are among the first few places recalled; the rest are for those that are not."""
        views = sorted(self._scan.views, key=lambda view: bool(self._scan.marks(view.frame) & Mark.BLEND))
        for number, (round_, view) in enumerate(itertools.product((_QUICK, _THOROUGH), views)):
            self._try(view, round_)
            report(0.45 * number / len(views))
        for view in self._views_in_gaps():
            self._try(view, _GAPS)
            report(0.9 + 0.1 * self._scan.frames.index(view.frame) / len(self._scan.frames))
        return self._claims.findings

    def _try(self, view: View, round_: _Round) -> None:
        if self._claims.has(view.frame, view.pane):
            return
        is_card = self._scan.marks(view.frame) & Mark.CARD
        if (round_ is _QUICK or not is_card) and not self._attempts.have_answered(view, round_.depth):
            self._follow_seeds(view, round_)
        traces = [trace for trace in self._attempts.traces(view) if trace.verdict.is_copy]
        if not traces or traces[0].verdict.doubt > round_.most_doubt or (is_card and not traces[0].verdict.is_plain):
            return
        others = [one.pane for one in self._views_at(view.frame) if not are_one(one.pane, view.pane)]
        parts = [pane for pane in others if overlap(pane, view.pane) > 0.5 and area(pane) < area(view.pane)]
        if all(_fills(traces[0], part) for part in parts):
            finding = finding_of(traces, tuple(pane for pane in others if overlap(pane, view.pane) < 0.5))
            whole = _untrimmed(finding, self._bounds(*self._claims.either_side(view.frame, view.pane)))
            beside = tuple(pane for pane in finding.beside if overlap(pane, whole.placement.shown()) < 0.5)
            self._claims.add(dataclasses.replace(finding, trace=whole, beside=beside))

    def _follow_seeds(self, view: View, round_: _Round) -> None:
        sides, clock = self._claims.either_side(view.frame, view.pane), self._scan.clock
        bounds, reach = self._bounds(*sides), clock.frames_in(_NEIGHBOUR_SECONDS)
        neighbours = [one for one in sides if one and one.extent.start - reach < view.frame < one.extent.stop + reach]
        places = self._recall(view, *round_.depth) + [self._continuation(one, view.frame) for one in neighbours]
        if round_ is _THOROUGH and (set_up := self._attempts.set_up(view)):
            places += self._whole_take(set_up)
        for seed in Seeder(self._scan, view, self._rushes).seeds(places)[:_FOLLOWED]:
            if self._attempts.outdo(seed, self._rushes.shot_around(seed.media_id, seed.frame), view):
                continue
            guesses = [trace.line for trace in neighbours if trace.media_id == seed.media_id]
            comparison = Comparison(self._scan, self._rushes, seed.media_id, seed.registration)
            trace = follow(comparison, view.frame, seed.frame, bounds, guesses)
            if trace and all(one.media_id != seed.media_id for one in self._attempts.traces(view)):
                trace = _in_whole_take(trace, bounds) or trace
            frames = trace.extent if trace else range(view.frame, view.frame + 1)
            self._attempts.note(Attempt(view, round_.depth, seed, trace), frames, max(reach, len(frames) // 4))
        apart = round(round_.seconds_apart * clock.rate)
        self._attempts.note(Attempt(view, round_.depth), self._scan.between_cuts(view.frame), apart)

    def _bounds(self, before: Trace | None, after: Trace | None) -> range:
        """A little way into what has been found, since the join may have been put too late."""
        frames, reach = self._scan.frames, self._scan.clock.frames_in(_OVERLAP_SECONDS)
        start = max(before.extent.stop - reach, before.extent.start) if before else frames.start
        return range(start, min(after.extent.start + reach, after.extent.stop) if after else frames.stop)

    def _continuation(self, trace: Trace, frame: int) -> Place:
        at, length = int(trace.line.at(frame)), trace.comparison.source_length
        reach = self._rushes.sources[trace.media_id].info.clock.frames_in(1.5)
        at = min(max(at, 0), length - 1)
        return Place(trace.media_id, range(max(at - reach, 0), min(at + reach, length)))

    def _whole_take(self, seed: Seed) -> list[Place]:
        take = self._rushes.shot_around(seed.media_id, seed.frame)
        length = max(self._rushes.sources[seed.media_id].info.clock.frames_in(2), len(take) // _MOST_PLACES_IN_A_TAKE)
        return [Place(seed.media_id, take[start : start + length]) for start in range(0, len(take), length)]

    def _views_at(self, frame: int) -> list[View]:
        return self._scan.views[bisect.bisect_left(self._view_frames, frame) : bisect.bisect(self._view_frames, frame)]

    def _views_in_gaps(self) -> Iterator[View]:
        """A short shot's only view may lie in a dissolve. These borrow the descriptors of the nearest."""
        frames = self._scan.frames
        has_picture = self._scan.marks(np.array(frames)) & NO_PICTURE == 0
        for gap in runs(has_picture & [frame not in self._claims for frame in frames], frames.start):
            is_outside = (self._view_frames < gap.start) | (self._view_frames >= gap.stop)
            for frame in dict.fromkeys([gap[len(gap) // 2], gap[1], gap[-2]] if len(gap) >= LEAST_FRAMES else []):
                if frame not in self._claims and frame not in self._view_frames:
                    nearest = self._view_frames[(np.abs(self._view_frames - frame) + 4 * is_outside).argmin()]
                    views = [view._replace(frame=frame) for view in self._views_at(int(nearest))]
                    whole, _ = find_splits(self._scan.lumas(np.array([frame])))[0]
                    yield from views if are_one(whole, views[0].pane) else [*views, views[0]._replace(pane=whole)]


def _in_whole_take(trace: Trace, bounds: range) -> Trace | None:
    """Descriptors cannot tell one minute of a locked-off take from another."""
    at, shot, clock = trace.source_frame, trace.source_shot, trace.comparison.rushes.sources[trace.media_id].info.clock
    if len(shot) < clock.frames_in(_LONG_TAKE_SECONDS) or trace.verdict.is_plain or trace.verdict.misfit > 0.4:
        return trace
    reach = clock.frames_in(_WIDEST_SECONDS)
    wider = refitted(trace, range(max(shot.start, at - reach), min(shot.stop, at + reach)))
    if abs(wider.source_frame - at) <= 1:
        return regrown(wider, bounds)
    return follow(wider.comparison, wider.middle, wider.source_frame, bounds, [wider.line])


def _untrimmed(finding: Finding, bounds: range) -> Trace:
    """A plain wall can pass for a border, and bars that dissolve away for seams. Neither is, if the source goes on."""
    trace = finding.trace
    whole, frames = trace.in_pane(trace.in_pane(WHOLE_PICTURE).placement.shown()), np.array([trace.middle])
    if area(whole.placement.pane) < 1.05 * area(trace.placement.shown()):
        return trace
    if not all(_fills(whole, pane) for pane in finding.beside if overlap(pane, whole.placement.pane) > 0.2):
        return trace
    if whole.likeness(frames).misfit[0] > 2 * trace.verdict.misfit + 0.1:
        return trace
    followed = follow(whole.comparison, trace.middle, trace.source_frame, bounds, [trace.line])
    return followed if followed and followed.verdict.is_copy else whole


def _fills(trace: Trace, part: Region) -> bool:
    """If it does, the seams were lines in the picture."""
    likeness = trace.in_pane(part).likeness(np.array([trace.middle]))
    return overlap(part, trace.placement.shown()) > 0.5 and (likeness.misfit[0] < 0.7 or likeness.contrast[0] < 1.5)
