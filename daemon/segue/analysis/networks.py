"""One backbone pass for each picture, and the heads on its features."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from segue.analysis.backbone import Backbone, adapted, fit_input, normalise
from segue.analysis.checkpoints import ADAPTER_FILE, HEADS_FILE, OBJECTS_FILE, backbone_file
from segue.analysis.device import Batches, Device, Item
from segue.analysis.heads import ObjectHead, PeopleHeads
from segue.arrays import Bytes, Floats


@dataclass(frozen=True)
class Description:
    embedding: Floats
    person_chance: Floats
    head_chance: Floats
    object_chance: Floats
    person_tags: Floats
    points: Floats
    layout: Floats


class Networks:
    def __init__(self, models_folder: Path, device: Device) -> None:
        self.device, self._batches = device, Batches(device)
        self._backbone = Backbone(adapted(load_file(backbone_file(models_folder)), load_file(ADAPTER_FILE)), device)
        self._heads, self._objects = PeopleHeads(), ObjectHead()
        for head, weights in ((self._heads, HEADS_FILE), (self._objects, OBJECTS_FILE)):
            head.load_state_dict(load_file(weights))
            head.eval().to(device.name, device.dtype)

    def describe(self, pictures: list[Bytes]) -> list[Description]:
        return self._in_batches(self._describe, pictures)

    def embed(self, pictures: list[Bytes]) -> list[Floats]:
        return self._in_batches(self._embed, pictures)

    @torch.inference_mode()
    def _in_batches(self, compute: Callable[[torch.Tensor], list[Item]], pictures: list[Bytes]) -> list[Item]:
        items: list[Item] = []
        for _, alike in itertools.groupby(map(fit_input, pictures), key=np.shape):
            items += self._batches.run(compute, torch.from_numpy(np.stack(list(alike))))
        return items

    def _embed(self, batch: torch.Tensor) -> list[Floats]:
        return list(self._backbone(normalise(batch, self.device))[0].cpu().numpy())

    def _describe(self, batch: torch.Tensor) -> list[Description]:
        pixels = normalise(batch, self.device)
        embeddings, features = self._backbone(pixels)
        masks, tags, points, parts = self._heads(features, pixels)
        tags, layout = tags.permute(0, 2, 3, 1).contiguous(), self._heads.layout(parts).float()
        objects = self._objects(features, pixels).sigmoid()
        outputs = (embeddings, *masks.sigmoid().unbind(1), objects, tags, points, layout)
        return list(map(Description, *(output.cpu().numpy() for output in outputs)))
