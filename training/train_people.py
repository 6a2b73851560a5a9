"""Trains the silhouette and instance heads: python -m training.train_people PEOPLE_FOLDER WORK_FOLDER

The backbone is frozen, so its features are computed once and kept in WORK_FOLDER, at 0.8 MB a frame.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from segue.analysis.backbone import Backbone, input_size, normalise
from segue.analysis.checkpoints import HEADS_FILE, backbone_file
from segue.analysis.device import Device, best_device
from segue.analysis.heads import SAME_PERSON_DISTANCE, PeopleHeads
from segue.home import Home
from training.augment import FilmFrames
from training.photos import CROWD, HEAD, HEAD_UNKNOWN, OWNER, load_split

BATCH = 16
ASPECTS = {16 / 9: 0.3, 2.39: 0.15, 1.5: 0.15, 4 / 3: 0.17, 1.0: 0.05, 0.72: 0.13, 9 / 16: 0.05}
TAG_SAMPLES = 128


def cache_batches(people: Path, work: Path, count: int, device: Device) -> list[Path]:
    work.mkdir(parents=True, exist_ok=True)
    paths = [work / f"batch-{number}.safetensors" for number in range(count)]
    random = np.random.default_rng(0)
    frames = FilmFrames(load_split(people, "train"), random)
    backbone = Backbone(load_file(backbone_file(Home.of_user().models)), device)
    for number, path in enumerate(paths):
        if path.exists():
            continue
        random.bit_generator.state = np.random.default_rng(number).bit_generator.state
        size = input_size(random.choice(list(ASPECTS), p=list(ASPECTS.values())))
        made = [frames.make(size) for _ in range(BATCH)]
        pictures, labels = (torch.from_numpy(np.stack(column)) for column in zip(*made, strict=True))
        with torch.inference_mode():
            features = torch.cat([backbone(part)[1] for part in normalise(pictures, device).split(device.batch_size)])
        save_file({"pictures": pictures, "labels": labels, "features": features.to("cpu", torch.bfloat16)}, path)
    return paths


def mask_loss(logits: Tensor, wanted: Tensor, unknown: Tensor) -> Tensor:
    """Cross-entropy plus one minus the soft IoU."""
    masks = functional.interpolate(torch.stack([wanted, unknown], dim=1).float(), logits.shape[1:], mode="area")
    known = (masks[:, 1] == 0).float()
    target, chance = masks[:, 0] * known, logits.sigmoid() * known
    entropy = functional.binary_cross_entropy_with_logits(logits, target, known)
    # Minimum and maximum, so that a cell half covered is best answered by a half, and the outline falls within it.
    shared, either = torch.minimum(chance, target).sum((1, 2)), torch.maximum(chance, target).sum((1, 2))
    slack = 0.004 * target[0].numel()
    return entropy + (1 - (shared + slack) / (either + slack)).mean()


def tag_loss(tags: Tensor, labels: Tensor) -> Tensor:
    """Whether two sampled places are one person, judged by the distance between their tags."""
    owners = (
        functional.interpolate((labels & OWNER)[:, None].float(), tags.shape[2:], mode="nearest-exact")
        .flatten(1)
        .long()
    )
    outlined = (owners > 0) & (owners != CROWD & OWNER)
    areas = torch.zeros(len(owners), OWNER + 1, device=tags.device).scatter_add_(1, owners, outlined.float())
    # Small people are sampled more than their area asks, or they would always be merged with a neighbour.
    picks = torch.multinomial(outlined / areas.gather(1, owners).clamp(min=12).sqrt() + 1e-9, TAG_SAMPLES, True)
    owners, outlined = owners.gather(1, picks), outlined.gather(1, picks)
    picked = tags.flatten(2).gather(2, picks[:, None].expand(-1, tags.shape[1], -1))
    lengths = picked.square().sum(1)
    distances = (lengths[:, :, None] + lengths[:, None] - 2 * picked.transpose(1, 2) @ picked).clamp(min=1e-4).sqrt()
    same = owners[:, :, None] == owners[:, None]
    weights = (outlined[:, :, None] & outlined[:, None]) * torch.where(same, 1.0, 1.5)
    return functional.binary_cross_entropy_with_logits(2.5 * (SAME_PERSON_DISTANCE - distances), same.float(), weights)


def train(batches: list[Path], epochs: int, device: Device, output: Path) -> None:
    torch.manual_seed(0)
    heads = PeopleHeads().to(device.name)
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=0.15, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 1.5e-3, total_steps=epochs * len(batches), pct_start=0.05, cycle_momentum=False
    )
    for epoch in range(epochs):
        totals = torch.zeros(3)
        for number in torch.randperm(len(batches)).tolist():
            batch = load_file(batches[number], device=device.name)
            features = batch["features"].float() if device.dtype != torch.bfloat16 else batch["features"]
            # Dropping whole channels keeps the heads from learning a thousand photos by heart.
            features = features * functional.dropout(torch.ones_like(features[:, :1, :1]), 0.15)
            with torch.autocast(device.name, torch.bfloat16, enabled=device.dtype == torch.bfloat16):
                logits, tags = heads(features, normalise(batch["pictures"], device).to(features.dtype))
            labels = batch["labels"]
            silhouettes = mask_loss(logits[:, 0], labels > 0, labels == CROWD)
            head_masks = mask_loss(logits[:, 1], labels & HEAD > 0, labels & HEAD_UNKNOWN > 0)
            losses = torch.stack([silhouettes, 0.25 * head_masks, 0.6 * tag_loss(tags, labels)])
            optimiser.zero_grad()
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(heads.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            totals += losses.detach().cpu() / len(batches)
        print(f"epoch {epoch + 1}: silhouette, head and tag losses {totals.numpy().round(4)}", flush=True)
        save_file({name: tensor.to("cpu", torch.float16) for name, tensor in heads.state_dict().items()}, output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with photos/ and COCO's labels.json")
    parser.add_argument("work", type=Path, help="where to keep the backbone's features")
    parser.add_argument("--frames", type=int, default=20_000)
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--output", type=Path, default=HEADS_FILE)
    options = parser.parse_args()
    device = best_device()
    batches = cache_batches(options.people, options.work, options.frames // BATCH, device)
    train(batches, options.epochs, device, options.output)


if __name__ == "__main__":
    main()
