"""Telling other takes of a set-up, and other angles on its scene, from other pictures of the same kind of thing."""

from dataclasses import dataclass

import numpy as np

from segue.arrays import Flags, Floats, Integers

# Two zebras are as alike to the backbone as two angles on one room, but the room keeps its colours. So the more alike
# two palettes are, the less alike the embeddings need to be. Both are cosines.
_PALETTES, _EMBEDDINGS = (0.55, 0.78, 0.9), (0.85, 0.7, 0.55)
_REPEAT = 0.975


@dataclass(frozen=True)
class Setups:
    """A row for each of some moments."""

    embeddings: Floats
    shot_embeddings: Floats
    palettes: Floats

    def __getitem__(self, rows: Integers | Flags | slice) -> "Setups":
        return Setups(self.embeddings[rows], self.shot_embeddings[rows], self.palettes[rows])

    def closeness(self, ones: "Setups") -> Floats:
        """To a single moment, or row by row. From 0 up, it is the same set-up."""
        return closeness_of(
            np.vecdot(self.embeddings, ones.embeddings),
            np.vecdot(self.shot_embeddings, ones.shot_embeddings),
            np.vecdot(self.palettes, ones.palettes),
        )

    def same_as(self, one: "Setups") -> Flags:
        return self.closeness(one) >= 0

    def repeat(self, one: "Setups") -> Flags:
        """Which are the very same shot, used again or copied."""
        return (self.embeddings @ one.embeddings[0] >= _REPEAT) & (
            self.shot_embeddings @ one.shot_embeddings[0] >= _REPEAT
        )


def closeness_of(moments: Floats, shots: Floats, palettes: Floats) -> Floats:
    """From the cosines of those three."""
    return np.maximum(moments, shots) - np.interp(palettes, _PALETTES, _EMBEDDINGS)
