"""People as torchvision's Mask R-CNN finds them."""

import functools
from pathlib import Path

import numpy as np
import torch
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.ops import FrozenBatchNorm2d

from segue.analysis.frames import shrink
from segue.analysis.paper.catalogue import REPRESENTATIONS
from segue.analysis.paper.weights import loaded
from segue.arrays import Bytes, Flags

PERSON, _COCO_CLASSES = 1, 91
_THRESHOLD = 0.5


def architecture() -> MaskRCNN:
    """torchvision's own builder makes the network that its COCO weights fit only if it also loads them."""
    norm = functools.partial(FrozenBatchNorm2d, eps=0.0)
    backbone = resnet_fpn_backbone(backbone_name="resnet50", weights=None, norm_layer=norm)
    return MaskRCNN(backbone, _COCO_CLASSES, box_score_thresh=_THRESHOLD)


class MaskRcnn:
    def __init__(self, network: MaskRCNN, device: str) -> None:
        self._network, self._device = network.eval().to(device), device

    @classmethod
    def published(cls, models: Path, device: str) -> "MaskRcnn":
        return cls(loaded(architecture(), REPRESENTATIONS["mask-rcnn"], models), device)

    @torch.inference_mode()
    def __call__(self, picture: Bytes, size: tuple[int, int]) -> Bytes:
        """A map of `size` with 0 for background, 1 for the largest person, 2 for the next and so on."""
        pixels = torch.from_numpy(np.ascontiguousarray(picture)).to(self._device).permute(2, 0, 1) / 255
        (found,) = self._network([pixels])
        return labelled((found["masks"][found["labels"] == PERSON, 0] > _THRESHOLD).cpu().numpy(), size)


def labelled(masks: Flags, size: tuple[int, int]) -> Bytes:
    """The masks come surest first, and a place that two people claim goes to the surer."""
    labels = np.zeros(size[::-1], np.uint8)
    for number, mask in enumerate(masks, start=1):
        labels[(shrink(mask.astype(np.float32), size) >= 0.5) & (labels == 0)] = number
    by_size = np.argsort(-np.bincount(labels.ravel())[1:], kind="stable")
    return np.append(0, np.argsort(by_size) + 1).astype(np.uint8)[labels]
