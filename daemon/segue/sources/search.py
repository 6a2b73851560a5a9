"""Working through a scan until every picture in it has a source, or has been tried."""

import bisect
import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import Mark
from segue.sources.claims import Claims, Finding
from segue.sources.comparison import Comparison
from segue.sources.following import LEAST_FRAMES, Trace, follow, refitted, regrown
from segue.sources.methods import Report
from segue.sources.originals import finding_of
from segue.sources.panes import area, find_splits, overlap
from segue.sources.recall import Place, Recalled
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan, View, runs
from segue.sources.seeds import Seed, Seeder

_FOLLOWED = 4
_OVERLAP_SECONDS = 1.5
_NEIGHBOUR_SECONDS = 2
_WIDEST_SECONDS = 900
_SAME_SET_UP = 0.15


class _Round(NamedTuple):
    start: float
    """A share of the way down the places recalled, like `stop`."""
    stop: float
    most_doubt: float
    seconds_apart: float
    """Of the views that are looked for."""


_QUICK, _THOROUGH, _GAPS = _Round(0, 1 / 6, 0.5, 0), _Round(1 / 6, 1, 1, 0.8), _Round(0, 1 / 6, 1, 0)


class _Attempt(NamedTuple):
    round: _Round
    view: View
    seed: Seed | None = None
    trace: Trace | None = None


