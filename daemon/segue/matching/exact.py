"""Moving a match to its best frame, and finding the punch-in and shift that line it up with the query."""

from dataclasses import replace

import numpy as np

from segue.analysis.geometry import MOST_ZOOM, Reframing
from segue.arrays import Array, Floats, Integers
from segue.matching.clip import Point, Side
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.cue_tables import usable_frames
from segue.matching.kind import Cues, product
from segue.matching.match import Match
from segue.matching.reel import Glimpse, Reel
from segue.matching.scope import Scope
from segue.matching.still import StillKind

_REACH_SECONDS = 0.75
# From a frame that has been looked at, only as far as flow can be trusted to tell better than that look.
_LAST_REACH_SECONDS = 0.2
_LEAST_GAIN = 0.02
_COST_OF_ZOOM = 0.1
_STEPS = np.stack(np.meshgrid(*[(-1, 0, 1)] * 3), axis=-1).reshape(-1, 3)


class Refiner:
    def __init__(self, corpus: Corpus, scope: Scope, open_record: OpenRecord) -> None:
        self._corpus, self._scope, self._open_record = corpus, scope, open_record

    def followed(self, match: Match) -> Match:
        """At its best frame as far as the stored analysis can tell, which takes no decoding."""
        point = match.found
        with self._open_record(point.clip.media.id) as record:
            return self._at_best_frame(match, Reel(point.clip, record, point.reframing), _REACH_SECONDS)

    def light_frames(self, match: Match) -> range | None:
        """Those that `settled` will choose among, for a kind that can afford a look at every one."""
        if isinstance(match.kind, StillKind) and match.kind.needs_networks:
            return None
        return self._within(match.found, _LAST_REACH_SECONDS)

    def settled(self, match: Match, glimpse: Glimpse | None) -> Match:
        """Given a look at the frame that `followed` chose, if its media can be read."""
        kind, point = match.kind, match.found
        assert isinstance(kind, StillKind)
        with self._open_record(point.clip.media.id) as record:
            reel = Reel(point.clip, record, point.reframing, glimpse=glimpse)
            if glimpse and not kind.cues(reel, np.array([point.frame]), match.side):
                return replace(match, parts=dict.fromkeys(match.parts, 0.0))  # it was not there after all
            return self._lined_up(self._at_best_frame(match, reel, _LAST_REACH_SECONDS), kind, reel)

    def _within(self, point: Point, seconds: float) -> range:
        room, reach = self._scope.room(point), point.clip.media.info.clock.frames_in(seconds)
        return range(max(point.frame - reach, room.start), min(point.frame + reach + 1, room.stop))

    def _frames_around(self, reel: Reel, match: Match, seconds: float) -> Integers:
        point, side = match.found, match.side
        near = np.array(self._within(point, seconds), np.intp)
        admitted = [
            one for one in usable_frames(reel, near, side).tolist() if self._scope.admits(Point(point.clip, one), side)
        ]
        return np.union1d(admitted, [point.frame]).astype(np.intp)

    def _at_best_frame(self, match: Match, reel: Reel, seconds: float) -> Match:
        frames = self._frames_around(reel, match, seconds)
        if not (cues := match.kind.cues(reel, frames, match.side)):
            return match
        frames = frames[cues.positions]
        # Where nothing changes, it stays where it was.
        best = int((_scores(match, cues) - 1e-5 * np.abs(frames - match.found.frame)).argmax())
        return self._moved(match, replace(match.found, frame=int(frames[best])), cues.details[best : best + 1])

    def _lined_up(self, match: Match, kind: StillKind, reel: Reel) -> Match:
        """A search over the zoom and over shifts that keep the picture's edges out of frame, in ever finer steps."""
        point = match.found
        placed = kind.placed(reel, np.array([point.frame]))
        settings, gain, detail = np.array([0.5, 0, 0]), 0.0, None
        for stride in ((0.5, 1, 1), (0.25, 0.5, 0.5), (0.12, 0.25, 0.25)):
            trials = np.unique((settings + _STEPS * stride).clip((0, -1, -1), 1), axis=0)
            reframings = _reframings(trials)
            reframings[:, 3] = point.reframing.is_flopped
            tried = replace(placed.only(np.zeros(len(trials), np.intp)), reframings=reframings.astype(np.float32))
            if not (cues := kind.see(tried.drifted(placed.reframings[:, :3]))):
                return match
            gains = _scores(match, cues) - _COST_OF_ZOOM * (reframings[cues.positions, 0] - 1)
            best = int(gains.argmax())
            settings, gain, detail = trials[cues.positions[best]], gains[best], cues.details[best : best + 1]
        unmoved = match.details[match.side is Side.INCOMING]
        if detail is None or gain < product(kind.calibrated_parts(_query_detail(match), unmoved))[0] + _LEAST_GAIN:
            return match
        zoom, across, down, _ = _reframings(settings[None])[0].tolist()
        moved = self._moved(
            match, replace(point, reframing=Reframing(zoom, across, down, point.reframing.is_flopped)), detail
        )
        # A cut that works as it was shot is worth more than one that must be reframed, so half of the gain counts.
        return replace(moved, parts=moved.parts | {"reframing": min(match.score / moved.score, 1) ** 0.5})

    def _moved(self, match: Match, point: Point, detail: Array) -> Match:
        points, details = (match.at(match.side.other), point), (_query_detail(match), detail)
        moved = Match.scored(self._corpus, match.kind, points, details, match.side)
        # It is the same shot, and so no nearer to the query's set-up than it was found to be.
        return replace(moved, parts=moved.parts | {"novelty": match.parts["novelty"]}, takes=match.takes)


def _reframings(settings: Floats) -> Floats:
    """From shares of the most zoom and of the room that it leaves, to figures that an editor can type."""
    zooms = np.round(1 + settings[:, :1] * (MOST_ZOOM - 1), 2)
    shifts = np.trunc(settings[:, 1:] * (zooms - 1) / 2 * 1000) / 1000
    return np.hstack([zooms, shifts + 0.0, np.zeros_like(zooms)])


def _query_detail(match: Match) -> Array:
    return match.details[match.side is Side.OUTGOING]


def _scores(match: Match, cues: Cues) -> Floats:
    return product(match.kind.calibrated_parts(_query_detail(match), cues.details))
