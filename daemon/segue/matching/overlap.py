"""How far two sets of people cover each other."""

import numpy as np

from segue.arrays import Array, Bytes, Floats


def iou(shared: Array, first_areas: Array, second_areas: Array) -> Floats:
    return shared / np.maximum(first_areas + second_areas - shared, 1)


def instance_iou(one: Bytes, other: Bytes) -> float:
    """The paper's equation 4, of two maps with a number for each person. People are paired by their own IoUs."""
    from scipy.optimize import linear_sum_assignment  # it would add to every daemon's start

    shape = (int(one.max()) + 1, int(other.max()) + 1)
    cells = np.ravel_multi_index((one.ravel(), other.ravel()), shape)
    table = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    shared = table[1:, 1:]
    pairs = linear_sum_assignment(iou(shared, table[1:].sum(axis=1)[:, None], table[:, 1:].sum(axis=0)), maximize=True)
    return float(shared[pairs].sum() / max(one.size - table[0, 0], 1))
