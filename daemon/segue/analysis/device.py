"""Which processor runs the networks, at what precision, and how much of its memory they take."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch

from segue.errors import ModelError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Device:
    name: str
    dtype: torch.dtype
    batch_size: int

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")


class Batches:
    """The NLE shares the GPU and takes memory when it likes, so a batch that does not fit is halved, and stays so."""

    def __init__(self, device: Device) -> None:
        self.size = device.batch_size

    def run(self, compute: Callable[[torch.Tensor], list[Item]], inputs: torch.Tensor) -> list[Item]:
        """`compute` gives an item for each row."""
        done: list[Item] = []
        while len(batch := inputs[len(done) :][: self.size]):
            try:
                done += compute(batch)
                continue
            except RuntimeError as error:
                # Apple's backend has no error class of its own.
                if not isinstance(error, torch.OutOfMemoryError) and "MPS backend out of memory" not in str(error):
                    raise
            release_memory()  # only here has the traceback let go of the batch's tensors
            if len(batch) == 1:
                raise ModelError("The GPU has no memory left for even one picture. Close a program, and try again.")
            self.size = len(batch) // 2
            logging.warning("The GPU ran out of memory, so batches now hold %d pictures.", self.size)
        return done


def release_memory() -> None:
    """Hand back what torch keeps for its next batch. The weights stay."""
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        torch.mps.empty_cache()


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
