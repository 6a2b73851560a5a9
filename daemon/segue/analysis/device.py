"""Which processor runs the networks, and at what precision."""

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
    if torch.cuda.is_available():
        return Device("cuda", torch.float16, batch_size=64)
    if torch.backends.mps.is_available():
        return Device("mps", torch.float16, batch_size=16)
    return cpu_device()


def cpu_device() -> Device:
    # bfloat16 is three times as fast as float32 with these instructions, and six times as slow without.
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return Device("cpu", torch.bfloat16 if has_bfloat16 else torch.float32, batch_size=4)
