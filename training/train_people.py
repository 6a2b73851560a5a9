"""Trains the heads: python -m training.train_people PEOPLE_FOLDER WORK_FOLDER

The backbone is frozen, so its features are computed once and kept in WORK_FOLDER, at 1.2 MB a frame.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from segue.analysis.backbone import Backbone, input_size, normalise
from segue.analysis.checkpoints import HEADS_FILE, backbone_file
from segue.analysis.device import Device, best_device
from segue.analysis.heads import Fields, Heads
from segue.analysis.pose import LAYOUT_CHANNELS, POINT_COUNT
from segue.home import Home
from training.augment import OBJECT, OBJECT_UNKNOWN, POSE_UNKNOWN, FilmFrames
from training.losses import mask_loss, point_loss, point_targets, tag_loss
from training.photos import CROWD, HEAD, HEAD_UNKNOWN, load_split

BATCH = 16
ASPECTS = {16 / 9: 0.3, 2.39: 0.15, 1.5: 0.15, 4 / 3: 0.17, 1.0: 0.05, 0.72: 0.13, 9 / 16: 0.05}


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
        columns = zip(*((one.rgb, one.labels, one.flags, point_targets(one.points, size)) for one in made), strict=True)
        pictures, labels, flags, points = (torch.from_numpy(np.stack(column)) for column in columns)
        with torch.inference_mode():
            features = torch.cat([backbone(part)[1] for part in normalise(pictures, device).split(device.batch_size)])
        batch = {"pictures": pictures, "labels": labels, "flags": flags, "points": points}
        save_file({**batch, "features": features.to("cpu", torch.bfloat16)}, path)
    return paths


def train(batches: list[Path], epochs: int, device: Device, start: Path | None, output: Path) -> None:
    torch.manual_seed(0)
    heads = Heads().to(device.name)
    torch.nn.init.constant_(heads.points.bias.view(-1, 3, POINT_COUNT)[:, 0], -4)
    trained = load_file(start) if start else {}
    heads.load_state_dict(trained, strict=False)
    groups = [[one for name, one in heads.named_parameters() if (name in trained) == old] for old in (True, False)]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], weight_decay=0.15, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [6e-4, 2e-3], total_steps=epochs * len(batches), pct_start=0.05, cycle_momentum=False
    )
    for epoch in range(epochs):
        totals = torch.zeros(5)
        for number in torch.randperm(len(batches)).tolist():
            batch = load_file(batches[number], device=device.name)
            # Dropping whole channels keeps the heads from learning a thousand photos by heart.
            batch["features"] = batch["features"] * functional.dropout(
                torch.ones_like(batch["features"][:, :1, :1]), 0.15
            )
            fields, labels, flags = _run(heads, batch, device), batch["labels"], batch["flags"]
            losses = torch.stack(
                [
                    mask_loss(fields.masks[:, 0], labels > 0, labels == CROWD),
                    0.25 * mask_loss(fields.masks[:, 1], labels & HEAD > 0, labels & HEAD_UNKNOWN > 0),
                    0.4 * mask_loss(fields.masks[:, 2], flags & OBJECT > 0, flags & OBJECT_UNKNOWN > 0),
                    0.6 * tag_loss(fields.tags, labels),
                    0.4 * point_loss(fields.points, batch["points"], flags & POSE_UNKNOWN > 0),
                ]
            )
            optimiser.zero_grad()
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(heads.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            totals += losses.detach().cpu() / len(batches)
        print(f"epoch {epoch + 1}: person, head, object, tag and point losses {totals.numpy().round(4)}", flush=True)
        _fit_layout(heads, batches[:20], device)
        save_file({name: tensor.to("cpu", torch.float16) for name, tensor in heads.state_dict().items()}, output)


def _run(heads: Heads, batch: dict[str, torch.Tensor], device: Device) -> Fields:
    features = batch["features"] if device.dtype == torch.bfloat16 else batch["features"].float()
    with torch.autocast(device.name, torch.bfloat16, enabled=device.dtype == torch.bfloat16):
        return heads(features, normalise(batch["pictures"], device).to(features.dtype))


@torch.no_grad()
def _fit_layout(heads: Heads, batches: list[Path], device: Device) -> None:
    on_people = []
    for batch in (load_file(path, device=device.name) for path in batches):
        parts = _run(heads, batch, device).parts.float()
        cover = functional.interpolate((batch["labels"][:, None] > 0).float(), parts.shape[2:], mode="area")
        on_people.append(parts.permute(0, 2, 3, 1)[cover[:, 0] > 0.5])
    samples = torch.cat(on_people)
    axes = torch.linalg.eigh(samples.T.cov()).eigenvectors.T.flip(0)[:LAYOUT_CHANNELS]
    heads.layout.load_state_dict({"weight": axes[..., None, None], "bias": -axes @ samples.mean(dim=0)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with photos/ and COCO's labels.json")
    parser.add_argument("work", type=Path, help="where to keep the backbone's features")
    parser.add_argument("--frames", type=int, default=9600)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--output", type=Path, default=HEADS_FILE)
    parser.add_argument("--start", type=Path, help="weights to carry on from, which may lack some heads")
    options = parser.parse_args()
    device = best_device()
    batches = cache_batches(options.people, options.work, options.frames // BATCH, device)
    train(batches, options.epochs, device, options.start, options.output)


if __name__ == "__main__":
    main()
