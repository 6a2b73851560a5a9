"""Trains the network that recognises log pictures and undoes them: python -m training.train_tone PEOPLE_FOLDER"""

import argparse
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from segue.analysis.checkpoints import TONE_FILE
from segue.analysis.flatness import spread, tone_values
from segue.analysis.grading import LUMA_WEIGHTS, displayed
from segue.arrays import Array, Bytes
from training.log_curves import any_log_copy, as_bytes, saturated
from training.photos import load_split

EXAMPLES, STEPS, BATCH = 50_000, 6000, 256
PIXELS, COMPARED_PIXELS = 1500, 48


def _pixels(photo: Bytes, random: Generator) -> Array:
    """From the whole photo or a part, since a close-up spans fewer levels."""
    share = min(random.uniform(0.35, 1.4), 1)
    rows, columns = (
        (size * (random.uniform(0, 1 - share) + share * random.random(PIXELS))).astype(int) for size in photo.shape[:2]
    )
    return photo[rows, columns] / 255


def _styled(signal: Array, random: Generator) -> Array:
    if random.random() < 0.35:
        signal = signal ** random.uniform(0.85, 1.7) * random.uniform(0.25, 1.1)
    if random.random() < 0.25:
        signal = saturated(signal, random.choice((0, random.uniform(0.3, 1.3))))
    if random.random() < 0.2:
        signal = signal * random.uniform(0.75, 1.1, 3)
    return signal.clip(0, 1)


def _faded(signal: Array, random: Generator) -> Array:
    """Lifted blacks by choice, by age, or by a wrong range tag."""
    black = random.choice((16 / 255, random.uniform(0, 0.08), random.uniform(0, 0.2))) * random.uniform(0.8, 1.2, 3)
    return black + (random.uniform(0.72, 1) - black) * signal


def example(photo: Bytes, is_log: bool, random: Generator) -> tuple[Array, Array, Array]:
    """The spread of a picture, some of its pixels, and what those should become."""
    clean = _styled(_pixels(photo, random), random)
    if random.random() < (0.1 if is_log else 0.35):
        clean = _faded(clean, random)
    shown = any_log_copy(clean, random) if is_log else clean
    pixels = as_bytes(shown + random.normal(0, random.uniform(0, 0.005), (PIXELS, 1)))
    if random.random() < 0.15:  # what is left of a burn-in that was not all found
        missed = int(random.integers(1, PIXELS // 40))
        pixels[-missed:] = pixels[-missed:] + random.uniform(0.2, 1, (missed, 1)) * (255 - pixels[-missed:])
        pixels[-missed : -missed + random.choice((0, 0, missed // 3))] = 0
    return spread(pixels), pixels[:COMPARED_PIXELS] / 255, clean[:COMPARED_PIXELS]


def _restored(pixels: Tensor, logits: Tensor) -> Tensor:
    black, white, decade, saturation = tone_values(logits.sigmoid().T[..., None, None])
    luma = (pixels @ torch.tensor(LUMA_WEIGHTS))[..., None]
    return displayed(luma + saturation * (pixels - luma), black, white, decade)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path)
    photos = [photo.rgb for photo in load_split(parser.parse_args().people, "train")]
    torch.manual_seed(0)
    random, is_log = np.random.default_rng(0), torch.arange(EXAMPLES) % 2 == 0
    made = [example(photos[random.integers(len(photos))], one, random) for one in is_log.tolist()]
    spreads, pixels, cleans = (torch.from_numpy(np.array(column, np.float32)) for column in zip(*made, strict=True))
    net = nn.Sequential(nn.Linear(spreads.shape[1], 96), nn.ReLU(), nn.Linear(96, 64), nn.ReLU(), nn.Linear(64, 5))
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS)
    for _ in range(STEPS):
        batch = torch.randint(EXAMPLES, (BATCH,))
        logits, logs = net(spreads[batch]), is_log[batch]
        error = (_restored(pixels[batch[logs]], logits[logs, 1:]) - cleans[batch[logs]]).abs().mean()
        loss = functional.binary_cross_entropy_with_logits(logits[:, 0], logs.float()) + 15 * error
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    save_file(net.state_dict(), TONE_FILE)


if __name__ == "__main__":
    main()
