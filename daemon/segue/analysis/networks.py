"""One backbone pass for each picture, and the heads on its features."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from segue.analysis.backbone import Backbone, fit_input, normalise
from segue.analysis.checkpoints import HEADS_FILE, backbone_file
from segue.analysis.device import Device
from segue.analysis.heads import Heads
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
        self.device = device
        self._backbone = Backbone(load_file(backbone_file(models_folder)), device)
        self._heads = Heads().eval()
        self._heads.load_state_dict(load_file(HEADS_FILE))
        self._heads.to(device.name, device.dtype)

    @torch.inference_mode()
    def describe(self, pictures: list[Bytes]) -> list[Description]:
        descriptions: list[Description] = []
        for _, alike in itertools.groupby(map(fit_input, pictures), key=np.shape):
            for batch in torch.from_numpy(np.stack(list(alike))).split(self.device.batch_size):
                pixels = normalise(batch, self.device)
                embeddings, features = self._backbone(pixels)
                masks, tags, points, parts = self._heads(features, pixels)
                tags, layout = tags.permute(0, 2, 3, 1).contiguous(), self._heads.layout(parts).float()
                outputs = (embeddings, *masks.sigmoid().unbind(1), tags, points, layout)
                descriptions += map(Description, *(output.cpu().numpy() for output in outputs))
        return descriptions
