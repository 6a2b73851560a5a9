"""The paper's ways of scoring two shots: its five heuristics, and the cosine of each encoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segue.analysis.paper.catalogue import ENCODERS, parts_of
from segue.arrays import Array, Floats, Integers, cosines, unit_rows
from segue.matching.overlap import instance_iou, iou
from segue.matching.recall import VectorIndex

_SCORED_AT_ONCE = 4096
_SHOTS_AT_ONCE = 256
_LACKS = {
    "faces": "No face shows in this shot's centre frame",
    "mask-rcnn": "Nobody is in this shot's centre frame",
    "yamnet": "This shot has no sound",
    **dict.fromkeys(("farneback", "raft"), "Nothing moves in this shot"),
}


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
    _ceilings_at_once = _SCORED_AT_ONCE

    @property
    def nothing_here(self) -> str:
        """Why a shot whose row is all zeros has no matches."""
        return f"{_LACKS.get(self.representation, 'It sees nothing in this shot')}. Try another shot or another method."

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

    def __init__(self, name: str, representation: str, meaning: str) -> None:
        self.name, self.representation, self.meaning = name, representation, meaning

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return cosines(outgoing, incoming)

    def shortlists(self, outgoing: Array, incoming: Array, top: int) -> Iterator[Shortlist]:
        if len(incoming) < len(outgoing):
            for found in self.shortlists(incoming, outgoing, top):
                yield found._replace(outgoing=found.incoming, incoming=found.outgoing)
            return
        index = VectorIndex(unit_rows(incoming), len(outgoing))
        for start in range(0, len(outgoing), _SHOTS_AT_ONCE):
            first, second, distances = index.nearest(unit_rows(outgoing[start : start + _SHOTS_AT_ONCE]), top)
            yield Shortlist(start + first, second, 1 - distances / 2, start / len(outgoing))


class FaceCount(Method):
    name, representation, meaning = "h1", "faces", "the same number of faces"
    most_pairs = 50_000_000

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return (outgoing == incoming)[:, 0].astype(np.float32)

    def why(self, outgoing: Array, incoming: Array) -> str:
        return "one face in each" if outgoing.item() == 1 else f"{outgoing.item():.0f} faces in each"


class UnionIou(Method):
    name, representation, meaning = "h2", "mask-rcnn", "IoU of everyone in the centre frames"
    most_pairs = 50_000_000
    _ceilings_at_once = 1_000_000

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        first, second = outgoing > 0, incoming > 0
        return iou((first & second).sum(axis=1), first.sum(axis=1), second.sum(axis=1)).astype(np.float32)

    def _ceilings(self, outgoing: Array, incoming: Array) -> Floats:
        """The same scores, as a product of matrices."""
        first, blocks = (outgoing > 0).astype(np.float32), []
        for start in range(0, len(incoming), _SCORED_AT_ONCE):
            second = (incoming[start : start + _SCORED_AT_ONCE] > 0).astype(np.float32)
            blocks.append(iou(first @ second.T, first.sum(axis=1)[:, None], second.sum(axis=1)))
        return np.hstack(blocks)


class InstanceIou(UnionIou):
    """It is never more than the IoU of everyone together, so few pairs need an assignment."""

    name, meaning = "h3", "Instance IoU of the centre frames"

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return np.array(list(map(instance_iou, outgoing, incoming)), np.float32)


METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        FaceCount(),
        UnionIou(),
        InstanceIou(),
        CosineMethod("h4", "farneback", "cosine of the shots' mean Farnebäck flow"),
        CosineMethod("h5", "raft", "cosine of the shots' mean RAFT flow"),
        *(
            CosineMethod(name, name, f"cosine of {' and '.join(one.title for one in parts_of(name))} vectors")
            for name in ENCODERS
        ),
    )
}
