"""What motion and action share: a move as it meets the cut, and its course over the half second beside it."""

import math
from abc import abstractmethod

import numpy as np

from segue.analysis.record import sample_step
from segue.arrays import Array, Floats, Integers
from segue.matching.clip import Side
from segue.matching.kind import Cues, Kind, at_least, nearness, unit_rows
from segue.matching.reel import Reel

_THIRD_SECONDS = 1 / 6
# Where a straight line through the thirds, from the nearest to the farthest, meets the cut.
_TO_THE_CUT = np.array([13, 4, -5], np.float32) / 12
_LEAST_KNOWN = 0.6
_LEAST_STEADINESS = 0.7
_DIRECTIONS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")


class MovingKind(Kind):
    """Speeds are in picture heights a second, so that neither resolution nor frame rate shows."""

    @abstractmethod
    def measure(self, reel: Reel, first: int, stop: int) -> tuple[Floats, Floats]:
        """For each sample: (cells, 2) velocities, and a row of whatever else changes with them."""

    @abstractmethod
    def describe(self, reel: Reel, velocities: Floats, others: Floats, course: Floats) -> Cues:
        """From the same two at each cut. Velocities of 0 are no move."""

    def cue_frames(self, reel: Reel, side: Side) -> Integers:
        """Moments are too far apart to catch a brief move."""
        info = reel.clip.media.info
        return np.arange(0, info.frames, 2 * sample_step(info.clock))

    def cues(self, reel: Reel, frames: Integers, side: Side) -> Cues:
        clip, clock = reel.clip, reel.clip.media.info.clock
        step, towards = sample_step(clock), 1 if side is Side.INCOMING else -1
        # In reverse, what leads into the cut is what follows the frame in the file.
        third = towards * math.copysign(_THIRD_SECONDS, reel.speed) * float(clock.rate)
        edges = (frames[:, None] + third * np.arange(4)) / step
        first = max(math.floor(edges.min()), 0)
        known = reel.record.rows("flow_known", first, max(math.ceil(edges.max()), first))
        if not known.any() or not reel.speed:
            return self.no_cues()
        starts, stops = np.minimum(edges[:, :-1], edges[:, 1:]), np.maximum(edges[:, :-1], edges[:, 1:])
        samples = np.floor(starts).astype(np.intp)[..., None] + np.arange(3)
        rows = (samples - first).clip(0, len(known) - 1)
        weights = (np.minimum(stops[..., None], samples + 1) - np.maximum(starts[..., None], samples)).clip(0)
        weights *= known[rows] & (rows == samples - first)
        weights *= clip.shots_of(samples * step) == clip.shots_of(frames)[:, None, None]
        found = weights.sum(axis=2) * step / abs(third)
        # The third nearest to a shot's end may straddle its cut, and is then taken from the next.
        borrowed = found[:, 0] < 0.1
        rows[borrowed, 0], weights[borrowed, 0] = rows[borrowed, 1], weights[borrowed, 1]
        shares = (weights / np.maximum(weights.sum(axis=2, keepdims=True), 1e-6)).astype(np.float32)
        velocities, others = (
            np.einsum("nts,nts...->nt...", shares, values[rows])
            for values in self.measure(reel, first, first + len(known))
        )
        velocities *= np.float32(reel.speed)
        at_cut, mean = np.einsum("t,nt...->n...", _TO_THE_CUT, velocities), velocities.mean(axis=1)
        # Shake, and an estimate that is lost, point another way in each third.
        is_steady = (speed_of(mean) >= _LEAST_STEADINESS * speed_of(velocities).mean(axis=1)) & (_dot(at_cut, mean) > 0)
        is_known = (found.mean(axis=1) >= _LEAST_KNOWN) & (found[:, 1:].min(axis=1) > 0.1)
        course = _course(velocities[:, 1 - towards], velocities[:, 1 + towards])
        at_cut *= (is_steady & is_known)[:, None, None]
        return self.describe(reel, at_cut, np.einsum("t,nt...->n...", _TO_THE_CUT, others), course)


def speed_of(velocities: Floats) -> Floats:
    """The root mean square over the cells."""
    return np.sqrt(_dot(velocities, velocities))


def direction_part(first: Floats, second: Floats) -> Floats:
    return _dot(first, second).clip(0) / (speed_of(first) * speed_of(second) + 1e-9)


def course_part(query: Array, others: Array) -> Floats:
    """A course is how much a move gains in speed, and how far it veers clockwise, in a third of a second."""
    return at_least(0.4, nearness(np.linalg.norm(query["course"] - others["course"], axis=1), 0.6))


def recall_vectors(velocities: Floats, *turns: Floats) -> Floats:
    """The direction, and the speed and the rest as points on circles, so that like ones have a high inner product."""
    angles = np.stack([0.8 * np.log(speed_of(velocities) + 1e-6), *turns], axis=1)
    directions = unit_rows(velocities.reshape(len(velocities), -1))
    return np.hstack([directions, 0.5 * np.cos(angles), 0.5 * np.sin(angles)])


def direction_in_words(across: float, down: float) -> str:
    return _DIRECTIONS[round(math.atan2(down, across) / (math.pi / 4)) % 8]


def pace_in_words(outgoing: Array, incoming: Array) -> str:
    first, second = (one["velocities"].astype(np.float32) for one in (outgoing, incoming))
    times = float(speed_of(second)[0] / speed_of(first)[0])
    pace = "at the same speed" if 0.8 < times < 1.25 else f"at {times:.1f} times the speed"
    courses = np.vstack([outgoing["course"], incoming["course"]])
    (gain, veer) = np.median([*courses, (0, 0)], axis=0)
    trends = [("slowing", "gathering speed")[int(gain > 0)]] * int(abs(gain) > 0.25) + ["curving"] * int(
        abs(veer) > 0.25
    )
    return f"{' and '.join([pace, *trends])}; directions agree {direction_part(first, second)[0]:.0%}"


def _course(earlier: Floats, later: Floats) -> Floats:
    first, last = speed_of(earlier), speed_of(later)
    slack = 0.05 * (first + last) + 1e-6
    veer = np.arctan2(_dot(later, earlier[..., ::-1] * np.array((-1, 1), np.float32)), _dot(later, earlier))
    return np.stack([np.log((last + slack) / (first + slack)), veer], axis=1)


def _dot(first: Floats, second: Floats) -> Floats:
    return (first * second).sum(axis=(-2, -1)) / first.shape[-2]
