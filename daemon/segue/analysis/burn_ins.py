"""Finding what was laid over a picture, and painting it out."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn

from segue.analysis.checkpoints import OVERLAYS_FILE
from segue.analysis.overlay_net import STRIDE, OverlayNet
from segue.arrays import Array, Bytes, Flags, Floats

# A burn-in is taken whole, out to where the network doubts it, if the network is sure of enough of it.
_LIKELY, _SURE, _LEAST_SURE_SHARE, _LEAST_SURE_CELLS = 0.3, 0.85, 0.12, 10
_NEARBY = np.ones((5, 9), np.uint8)
_FRINGE = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Overlays:
    hidden: Flags | None
    """Where the burn-ins are, if there are any. It is the size of the picture."""
    clapperboard_share: float
    credits_share: float


def find_overlays(rgb: Bytes) -> Overlays:
    """For a picture of about a sample's size. It runs on the CPU, because a GPU would take longer to ask."""
    rows, columns = rgb.shape[:2]
    whole = cv2.resize(rgb, [max(round(side / STRIDE), 1) * STRIDE for side in (columns, rows)])
    with torch.inference_mode():
        burnt, board, credits = (logits[0].sigmoid().numpy() for logits in _net()(torch.from_numpy(whole)[None]))
    found = _confirmed(burnt)
    hidden = cv2.dilate(cv2.resize(255 * found, (columns, rows)), _FRINGE) > 127 if found.any() else None
    return Overlays(hidden, float((board > 0.7).mean()), float((credits > 0.7).mean()))


def painted_out(rgb: Bytes, hidden: Flags | None) -> Bytes:
    if hidden is None:
        return rgb
    seen = cv2.bitwise_not(255 * hidden.view(np.uint8))
    weighted = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
    half = cv2.pyrDown(cv2.bitwise_and(weighted, weighted, mask=seen).astype(np.float32))
    fill = cv2.cvtColor(cv2.convertScaleAbs(_filled(half)), cv2.COLOR_RGBA2RGB)
    return np.asarray(cv2.copyTo(rgb, seen, cv2.pyrUp(fill, dstsize=rgb.shape[1::-1])))


def _filled(weighted: Array) -> Array:
    """Each hole takes its colour from the finest level of a pyramid that reaches into it. Alpha is the weight."""
    weights = np.maximum(weighted[..., 3:] / 255, 1e-6)
    if max(weighted.shape[:2]) <= 2:
        return weighted / weights
    coarser = cv2.pyrUp(_filled(cv2.pyrDown(weighted)), dstsize=weighted.shape[1::-1])
    trust = np.minimum(4 * weights, 1)
    return weighted * (trust / weights) + coarser * (1 - trust)


def _confirmed(chances: Floats) -> Array:
    likely, sure = chances > _LIKELY, chances > _SURE
    if not sure.any():
        return np.zeros(chances.shape, np.uint8)
    count, groups = cv2.connectedComponents(cv2.dilate(likely.view(np.uint8), _NEARBY))
    likely_cells, sure_cells = (np.bincount(groups[cells], minlength=count) for cells in (likely, sure))
    is_kept = sure_cells >= np.maximum(_LEAST_SURE_SHARE * likely_cells, _LEAST_SURE_CELLS)
    return (is_kept[groups] & likely).view(np.uint8)


@functools.cache
def _net() -> OverlayNet:
    net = OverlayNet().eval()
    net.load_state_dict(load_file(OVERLAYS_FILE))
    for layer in list(net.modules()):
        if (
            isinstance(layer, nn.Sequential)
            and isinstance(layer[0], nn.Conv2d)
            and isinstance(layer[1], nn.BatchNorm2d)
        ):
            layer[0], layer[1] = nn.utils.fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()
    return net.to(memory_format=torch.channels_last)
