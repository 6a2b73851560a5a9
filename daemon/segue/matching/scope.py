"""Which frames a search may offer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from segue.matching.clip import Point, Side

# A frame just short of a part that the timeline uses would play straight into it.
_CLEAR_OF_USED_SECONDS = 2

Stretches = Mapping[str, Sequence[range]]
"""Frames, by media id."""


@dataclass(frozen=True)
class Scope:
    media: Collection[str] | None = None
    """None is the whole library."""
    selects: Stretches = field(default_factory=dict)
    """Of this media, only these frames."""
    used: Stretches = field(default_factory=dict)
    seconds: float = 0
    """How much of its shot a match must have to play."""

    @property
    def goes_by_frame(self) -> bool:
        return bool(self.selects or self.used or self.seconds)

    def room(self, point: Point) -> range:
        """The point's shot, as far as its select goes."""
        shot = point.clip.shot_around(point.frame)
        select = next((one for one in self.selects.get(point.clip.media.id, ()) if point.frame in one), shot)
        return range(max(shot.start, select.start), min(shot.stop, select.stop))

    def admits(self, point: Point, side: Side) -> bool:
        media_id, needed = point.clip.media.id, stretch_from(point, side, self.seconds)
        nearby = stretch_from(point, side, max(self.seconds, _CLEAR_OF_USED_SECONDS))
        return (
            _holds(self.room(point), needed)
            and any(point.frame in select for select in self.selects.get(media_id, [needed]))
            and not any(used.start < nearby.stop and nearby.start < used.stop for used in self.used.get(media_id, ()))
        )


def stretch_from(point: Point, side: Side, seconds: float) -> range:
    """The frames that play for that long after a cut to the point, or before a cut from it. A still holds."""
    info = point.clip.media.info
    count = 1 if info.is_still else info.clock.frames_in(seconds)
    start = point.frame if side is Side.INCOMING else point.frame + 1 - count
    return range(start, start + count)


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop
