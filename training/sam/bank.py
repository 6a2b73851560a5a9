"""Descriptors worked out once, from which any number of similarity matrices can be composed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import timm
import torch

from segue.analysis.backbone import WIDTH, normalise
from segue.analysis.device import Device, best_device
from segue.analysis.frames import shrink
from segue.analysis.networks import Networks
from segue.analysis.record import SIGNATURE_SIZE
from segue.analysis.signatures import structure
from segue.arrays import Bytes, Floats, unit_rows
from segue.home import Home
from segue.sources.sam.networks import MOBILENET_NAME
from segue.sources.sam.scanning import described

EMBEDDING, MOBILENET, SIGNATURE = slice(0, WIDTH), slice(WIDTH, WIDTH + 576), slice(WIDTH + 576, WIDTH + 2 * 576)
"""The parts of a row of descriptors."""
_EXACT_CPU = Device("cpu", torch.float32, 1)


@dataclass(frozen=True)
class Strip:
    """A stretch of a video that may hold copies, sampled evenly."""

    descriptors: Floats
    copies: Floats
    """For each sample that is a copy: its row, the reference's number, and the column there, with its fraction."""


@dataclass(frozen=True)
class Bank:
    references: list[Floats]
    strips: list[Strip]

    def save(self, path: Path) -> None:
        arrays = {f"reference{number}": one.astype(np.float16) for number, one in enumerate(self.references)}
        for number, strip in enumerate(self.strips):
            arrays |= {f"strip{number}": strip.descriptors.astype(np.float16), f"copies{number}": strip.copies}
        np.savez(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            references, descriptors, copies = (
                [arrays[name].astype(np.float32) for name in arrays if name.startswith(kind)]
                for kind in ("reference", "strip", "copies")
            )
        return cls(references, list(map(Strip, descriptors, copies)))


class Describer:
    def __init__(self, is_pretrained: bool = True) -> None:
        """MobileNetV3 is downloaded, unless it is to be left with random weights."""
        self._networks = Networks(Home.of_user().models, best_device())
        self._mobilenet: Any = timm.create_model(MOBILENET_NAME, is_pretrained).eval()

    def __call__(self, pictures: list[Bytes | None]) -> Floats:
        return described(pictures, self._rows, SIGNATURE.stop)

    @torch.inference_mode()
    def other_kinds(self, pictures: list[Bytes]) -> Floats:
        small = torch.from_numpy(np.stack([shrink(rgb, (160, 96)) for rgb in pictures]))
        features = self._mobilenet.forward_features(normalise(small, _EXACT_CPU)).mean(dim=(2, 3)).numpy()
        shapes = np.array([structure(shrink(rgb, SIGNATURE_SIZE).mean(axis=2))[:-1] for rgb in pictures])
        return np.hstack([unit_rows(features), unit_rows(shapes)])

    def _rows(self, pictures: list[Bytes]) -> list[Floats]:
        return list(np.hstack([self._networks.embed(pictures), self.other_kinds(pictures)])) if pictures else []
