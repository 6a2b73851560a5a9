"""A clip's stored analysis as a kind reads it: reframed, retimed, or narrowed to a region."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segue.analysis.camera import camera_flow
from segue.analysis.geometry import AS_SHOT, WHOLE_PICTURE, Reframing, Region
from segue.analysis.record import Record, unpack_flow
from segue.arrays import Array, Floats, Integers
from segue.matching.canvas import Placed
from segue.matching.clip import Clip


@dataclass(frozen=True)
class Glimpse:
    """One frame, analysed as a moment would be. Each array has one row."""

    frame: int
    arrays: dict[str, Array]


@dataclass(frozen=True)
class Reel:
    clip: Clip
    record: Record
    reframing: Reframing = AS_SHOT
    speed: float = 1.0
    glimpse: Glimpse | None = None
    """It stands in for the stored moments."""

    @cached_property
    def region(self) -> Region:
        """Of the picture as it is shown."""
        if self.glimpse is None or "regions" not in self.glimpse.arrays:
            return WHOLE_PICTURE
        region = Region(*self.glimpse.arrays["regions"][0].tolist())
        return region.flopped() if self.reframing.is_flopped else region

    def flopped(self) -> "Reel":
        return replace(self, reframing=self.reframing._replace(is_flopped=not self.reframing.is_flopped))

    def placed(self, frames: Integers, reframings: Floats | None = None) -> Placed:
        """The moment nearest to each frame, which must have one. `reframings` has a row for each, or is the reel's."""
        moments = self.clip.moments_near(frames)
        first = int(moments.min())

        def rows(name: str) -> Array:
            if self.glimpse and name in self.glimpse.arrays:
                return self.glimpse.arrays[name].repeat(len(frames), axis=0)
            return self.record.rows(name, first, int(moments.max()) + 1)[moments - first]

        info, (side_bars, top_bars) = self.clip.media.info, rows("crops").T
        aspects = info.width / info.height * (1 - 2 * side_bars) / (1 - 2 * top_bars)
        if reframings is None:
            reframings = np.tile(self.reframing, (len(frames), 1))
        return Placed(rows, aspects.astype(np.float32), reframings.astype(np.float32), self.region)

    def flows(self, first: int, stop: int) -> tuple[Floats, Floats]:
        """Those samples' flow fields, and the camera's share of each."""
        fields = unpack_flow(self.record.rows("flow", first, stop))
        cameras = camera_flow(self.record.rows("cameras", first, stop), *fields.shape[1:3])
        if self.reframing.is_flopped:
            fields, cameras = (one[:, :, ::-1] * np.array((-1, 1), np.float32) for one in (fields, cameras))
        return fields, cameras
