"""Whether a fitted line shows the very same pictures, and not another take of the same set-up."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Floats, Integers
from segue.sources.comparison import Comparison
from segue.sources.costing import NOISE
from segue.sources.fitting import Fit, spread

# In squared levels: a cell that varies by this much is half counted as moving.
_MOVING = 3.0


class Verdict(NamedTuple):
    misfit: float
    unfollowed: float
    """The share of the source's movement that the video lacks."""
    unexplained: float
    """The share of the video's movement that the source lacks."""
    source_moving: float
    video_moving: float
    footage: float
    margin: float

    @property
    def doubt(self) -> float:
        return max(self.misfit / 0.3, self.movement_doubt, 2 * (1 - self.footage))

    @property
    def movement_doubt(self) -> float:
        """Another take of a move fits a frame early or late about as well. A copy that is merely noisy does not."""
        slack = min(self.margin, 0.3) + 1.5 * min(max(self.margin - 0.3, 0), 0.3)
        return max(self.unfollowed / (0.07 + 0.5 * slack), self.unexplained / (0.14 + slack))

    @property
    def is_plain(self) -> bool:
        """So much moves, and so alike, that it can be nothing else."""
        return self.doubt < 0.35 and self.source_moving > 8

    @property
    def is_copy(self) -> bool:
        return self.doubt < 1


def judge(comparison: Comparison, core: Integers, fit: Fit) -> Verdict:
    frames = spread(core, 12)
    misfit = float(np.median(comparison.likeness(comparison.seen(frames), fit.line.at(frames)).misfit))
    ours, theirs, left = (np.square(one).mean(axis=0) for one in (fit.seen, fit.shown, fit.seen - fit.shown))
    noise = 2 * max(float(np.median(left)), NOISE)
    shares = np.minimum((left - noise).clip(0) / (ours + theirs + noise), 1)
    (unfollowed, source_moving), (unexplained, video_moving) = (
        _where_moving(shares, one, noise) for one in (theirs, ours)
    )
    footage = float(comparison.rushes.shows_footage(comparison.media_id, fit.line.at(core)).mean())
    return Verdict(misfit, unfollowed, unexplained, source_moving, video_moving, footage, fit.margin)


def _where_moving(shares: Floats, variances: Floats, noise: float) -> tuple[float, float]:
    weights = np.square(variances) / (np.square(variances) + (_MOVING + noise) ** 2)
    return float(shares @ weights / (weights.sum() + 3)), float(weights.sum())
