"""One piece of media's shots and moments."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from segue.analysis.geometry import AS_SHOT, Reframing
from segue.analysis.record import Record
from segue.arrays import Flags, Integers
from segue.library.catalogue import Media

_LEAST_SECONDS_IN_VIEW = 0.5
# Of the 100 films in Netflix's labels, all but a few cut faster than this.
_SLOWEST_CUTTING_SECONDS = 30


class Side(Enum):
    OUTGOING = "outgoing"
    INCOMING = "incoming"

    @property
    def other(self) -> "Side":
        return Side.INCOMING if self is Side.OUTGOING else Side.OUTGOING


@dataclass(frozen=True, eq=False)
class Clip:
    media: Media
    shot_edges: Integers
    """Each shot's first frame, and then the frame count."""
    moment_frames: Integers
    edition: int

    @classmethod
    def read(cls, media: Media, record: Record) -> "Clip":
        return cls(
            media,
            np.append(record.rows("shot_starts"), media.info.frames),
            record.rows("moment_frames"),
            record.edition,
        )

    @property
    def is_edited(self) -> bool:
        """Whether it cuts as often as a film does, unlike a take with its slate or a reel of takes."""
        info, shots = self.media.info, len(self.shot_edges) - 1
        return shots > 1 and info.frames <= shots * info.clock.frames_in(_SLOWEST_CUTTING_SECONDS)

    def shots_of(self, frames: Integers) -> Integers:
        return np.searchsorted(self.shot_edges, frames, side="right") - 1

    def shot_around(self, frame: int) -> range:
        (shot,) = self.shots_of(np.array([frame]))
        return range(*self.shot_edges[shot : shot + 2].tolist())

    def leaves_no_flash(self, frames: Integers, side: Side) -> Flags:
        """Whether a cut there shows enough of the shot. A shorter shot is offered from its first moment, or whole."""
        shots = self.shots_of(frames)
        starts, stops = self.shot_edges[shots], self.shot_edges[shots + 1]
        if side is Side.OUTGOING:
            return frames >= np.minimum(starts + self._least_frames_in_view, stops - 1)
        is_first = np.searchsorted(self.moment_frames, frames) == np.searchsorted(self.moment_frames, starts)
        return (stops - frames >= self._least_frames_in_view) | is_first

    def cut_frames(self, side: Side) -> Integers:
        """The frames at which the moments can be cut to, or from.

        Cutting from a moment at the head of its shot would leave a flash frame. It stands for a later frame too, unless
        the picture changes so fast that the next moment is nearer to that.
        """
        if side is Side.INCOMING:
            return self.moment_frames
        shots = self.shots_of(self.moment_frames)
        earliest = np.minimum(self.shot_edges[shots] + self._least_frames_in_view, self.shot_edges[shots + 1] - 1)
        frames = np.maximum(self.moment_frames, earliest)
        return frames[self.moments_near(frames) == np.arange(len(frames))]

    @property
    def _least_frames_in_view(self) -> int:
        return self.media.info.clock.frames_in(_LEAST_SECONDS_IN_VIEW)

    def moments_near(self, frames: Integers) -> Integers:
        """The nearest moment in each frame's own shot, or -1 where the shot has none."""
        if not len(self.moment_frames):
            return np.full(len(frames), -1)
        later = np.searchsorted(self.moment_frames, frames)
        either = np.stack([later - 1, later]).clip(0, len(self.moment_frames) - 1)
        nearby = self.moment_frames[either]
        distances = np.where(self.shots_of(nearby) == self.shots_of(frames), np.abs(nearby - frames), np.inf)
        return np.where(np.isfinite(distances.min(axis=0)), np.choose(distances.argmin(axis=0), either), -1)


@dataclass(frozen=True)
class Point:
    clip: Clip
    frame: int
    reframing: Reframing = AS_SHOT
