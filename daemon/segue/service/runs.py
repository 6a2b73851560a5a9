"""Which source frame shows in each frame of a preview."""

import math
from collections.abc import Iterable
from fractions import Fraction

from segue.matching.clip import Point, Side
from segue.media.info import playing_rate


def preview_rate(points: Iterable[Point]) -> Fraction:
    return playing_rate(point.clip.media.info for point in points)


def played(point: Point, side: Side, room: range, rate: Fraction, count: int, speed: float = 1) -> tuple[int, ...]:
    """Up to `count` frames at `rate`, up to or from the point and within `room`."""
    info, direction = point.clip.media.info, 1 if side is Side.INCOMING else -1
    step = 0 if info.is_still else direction * Fraction(speed) * info.clock.rate / rate
    frames = (point.frame + math.floor(number * step) for number in range(count))
    return tuple(frame for frame in frames if frame in room)[::direction]
