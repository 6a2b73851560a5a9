"""Telling other takes of a set-up, and other angles on its scene, from other pictures of the same kind of thing."""

from dataclasses import dataclass

import numpy as np

from segue.arrays import Array, Bytes, Flags, Floats, Integers
from segue.matching.kind import unit_rows

# Two zebras are as alike to the backbone as two angles on one room, but the room keeps its colours. So the more alike
# two palettes are, the less alike the embeddings need to be. Both are cosines.
_PALETTES, _EMBEDDINGS = (0.6, 0.8, 0.95), (0.88, 0.76, 0.62)
_REPEAT = 0.975
_LEVELS = np.array([np.linspace(30, 225, 4), np.linspace(108, 156, 4), np.linspace(100, 166, 4)], np.float32)
PALETTE_SIZE = 64


@dataclass(frozen=True)
class Setups:
    """A row for each of some moments."""

    embeddings: Floats
    shot_embeddings: Floats
    palettes: Floats

    def __getitem__(self, rows: Integers | Flags | slice) -> "Setups":
        return Setups(self.embeddings[rows], self.shot_embeddings[rows], self.palettes[rows])

    def same_as(self, one: "Setups") -> Flags:
        """Which show the set-up of a single moment."""
        likeness = np.maximum(self.embeddings @ one.embeddings[0], self.shot_embeddings @ one.shot_embeddings[0])
        return likeness >= np.interp(self.palettes @ one.palettes[0], _PALETTES, _EMBEDDINGS)

    def repeat(self, one: "Setups") -> Flags:
        """Which are the very same shot, used again or copied."""
        return (self.embeddings @ one.embeddings[0] >= _REPEAT) & (
            self.shot_embeddings @ one.shot_embeddings[0] >= _REPEAT
        )


def palettes_of(colours: Bytes) -> Array:
    """How much of each of 64 colours each picture has, wherever it is."""
    cells = colours[:, ::2, ::2].reshape(len(colours), -1, 3, 1).clip(_LEVELS[:, :1], _LEVELS[:, -1:])
    light, red, yellow = np.moveaxis((1 - np.abs(cells - _LEVELS) / np.diff(_LEVELS)[:, :1]).clip(0), 2, 0)
    hues = (red[..., None] * yellow[:, :, None]).reshape(*light.shape[:2], -1)
    return unit_rows(np.sqrt(light.mT @ hues).reshape(len(colours), PALETTE_SIZE))
