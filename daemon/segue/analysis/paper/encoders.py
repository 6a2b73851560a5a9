"""The paper's picture and video encoders, each with its maker's preprocessing and without its last layer."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD, OPENAI_CLIP_MEAN, OPENAI_CLIP_STD
from timm.models.vision_transformer import checkpoint_filter_fn
from torch import Tensor, nn
from torchvision import models, transforms
from torchvision.transforms.functional import to_pil_image

from segue.analysis.paper.catalogue import Representation
from segue.analysis.paper.sampling import VIEW_FRAMES
from segue.analysis.paper.weights import Tensors, loaded, read_tensors
from segue.arrays import Bytes, Floats

_Prepare = Callable[[list[Bytes]], Tensor]


def _each_picture(transform: Callable[[Any], Tensor]) -> _Prepare:
    return lambda pictures: torch.stack([transform(to_pil_image(one)) for one in pictures])


def _centre_square(side: int, mean: tuple[float, ...], deviation: tuple[float, ...]) -> _Prepare:
    resize = transforms.Resize(side, transforms.InterpolationMode.BICUBIC)
    steps = [resize, transforms.CenterCrop(224), transforms.ToTensor(), transforms.Normalize(mean, deviation)]
    return _each_picture(transforms.Compose(steps))


def _as_a_clip(transform: Callable[[Tensor], Tensor]) -> _Prepare:
    return lambda pictures: transform(torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2).contiguous())[None]


@dataclass(frozen=True)
class Design:
    build: Callable[[], nn.Module]
    last_layers: str
    """The names of those that are left off."""
    prepare: _Prepare
    frames_at_once: int = 1
    averages_directions: bool = False


def _clip() -> nn.Module:
    return timm.create_model("vit_base_patch32_clip_quickgelu_224", num_classes=512)


_CLIP_INPUT = _centre_square(224, OPENAI_CLIP_MEAN, OPENAI_CLIP_STD)
DESIGNS = {
    "mobilenet": Design(
        lambda: timm.create_model("mobilenetv3_large_100"),
        "conv_head act2 classifier",  # the paper's has no hidden layer there, and after it few cosines reach 0.8
        _centre_square(256, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD),
    ),
    "clip": Design(_clip, "", _CLIP_INPUT),
    "resnet50": Design(models.resnet50, "fc", _each_picture(models.ResNet50_Weights.IMAGENET1K_V1.transforms())),
    "efficientnetb7": Design(
        models.efficientnet_b7, "classifier", _each_picture(models.EfficientNet_B7_Weights.IMAGENET1K_V1.transforms())
    ),
    "r2plus1d": Design(
        models.video.r2plus1d_18, "fc", _as_a_clip(models.video.R2Plus1D_18_Weights.KINETICS400_V1.transforms()), 64
    ),
    "swin": Design(
        models.video.swin3d_b,
        "head",
        _as_a_clip(models.video.Swin3D_B_Weights.KINETICS400_IMAGENET22K_V1.transforms()),
        VIEW_FRAMES,
    ),
    "clip4clip": Design(_clip, "", _CLIP_INPUT, 8, averages_directions=True),
}


class Encoder:
    def __init__(self, representation: Representation, models_folder: Path, device: str) -> None:
        self._design, self._device = DESIGNS[representation.name], device
        network = self._design.build()
        read = _clip_reader(network) if self._design.build is _clip else read_tensors
        self._network = loaded(network, representation, models_folder, read).to(device)
        for layer in self._design.last_layers.split():
            setattr(network, layer, nn.Identity())

    @torch.inference_mode()
    def __call__(self, pictures: Iterable[Bytes]) -> Floats:
        """The mean over all of them, taken a run at a time."""
        vectors, counts = [], []
        for run in _runs(iter(pictures), self._design.frames_at_once):
            output = self._network(self._design.prepare(run).to(self._device))
            output = nn.functional.normalize(output) if self._design.averages_directions else output
            vectors.append(output.mean(dim=0).cpu().numpy())
            counts.append(len(run))
        return np.average(vectors, axis=0, weights=counts).astype(np.float32)


def _clip_reader(network: Any) -> Callable[[Path], Tensors]:
    """For OpenAI's names, which CLIP4Clip's checkpoints have too, under `clip.`."""

    def read(path: Path) -> Tensors:
        tensors = {name.removeprefix("clip."): tensor for name, tensor in read_tensors(path).items()}
        return checkpoint_filter_fn(tensors, network)

    return read


def _runs(pictures: Iterator[Bytes], length: int) -> Iterator[list[Bytes]]:
    return iter(lambda: list(itertools.islice(pictures, length)), [])
