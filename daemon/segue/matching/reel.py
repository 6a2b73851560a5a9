"""A clip's stored analysis as a kind reads it: reframed, retimed, or narrowed to a region."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from segue.analysis.camera import camera_flow
from segue.analysis.geometry import AS_SHOT, WHOLE_PICTURE, Reframing, Region
from segue.analysis.record import FLOW_SIZE, Record, unpack_flow
from segue.arrays import Array, Floats, Integers
from segue.errors import NotFoundError
from segue.matching.canvas import Placed
from segue.matching.clip import Clip


@dataclass(frozen=True)
class Glimpse:
    """A frame or a short run of them, analysed as a moment would be. Each array has a row for each."""

    frame: int
    arrays: dict[str, Array]

    def nearest_rows(self, frames: Integers) -> Integers:
        return (frames - self.frame).clip(0, len(self.arrays["colours"]) - 1)


@dataclass(frozen=True)
class Reel:
    clip: Clip
    record: Record
    reframing: Reframing = AS_SHOT
    speed: float = 1.0
    glimpse: Glimpse | None = None
    """It stands in for the stored moments."""
    region: Region = WHOLE_PICTURE
    """Of the picture as it is shown."""

    def __post_init__(self) -> None:
        if self.clip.edition != self.record.edition:
            raise NotFoundError("A clip has been analysed again since this search began, so search again.")

    def flopped(self) -> "Reel":
        reframing = self.reframing._replace(is_flopped=not self.reframing.is_flopped)
        return replace(self, reframing=reframing, region=self.region.flopped())

    def anchors(self, frames: Integers) -> Integers:
        """The nearest frame to each that has been looked at. Its shot must have one."""
        if self.glimpse:
            return self.glimpse.frame + self.glimpse.nearest_rows(frames)
        return self.clip.moment_frames[self.clip.moments_near(frames)]

    def placed(self, frames: Integers) -> Placed:
        """Their anchors."""
        moments = self.clip.moments_near(frames)
        first = int(moments.min())

        def rows(name: str) -> Array:
            if self.glimpse and name in self.glimpse.arrays:
                return self.glimpse.arrays[name][self.glimpse.nearest_rows(frames)]
            return self.record.rows(name, first, int(moments.max()) + 1)[moments - first]

        info, (side_bars, top_bars) = self.clip.media.info, rows("crops").T
        aspects = info.width / info.height * (1 - 2 * side_bars) / (1 - 2 * top_bars)
        reframings = np.tile(np.array(self.reframing, np.float32), (len(frames), 1))
        return Placed(functools.cache(rows), aspects.astype(np.float32), reframings, self.region)

    def flow(self, first: int, stop: int) -> Floats:
        """Those samples' fields."""
        return self.camera_flow(first, stop) + self.own_flow(first, stop)

    def camera_flow(self, first: int, stop: int) -> Floats:
        return self._as_shown(camera_flow(self.record.rows("cameras", first, stop), *FLOW_SIZE[::-1]))

    def own_flow(self, first: int, stop: int) -> Floats:
        """What is left of them without the camera's."""
        return self._as_shown(unpack_flow(self.record.rows("flow", first, stop)))

    def _as_shown(self, fields: Floats) -> Floats:
        return fields[:, :, ::-1] * np.array((-1, 1), np.float32) if self.reframing.is_flopped else fields
