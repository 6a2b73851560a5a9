"""Trains the network that finds overlays: python -m training.train_overlays PEOPLE_FOLDER FONTS_FOLDER"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from segue.analysis.checkpoints import OVERLAYS_FILE
from segue.analysis.overlay_net import STRIDE, OverlayNet
from segue.arrays import Array, Bytes, Flags
from training.clapperboards import clapperboard
from training.overlays import Overlay, Overlays, find_fonts, lay_over
from training.photos import load_split

BATCH = 16
WIDTH, HEIGHT = 176, 128


class Crops:
    """Parts of film-like frames, with the burn-ins, clapperboards and credits in them."""

    def __init__(self, photos: list[Bytes], fonts: list[Path], random: Generator) -> None:
        self._photos, self._random = photos, random
        overlays = Overlays(fonts, random)
        self._overlays = [overlays.any() for _ in range(4000)]
        self._credits = [overlays.credits() for _ in range(300)]
        self._boards = [clapperboard(overlays, random, number % 5 != 3, number % 5 != 4) for number in range(500)]

    def make(self) -> tuple[Array, ...]:
        """The picture, its burn-ins, where those are known, its clapperboards and its credits."""
        random, rgb = self._random, self._background()
        burnt, board, credits = np.zeros((3, HEIGHT, WIDTH), bool)
        known = np.ones((HEIGHT, WIDTH), bool)
        if random.random() < 0.12:
            chosen = self._boards[random.integers(len(self._boards))]
            left = (WIDTH - chosen.opacity.shape[1]) // 2 + random.integers(-50, 50)
            lay_over(rgb, board, chosen, left, int(random.integers(-len(chosen.opacity) // 8, 50)))
            known[:] = False
        rgb = self._graded(rgb)
        if known.any() and random.random() < 0.07:
            rgb = np.asarray(cv2.convertScaleAbs(cv2.blur(rgb, (15, 15)), alpha=random.uniform(0, 0.8)))
            page = self._credits[random.integers(len(self._credits))]
            lay_over(rgb, burnt, page, (WIDTH - page.opacity.shape[1]) // 2, int(random.integers(-10, 25)))
            credits = cv2.morphologyEx(burnt.view(np.uint8), cv2.MORPH_CLOSE, np.ones((25, 9), np.uint8)) > 0
        is_card = credits.any() or not known.any()
        for _ in range(random.choice((0, 0, 0, 1) if is_card else (0, 1, 1, 1, 2, 2))):
            self._burn(rgb, burnt, self._overlays[random.integers(len(self._overlays))])
        if random.random() < 0.3:
            rgb = np.asarray(cv2.GaussianBlur(rgb, (3, 3), random.uniform(0.3, 0.8)))
        if random.random() < 0.5:
            packed = cv2.imencode(".jpg", rgb, (cv2.IMWRITE_JPEG_QUALITY, int(random.integers(45, 95))))[1]
            rgb = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
        return rgb, _shares(burnt, 2) > 0, known[::2, ::2], _shares(board, STRIDE), _shares(credits, STRIDE)

    def _background(self) -> Bytes:
        random = self._random
        if random.random() < 0.06:
            corners = random.uniform(0, 255, 3) * random.choice((0, 0, 0.3, 1))
            corners = corners + random.uniform(0, random.choice((0, 25)), (2, 2, 1))
            return np.asarray(cv2.resize(corners.clip(0, 255).astype(np.uint8), (WIDTH, HEIGHT)))
        photo = self._photos[random.integers(len(self._photos))]
        zoom = max(np.exp(random.uniform(-0.35, 0.75)), WIDTH / photo.shape[1], HEIGHT / len(photo))
        rows, columns = int(HEIGHT / zoom), int(WIDTH / zoom)
        top, left = random.integers(len(photo) - rows + 1), random.integers(photo.shape[1] - columns + 1)
        rgb = cv2.resize(photo[top : top + rows, left : left + columns], (WIDTH, HEIGHT))
        return np.asarray(cv2.flip(rgb, 1) if random.random() < 0.5 else rgb)

    def _graded(self, rgb: Bytes) -> Bytes:
        random = self._random
        if random.random() < 0.4:
            return rgb
        saturation = random.choice((0, 0.5, 1, 1, 1.3))
        rgb = np.asarray(cv2.transform(rgb, saturation * np.eye(3) + (1 - saturation) / 3))
        black, white = random.choice((0, random.uniform(0, 45))), random.uniform(110, 310) * random.uniform(0.9, 1, 3)
        curve = black + (white - black) * np.linspace(0, 1, 256)[:, None, None] ** np.exp(random.uniform(-0.6, 0.6))
        return np.asarray(cv2.LUT(rgb, curve.clip(0, 255).astype(np.uint8)))

    def _burn(self, rgb: Bytes, burnt: Flags, overlay: Overlay) -> None:
        rows, columns = overlay.opacity.shape
        along = self._random.uniform(0.2, 0.8)
        left, top = self._random.uniform(0, 1, 2) * (WIDTH, HEIGHT) - (columns * along, rows / 2)
        lay_over(rgb, burnt, overlay, round(left), round(top))


def _shares(mask: Flags, stride: int) -> Array:
    return cv2.resize(mask.astype(np.float32), (WIDTH // stride, HEIGHT // stride), interpolation=cv2.INTER_AREA)


def _losses(net: OverlayNet, crops: Crops) -> Tensor:
    made = zip(*(crops.make() for _ in range(BATCH)), strict=True)
    pictures, burnt, known, *cards = (torch.from_numpy(np.stack(column)) for column in made)
    with torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
        burn_in_logits, *card_logits = (logits.float() for logits in net(pictures))
    burnt = (burnt & known).float()
    chances = burn_in_logits.sigmoid() * known
    overlap = 1 - (2 * (chances * burnt).sum() + 1) / (chances.sum() + burnt.sum() + 1)
    missed = functional.binary_cross_entropy_with_logits(burn_in_logits, burnt, known.float())
    return torch.stack([missed, overlap / 2, *map(functional.binary_cross_entropy_with_logits, card_logits, cards)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("--minutes", type=float, default=10, help="of processor time")
    parser.add_argument("--start-from", type=Path, help="weights to go on from")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    photos = [photo.rgb for photo in load_split(arguments.people, "train")]
    crops = Crops(photos, find_fonts(arguments.fonts), np.random.default_rng(arguments.seed))
    net = OverlayNet().to(memory_format=torch.channels_last)
    if arguments.start_from:
        net.load_state_dict(load_file(arguments.start_from), strict=False)
    optimiser = torch.optim.AdamW(net.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    start, history = time.process_time(), []
    while (done := (time.process_time() - start) / (60 * arguments.minutes)) < 1:
        optimiser.param_groups[0]["lr"] = 4e-3 * min(done / 0.02, 1, (1 - done) / 0.85)
        losses = _losses(net, crops)
        optimiser.zero_grad()
        losses.sum().backward()
        optimiser.step()
        history.append(losses.detach().numpy())
        if len(history) % 500 == 0:
            print(f"{done:.0%}, step {len(history)}: {np.mean(history[-500:], axis=0).round(4)}", flush=True)
            _save(net)
    _save(net)


def _save(net: OverlayNet) -> None:
    weights = net.state_dict().items()
    save_file({name: (one.half() if one.ndim > 1 else one).contiguous() for name, one in weights}, OVERLAYS_FILE)


if __name__ == "__main__":
    main()
