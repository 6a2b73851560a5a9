"""The backbone is frozen, so its features are computed once and kept, at 1.2 MB a frame."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from segue.analysis.backbone import Backbone, input_size, normalise
from segue.analysis.checkpoints import backbone_file
from segue.analysis.device import Device
from segue.home import Home
from training.augment import FilmFrames, Scene, Size
from training.losses import point_targets
from training.photos import load_split

BATCH = 16
ASPECTS = {16 / 9: 0.3, 2.39: 0.15, 1.5: 0.15, 4 / 3: 0.17, 1.0: 0.05, 0.72: 0.13, 9 / 16: 0.05}


def cache_batches(
    people: Path, work: Path, count: int, make: Callable[[FilmFrames, Size], Scene], device: Device
) -> list[Path]:
    work.mkdir(parents=True, exist_ok=True)
    paths = [work / f"batch-{number}.safetensors" for number in range(count)]
    random = np.random.default_rng(0)
    frames = FilmFrames(load_split(people, "train"), random)
    backbone = Backbone(load_file(backbone_file(Home.of_user().models)), device)
    for number, path in enumerate(paths):
        if path.exists():
            continue
        random.bit_generator.state = np.random.default_rng(number).bit_generator.state
        batch = make_batch(frames, make, BATCH, random)
        with torch.inference_mode():
            parts = normalise(batch["pictures"], device).split(device.batch_size)
            features = torch.cat([backbone(part)[1] for part in parts])
        save_file({**batch, "features": features.to("cpu", torch.bfloat16)}, path)
    return paths


def make_batch(
    frames: FilmFrames, make: Callable[[FilmFrames, Size], Scene], count: int, random: np.random.Generator
) -> dict[str, torch.Tensor]:
    size = input_size(random.choice(list(ASPECTS), p=list(ASPECTS.values())))
    made = [make(frames, size) for _ in range(count)]
    columns = zip(*((one.rgb, one.labels, one.flags, point_targets(one.points, size)) for one in made), strict=True)
    tensors = (torch.from_numpy(np.stack(column)) for column in columns)
    return dict(zip(("pictures", "labels", "flags", "points"), tensors, strict=True))


def load_batch(path: Path, device: Device, dropout: float = 0) -> dict[str, torch.Tensor]:
    batch = load_file(path, device=device.name)
    return batch | {"features": thinned(batch["features"], device, dropout)}


def thinned(features: torch.Tensor, device: Device, dropout: float) -> torch.Tensor:
    """Dropping whole channels keeps a head from learning a thousand photos by heart."""
    features = features if device.dtype == torch.bfloat16 else features.float()
    return features * functional.dropout(torch.ones_like(features[:, :1, :1]), dropout)


def run_head(head: torch.nn.Module, batch: dict[str, torch.Tensor], device: Device) -> Any:
    with torch.autocast(device.name, torch.bfloat16, enabled=device.dtype == torch.bfloat16):
        return head(batch["features"], normalise(batch["pictures"], device).to(batch["features"].dtype))


def save_head(head: torch.nn.Module, output: Path) -> None:
    save_file({name: tensor.to("cpu", torch.float16) for name, tensor in head.state_dict().items()}, output)
