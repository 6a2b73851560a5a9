"""Fades and dissolves, as straight changes in how strongly a source shows."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Floats
from segue.sources.comparison import Likeness
from segue.sources.fitting import spread
from segue.sources.trace import Trace

LONGEST_BLEND_SECONDS = 2.5
# A source with weaker edges than this, such as an empty road, has no gain to speak of.
_FLAT_CONTRAST = 0.5
# Of the gain with the source alone, which is near 1, and with the other picture alone, which is near 0.
_LEVEL_STIFFNESS = np.array([10, 50])
_LEAST_RAMP_MARGIN, _ODD_LENGTH_COST = 1.0, 0.5


class Ramp(NamedTuple):
    """Between two frames, in neither of which the pictures are mixed."""

    start: int
    stop: int
    is_sure: bool

    @property
    def middle(self) -> int:
        return (self.start + self.stop + 1) // 2


def fit_ramp(outgoing: Trace | None, incoming: Trace | None) -> Ramp | None:
    """The straight fall of the one's gain and rise of the other's. None for a cut."""
    sides = [(trace, way) for trace, way in ((outgoing, 1), (incoming, -1)) if trace]
    scan = sides[0][0].comparison.scan
    reach = scan.clock.frames_in(LONGEST_BLEND_SECONDS)
    first = max(outgoing.extent.stop - reach, _peak(outgoing)) if outgoing else sides[0][0].extent.start - reach
    last = min(incoming.extent.start + reach, _peak(incoming)) if incoming else sides[0][0].extent.stop + reach
    frames = np.arange(max(first, scan.frames.start), min(last + 1, scan.frames.stop))
    if len(frames) < 4:
        return None
    starts, stops = (frames[0] - 1 + one for one in np.triu_indices(len(frames) + 2, 1))
    is_possible = (stops - starts <= reach) & (stops - starts > 0)
    if outgoing:
        is_possible &= (starts < outgoing.extent.stop + 2) & (stops >= outgoing.extent.stop - 1)
    if incoming:
        is_possible &= (stops >= incoming.extent.start - 2) & (starts <= incoming.extent.start)
    if not is_possible.any():
        return None
    starts, stops = starts[is_possible], stops[is_possible]
    shares = ((frames - starts[:, None]) / (stops - starts)[:, None]).clip(0, 1).astype(np.float32)
    likenesses = [trace.likeness(frames) for trace, _ in sides]
    fits = [
        _ramp_fit(one, 1 - shares if way > 0 else shares, _plateau(trace, way))
        for one, (trace, way) in zip(likenesses, sides, strict=True)
    ]
    costs = np.sum([costs for costs, _ in fits], axis=0) + _ODD_LENGTH_COST * ((stops - starts) % 2 == 0)
    best = int(costs.argmin())
    mixed = (shares[best] > 0) & (shares[best] < 1)
    if mixed.sum() < 2:
        return None
    around = np.convolve(mixed, np.ones(3), "same") > 0
    misses = [np.abs(errors[best][around]).mean() for _, errors in fits]
    if min(misses) > 0.14 or max(misses) > 0.25:
        return None
    middles = (starts + stops + 1) // 2
    # How far its middle can be out before a source's end is out by more than a frame.
    leeway = 1 if any(abs(trace.line.step) > 1.1 for trace, _ in sides) else 2
    elsewhere = costs[np.abs(middles - middles[best]) >= leeway]
    is_sure = elsewhere.min(initial=np.inf) > costs[best] + _LEAST_RAMP_MARGIN
    return Ramp(int(starts[best]), int(stops[best]), bool(is_sure))


def _peak(trace: Trace) -> int:
    """A frame between its transitions. A short shot may begin to fade at once."""
    frames = np.r_[trace.middle, spread(trace.core, 12)]
    gains = trace.likeness(frames).gain
    return int(frames[0 if gains[0] > 0.95 * gains.max() else gains.argmax()])


def _plateau(trace: Trace, way: int) -> float:
    """Its gain toward that end. One tone curve serves a whole shot, and may be too steep for a part of it."""
    return max(float(np.median(trace.likeness(trace.core[::-way][:9]).gain)), 0.4)


def _ramp_fit(likeness: Likeness, shares: Floats, plateau: float) -> tuple[Floats, Floats]:
    """Each ramp's cost, and its errors. Another picture's edges pass for the source's by chance, and more if strong."""
    doubts = 0.03**2 + 0.01 * likeness.misfit * np.square(likeness.contrast / likeness.source_contrast)
    doubts += np.square(_FLAT_CONTRAST / likeness.source_contrast) ** 2
    mix = np.stack([shares, 1 - shares], axis=1)
    normal = (mix / doubts) @ mix.swapaxes(1, 2) + np.diag(_LEVEL_STIFFNESS)
    levels = np.linalg.solve(normal, (mix @ (likeness.gain / doubts) + _LEVEL_STIFFNESS * (1, 0))[..., None])
    levels = levels.clip(np.array([[min(0.85, 0.9 * plateau)], [-0.35]]), np.array([[2], [0.35]]))
    errors = (likeness.gain - (levels * mix).sum(axis=1)) / levels[:, 0]
    return np.log1p(np.square(errors) / (2 * doubts)).sum(axis=1), errors
