"""One piece of media's shots and moments."""

from dataclasses import dataclass

import numpy as np

from segue.analysis.record import Record
from segue.arrays import Integers
from segue.library.catalogue import Media


@dataclass(frozen=True, eq=False)
class Clip:
    media: Media
    shot_edges: Integers
    """Each shot's first frame, and then the frame count."""
    moment_frames: Integers

    @classmethod
    def read(cls, media: Media, record: Record) -> "Clip":
        return cls(media, np.append(record.rows("shot_starts"), media.info.frames), record.rows("moment_frames"))

    def shots_of(self, frames: Integers) -> Integers:
        return np.searchsorted(self.shot_edges, frames, side="right") - 1

    def shot_around(self, frame: int) -> range:
        (shot,) = self.shots_of(np.array([frame]))
        return range(*self.shot_edges[shot : shot + 2].tolist())

    def moments_near(self, frames: Integers) -> Integers:
        """The nearest moment in each frame's own shot, or -1 where the shot has none."""
        if not len(self.moment_frames):
            return np.full(len(frames), -1)
        later = np.searchsorted(self.moment_frames, frames)
        either = np.stack([later - 1, later]).clip(0, len(self.moment_frames) - 1)
        nearby = self.moment_frames[either]
        distances = np.where(self.shots_of(nearby) == self.shots_of(frames), np.abs(nearby - frames), np.inf)
        return np.where(np.isfinite(distances.min(axis=0)), np.choose(distances.argmin(axis=0), either), -1)
