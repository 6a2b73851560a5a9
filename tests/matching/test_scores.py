import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.matching import framing, motion
from segue.matching.kind import Cues, unit_rows
from segue.matching.recall import CueIndex

FRAMING, MOTION = framing.Framing(), motion.Motion()


def canvas(*boxes):
    labels = np.zeros((framing.ROWS, framing.COLUMNS), np.uint8)
    for label, (left, width, top) in enumerate(boxes, start=1):
        labels[top:, left : left + width] = label
    return labels


def pack(labels, head_rows=slice(0, 15)):
    heads = np.zeros(labels.shape, bool)
    heads[head_rows] = labels[head_rows] > 0
    return framing.pack_people(labels, heads)


def instance_iou(first, second):
    """The paper's equation 4, by trying every assignment."""
    labels = range(1, max(first.max(), second.max()) + 1)
    best = max(
        sum(((first == one) & (second == other)).sum() for one, other in zip(labels, order, strict=True))
        for order in itertools.permutations(labels)
    )
    return best / ((first > 0) | (second > 0)).sum()


boxes = st.tuples(st.integers(0, 100), st.integers(1, 60), st.integers(0, 40))
canvases = st.lists(boxes, min_size=1, max_size=4).map(lambda many: canvas(*many))
fields = st.builds(
    lambda seed, drift: (np.random.default_rng(seed).normal(size=(9, 16, 2)) * 0.2 + drift).astype(np.float16),
    st.integers(0, 1000),
    st.tuples(st.floats(-5, 5), st.floats(-5, 5)),
)


@given(canvases, canvases)
def test_framing_is_instance_iou(first, second):
    packed = pack(first), pack(second)
    parts = FRAMING.parts(*packed)
    assert parts["silhouettes"] * parts["people"] == pytest.approx(instance_iou(first, second))
    assert parts == FRAMING.parts(*packed[::-1]) and all(0 <= part <= 1 for part in parts.values())
    assert np.array_equal(FRAMING.sketch(packed[0]), first)


def test_one_person_does_not_match_two_in_the_same_outline():
    one, two = pack(canvas((20, 40, 5))), pack(canvas((20, 20, 5), (40, 20, 5)))
    assert FRAMING.parts(one, two) == {"silhouettes": 1, "people": 0.5, "heads": 1}
    assert FRAMING.why(one, two).startswith("one person to two people, frame left")


def test_a_head_must_meet_a_head():
    figure = canvas((20, 40, 0))
    same, lower, headless = (FRAMING.score(pack(figure), pack(figure, slice(*rows))) for rows in ((15,), (5, 20), (0,)))
    assert 1 == same > lower > FRAMING.good_score >= headless


@given(fields, fields)
def test_motion_scores_are_shares_and_a_reversed_move_scores_nothing(first, second):
    assert all(0 <= part <= 1 for part in MOTION.parts(first, second).values())
    assert MOTION.score(first, second) == pytest.approx(MOTION.score(second, first))
    assert MOTION.score(first, first) > MOTION.score(first, first * 3) > MOTION.score(first, -first) == 0


@pytest.mark.parametrize(
    ("flow", "words"),
    [
        (lambda x, y: (-1 + 0 * x, 0 * y), "frame moves left"),
        (lambda x, y: (0 * x, -1 + 0 * y), "frame moves up"),
        (lambda x, y: (x, y), "push in"),
        (lambda x, y: (-y, x), "turn clockwise"),
        (lambda x, y: (1.0 * (abs(x) < 0.2), 0 * y), "something moves right"),
    ],
)
def test_motion_is_put_in_words(flow, words):
    field = np.stack(flow(*np.meshgrid(np.linspace(-0.88, 0.88, 16), np.linspace(-0.47, 0.47, 9))), axis=2)
    assert words in MOTION.why(field, field)


def test_fault_30_recall_gives_no_padding():
    index, vectors = CueIndex(3), unit_rows(np.array([[1, 0, 0], [1, 1, 0]]))
    assert index.nearest(vectors[:1], 4)[0].rows.tolist() == []
    index.add(np.arange(2), Cues(np.arange(2), vectors, list(vectors)))
    assert index.nearest(vectors[:1], 4)[0].rows.tolist() == [0, 1]
    assert index.nearest(vectors[:1], 4, allowed=np.array([False, True]))[0].rows.tolist() == [1]
