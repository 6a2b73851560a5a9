"""What has been tried near each frame. Footage that is not in the library would cost the most, view after view."""

from collections import defaultdict
from typing import NamedTuple

from segue.sources.panes import are_one
from segue.sources.scan import View
from segue.sources.seeds import Seed
from segue.sources.trace import Trace

_SAME_SET_UP_MISFIT = 0.15


class Attempt(NamedTuple):
    view: View
    depth: tuple[float, float]
    """How far down the places recalled it began and ended, as shares."""
    seed: Seed | None = None
    """None for the search for seeds itself."""
    trace: Trace | None = None


class Attempts:
    def __init__(self) -> None:
        self._by_frame: defaultdict[int, list[Attempt]] = defaultdict(list)

    def note(self, attempt: Attempt, frames: range, reach: int) -> None:
        """It bears on those of the frames that lie within `reach` of its view."""
        middle = attempt.view.frame
        for frame in range(max(frames.start, middle - reach), min(frames.stop, middle + reach + 1)):
            self._by_frame[frame].append(attempt)

    def traces(self, view: View) -> list[Trace]:
        """The least doubted first."""
        return sorted((one.trace for one in self._near(view) if one.trace), key=lambda trace: trace.verdict.doubt)

    def set_up(self, view: View) -> Seed | None:
        """The best seed so far, if it has the same set-up."""
        seeds = [
            one.seed for one in self._near(view) if one.seed and one.seed.registration.misfit < _SAME_SET_UP_MISFIT
        ]
        return min(seeds, key=lambda seed: seed.registration.misfit, default=None)

    def have_answered(self, view: View, depth: tuple[float, float]) -> bool:
        """From a view near it, by finding nothing or another take."""
        return any(not one.seed or _has_set_up(one.trace, view) for one in self._near(view) if one.depth == depth)

    def outdo(self, seed: Seed, shot: range, view: View) -> bool:
        """Whether following it would add nothing. `shot` is the source's around it."""
        return any(_outdoes(one.seed, one.trace, seed, shot, view) for one in self._near(view) if one.seed)

    def _near(self, view: View) -> list[Attempt]:
        return [one for one in self._by_frame.get(view.frame, ()) if are_one(one.view.pane, view.pane)]


def _has_set_up(trace: Trace | None, view: View) -> bool:
    return bool(trace and trace.verdict.misfit < _SAME_SET_UP_MISFIT and trace.core[0] <= view.frame <= trace.core[-1])


def _outdoes(earlier: Seed, trace: Trace | None, seed: Seed, shot: range, view: View) -> bool:
    known, misfit = earlier.registration.misfit, seed.registration.misfit
    if earlier.media_id != seed.media_id or earlier.frame not in shot:
        return misfit > 4 * known + 0.15
    # A retime can make a like move elsewhere in the take fit.
    if trace and trace.verdict.doubt < (0.2 if trace.is_at_normal_speed else 0.08):
        return True
    is_same_place = abs(int(trace.line.at(view.frame) if trace else earlier.frame) - seed.frame) < 4
    return misfit > (0.6 * known if is_same_place else 2 * known + 0.01)
