"""Names for the NumPy array types that pass between packages, and the measures of likeness that they share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def unit_rows(rows: Array) -> Floats:
    floats = rows.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), np.float32(1e-9))


def cosines(first: Array, second: Array) -> Floats:
    """Row by row."""
    return np.vecdot(unit_rows(first), unit_rows(second))


def turns(labels: Integers) -> Integers:
    """How many times each label has come before."""
    order = np.argsort(labels, kind="stable")
    counts = np.empty(len(labels), np.intp)
    counts[order] = np.arange(len(labels)) - np.searchsorted(ordered := labels[order], ordered)
    return counts
