"""COCO's body points, and the layout of a body's parts inside its silhouette."""

import numpy as np

from segue.arrays import Array, Bytes, Flags, Floats

POINT_COUNT = 17
NOSE, EYES, LEFT_EAR, RIGHT_EAR, BODY = 0, slice(1, 3), 3, 4, slice(5, None)
MIRRORED_POINTS = (0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15)
LAYOUT_SHAPE = (3, 3, LAYOUT_CHANNELS := 12)
POSED_PEOPLE = 3
SEEN = 0.25, 0.5
"""The confidence under which a point is out of view, and that over which it is in view."""
FACE_SEEN = 0.2, 0.44
"""The same for a face, going by the surest of its nose and eyes."""


def find_points(field: Floats, people: Bytes, count: int = POSED_PEOPLE) -> Floats:
    """For the largest people: each point's place, in shares of the width and height, and the confidence in it.

    `field` is one picture's `Fields.points`.
    """
    logits, to_across, to_down = field.reshape(3, POINT_COUNT, *field.shape[1:])
    nearness = 1 / (1 + np.exp(-logits.clip(-20, 20)))
    rows, columns = logits.shape[1:]
    down, across = np.mgrid[:rows, :columns] + 0.5
    votes = np.stack([(across + to_across) / columns, (down + to_down) / rows], axis=-1)
    owners = _sampled(people, rows, columns)
    points = np.zeros((count, POINT_COUNT, 3), np.float32)
    for person in range(min(people.max(), count)):
        own = nearness * (_grown(owners == person + 1) & np.isin(owners, (0, person + 1)))
        peaks = own.reshape(POINT_COUNT, -1).argmax(axis=1)[:, None, None]
        around = (np.abs(down - 0.5 - peaks // columns) <= 1) & (np.abs(across - 0.5 - peaks % columns) <= 1)
        weights = (own * around) ** 2 + 1e-12 * around
        points[person, :, :2] = np.einsum("prc,prcd->pd", weights, votes) / weights.sum(axis=(1, 2))[:, None]
        points[person, :, 2] = own.max(axis=(1, 2))
    return points


def lay_out(features: Floats, people: Bytes) -> Array:
    """For the largest people: their (channels, rows, columns) features, pooled over a grid on their own extent."""
    layouts = np.zeros((POSED_PEOPLE, *LAYOUT_SHAPE), np.float32)
    spread = _sampled(features.transpose(1, 2, 0), *people.shape)
    for person in range(min(people.max(), POSED_PEOPLE)):
        places = np.nonzero(people == person + 1)
        cells = tuple(
            (one - one.min()) * side // (np.ptp(one) + 1) for one, side in zip(places, LAYOUT_SHAPE, strict=False)
        )
        np.add.at(layouts[person], cells, spread[places])
    peaks = np.abs(layouts).max(axis=(1, 2, 3), keepdims=True)
    return np.round(127 * layouts / np.maximum(peaks, 1e-6)).astype(np.int8)


def _sampled(grid: Array, rows: int, columns: int) -> Array:
    down, across = (
        (2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip((rows, columns), grid.shape, strict=False)
    )
    return grid[down][:, across]


def _grown(mask: Flags) -> Flags:
    return np.asarray(np.lib.stride_tricks.sliding_window_view(np.pad(mask, 1), (3, 3)).any(axis=(2, 3)))
