"""Trains the heads for people: python -m training.train_people PEOPLE_FOLDER WORK_FOLDER"""

import argparse
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch.nn import functional

from segue.analysis.checkpoints import HEADS_FILE
from segue.analysis.device import Device, best_device
from segue.analysis.heads import PeopleHeads
from segue.analysis.pose import LAYOUT_CHANNELS, POINT_COUNT
from training.augment import FilmFrames
from training.batches import BATCH, cache_batches, load_batch, run_head, save_head
from training.losses import people_losses


def train(batches: list[Path], epochs: int, device: Device, start: Path | None, output: Path) -> None:
    torch.manual_seed(0)
    heads = PeopleHeads().to(device.name)
    torch.nn.init.constant_(heads.points.bias.view(-1, 3, POINT_COUNT)[:, 0], -4)
    trained = load_file(start) if start else {}
    heads.load_state_dict(trained, strict=False)
    groups = [[one for name, one in heads.named_parameters() if (name in trained) == old] for old in (True, False)]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], weight_decay=0.15, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [6e-4, 2e-3], total_steps=epochs * len(batches), pct_start=0.05, cycle_momentum=False
    )
    for epoch in range(epochs):
        totals = torch.zeros(4)
        for number in torch.randperm(len(batches)).tolist():
            batch = load_batch(batches[number], device, dropout=0.15)
            losses = people_losses(run_head(heads, batch, device), batch)
            optimiser.zero_grad()
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(heads.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            totals += losses.detach().cpu() / len(batches)
        print(f"epoch {epoch + 1}: person, head, tag and point losses {totals.numpy().round(4)}", flush=True)
        _fit_layout(heads, batches[:20], device)
        save_head(heads, output)


@torch.no_grad()
def _fit_layout(heads: PeopleHeads, batches: list[Path], device: Device) -> None:
    on_people = []
    for batch in (load_batch(path, device) for path in batches):
        parts = run_head(heads, batch, device).parts.float()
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
    batches = cache_batches(options.people, options.work, options.frames // BATCH, FilmFrames.make, device)
    train(batches, options.epochs, device, options.start, options.output)


if __name__ == "__main__":
    main()
