"""Subject: the same kind of thing, and best of all in the same place at the same size."""

import numpy as np

from segue.analysis.subjects import SUBJECT_WIDTH, subjects_of
from segue.arrays import Array, Flags, Floats, unit_rows
from segue.matching.canvas import Placed, place_in_words
from segue.matching.chart import Chart
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
from segue.matching.still import StillKind

# Cosines, and their worth.
_COSINES, _WORTH = (0.1, 0.42, 0.62, 0.85), (0, 0.5, 0.82, 0.95)
# Any two pictures of people are somewhat alike, and that is no match.
_PEOPLE_ALIKE, _PROMINENT = 0.1, 0.05
_SMALLEST_FIGURE = 0.015
_CLOSE_UP_HEAD = 0.24
_ANYWHERE = 0.72
_CHARTED_AXES, _BUMP_RADIUS = 128, 0.17
_CHARTED_PLACES = np.dstack(np.meshgrid(np.linspace(-0.6, 0.6, 7), (-0.15, 0.05, 0.25))).reshape(-1, 2)


class Subject(StillKind):
    name = "subject"
    detail = np.dtype(
        [
            ("subject", np.int8, SUBJECT_WIDTH),
            ("figure", np.float16, 3),  # the middle of the main person or object, and its height or 0
            ("head", np.float16, 3),
            ("people", np.float16),
        ]
    )
    within_one_file = 0.6  # a film is full of shots of one character, and those are no match cuts
    strictness = 0.87
    nothing_here = "Nothing can be made out in this frame. Try another frame or another kind."

    def followed(self, placed: Placed) -> Array:
        person = placed.rows("people") == 1
        return np.where(person.mean(axis=(1, 2), keepdims=True) >= _SMALLEST_FIGURE, person, placed.rows("objects"))

    def see(self, placed: Placed) -> Cues:
        subjects, people = subjects_of(placed.rows("embeddings")), placed.rows("people")
        return self.cues_where(
            np.ones(len(people), bool),
            subject=np.round(127 * subjects / np.abs(subjects).max(axis=1, keepdims=True)),
            people=((people > 0).mean(axis=(1, 2)) / _PROMINENT).clip(0, 1),
            figure=_extents(placed, self.followed(placed)),
            head=_extents(placed, placed.rows("heads") & (people == 1)),
        )

    def parts(self, query: Array, others: Array) -> Parts:
        likeness = _cosine(query, others) - _PEOPLE_ALIKE * np.minimum(query["people"], others["people"])
        return {
            "likeness": np.interp(likeness, _COSINES, _WORTH),
            "place": at_least(_ANYWHERE, _in_place(query, others)),
        }

    def chart(self, details: Array) -> Chart:
        chart, axes = Chart(len(details)), unit_rows(details["subject"])[:, :_CHARTED_AXES]
        chart.squared(axes)
        chart.own(0.5 * (1 - np.vecdot(axes, axes)) + _PEOPLE_ALIKE * details["people"])
        # Bumps, since a wrong place costs only so much, and no figure half of that.
        figures = details["figure"].astype(np.float32)
        bumps = np.exp(-np.square(figures[:, None, :2] - _CHARTED_PLACES).sum(axis=2) / _BUMP_RADIUS**2)
        chart.squared(unit_rows(bumps) * (figures[:, 2:] > 0), -np.log(_ANYWHERE) / 2)
        return chart

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        likeness = max(_cosine(outgoing, incoming)[0], 0)
        degree = "the same kind of subject" if likeness > 0.6 else "a related subject"
        is_in_place = _in_place(outgoing, incoming)[0] > 0.6
        place = f", both {place_in_words(incoming['figure'][0, 0])}" * bool(is_in_place)
        return f"{degree}{place}; {likeness:.0%} alike"


def _extents(placed: Placed, masks: Flags) -> Floats:
    """The middle of the box around each mask, and its height."""
    ends = []
    for counts in (masks.sum(axis=1), masks.sum(axis=2)):
        # A stray cell or two is no part of the figure.
        filled = counts > 0.04 * counts.max(axis=1, keepdims=True)
        ends.append(np.stack([filled.argmax(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1)], axis=1))
    corners = placed.places(np.stack(ends, axis=2) / masks.shape[:0:-1])
    return np.column_stack([corners.mean(axis=1), np.ptp(corners[..., 1], axis=1) * masks.any(axis=(1, 2))])


def _cosine(first: Array, second: Array) -> Floats:
    return np.vecdot(unit_rows(first["subject"]), unit_rows(second["subject"]))


def _in_place(first: Array, second: Array) -> Floats:
    """Two close-ups go by their heads, since the frame cuts off the rest."""
    are_close = np.minimum(first["head"][:, 2:], second["head"][:, 2:]) >= _CLOSE_UP_HEAD
    ours, theirs = (np.where(are_close, one["head"], one["figure"]).astype(np.float32) for one in (first, second))
    near = nearness(np.linalg.norm(ours[:, :2] - theirs[:, :2], axis=1), 0.15)
    return np.where(ours[:, 2] * theirs[:, 2] > 0, near * np.sqrt(ratio(ours[:, 2], theirs[:, 2])), 0.5)
