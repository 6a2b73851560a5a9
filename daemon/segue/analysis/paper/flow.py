"""A shot's mean flow, by Farnebäck's method or by RAFT: the paper's equation 5."""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
import torch
from torchvision.models.optical_flow import Raft_Large_Weights, raft_large

from segue.analysis.frames import shrink
from segue.analysis.paper.catalogue import FIELD_SIZE, REPRESENTATIONS
from segue.analysis.paper.weights import loaded
from segue.arrays import Bytes, Floats

MEASURED_SIZE = (640, 360)
# Both methods see the same faint flow in any two pictures that do not differ, so all still shots would match.
_UNCHANGED = 0.2

Flow = Callable[[Bytes, Bytes], Floats]


def farneback(before: Bytes, after: Bytes) -> Floats:
    field = np.empty((*before.shape[:2], 2), np.float32)
    return np.asarray(cv2.calcOpticalFlowFarneback(_grey(before), _grey(after), field, 0.5, 3, 15, 3, 5, 1.2, 0), "f4")


class Raft:
    def __init__(self, models: Path, device: str) -> None:
        self._network, self._device = loaded(raft_large(), REPRESENTATIONS["raft"], models).to(device), device
        self._prepare = Raft_Large_Weights.C_T_V1.transforms()

    @torch.inference_mode()
    def __call__(self, before: Bytes, after: Bytes) -> Floats:
        pair = (torch.from_numpy(one).to(self._device).permute(2, 0, 1)[None] for one in (before, after))
        return self._network(*self._prepare(*pair))[-1][0].permute(1, 2, 0).cpu().numpy()


def mean_flow(pictures: Iterable[Bytes], flow: Flow = farneback, size: tuple[int, int] = MEASURED_SIZE) -> Floats:
    """From each picture to the next, in pixels of `size`, on a grid of FIELD_SIZE."""
    total, steps = np.zeros((*size[::-1], 2), np.float32), 0
    for before, after in itertools.pairwise(shrink(one, size) for one in pictures):
        steps += 1
        if cv2.absdiff(_grey(before), _grey(after)).mean() > _UNCHANGED:
            total += flow(before, after)
    return shrink(total / max(steps, 1), FIELD_SIZE)


def _grey(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
