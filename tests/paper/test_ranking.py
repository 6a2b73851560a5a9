"""The paper's sampling, de-duplication and scores, against plain renderings of its equations."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.analysis.paper import sampling
from segue.analysis.paper.catalogue import ENCODERS
from segue.library.shot_store import ShotStore
from segue.matching.methods import METHODS, Method
from segue.matching.overlap import instance_iou
from segue.matching.shot_pairs import best_pairs, duplicates
from segue.media.timecode import Clock

CLOCK = Clock(Fraction(24), 0, False)


class Lopsided(Method):
    def scores(self, outgoing, incoming):
        return 1 / (1 + np.exp(outgoing[:, 0] - 2 * incoming[:, 1]))


def union_iou(one, other):
    return ((one > 0) & (other > 0)).sum() / max(((one > 0) | (other > 0)).sum(), 1)


def people(random, count):
    return random.integers(0, 4, (count, 12), np.uint8)


def vectors(random, count):
    return random.normal(size=(count, 8)).astype(np.float32)


CASES = {
    "h1": (METHODS["h1"], lambda random, count: random.integers(1, 5, (count, 1)), lambda a, b: float(a[0] == b[0])),
    "h2": (METHODS["h2"], people, union_iou),
    "h3": (METHODS["h3"], people, instance_iou),
    "h4": (METHODS["h4"], vectors, lambda a, b: a @ b / np.linalg.norm(a) / np.linalg.norm(b)),
    "classifier": (Lopsided(), vectors, lambda a, b: 1 / (1 + np.exp(a[0] - 2 * b[1]))),
}


def check_against_every_pair(name, seed, outgoing, incoming, top):
    (method, made, score), random = CASES[name], np.random.default_rng(seed)
    first, second = made(random, outgoing), made(random, incoming) if incoming else None
    pairs = itertools.product(first, second) if incoming else itertools.combinations(first, 2)
    expected = [one for one in sorted(itertools.starmap(score, pairs), reverse=True)[:top] if one > 0]
    found = best_pairs(method, first, second, top, lambda _: None)
    assert [one for *_, one in found] == pytest.approx(expected, abs=1e-5)
    assert [score(first[a], (second if incoming else first)[b]) for a, b, _ in found] == pytest.approx(
        expected, abs=1e-5
    )
    assert len({(a, b) for a, b, _ in found if incoming or a < b}) == len(found)


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(1, 30), st.integers(0, 30), st.integers(1, 40))
def test_the_best_pairs_are_those_of_scoring_every_pair(name, seed, outgoing, incoming, top):
    check_against_every_pair(name, seed, outgoing, incoming, top)


@pytest.mark.parametrize(
    ("name", "outgoing", "incoming"), [("h3", 90, 0), ("h2", 1, 5000), ("h4", 300, 0), ("classifier", 5000, 1)]
)
def test_they_are_across_batches_too(name, outgoing, incoming):
    check_against_every_pair(name, 0, outgoing, incoming, 300)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ([1, 1, 2, 2], [2, 2, 1, 1], 1),
        ([1, 1, 2, 2], [1, 1, 1, 1], 0.5),
        ([1, 1, 2, 2], [0, 0, 0, 0], 0),
        # The larger person shares more, but the smaller has the higher IoU.
        ([1] * 5 + [0] * 7, [1, 1, 2, 2, 2] + [2] * 7, 2 / 12),
    ],
)
def test_instance_iou_pairs_people_one_to_one(one, other, expected):
    assert instance_iou(np.array(one, np.uint8), np.array(other, np.uint8)) == pytest.approx(expected)


def test_a_duplicate_is_like_any_earlier_shot():
    angles = np.radians([0, 36, 72, 110])  # a cosine of 0.8 is 36.9 degrees
    assert duplicates(3 * np.column_stack([np.cos(angles), np.sin(angles)]), lambda _: None).tolist() == [0, 1, 1, 0]
    rows = np.random.default_rng(0).normal(size=(600, 12))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = [bool((rows[:one] @ rows[one] >= 0.8).any()) for one in range(len(rows))]
    assert 20 < sum(expected) < 580
    assert duplicates(rows, lambda _: None).tolist() == expected


def test_shots_are_sampled_as_the_paper_says():
    assert sampling.centre(49, CLOCK).tolist() == [24]
    assert sampling.every_fourth(10, CLOCK).tolist() == [0, 4, 8]
    assert sampling.each_second(60, CLOCK).tolist() == [0, 24, 48]
    seconds = sampling.each_second(24 * 1000, CLOCK)
    assert (len(set(seconds)), seconds[0], seconds[-1]) == (100, 0, 24 * 999)
    assert sampling.four_views(463, CLOCK).reshape(4, 32).tolist() == [
        list(range(start, start + 64, 2)) for start in (50, 150, 250, 350)
    ]
    assert sampling.four_views(40, CLOCK).tolist() == [*range(0, 40, 2), *range(0, 24, 2)]


@given(st.integers(1, 100_000), st.sampled_from([Fraction(1), Fraction(24000, 1001), Fraction(120)]))
def test_no_sample_lies_outside_its_shot(length, rate):
    for sample in (sampling.centre, sampling.every_fourth, sampling.each_second, sampling.four_views):
        frames = sample(length, Clock(rate, 0, False))
        assert 0 <= frames.min() <= frames.max() < length


def test_the_encoders_have_the_lengths_of_netflixs_embeddings():
    alone = {"clip": 512, "resnet50": 2048, "efficientnetb7": 2560, "r2plus1d": 512, "swin": 1024, "clip4clip": 512}
    assert alone | {"yamnet": 1024} | {f"yamnet-{name}": 1024 + size for name, size in alone.items()} == ENCODERS


def test_the_store_gives_only_sound_rows_of_one_recipe(tmp_path):
    store = ShotStore(tmp_path / "shots", {"known"}.__contains__)
    for media_id, shots in (("known", [0, 2]), ("known", [5, 6]), ("forgotten", [0, 1])):
        store.add(media_id, "clip", "old", shots, np.array(shots)[:, None] * 10)
    assert {shot: row[0] for shot, row in store.rows("known", "clip", "old").items()} == {0: 0, 2: 20, 5: 50, 6: 60}
    assert [one.name for one in (tmp_path / "shots").iterdir()] == ["known"]
    (damaged,) = tmp_path.rglob("5.npz")
    damaged.write_bytes(damaged.read_bytes()[:-30])
    assert (store.rows("known", "clip", "old").keys(), store.rows("known", "clip", "new")) == ({0, 2}, {})
    store.add("known", "clip", "new", [1], np.ones((1, 1)))
    assert [one.name for one in tmp_path.rglob("*.npz")] == ["1.npz"]
