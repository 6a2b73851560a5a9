"""Moving a match to its best frame, and finding the punch-in and shift that line it up with the query."""

from dataclasses import replace

import numpy as np

from segue.analysis.geometry import MOST_ZOOM, Reframing
from segue.arrays import Array, Floats, Integers
from segue.matching.clip import Point, Side
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.drift import drift
from segue.matching.kind import Cues, StillKind, product
from segue.matching.match import Match
from segue.matching.recall import usable_frames
from segue.matching.reel import Glimpse, Reel
from segue.matching.scope import Scope

_REACH_SECONDS = 0.75
# From a frame that has been looked at, only as far as flow can be trusted to tell better than that look.
_LAST_REACH_SECONDS = 0.2
_LEAST_GAIN = 0.04
_COST_OF_ZOOM = 0.15
_STEPS = np.stack(np.meshgrid(*[(-1, 0, 1)] * 3), axis=-1).reshape(-1, 3)


class Refiner:
    def __init__(self, corpus: Corpus, scope: Scope, open_record: OpenRecord) -> None:
        self._corpus, self._scope, self._open_record = corpus, scope, open_record

    def followed(self, match: Match) -> Match:
        """At its best frame as far as the stored analysis can tell, which takes no decoding."""
        kind, point = match.kind, match.found
        with self._open_record(point.clip.media.id) as record:
            reel = Reel(point.clip, record, point.reframing)
            frames = self._frames_around(reel, match, _REACH_SECONDS)
            if not isinstance(kind, StillKind):
                return self._best(match, frames, kind.cues(reel, frames, match.side))
            anchors = point.clip.moment_frames[point.clip.moments_near(frames)]
            paths = [_path(kind, reel, int(anchor), frames[anchors == anchor]) for anchor in np.unique(anchors)]
            return self._best(match, frames, kind.see(reel.placed(anchors, np.vstack(paths))))

    def settled(self, match: Match, glimpse: Glimpse | None) -> Match:
        """Given a look at the frame that `followed` chose, if its media can be read."""
        kind, point = match.kind, match.found
        assert isinstance(kind, StillKind)
        with self._open_record(point.clip.media.id) as record:
            reel, anchor = Reel(point.clip, record, point.reframing, glimpse=glimpse), point.frame
            if glimpse and not kind.see(reel.placed(np.array([anchor]))):
                reel = replace(reel, glimpse=None)
            if reel.glimpse:
                frames = self._frames_around(reel, match, _LAST_REACH_SECONDS)
                anchors = np.full(len(frames), anchor)
                match = self._best(match, frames, kind.see(reel.placed(anchors, _path(kind, reel, anchor, frames))))
            else:
                anchor = int(point.clip.moment_frames[point.clip.moments_near(np.array([anchor]))[0]])
            return self._lined_up(match, kind, reel, anchor)

    def _frames_around(self, reel: Reel, match: Match, seconds: float) -> Integers:
        point, side = match.found, match.side
        room, reach = self._scope.room(point), point.clip.media.info.clock.frames_in(seconds)
        near = np.arange(max(point.frame - reach, room.start), min(point.frame + reach + 1, room.stop))
        admitted = [
            one for one in usable_frames(reel, near, side).tolist() if self._scope.admits(Point(point.clip, one), side)
        ]
        return np.union1d(admitted, [point.frame]).astype(np.intp)

    def _best(self, match: Match, frames: Integers, cues: Cues) -> Match:
        if not cues:
            return match
        frames = frames[cues.positions]
        # Where nothing changes, it stays where it was.
        best = int((_scores(match, cues) - 1e-5 * np.abs(frames - match.found.frame)).argmax())
        return self._moved(match, replace(match.found, frame=int(frames[best])), cues.details[best : best + 1])

    def _lined_up(self, match: Match, kind: StillKind, reel: Reel, anchor: int) -> Match:
        """A search over the zoom and over shifts that keep the picture's edges out of frame, in ever finer steps."""
        point = match.found
        (moved,) = _path(kind, reel, anchor, np.array([point.frame]))
        settings, gain, detail = np.array([0.5, 0, 0]), 0.0, None
        for stride in ((0.5, 1, 1), (0.25, 0.5, 0.5), (0.12, 0.25, 0.25)):
            trials = np.unique((settings + _STEPS * stride).clip((0, -1, -1), 1), axis=0)
            reframings = _reframings(trials)
            combined = reframings[:, :1] * (*moved[:3], 0) + reframings * (0, 1, 1, 0) + (0, 0, 0, moved[3])
            if not (cues := kind.see(reel.placed(np.full(len(trials), anchor), combined))):
                return match
            gains = _scores(match, cues) - _COST_OF_ZOOM * (reframings[cues.positions, 0] - 1)
            best = int(gains.argmax())
            settings, gain, detail = trials[cues.positions[best]], gains[best], cues.details[best : best + 1]
        unmoved = match.details[match.side is Side.INCOMING]
        if detail is None or gain < product(kind.calibrated_parts(_query_detail(match), unmoved))[0] + _LEAST_GAIN:
            return match
        zoom, across, down, _ = _reframings(settings[None])[0].tolist()
        return self._moved(
            match, replace(point, reframing=Reframing(zoom, across, down, point.reframing.is_flopped)), detail
        )

    def _moved(self, match: Match, point: Point, detail: Array) -> Match:
        points, details = (match.at(match.side.other), point), (_query_detail(match), detail)
        return Match.scored(self._corpus, match.kind, points, details, match.side).with_takes(match.takes)


def _path(kind: StillKind, reel: Reel, anchor: int, frames: Integers) -> Floats:
    placed = reel.placed(np.array([anchor]))
    path = drift(reel, anchor, kind.followed(placed)[0], float(placed.aspects[0]), frames)
    path[:, 3] = reel.reframing.is_flopped
    return path


def _reframings(settings: Floats) -> Floats:
    """From shares of the most zoom and of the room that it leaves, to figures that an editor can type."""
    zooms = np.round(1 + settings[:, :1] * (MOST_ZOOM - 1), 2)
    shifts = np.trunc(settings[:, 1:] * (zooms - 1) / 2 * 1000) / 1000
    return np.hstack([zooms, shifts + 0.0, np.zeros_like(zooms)])


def _query_detail(match: Match) -> Array:
    return match.details[match.side is Side.OUTGOING]


def _scores(match: Match, cues: Cues) -> Floats:
    return product(match.kind.calibrated_parts(_query_detail(match), cues.details))
