"""What motion and action share: a move as it meets the cut, and its course over the half second beside it."""

import math
from abc import abstractmethod

import numpy as np

from segue.analysis.record import sample_step
from segue.arrays import Array, Floats, Integers, unit_rows
from segue.matching.chart import Chart
from segue.matching.clip import Side
from segue.matching.kind import Cues, Kind, at_least, nearness
from segue.matching.reel import Reel

_SECONDS = 0.5
_SAMPLES = 5
# Half a frame, and a little more because moves ease in and out, which a line through them falls short of.
_FRAMES_TO_THE_CUT = 0.9
# At a shot's end the last sample straddles the cut, and a flash or a dip may take another.
_LEAST_KNOWN = 0.4
_LEAST_STEADINESS = 0.5
# Of a move's mean speed. A sample that is slower has no direction to speak of.
_AT_REST = 0.15
_EARLIER, _LATER = np.triu_indices(_SAMPLES, 1)
# In radians or the logarithm of a speed: how far a sample may stray, and a gentle course changes in a second.
_STRAY, _GENTLE = 0.25, 2.2
_LEAST_AGREEING, _SLIVER = 0.5, 0.15
_DIRECTIONS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")


class MovingKind(Kind):
    """Speeds are in picture heights a second, so that neither resolution nor frame rate shows."""

    @abstractmethod
    def measure(self, reel: Reel, first: int, stop: int) -> tuple[Floats, Floats]:
        """For each sample: (cells, 2) velocities, and a row of whatever else changes with them."""

    @abstractmethod
    def describe(self, reel: Reel, velocities: Floats, others: Floats, course: Floats) -> Cues:
        """From the same two at each cut. Velocities of 0 are no move."""

    def cue_frames(self, reel: Reel) -> dict[Side, Integers]:
        """Moments are too far apart to catch a brief move."""
        info = reel.clip.media.info
        return dict.fromkeys(Side, np.arange(0, info.frames, 2 * sample_step(info.clock)))

    def cues(self, reel: Reel, frames: Integers, side: Side) -> Cues:
        clip, clock = reel.clip, reel.clip.media.info.clock
        step, towards = sample_step(clock), 1 if side is Side.INCOMING else -1
        # In reverse, what leads into the cut is what follows the frame in the file.
        reach = towards * math.copysign(_SECONDS, reel.speed) * float(clock.rate) / step
        starts = frames[:, None] / step + min(reach, 0)
        samples = np.floor(starts).astype(np.intp) + np.arange(_SAMPLES)
        first = max(int(samples.min()), 0)
        known = reel.record.rows("flow_known", first, int(samples.max()) + 1)
        if not known.any() or not reel.speed:
            return self.no_cues()
        rows = (samples - first).clip(0, len(known) - 1)
        weights = (np.minimum(starts + abs(reach), samples + 1) - np.maximum(starts, samples)).clip(0)
        weights *= known[rows] & (rows == samples - first)
        weights *= clip.shots_of(samples * step) == clip.shots_of(frames)[:, None]
        is_known = weights.sum(axis=1) >= _LEAST_KNOWN * abs(reach)
        # From the cut, in the direction of play.
        seconds = ((samples + 0.5) * step - frames[:, None]) * np.sign(reel.speed) / float(clock.rate)
        seconds = (seconds + towards * _FRAMES_TO_THE_CUT / float(clock.rate)).astype(np.float32)
        weights = (weights * np.exp(-np.abs(seconds) / _SECONDS)).astype(np.float32)
        velocities, others = (values[rows] for values in self.measure(reel, first, first + len(known)))
        velocities = velocities * np.float32(reel.speed)
        weights = _without_strays(velocities, seconds, weights)
        at_cut, course, steadiness, paces = _spiral(velocities, seconds, weights)
        at_cut *= (is_known & (steadiness >= _LEAST_STEADINESS))[:, None, None]
        others_at_cut, _ = _line(others, seconds, weights * paces)
        return self.describe(reel, at_cut, others_at_cut, course * abs(reel.speed))


def _without_strays(velocities: Floats, seconds: Floats, weights: Floats) -> Floats:
    """Flow loses a small, fast thing now and then, and one such sample would bend the course.

    Each two samples propose a gentle course. If most of the weight keeps to one, the rest is dropped.
    """
    moves = velocities[..., 0] + 1j * velocities[..., 1]
    powers = np.square(np.abs(moves)).sum(axis=2) + np.float32(1e-9)
    products = moves @ moves.conj().mT
    # From each column's sample to each row's.
    steps = np.log(powers[:, :, None] / powers[:, None]) / 2 + 1j * np.angle(products)
    spans = seconds[:, :, None] - seconds[:, None]
    rates = steps[:, _LATER, _EARLIER] / spans[:, _LATER, _EARLIER]
    misses = np.abs(steps.mT[:, _EARLIER] - rates[..., None] * spans.mT[:, _EARLIER])
    keeps = nearness(misses, _STRAY) ** 2 * (powers > 1e-6)[:, None]
    support = (keeps * weights[:, None]).sum(axis=2) * nearness(np.abs(rates), 2 * _GENTLE)
    support *= (np.minimum(weights[:, _LATER], weights[:, _EARLIER]) > _SLIVER) & (np.abs(rates) < _GENTLE)
    kept = weights * keeps[np.arange(len(keeps)), support.argmax(axis=1)]
    is_believed = support.any(axis=1) & (kept.sum(axis=1) > _LEAST_AGREEING * weights.sum(axis=1))
    return np.where(is_believed[:, None], kept, weights)


