"""Subject: what is shown, by the backbone's embedding, and best of all in the same place."""

import numpy as np

from segue.arrays import Array, Floats, Integers
from segue.matching.canvas import Placed, place_in_words
from segue.matching.clip import Side
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio, unit_rows
from segue.matching.reel import Reel
from segue.matching.shape import locate_objects
from segue.matching.still import StillKind

_WIDTH, _FOLDS = 384, 3
# Cosines, and their worth.
_COSINES, _WORTH = (0.03, 0.3, 0.6, 0.85), (0, 0.48, 0.78, 0.84)
# Any two pictures of people are somewhat alike, and that is no match.
_PEOPLE_ALIKE, _PROMINENT = 0.15, 0.05


class Subject(StillKind):
    name = "subject"
    dimensions = _WIDTH // _FOLDS
    detail = np.dtype(
        [("embedding", np.int8, _WIDTH), ("centre", np.float32, 2), ("size", np.float32), ("people", np.float32)]
    )
    within_one_file = 0.6  # a film is full of shots of one character, and those are no match cuts
    strictness = 0.75
    nothing_here = "Nothing can be made out in this frame. Try another frame or another kind."

    def followed(self, placed: Placed) -> Array:
        return placed.rows("objects")

    def cue_frames(self, reel: Reel, side: Side) -> Integers:
        return reel.clip.cut_frames(side)

    def see(self, placed: Placed) -> Cues:
        embeddings, masks = placed.rows("embeddings").astype(np.float32), placed.rows("objects")
        _, centres, sizes = locate_objects(placed, masks)
        return self.cues_where(
            np.ones(len(masks), bool),
            embeddings.reshape(len(masks), _FOLDS, -1).sum(axis=1),
            embedding=np.round(127 * embeddings / np.abs(embeddings).max(axis=1, keepdims=True)),
            people=((placed.rows("people") > 0).mean(axis=(1, 2)) / _PROMINENT).clip(0, 1),
            centre=centres,
            size=sizes * masks.any(axis=(1, 2)),
        )

    def parts(self, query: Array, others: Array) -> Parts:
        likeness = _cosine(query, others)
        likeness -= _PEOPLE_ALIKE * np.minimum(query["people"], others["people"])
        return {
            "likeness": np.interp(likeness, _COSINES, _WORTH),
            "place": at_least(0.7, _in_place(query, others)),
        }

    def why(self, outgoing: Array, incoming: Array) -> str:
        likeness = max(_cosine(outgoing, incoming)[0], 0)
        degree = "the same kind of subject" if likeness > 0.5 else "a related subject"
        is_in_place = _in_place(outgoing, incoming)[0] > 0.6
        place = f", both {place_in_words(incoming['centre'][0, 0])}" * bool(is_in_place)
        return f"{degree}{place}; {likeness:.0%} alike"


def _cosine(first: Array, second: Array) -> Floats:
    return np.vecdot(unit_rows(first["embedding"]), unit_rows(second["embedding"]))


def _in_place(first: Array, second: Array) -> Floats:
    near = nearness(np.linalg.norm(first["centre"] - second["centre"], axis=1), 0.15)
    return np.where(first["size"] * second["size"] > 0, near * np.sqrt(ratio(first["size"], second["size"])), 0.4)
