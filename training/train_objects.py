"""Trains the head for objects: python -m training.train_objects PEOPLE_FOLDER WORK_FOLDER"""

import argparse
from pathlib import Path

import torch

from segue.analysis.checkpoints import OBJECTS_FILE
from segue.analysis.device import best_device
from segue.analysis.heads import ObjectHead
from training.augment import FilmFrames
from training.batches import BATCH, cache_batches, load_batch, run_head, save_head
from training.losses import object_loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with photos/ and COCO's labels.json")
    parser.add_argument("work", type=Path, help="where to keep the backbone's features, apart from the people's")
    parser.add_argument("--frames", type=int, default=3200)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--output", type=Path, default=OBJECTS_FILE)
    options, device = parser.parse_args(), best_device()
    batches = cache_batches(options.people, options.work, options.frames // BATCH, FilmFrames.make_for_objects, device)
    torch.manual_seed(0)
    head = ObjectHead().to(device.name)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.2, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, total_steps=options.epochs * len(batches), pct_start=0.05, cycle_momentum=False
    )
    for epoch in range(options.epochs):
        total = 0.0
        for number in torch.randperm(len(batches)).tolist():
            batch = load_batch(batches[number], device, dropout=0.25)
            loss = object_loss(run_head(head, batch, device), batch)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item() / len(batches)
        print(f"epoch {epoch + 1}: loss {total:.4f}", flush=True)
    save_head(head, options.output)


if __name__ == "__main__":
    main()
