"""What the kinds that look at a single frame share. Between moments, they see the nearest one, moved by the flow."""

from abc import abstractmethod

import numpy as np

from segue.arrays import Array, Floats, Integers
from segue.matching.canvas import Placed
from segue.matching.clip import Side
from segue.matching.drift import drift
from segue.matching.kind import Cues, Kind
from segue.matching.reel import Reel

_BETWEEN_MOMENTS_SECONDS = 0.22
# In picture heights.
_NOTICEABLE_DRIFT = 0.035
_MOMENTS_AT_ONCE = 128


class StillKind(Kind):
    needs_time = False
    needs_networks = True

    @abstractmethod
    def see(self, placed: Placed) -> Cues: ...

    @abstractmethod
    def followed(self, placed: Placed) -> Array:
        """A map over each picture of what to follow from frame to frame."""

    def cue_frames(self, reel: Reel) -> dict[Side, Integers]:
        """The moments, and frames on either side of those in which the subject is on the move."""
        clip, chosen = reel.clip, []
        gap = clip.media.info.clock.frames_in(_BETWEEN_MOMENTS_SECONDS)
        for start in range(0, len(clip.moment_frames), _MOMENTS_AT_ONCE):
            frames = np.unique(clip.moment_frames[start : start + _MOMENTS_AT_ONCE, None] + (-gap, gap))
            if len(
                frames := frames[(frames >= 0) & (frames < clip.media.info.frames) & (clip.moments_near(frames) >= 0)]
            ):
                placed = reel.placed(frames)
                _, across, down = self._drift(reel, placed, frames).T
                chosen.append(frames[np.hypot(across * placed.aspects, down) >= _NOTICEABLE_DRIFT])
        return {side: np.unique(np.concatenate([clip.cut_frames(side), *chosen])) for side in Side}

    def cues(self, reel: Reel, frames: Integers, side: Side) -> Cues:
        return self.see(self.placed(reel, frames))

    def placed(self, reel: Reel, frames: Integers) -> Placed:
        placed = reel.placed(frames)
        return placed.drifted(self._drift(reel, placed, frames))

    def _drift(self, reel: Reel, placed: Placed, frames: Integers) -> Floats:
        return drift(reel, self.followed(placed), placed.aspects, reel.anchors(frames), frames)
