"""Whether a fitted line shows the very same pictures, and not another take of the same set-up."""

from typing import NamedTuple

import numpy as np

from segue.arrays import Floats, Integers
from segue.sources.comparison import Comparison, Seen
from segue.sources.costing import NOISE, Movement
from segue.sources.fitting import Fit, spread
from segue.sources.registration import edges

# In squared levels: a cell that varies by this much is half counted as moving.
_MOVING = 3.0
_JUDGED_FRAMES = 8


class Verdict(NamedTuple):
    """Each doubt is a measure over its limit, so that 1 is where a copy ends."""

    misfit: float
    moving_cells: float
    picture_doubt: float
    movement_doubt: float

    @property
    def doubt(self) -> float:
        return max(self.picture_doubt, self.movement_doubt)

    @property
    def is_copy(self) -> bool:
        return self.doubt < 1

    @property
    def is_plain(self) -> bool:
        """So much moves, and so alike, that it can be nothing else."""
        return self.doubt < 0.3 and self.moving_cells > 8


def judge(comparison: Comparison, core: Integers, fit: Fit, movement: Movement) -> Verdict:
    frames = spread(core, _JUDGED_FRAMES)
    seen = comparison.seen(frames)
    likeness = comparison.likeness(seen, fit.line.at(frames))
    # A frame that shows next to nothing is all noise, and says little.
    misfit = float(
        np.quantile(likeness.misfit, 0.5, weights=np.square(likeness.contrast) + 1e-3, method="inverted_cdf")
    )
    ours, theirs, left = (np.square(one).mean(axis=0) for one in (*movement, movement.seen - movement.shown))
    noise = 2 * max(float(np.median(left)), NOISE)
    shares = np.minimum((left - noise).clip(0) / (ours + theirs + noise), 1)
    (unfollowed, moving_cells), (unexplained, _) = (_where_moving(shares, one, noise) for one in (theirs, ours))

    # Of copies, 99 in 100 leave less than 0.05. One horizon is like any other, so few edges have to fit all the better.
    # A line that nothing else comes near is right even under a large graphic, or if the picture was squeezed.
    is_unrivalled = np.interp(fit.margin, (0.5, 1.5), (0, 1)) * min(moving_cells / 30, 1)
    most_misfit = np.interp(_edge_count(seen), (8, 40), (0.015, 0.07)) + np.interp(moving_cells, (5, 60), (0, 0.04))
    most_misfit += 0.22 * is_unrivalled
    squeeze_doubt = _squeeze(comparison, fit, int(core[0])) / 0.08 * (1 - is_unrivalled)
    not_footage = 1 - comparison.rushes.shows_footage(comparison.media_id, fit.line.at(core)).mean()
    # Another take of a move fits a frame early or late about as well, and seldom at normal speed.
    slack = float(np.interp(fit.margin, (0, 0.3, 0.6), (0, 0.3, 0.75))) + 0.15 * (
        fit.line.step == comparison.normal_step
    )
    if not fit.line.step and core[-1] - core[0] > comparison.scan.clock.rate:
        slack = min(slack, 0.15)  # a long freeze is still, and not just most like one frame
    # If the video follows all that the source does, what else moves in it was laid over it.
    laid_over = np.interp(moving_cells, (20, 60), (0, 0.4))
    movement_doubt = max(unfollowed / (0.07 + 0.5 * slack), unexplained / (0.14 + slack + laid_over))
    movement_doubt /= np.interp(misfit, (0.008, 0.03), (1.4, 1))  # a hard encode loses small movements
    return Verdict(
        misfit, moving_cells, float(max(misfit / most_misfit, squeeze_doubt, 2 * not_footage)), float(movement_doubt)
    )


def _where_moving(shares: Floats, variances: Floats, noise: float) -> tuple[float, float]:
    """The share of the movement in those cells that the two sides do not have in common, and how many they are."""
    weights = np.square(variances) / (np.square(variances) + (_MOVING + noise) ** 2)
    return float(shares @ weights / (weights.sum() + 3)), float(weights.sum())


def _squeeze(comparison: Comparison, fit: Fit, frame: int) -> float:
    placement, aspect = (
        comparison.registration.placement,
        comparison.rushes.aspect(comparison.media_id, int(fit.line.at(frame))),
    )
    return abs(float(np.log(abs(placement.width / placement.height) * comparison.scan.aspect / aspect)))


def _edge_count(seen: Seen) -> float:
    """How many edges of one strength would be as varied."""
    powers = np.square(edges(seen.cells) * edges(seen.masks))
    return float(np.median(np.square(powers.sum(axis=1)) / (np.square(powers).sum(axis=1) + 1e-6)))