class Search:
    def __init__(self, scan: Scan, rushes: Rushes, recalled: Recalled) -> None:
        self._scan, self._rushes, self._recalled = scan, rushes, recalled
        self._claims = Claims()
        self._attempts: defaultdict[int, list[_Attempt]] = defaultdict(list)
        """By each frame that they bear on."""
        self._view_frames = [view.frame for view in scan.views]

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
        if (round_ is _QUICK or not is_card) and not self._is_answered(view, round_):
            self._follow_seeds(view, round_)
        traces = sorted(
            (one.trace for one in self._earlier(view) if one.trace and one.trace.verdict.is_copy), key=_doubt
        )
        if not traces or _doubt(best := traces[0]) > round_.most_doubt or (is_card and not best.verdict.is_plain):
            return
        smaller = [one.pane for one in self._views_at(view.frame) if not _is_same(one.pane, view.pane)]
        parts = [pane for pane in smaller if overlap(pane, view.pane) > 0.5 and area(pane) < area(view.pane)]
        if all(self._fills(best, part) for part in parts):
            beside = tuple(pane for pane in smaller if overlap(pane, view.pane) < 0.5)
            self._claims.add(finding_of(traces, beside))

    def _earlier(self, view: View) -> list[_Attempt]:
        return [one for one in self._attempts.get(view.frame, ()) if _is_same(one.view.pane, view.pane)]

    def _is_answered(self, view: View, round_: _Round) -> bool:
        """By a view near it, which found nothing or another take. Each further view would find the same."""
        return any(
            one.round[:2] == round_[:2]
            and (
                not one.seed
                or (
                    one.trace
                    and one.trace.verdict.misfit < _SAME_SET_UP
                    and one.trace.core[0] <= view.frame <= one.trace.core[-1]
                )
            )
            for one in self._earlier(view)
        )

    def _follow_seeds(self, view: View, round_: _Round) -> None:
        before, after = self._claims.either_side(view.frame, view.pane)
        bounds, reach = self._bounds(before, after), self._scan.clock.frames_in(_NEIGHBOUR_SECONDS)
        neighbours = [
            one for one in (before, after) if one and one.extent.start - reach < view.frame < one.extent.stop + reach
        ]
        places = self._recalled.places(view.number, round_.start, round_.stop)
        places += [self._continuation(one, view.frame) for one in neighbours]
        for seed in Seeder(self._scan, view, self._rushes).seeds(places)[:_FOLLOWED]:
            if self._adds_nothing(seed, view):
                continue
            guesses = [trace.line for trace in neighbours if trace.media_id == seed.media_id]
            comparison = Comparison(self._scan, self._rushes, seed.media_id, seed.registration)
            trace = follow(comparison, view.frame, seed.frame, bounds, guesses)
            if trace and not any(one.trace and one.trace.media_id == seed.media_id for one in self._earlier(view)):
                trace = self._in_whole_take(trace, view.frame, bounds)
            self._note(
                _Attempt(round_, view, seed, trace),
                trace.extent if trace else range(view.frame, view.frame + 1),
                _NEIGHBOUR_SECONDS,
            )
        self._note(_Attempt(round_, view), self._scan.between_cuts(view.frame), round_.seconds_apart)

    def _note(self, attempt: _Attempt, frames: range, seconds: float) -> None:
        middle, reach = attempt.view.frame, round(seconds * self._scan.clock.rate)
        for frame in range(max(frames.start, middle - reach), min(frames.stop, middle + reach + 1)):
            self._attempts[frame].append(attempt)

    def _bounds(self, before: Trace | None, after: Trace | None) -> range:
        """A little way into what has been found, since the join may have been put too late."""
        frames, reach = self._scan.frames, self._scan.clock.frames_in(_OVERLAP_SECONDS)
        start = max(before.extent.stop - reach, before.extent.start) if before else frames.start
        return range(start, min(after.extent.start + reach, after.extent.stop) if after else frames.stop)

    def _adds_nothing(self, seed: Seed, view: View) -> bool:
        shot, misfit = self._rushes.shot_around(seed.media_id, seed.frame), seed.registration.misfit
        for _, _, other, trace in self._earlier(view):
            if not other:
                continue
            if other.media_id != seed.media_id or other.frame not in shot:
                if misfit > 4 * other.registration.misfit + 0.15:
                    return True
            elif misfit > 2 * other.registration.misfit + 0.01 or (trace and _is_beyond_doubt(trace)):
                return True
            elif (
                abs(int(trace.line.at(view.frame) if trace else other.frame) - seed.frame) < 4
                and misfit > 0.6 * other.registration.misfit
            ):
                return True
        return False

    def _in_whole_take(self, trace: Trace, frame: int, bounds: range) -> Trace:
        """Descriptors cannot tell one minute of a locked-off take from another."""
        at, clock = int(trace.line.at(frame)), self._rushes.sources[trace.media_id].info.clock
        shot, reach = self._rushes.shot_around(trace.media_id, at), clock.frames_in(_WIDEST_SECONDS)
        if len(shot) < clock.frames_in(6) or trace.verdict.is_plain or trace.verdict.misfit > 0.4:
            return trace
        wider = refitted(trace, range(max(shot.start, at - reach), min(shot.stop, at + reach)))
        if abs(wider.line.at(frame) - at) <= 1:
            return regrown(wider, bounds)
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
            for frame in dict.fromkeys([gap[len(gap) // 2], gap[1], gap[-2]] if len(gap) >= LEAST_FRAMES else []):
                if frame not in self._claims and frame not in self._view_frames:
                    distances = np.abs(view_frames - frame) + 4 * (
                        (view_frames < gap.start) | (view_frames >= gap.stop)
                    )
                    nearest = self._views_at(int(view_frames[distances.argmin()]))
                    whole, _ = find_splits(self._scan.lumas(np.array([frame])))[0]
                    yield from (view._replace(frame=frame) for view in nearest)
                    yield from [View(frame, whole, nearest[0].number)] * (not _is_same(whole, nearest[0].pane))


def _is_same(pane: Region, other: Region) -> bool:
    return max(abs(one - two) for one, two in zip(pane, other, strict=True)) < 0.02


def _is_beyond_doubt(trace: Trace) -> bool:
    """A retime can make a like move elsewhere in the take fit."""
    return _doubt(trace) < (0.2 if trace.line.step == trace.comparison.normal_step else 0.08)


def _doubt(trace: Trace) -> float:
    return trace.verdict.doubt
