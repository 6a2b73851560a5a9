"""Trains one network on a bank: python -m training.sam.train {filter,narrow,w18} BANK OUTPUT"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.analysis.device import Device, best_device
from segue.sources.sam.networks import Aligner, build_filter, planes
from segue.sources.sam.recall import SIDE, padded
from training.batches import save_head
from training.sam.bank import Bank
from training.sam.matrices import Composer, Example

BUILDERS: dict[str, Callable[[bool], nn.Module]] = {
    "filter": build_filter,
    "narrow": lambda _: Aligner.narrow(),
    "w18": Aligner.w18,
}
"""Each takes whether to start from ImageNet's weights. There are none for the narrow HRNet."""
_RATES = {"filter": 1e-3, "narrow": 4e-3, "w18": 1e-3}
_BATCH = 16
# Small crops teach most for their cost. The last steps show the network as much context as it will have.
_SMALL_SIDE, _LARGE_SIDE, _SHARE_ON_SMALL = 32, 64, 0.9
_PADDING_SEEN = 6


def filter_batch(composer: Composer, random: np.random.Generator, _: float) -> tuple[Tensor, Tensor]:
    examples = [composer.recalled(random.uniform(0.02, 0.2) * (number % 8 < 5)) for number in range(_BATCH)]
    return _planes(examples), torch.tensor([[float(bool(one.copies))] for one in examples])


def aligner_batch(composer: Composer, random: np.random.Generator, progress: float) -> tuple[Tensor, Tensor]:
    """Two crops of each matrix: one anywhere, and one that holds a copy if there is any."""
    side = _SMALL_SIDE if progress < _SHARE_ON_SMALL else _LARGE_SIDE
    examples = [composer.recalled(random.uniform(0.03, 0.5) * (number % 4 > 0)) for number in range(_BATCH // 2)]
    inputs, targets = [], []
    for example, whole in zip(examples, _planes(examples), strict=True):
        shape, heat = np.array(example.similarities.shape), padded(example.heat())
        copied = random.choice(np.concatenate(example.copies)) if example.copies else random.integers(shape)
        for cell in (random.integers(shape), copied.astype(int)):
            top, left = (cell - random.integers(side, size=2)).clip(
                0, (shape + _PADDING_SEEN - side).clip(0, SIDE - side)
            )
            inputs.append(whole[:, top : top + side, left : left + side])
            targets.append(heat[top : top + side, left : left + side])
    return torch.stack(inputs), torch.from_numpy(np.array(targets))


def _planes(examples: list[Example]) -> Tensor:
    return planes(torch.from_numpy(np.array([padded(one.similarities) for one in examples])))


def trained(network: nn.Module, name: str, bank: Bank, steps: int, device: Device) -> nn.Module:
    composer, random = Composer(bank, seed=0), np.random.default_rng(1)
    draw = filter_batch if name == "filter" else aligner_batch
    network.train().to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), _RATES[name], weight_decay=0.02, fused=True)
    # MobileNet's depthwise convolutions learn at half the speed in bfloat16.
    uses_bfloat16 = device.dtype == torch.bfloat16 and name != "filter"
    losses = []
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _RATES[name] * min((step + 1) / (0.05 * steps), 1 - step / steps)
        inputs, targets = (one.to(device.name) for one in draw(composer, random, step / steps))
        with torch.autocast(device.name, torch.bfloat16, enabled=uses_bfloat16):
            logits = network(inputs.contiguous(memory_format=torch.channels_last))
        loss = functional.binary_cross_entropy_with_logits(logits.float(), targets)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        losses.append(loss.item())
        if len(losses) % 100 == 0:
            print(f"step {len(losses)}: loss {np.mean(losses[-100:]):.4f}", flush=True)
    return network.to(memory_format=torch.contiguous_format)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=BUILDERS)
    parser.add_argument("bank", type=Path, help="from training.sam.copies or training.sam.vsc")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    parser.add_argument("--steps", type=int, required=True, help=f"batches of {_BATCH} matrices")
    options = parser.parse_args()
    torch.manual_seed(0)
    network = BUILDERS[options.network](True)
    save_head(trained(network, options.network, Bank.load(options.bank), options.steps, best_device()), options.output)


if __name__ == "__main__":
    main()
