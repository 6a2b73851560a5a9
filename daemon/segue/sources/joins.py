"""Where one trace gives way to the next."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Integers
from segue.sources.ends import End, Kind, end_of
from segue.sources.ramps import LONGEST_BLEND_SECONDS, fit_ramp
from segue.sources.trace import Trace

_LEAST_HIDDEN_SHOT = 5


class Join(NamedTuple):
    outgoing: End
    incoming: End
    dissolve_frames: int = 0


def join(outgoing: Trace, incoming: Trace) -> Join:
    do_meet = incoming.extent.start <= outgoing.extent.stop + 1
    leaving, coming = end_of(outgoing, +1, do_meet), end_of(incoming, -1, do_meet)
    if carries_on := _carries_on(outgoing, incoming):
        leaving, coming = leaving._replace(is_sure=False), coming._replace(is_sure=False)
    kinds, between = {leaving.kind, coming.kind}, np.arange(leaving.frame, coming.frame)
    is_dip = kinds == {Kind.DIP} and coming.frame >= leaving.frame - 2
    is_near = incoming.extent.start - outgoing.extent.stop < outgoing.comparison.scan.clock.frames_in(
        LONGEST_BLEND_SECONDS
    )
    if Kind.CUT not in kinds and not is_dip and is_near and (both := fit_ramp(outgoing, incoming)):
        if kinds == {Kind.DISSOLVE} and len(between) > max(_LEAST_HIDDEN_SHOT, (both.stop - both.start) / 3):
            return Join(leaving, coming)  # each is a dissolve with a brief shot between them
        middle = End(both.middle, Kind.DISSOLVE, both.is_sure)
        return Join(middle, middle, both.stop - both.start - 1)
    is_settled = leaving.frame == coming.frame or (kinds <= {Kind.CUT, Kind.DIP} and len(between) > 0)
    if is_settled or (len(between) > 2 and not _is_shared(outgoing, incoming, between)):
        return Join(leaving, coming)
    if Kind.CUT in kinds and not kinds <= {Kind.CUT, Kind.DIP}:
        cut = leaving if leaving.kind is Kind.CUT else coming
        return Join(cut, cut)
    is_sure = kinds == {Kind.CUT} and not carries_on
    meeting = End(_crossover(outgoing, incoming, leaving, coming), Kind.UNCLEAR, is_sure)
    return Join(meeting, meeting)


def _crossover(outgoing: Trace, incoming: Trace, leaving: End, coming: End) -> int:
    """The frame from which the incoming fits better."""
    earlier, later = sorted((leaving.frame, coming.frame))
    frames = np.arange(max(earlier - 1, outgoing.extent.start), min(later + 1, incoming.extent.stop))
    leaning = np.log(outgoing.likeness(frames).misfit + 1e-4) - np.log(incoming.likeness(frames).misfit + 1e-4)
    return int(frames[0] + np.r_[0, np.cumsum(leaning)].argmin())


def _carries_on(outgoing: Trace, incoming: Trace) -> bool:
    """Then it may be one piece, of which a part was misread, or a speed ramp."""
    frame = (outgoing.extent.stop + incoming.extent.start) // 2
    is_in_step = outgoing.media_id == incoming.media_id and abs(outgoing.line.at(frame) - incoming.line.at(frame)) <= 4
    return bool(is_in_step) and incoming.is_framed_like(outgoing, 0.1)


def _is_shared(outgoing: Trace, incoming: Trace, frames: Integers) -> bool:
    """A dissolve within one set-up, in which neither picture is seen to fade."""
    if len(frames) > outgoing.comparison.scan.clock.frames_in(1.5):
        return False
    leaving, coming = (trace.likeness(frames).misfit for trace in (outgoing, incoming))
    return bool(np.minimum(leaving, coming).max() < 0.3 and leaving[0] < coming[0] and leaving[-1] > 2 * coming[-1])
