"""Which processor runs the networks, and at what precision."""

import logging
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Device:
    name: str
    dtype: torch.dtype
    batch_size: int

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")


def best_device() -> Device:
    if torch.cuda.is_available() and _computes("cuda"):
        return Device("cuda", torch.float16, batch_size=64)
    if torch.backends.mps.is_available() and _computes("mps"):
        return Device("mps", torch.float16, batch_size=16)
    # bfloat16 is three times as fast as float32 with these instructions, and six times as slow without.
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16")
    return Device("cpu", torch.bfloat16 if has_bfloat16 else torch.float32, batch_size=2)


def _computes(name: str) -> bool:
    """torch also reports cards that are too old for its build, or whose memory the NLE has taken."""
    try:
        trial = torch.ones(8, 8, dtype=torch.float16, device=name)
        return bool((trial @ trial).sum())
    except RuntimeError:
        logging.exception("The %s device cannot be used, so analysis runs on the CPU.", name)
        return False
