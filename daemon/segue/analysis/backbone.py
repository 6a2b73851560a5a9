"""DINOv2-small, run straight from its published tensors.

The forward pass is spelt out here because importing a model library would add seconds to every worker's start.
A test holds it to the maker's implementation.
"""

import functools
import math

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from segue.analysis.device import Device
from segue.arrays import Bytes

PATCH = 14
WIDTH = 384
TAPPED_LAYERS = (6, 9, 12)
_PATCHES = 336
_ATTENTION_HEADS = 6
_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)


def input_size(aspect: float) -> tuple[int, int]:
    """The (width, height) in whole patches that keeps a picture's shape at a constant cost."""
    rows = min(max(round(math.sqrt(_PATCHES / aspect)), 6), 32)
    return round(_PATCHES / rows) * PATCH, rows * PATCH


def fit_input(rgb: Bytes) -> Bytes:
    size = input_size(rgb.shape[1] / rgb.shape[0])
    shrinking = size[0] < rgb.shape[1]
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC))


def normalise(pictures: Tensor, device: Device) -> Tensor:
    """(batch, height, width, 3) bytes to the (batch, 3, height, width) floats that the networks take."""
    unit = pictures.to(device.name).float() / 255
    return ((unit - unit.new_tensor(_MEAN)) / unit.new_tensor(_DEVIATION)).permute(0, 3, 1, 2).to(device.dtype)


def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.device.type == "cpu" and query.dtype == torch.bfloat16:
        # For so few tokens, torch's fused kernel takes twice as long as this.
        return ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(dim=-1) @ value
    return functional.scaled_dot_product_attention(query, key, value)


def adapted(tensors: dict[str, Tensor], adapter: dict[str, Tensor]) -> dict[str, Tensor]:
    """With a low-rank change added to each layer that the adapter names, which then costs nothing to run."""
    layers = {name.rpartition(".")[0] for name in adapter}
    changes = {f"{one}.weight": adapter[f"{one}.up"].float() @ adapter[f"{one}.down"].float() for one in layers}
    return tensors | {name: tensors[name] + change for name, change in changes.items()}


class Backbone:
    def __init__(self, tensors: dict[str, Tensor], device: Device) -> None:
        self._device = device
        self._tensors = {name: tensor.to(device.name, device.dtype) for name, tensor in tensors.items()}
        self._trained_positions = tensors["embeddings.position_embeddings"]
        self._positions = functools.cache(self._resample_positions)

    def __call__(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Each picture's unit-length embedding, and the tapped layers' (batch, rows, columns, channels) features."""
        patches = functional.conv2d(pixels, *self._layer("embeddings.patch_embeddings.projection"), stride=PATCH)
        batch, _, rows, columns = patches.shape
        class_token = self._tensors["embeddings.cls_token"].expand(batch, -1, -1)
        tokens = torch.cat([class_token, patches.flatten(2).transpose(1, 2)], dim=1) + self._positions(rows, columns)
        tapped = []
        for depth in range(max(TAPPED_LAYERS)):
            tokens = self._block(tokens, f"encoder.layer.{depth}")
            if depth + 1 in TAPPED_LAYERS:
                tapped.append(self._norm(tokens, "layernorm"))
        embeddings = functional.normalize(tapped[-1][:, 0].float(), dim=1)
        return embeddings, torch.cat(tapped, dim=2)[:, 1:].unflatten(1, (rows, columns))

    def _block(self, tokens: Tensor, block: str) -> Tensor:
        normed = self._norm(tokens, f"{block}.norm1")
        query, key, value = (
            self._linear(normed, f"{block}.attention.attention.{part}").unflatten(2, (_ATTENTION_HEADS, -1))
            for part in ("query", "key", "value")
        )
        mixed = attend(*(part.transpose(1, 2) for part in (query, key, value)))
        attended = self._linear(mixed.transpose(1, 2).flatten(2), f"{block}.attention.output.dense")
        tokens = torch.addcmul(tokens, attended, self._tensors[f"{block}.layer_scale1.lambda1"])
        hidden = functional.gelu(self._linear(self._norm(tokens, f"{block}.norm2"), f"{block}.mlp.fc1"))
        refined = self._linear(hidden, f"{block}.mlp.fc2")
        return torch.addcmul(tokens, refined, self._tensors[f"{block}.layer_scale2.lambda1"])

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def _linear(self, tokens: Tensor, name: str) -> Tensor:
        return functional.linear(tokens, *self._layer(name))

    def _norm(self, tokens: Tensor, name: str) -> Tensor:
        return functional.layer_norm(tokens, (WIDTH,), *self._layer(name), eps=1e-6)

    def _resample_positions(self, rows: int, columns: int) -> Tensor:
        class_position, grid = self._trained_positions[:, :1], self._trained_positions[:, 1:]
        side = math.isqrt(grid.shape[1])
        square = grid.unflatten(1, (side, side)).permute(0, 3, 1, 2)
        resampled = functional.interpolate(square, (rows, columns), mode="bicubic").flatten(2).transpose(1, 2)
        return torch.cat([class_position, resampled], dim=1).to(self._device.name, self._device.dtype)
