"""Finding what was laid over a picture."""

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
_LIKELY, _SURE, _LEAST_SURE_SHARE, _LEAST_SURE_CELLS = 0.25, 0.95, 0.12, 15
# The network takes any flat, pure colour for a graphic, even a green screen. Burn-ins have edges all over.
_EDGE_LEVELS, _EDGE_REACH, _LEAST_EDGY_SHARE = 12, np.ones((9, 9), np.uint8), 0.8
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
_WIDEST_HEAD = 0.18
_NEARBY = np.ones((5, 9), np.uint8)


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
    with torch.inference_mode(), torch.autocast("cpu", enabled=_HAS_BFLOAT16):
        burnt, board, credits = (
            logits[0].float().sigmoid().numpy() for logits in _net()(torch.from_numpy(whole)[None])
        )
    found = _confirmed(burnt, whole[::2, ::2])
    hidden = cv2.resize(255 * found, (columns, rows)) > 50 if found.any() else None
    return Overlays(hidden, float((board > 0.7).mean()), float((credits > 0.7).mean()))


def _confirmed(chances: Floats, rgb: Array) -> Array:
    likely, sure = chances > _LIKELY, chances > _SURE
    if not sure.any():
        return np.zeros(chances.shape, np.uint8)
    count, groups, boxes, centres = cv2.connectedComponentsWithStats(cv2.dilate(likely.view(np.uint8), _NEARBY))
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    edgy = likely & (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _EDGE_REACH) > _EDGE_LEVELS)
    likely_cells, sure_cells, edgy_cells = (np.bincount(groups[one], minlength=count) for one in (likely, sure, edgy))
    is_kept = sure_cells >= np.maximum(_LEAST_SURE_SHARE * likely_cells, _LEAST_SURE_CELLS)
    is_kept &= edgy_cells >= _LEAST_EDGY_SHARE * likely_cells
    # A small round shape away from the sides is far more often a head against the sky than a logo.
    width, height, across = boxes[:, 2], boxes[:, 3], centres[:, 0] / chances.shape[1]
    is_kept &= (width > _WIDEST_HEAD * max(chances.shape)) | (width > 2 * height) | (np.abs(across - 0.5) > 0.3)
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
