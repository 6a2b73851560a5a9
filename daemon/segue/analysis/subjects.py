"""What a picture is of, from its embedding, which tells one kitchen from another more than a kitchen from a street."""

import functools
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from segue.arrays import Array, Floats

SUBJECTS_FILE = Path(__file__).parent / "weights" / "subjects.safetensors"
SUBJECT_WIDTH = 384


def subjects_of(embeddings: Array) -> Floats:
    """The axes that say most come first."""
    mean, axes = _weights()
    return (embeddings.astype(np.float32) - mean) @ axes


@functools.cache
def _weights() -> tuple[Floats, Floats]:
    stored = load_file(SUBJECTS_FILE)
    return stored["mean"].astype(np.float32), stored["axes"].astype(np.float32)