def _spiral(velocities: Floats, seconds: Floats, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """A move as one pattern that gains speed and veers at steady rates.

    Gives the move at the cut, those rates, how well that fits, and each sample's speed against the mean's, up to 1.
    """
    moves = velocities[..., 0] + 1j * velocities[..., 1]
    mean = (moves * weights[..., None]).sum(axis=1) / (weights.sum(axis=1, keepdims=True) + np.float32(1e-9))
    power = np.square(np.abs(mean)).sum(axis=1, keepdims=True) + np.float32(1e-12)
    gains = (moves * mean.conj()[:, None]).sum(axis=2) / power
    paces = np.abs(gains).clip(_AT_REST)
    logs = np.stack([np.log(paces), np.angle(gains) * (paces > _AT_REST)], axis=2)
    start, rates = _line(logs, seconds, weights * np.sqrt(paces.clip(0, 1)))
    fitted = np.exp((start[:, None] + rates[:, None] * seconds[..., None]) @ np.array([1, 1j], np.complex64))
    astray = np.square(np.abs(moves - fitted[..., None] * mean[:, None])).sum(axis=2)
    whole = np.square(np.abs(moves)).sum(axis=2)
    # Shake, and an estimate that is lost, point another way in each sample.
    steadiness = (1 - (astray * weights).sum(axis=1) / ((whole * weights).sum(axis=1) + 1e-12)) * (
        np.abs(rates[:, 1]) < 5
    )
    at_cut = mean * np.exp(start[:, :1].clip(None, 0.8) + 1j * start[:, 1:])
    return (
        np.stack([at_cut.real, at_cut.imag], axis=2),
        rates,
        steadiness,
        paces.clip(0, 1) - np.float32(0.99 * _AT_REST),
    )


def _line(values: Floats, seconds: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The value at 0 and the slope of a line through each row's (samples, values)."""
    shares = (weights / (weights.sum(axis=1, keepdims=True) + np.float32(1e-9)))[:, None]
    middle = shares @ seconds[..., None]
    offsets = seconds[:, None] - middle
    slopes = (shares * offsets) @ values / ((shares * offsets**2).sum(axis=2, keepdims=True) + np.float32(2e-4))
    return (shares @ values - slopes * middle)[:, 0], slopes[:, 0]


def speed_of(velocities: Floats) -> Floats:
    """The root mean square over the cells."""
    return np.sqrt(_dot(velocities, velocities))


def direction_part(first: Floats, second: Floats) -> Floats:
    return _dot(first, second).clip(0) / (speed_of(first) * speed_of(second) + 1e-9)


def course_part(query: Array, others: Array) -> Floats:
    """A course is how fast the logarithm of a move's speed grows, and how fast it veers clockwise in radians."""
    return at_least(0.4, nearness(np.linalg.norm(query["course"] - others["course"], axis=1), 1.6))


def chart_of_moves(velocities: Floats, courses: Floats, direction_power: float, speed_power: float) -> Chart:
    chart = Chart(len(velocities))
    chart.squared(unit_rows(velocities.reshape(len(velocities), -1)), direction_power / 2)
    chart.absolute(np.log(speed_of(velocities) + 1e-6), (-3.5, 1.5), 14, speed_power)
    chart.squared(courses, 0.18)
    return chart


def direction_in_words(across: float, down: float) -> str:
    return _DIRECTIONS[round(math.atan2(down, across) / (math.pi / 4)) % 8]


def pace_in_words(outgoing: Array, incoming: Array) -> str:
    first, second = (one["velocities"].astype(np.float32) for one in (outgoing, incoming))
    times = float(speed_of(second)[0] / speed_of(first)[0])
    pace = "at the same speed" if 0.8 < times < 1.25 else f"at {times:.1f} times the speed"
    courses = np.vstack([outgoing["course"], incoming["course"]])
    (gain, veer) = np.median([*courses, (0, 0)], axis=0)
    trends = [("slowing", "gathering speed")[int(gain > 0)]] * int(abs(gain) > 0.7) + ["curving"] * int(abs(veer) > 0.7)
    return f"{' and '.join([pace, *trends])}; directions agree {direction_part(first, second)[0]:.0%}"


def _dot(first: Floats, second: Floats) -> Floats:
    return (first * second).sum(axis=(-2, -1)) / first.shape[-2]
