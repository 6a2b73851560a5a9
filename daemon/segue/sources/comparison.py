"""A video's frames beside one source's, cell for cell."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segue.arrays import Flags, Floats, Integers
from segue.sources.registration import Registration, edges
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan

# In squared levels for each edge. What is fainter than this is as like one picture as another.
_EDGE_NOISE = 0.1


class Seen(NamedTuple):
    """Some of the video's frames."""

    cells: Floats
    masks: Flags


class Likeness(NamedTuple):
    """For each of the video's frames, beside a source frame."""

    misfit: Floats
    """The share of its edges that the source's leave unexplained."""
    gain: Floats
    """How strongly the source shows in it: about 1, and less in a fade or a dissolve."""
    contrast: Floats
    source_contrast: Floats
    residue: Floats


@dataclass(frozen=True)
class Comparison:
    scan: Scan
    rushes: Rushes
    media_id: str
    registration: Registration

    @property
    def normal_step(self) -> float:
        return float(self.rushes.sources[self.media_id].info.clock.rate / self.scan.clock.rate)

    @property
    def source_length(self) -> int:
        return self.rushes.length(self.media_id)

    def seen(self, frames: Integers) -> Seen:
        placement = self.registration.placement
        return Seen(placement.cells(self.scan.lumas(frames)), placement.seen(self.scan.hidden(frames)))

    def shown(self, source_frames: Integers) -> Floats:
        """In the video's grade."""
        return self.registration.tone.take(self.rushes.signatures(self.media_id, source_frames))

    def misfits(self, seen: Seen, source_frames: Integers) -> Floats:
        """Of every frame to every source frame."""
        masks = edges(seen.masks).astype(np.float32)
        ours, theirs = edges(seen.cells) * masks, edges(self.shown(source_frames))
        our_power = np.square(ours).sum(axis=1, keepdims=True)
        return _misfit(ours @ theirs.T, our_power, masks @ np.square(theirs).T, masks.sum(axis=1, keepdims=True))

    def likeness(self, seen: Seen, source_frames: Integers) -> Likeness:
        """`source_frames` has a row of choices for each frame, or several such rows."""
        masks = edges(seen.masks).astype(np.float32)
        wanted, places = np.unique(source_frames, return_inverse=True)
        ours, theirs = edges(seen.cells) * masks, edges(self.shown(wanted))[places] * masks
        products, their_power = np.einsum("...c,...c", ours, theirs), np.einsum("...c,...c", theirs, theirs)
        our_power, counts = np.einsum("...c,...c", ours, ours), masks.sum(axis=1) + 1
        is_there = (source_frames >= 0) & (source_frames < self.source_length)
        gains = products / (their_power + _EDGE_NOISE * counts) * is_there
        misfits = np.where(is_there, _misfit(products, our_power, their_power, counts), 1)
        first = (0,) * (gains.ndim - 1)
        residue = (ours - gains[first][:, None] * theirs[first]) / np.sqrt(our_power + _EDGE_NOISE * counts)[:, None]
        return Likeness(
            misfits, gains, np.sqrt(our_power / counts), np.sqrt(their_power / counts + _EDGE_NOISE), residue
        )


def _misfit(products: Floats, our_power: Floats, their_power: Floats, counts: Floats) -> Floats:
    noise = _EDGE_NOISE * counts + 1e-3
    return 1 - np.square(products.clip(0)) / ((our_power + noise) * (their_power + noise))
