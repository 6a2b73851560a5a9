"""The two networks that look at a similarity matrix: MobileNetV3 for whether it holds a copy, and HRNet for where."""

from pathlib import Path

import numpy as np
import timm
import torch
from safetensors.torch import load_file
from timm.models.hrnet import HighResolutionNet
from torch import Tensor, nn
from torch.nn import functional

from segue.analysis.device import Batches, Device
from segue.arrays import Floats
from segue.sources.sam.recall import padded

MOBILENET_NAME = "mobilenetv3_small_100.lamb_in1k"
FILTER_FILE = Path(__file__).parent / "weights" / "filter.safetensors"
ALIGNER_FILE = FILTER_FILE.with_name("aligner.safetensors")
_NARROW_WIDTHS = (16, 32, 48, 64)
_HEAD_WIDTH = 16
_NEAR_THE_BEST = 0.05
# Few cells are copies, and a short training should not be spent on learning that.
_USUAL_LOGIT = -5.0


def planes(matrices: Tensor) -> Tensor:
    """The three channels of an ImageNet network: each cell, and how near it comes to its row's and column's best.

    The differences that matter are finer than bfloat16 resolves, so they are taken here, in full precision.
    """
    nearness = (((matrices - matrices.amax(axis, keepdim=True)) / _NEAR_THE_BEST).exp() for axis in (2, 1))
    stacked = torch.stack([matrices, *(one * (matrices > 0) for one in nearness)], dim=3)
    return stacked.permute(0, 3, 1, 2)


def build_filter(pretrained: bool = False) -> nn.Module:
    network = timm.create_model(MOBILENET_NAME, pretrained, num_classes=1)
    nn.init.zeros_(network.get_parameter("classifier.weight"))  # timm's start, for one class, is far too wide
    return network


class Aligner(nn.Module):
    """HRNet with a stem that does not shrink, and so a logit for each cell. Sides are multiples of 8."""

    def __init__(self, body: HighResolutionNet) -> None:
        super().__init__()
        self.body = body
        body.conv1.stride = body.conv2.stride = (1, 1)
        self.branches = nn.ModuleList(nn.Conv2d(width, _HEAD_WIDTH, 1) for width in body.stage4_cfg["num_channels"])
        self.heat = nn.Conv2d(_HEAD_WIDTH, 1, 1)
        self.heat.load_state_dict({"bias": torch.tensor([_USUAL_LOGIT])}, strict=False)

    @classmethod
    def w18(cls, pretrained: bool = False) -> "Aligner":
        body = timm.create_model("hrnet_w18.ms_aug_in1k", pretrained, head="")
        assert isinstance(body, HighResolutionNet)
        return cls(body)

    @classmethod
    def narrow(cls) -> "Aligner":
        stages = {
            f"stage{branches}": {
                "num_modules": 1,
                "num_branches": branches,
                "block_type": "BASIC" if branches > 1 else "BOTTLENECK",
                "num_blocks": (1,) * branches,
                "num_channels": _NARROW_WIDTHS[:branches] if branches > 1 else (8,),
                "fuse_method": "SUM",
            }
            for branches in (1, 2, 3, 4)
        }
        return cls(HighResolutionNet({"stem_width": 16, **stages}, head=""))

    def forward(self, planes: Tensor) -> Tensor:
        features = self.body.forward_features(planes)
        *finer, merged = (branch(one) for branch, one in zip(self.branches, features, strict=True))
        for one in reversed(finer):
            merged = one + functional.interpolate(merged, scale_factor=2)
        return self.heat(merged.relu())[:, 0]


class Reader:
    """Runs either network on matrices, which it pads with zeros."""

    def __init__(self, network: nn.Module, device: Device, weights: Path | None = None) -> None:
        if weights:
            network.load_state_dict(load_file(weights))
        self._network, self._device, self._batches = network.eval().to(device.name), device, Batches(device)

    def __call__(self, matrices: list[Floats]) -> list[Floats]:
        """Chances from 0 to 1."""
        return self._batches.run(self._chances, torch.from_numpy(np.array([padded(one) for one in matrices])))

    @torch.inference_mode()
    def _chances(self, batch: Tensor) -> list[Floats]:
        name, dtype = self._device.name, self._device.dtype
        inputs = planes(batch.to(name))
        with torch.autocast(name, dtype, enabled=dtype != torch.float32):
            return list(self._network(inputs).float().sigmoid().cpu().numpy())
