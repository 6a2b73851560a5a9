"""The paper's ways of scoring two shots: its five heuristics, and the cosine of each encoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segue.analysis.paper.catalogue import ENCODERS, parts_of
from segue.arrays import Array, Bytes, Flags, Floats, Integers
from segue.matching.kind import unit_rows
from segue.matching.recall import VectorIndex

_SCORED_AT_ONCE = 4096
_SHOTS_AT_ONCE = 256


class Shortlist(NamedTuple):
    """Pairs of an outgoing row and an incoming one."""

    outgoing: Integers
    incoming: Integers
    ceilings: Floats
    """The most that each can score."""
    share_done: float


class Method(ABC):
    """Scores run up to 1, and a pair that scores 0 or less is not offered."""

    name: str
    representation: str
    meaning: str
    """What its score is, for `why`."""
    most_pairs: int = 2_500_000
    nothing_here = ""
    """Why a shot whose row is all zeros has no matches."""
    _ceilings_at_once = _SCORED_AT_ONCE

    @abstractmethod
    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        """Row by row."""

    def embedded(self, rows: Array) -> Array:
        """What is scored, from each shot's representation."""
        return rows

    def shortlists(self, outgoing: Array, incoming: Array, top: int) -> Iterator[Shortlist]:
        """Together they hold at least the `top` best incoming rows for each outgoing one."""
        step = max(self._ceilings_at_once // len(incoming), 1)
        for start in range(0, len(outgoing), step):
            ceilings = self._ceilings(outgoing[start : start + step], incoming)
            first, second = np.nonzero(ceilings > 0)
            yield Shortlist(first + start, second, ceilings[first, second], start / len(outgoing))

    def why(self, outgoing: Array, incoming: Array) -> str:
        return self.meaning

    def sketch(self, row: Array) -> Array | None:
        return None

    def _ceilings(self, outgoing: Array, incoming: Array) -> Floats:
        first, second = np.indices((len(outgoing), len(incoming))).reshape(2, -1)
        runs = (slice(start, start + _SCORED_AT_ONCE) for start in range(0, len(first), _SCORED_AT_ONCE))
        scores = [self.scores(outgoing[first[run]], incoming[second[run]]) for run in runs]
        return np.concatenate(scores).reshape(len(outgoing), -1)


class CosineMethod(Method):
    """It is searched with FAISS, as in the paper's section 3.4."""

    most_pairs = 2**63

    def __init__(self, name: str, representation: str, meaning: str, nothing_here: str = "") -> None:
        self.name, self.representation, self.meaning, self.nothing_here = name, representation, meaning, nothing_here

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return np.vecdot(unit_rows(outgoing), unit_rows(incoming))

    def shortlists(self, outgoing: Array, incoming: Array, top: int) -> Iterator[Shortlist]:
        if len(incoming) < len(outgoing):
            for found in self.shortlists(incoming, outgoing, top):
                yield found._replace(outgoing=found.incoming, incoming=found.outgoing)
            return
        index = VectorIndex(incoming.shape[1])
        index.add_vectors(unit_rows(incoming))
        if len(outgoing) > 1:
            index.partition_if_large()
        for start in range(0, len(outgoing), _SHOTS_AT_ONCE):
            rows, cosines = zip(*index.nearest(unit_rows(outgoing[start : start + _SHOTS_AT_ONCE]), top), strict=True)
            first = np.repeat(start + np.arange(len(rows)), list(map(len, rows)))
            yield Shortlist(first, np.concatenate(rows), np.concatenate(cosines), start / len(outgoing))


class FaceCount(Method):
    name, representation, meaning = "h1", "faces", "the same number of faces"
    most_pairs = 50_000_000
    nothing_here = "No face shows in this shot's centre frame. Try another shot or another method."

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return (outgoing == incoming)[:, 0].astype(np.float32)

    def why(self, outgoing: Array, incoming: Array) -> str:
        return "one face in each" if outgoing.item() == 1 else f"{outgoing.item():.0f} faces in each"


class UnionIou(Method):
    name, representation, meaning = "h2", "mask-rcnn", "IoU of everyone in the centre frames"
    most_pairs = 50_000_000
    nothing_here = "Nobody is in this shot's centre frame. Try another shot or another method."
    _ceilings_at_once = 1_000_000

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        first, second = outgoing > 0, incoming > 0
        return ((first & second).sum(axis=1) / np.maximum((first | second).sum(axis=1), 1)).astype(np.float32)

    def _ceilings(self, outgoing: Array, incoming: Array) -> Floats:
        """The same scores, as a product of matrices."""
        first, blocks = (outgoing > 0).astype(np.float32), []
        for start in range(0, len(incoming), _SCORED_AT_ONCE):
            second = (incoming[start : start + _SCORED_AT_ONCE] > 0).astype(np.float32)
            shared = first @ second.T
            blocks.append(shared / np.maximum(first.sum(axis=1)[:, None] + second.sum(axis=1) - shared, 1))
        return np.hstack(blocks)


class InstanceIou(UnionIou):
    """It is never more than the IoU of everyone together, so few pairs need an assignment."""

    name, meaning = "h3", "Instance IoU of the centre frames"

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return np.array(list(map(instance_iou, outgoing, incoming)), np.float32)


def instance_iou(one: Bytes, other: Bytes) -> float:
    """The paper's equation 4, of two maps with a number for each person. People are paired by their own IoUs."""
    from scipy.optimize import linear_sum_assignment  # it would add to every daemon's start

    shape = (int(one.max()) + 1, int(other.max()) + 1)
    cells = np.ravel_multi_index((one.ravel(), other.ravel()), shape)
    table = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    shared, unions = table[1:, 1:], (table.sum(axis=1)[:, None] + table.sum(axis=0) - table)[1:, 1:]
    pairs = linear_sum_assignment(shared / np.maximum(unions, 1), maximize=True)
    return float(shared[pairs].sum() / max(one.size - table[0, 0], 1))


def has_something(rows: Array) -> Flags:
    return np.asarray(rows.any(axis=1))


_STILL = "Nothing moves in this shot. Try another shot or another method."
_SILENT = "This shot has no sound. Try another shot or another method."
METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        FaceCount(),
        UnionIou(),
        InstanceIou(),
        CosineMethod("h4", "farneback", "cosine of the shots' mean Farnebäck flow", _STILL),
        CosineMethod("h5", "raft", "cosine of the shots' mean RAFT flow", _STILL),
        *(
            CosineMethod(name, name, f"cosine of {' and '.join(one.title for one in parts_of(name))} vectors", _SILENT)
            for name in ENCODERS
        ),
    )
}
