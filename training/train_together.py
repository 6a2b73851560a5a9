"""Adapts the backbone together with trained heads: python -m training.train_together PEOPLE FONTS START OUTPUT"""

import argparse
import re
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from segue.analysis.backbone import Backbone, normalise
from segue.analysis.burn_ins import find_overlays
from segue.analysis.checkpoints import ADAPTER_FILE, HEADS_FILE, OBJECTS_FILE, backbone_file
from segue.analysis.device import Device, best_device
from segue.analysis.heads import ObjectHead, PeopleHeads
from segue.analysis.painting import painted_out
from segue.arrays import Bytes
from segue.home import Home
from training.augment import FilmFrames
from training.batches import make_batch, run_head, save_head, thinned
from training.losses import object_loss, people_losses
from training.overlays import Overlays, find_fonts, lay_over
from training.photos import load_split

_RANK = 16
_ADAPTED = re.compile(r"(encoder\.layer\.([2-9]|1\d)\..*(query|key|value|dense|fc1|fc2))\.weight")
# A step is several batches, each of one shape. One of them is of objects.
_BATCH, _BATCHES_A_STEP = 2, 5
_BURNT_SHARE, _ANCHOR_WEIGHT = 0.15, 3


class AdaptingBackbone(Backbone):
    def __init__(self, tensors: dict[str, Tensor], device: Device) -> None:
        super().__init__(tensors, device)
        self.adapter: dict[str, Tensor] = {}
        for layer in (match[1] for match in map(_ADAPTED.fullmatch, tensors) if match):
            outputs, inputs = tensors[f"{layer}.weight"].shape
            down = torch.randn(_RANK, inputs, device=device.name) / (3 * inputs) ** 0.5
            self.adapter[f"{layer}.down"] = down.requires_grad_()
            self.adapter[f"{layer}.up"] = torch.zeros(outputs, _RANK, device=device.name, requires_grad=True)

    def _linear(self, tokens: Tensor, name: str) -> Tensor:
        published = super()._linear(tokens, name)
        if f"{name}.up" not in self.adapter:
            return published
        down, up = (self.adapter[f"{name}.{part}"].to(tokens.dtype) for part in ("down", "up"))
        return published + tokens @ down.T @ up.T


def cleaned_badly(rgb: Bytes, overlays: Overlays, random: np.random.Generator) -> Bytes:
    """With burn-ins laid over it, and painted out as well as indexing can."""
    marked, covered = rgb.copy(), np.zeros(rgb.shape[:2], bool)
    for overlay in (overlays.watermark(), *(overlays.caption() for _ in range(random.integers(3)))):
        top, left = random.uniform(0.1, 0.9, 2) * covered.shape - np.divide(overlay.opacity.shape, 2)
        lay_over(marked, covered, overlay, int(left), int(top))
    return painted_out(marked, find_overlays(marked).hidden)


def train(frames: FilmFrames, fonts: list[Path], start: Path, output: Path, steps: int, device: Device) -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(1)
    overlays, tensors = Overlays(fonts, random), load_file(backbone_file(Home.of_user().models))
    published, backbone = Backbone(tensors, device), AdaptingBackbone(tensors, device)
    people, objects = PeopleHeads().to(device.name), ObjectHead().to(device.name)
    heads = {HEADS_FILE.name: people, OBJECTS_FILE.name: objects}
    for name, head in heads.items():
        head.load_state_dict(load_file(start / name))
    groups: list[list[Tensor]] = [list(backbone.adapter.values()), [*people.parameters(), *objects.parameters()]]
    optimiser = torch.optim.AdamW([{"params": one} for one in groups], weight_decay=0.05, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [5e-4, 3e-4], total_steps=steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    totals = torch.zeros(3)
    for step in range(1, steps + 1):
        for turn in range(_BATCHES_A_STEP):
            batch = make_batch(frames, FilmFrames.make if turn else FilmFrames.make_for_objects, _BATCH, random)
            clean, is_anchored = batch["pictures"].clone(), turn < 2
            for picture in batch["pictures"].numpy():
                if random.random() < (0.5 if is_anchored else _BURNT_SHARE):
                    picture[:] = cleaned_badly(picture, overlays, random)
            batch = {name: tensor.to(device.name) for name, tensor in batch.items()}
            embeddings, features = backbone(normalise(batch["pictures"], device))
            batch["features"], losses = thinned(features, device, 0.1), torch.zeros(3, device=device.name)
            if turn:
                losses[0] = people_losses(run_head(people, batch, device), batch).sum()
            else:
                losses[1] = object_loss(run_head(objects, batch, device), batch)
            if is_anchored:  # embeddings keep their published meaning, and learn to see past burn-ins
                wanted, _ = published(normalise(clean, device))
                losses[2] = _ANCHOR_WEIGHT * (1 - functional.cosine_similarity(embeddings, wanted)).mean()
            (losses.sum() / _BATCHES_A_STEP).backward()
            totals += losses.detach().cpu()
        torch.nn.utils.clip_grad_norm_([one for group in groups for one in group], 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 100 == 0 or step == steps:
            print(f"step {step}: people, object and embedding losses {(totals / 100).numpy().round(3)}", flush=True)
            totals.zero_()
            adapter = {name: one.detach().to("cpu", torch.float16) for name, one in backbone.adapter.items()}
            save_file(adapter, output / ADAPTER_FILE.name)
            for name, head in heads.items():
                save_head(head, output / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with photos/ and COCO's labels.json")
    parser.add_argument("fonts", type=Path)
    parser.add_argument("start", type=Path, help="a folder with the heads that were trained on the frozen backbone")
    parser.add_argument("output", type=Path, help="a folder for the adapter and the heads that go with it")
    parser.add_argument("--steps", type=int, default=2000)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    frames = FilmFrames(load_split(options.people, "train"), np.random.default_rng(0))
    train(frames, find_fonts(options.fonts), options.start, options.output, options.steps, best_device())


if __name__ == "__main__":
    main()
