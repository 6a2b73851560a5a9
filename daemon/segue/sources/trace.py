"""A run of a video's frames, laid along one source."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from segue.analysis.geometry import Region
from segue.arrays import Integers
from segue.sources.comparison import Comparison, Likeness
from segue.sources.fitting import Fit
from segue.sources.lines import Line
from segue.sources.placement import Placement
from segue.sources.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Trace:
    comparison: Comparison
    extent: range
    core: Integers
    """Some of its frames, in which the source is neither faded nor mixed."""
    fit: Fit
    verdict: Verdict

    @property
    def line(self) -> Line:
        return self.fit.line

    @property
    def media_id(self) -> str:
        return self.comparison.media_id

    @property
    def placement(self) -> Placement:
        return self.comparison.registration.placement

    @property
    def is_at_normal_speed(self) -> bool:
        return self.line.step == self.comparison.normal_step

    @property
    def middle(self) -> int:
        return int(self.core[len(self.core) // 2])

    @property
    def source_frame(self) -> int:
        """At its middle."""
        return int(self.line.at(self.middle))

    @property
    def source_shot(self) -> range:
        return self.comparison.rushes.shot_around(self.media_id, self.source_frame)

    @property
    def picture(self) -> Region:
        return self.comparison.rushes.picture(self.media_id, self.source_frame)

    @property
    def window(self) -> Region:
        """What is seen of the source's whole frame."""
        picture = np.reshape(self.picture, (2, 2))
        return Region(*(picture[0] + np.reshape(self.placement.window(), (2, 2)) * (picture[1] - picture[0])).flat)

    def likeness(self, frames: Integers) -> Likeness:
        """Frames past the scan's ends are taken for its first or last."""
        scanned = self.comparison.scan.frames
        frames = frames.clip(scanned.start, scanned.stop - 1)
        return self.comparison.likeness(self.comparison.seen(frames), self.line.at(frames))

    def is_framed_like(self, other: "Trace", share: float) -> bool:
        return bool(
            np.abs(np.subtract(self.placement[:4], other.placement[:4])).max()
            <= share * max(abs(self.placement.width), 1)
        )

    def in_pane(self, pane: Region) -> "Trace":
        registration = self.comparison.registration._replace(placement=self.placement._replace(pane=pane))
        return dataclasses.replace(self, comparison=dataclasses.replace(self.comparison, registration=registration))

    def has_frames_for(self, frames: range) -> bool:
        """Whether its line stays within the source for so long."""
        ends = self.line.at(np.array([frames[0], frames[-1]]))
        return bool(ends.min() >= 0 and ends.max() < self.comparison.source_length)
