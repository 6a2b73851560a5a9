"""The learners against their libraries, and the paper's protocol."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytorch_metric_learning.distances import CosineSimilarity
from pytorch_metric_learning.losses import NTXentLoss
from pytorch_metric_learning.miners import TripletMarginMiner

from segue.errors import ModelError, WrongCallError
from segue.learning.classifiers import arrays_of, fit
from segue.learning.examples import Examples, Pairs, Split, split_by_film
from segue.learning.metric import hard_triplet_loss
from segue.learning.models import CLASSIFIERS, Model, Trained
from segue.learning.pair_list import read_pair_list
from segue.learning.protocol import measure


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_a_stored_classifier_scores_as_its_library_does(learner, tmp_path):
    first, second = np.random.default_rng(0).normal(size=(2, 160, 3)).astype(np.float32).round(1)
    features = np.hstack([first, second])
    fitted = fit(learner, features[:80], (first * second)[:80].sum(axis=1) > 0.3, seed=0)
    arrays = {"centre": np.zeros(6, np.float32), "spread": np.ones(6, np.float32)} | arrays_of(fitted)
    (path := tmp_path / "model.safetensors").write_bytes(Trained(Model(learner, "cat", arrays), "clip", []).content())
    assert Trained.read(path).model.scores(first, second) == pytest.approx(
        fitted.predict_proba(features)[:, 1], abs=1e-5
    )


def test_a_pickle_is_no_model(tmp_path):
    torch.save({"weight0": torch.ones(1)}, path := tmp_path / "model.safetensors")
    with pytest.raises(ModelError, match="is damaged"):
        Trained.read(path)


def test_the_loss_and_its_gradient_are_the_librarys_on_the_mined_triplets():
    outputs = torch.randn(24, 8, generator=torch.Generator().manual_seed(0), requires_grad=True)
    labels = torch.arange(24) // 2
    triplets = TripletMarginMiner(type_of_triplets="hard", distance=CosineSimilarity())(outputs, labels)
    ours, theirs = hard_triplet_loss(outputs, 0.05), NTXentLoss(0.05)(outputs, labels, triplets)
    torch.testing.assert_close(*((loss, torch.autograd.grad(loss, outputs)) for loss in (ours, theirs)))
    assert hard_triplet_loss(torch.eye(3).repeat_interleave(2, dim=0), 0.05) is None


@given(st.integers(0, 99), st.integers(1, 30), st.floats(0, 1))
def test_no_film_is_in_two_splits_and_no_random_pair_was_labelled(seed, count, across):
    random, films = np.random.default_rng(seed), np.arange(count).repeat(8)
    shots = 8 * random.integers(count, size=(200, 1)) + random.integers(8, size=(200, 2))
    shots[:, 1] = np.where(random.random(200) < across, random.integers(len(films), size=200), shots[:, 1])
    pairs = split_by_film(shots, random.random(200) < 0.3, films)
    by_split = [set(films[pairs.of(split).shots].ravel()) for split in Split]
    assert sum(map(len, by_split)) == len(set.union(*by_split))
    drawn = pairs[pairs.is_random]
    assert not drawn.labels.any() and not set(map(frozenset, drawn.shots.tolist())) & set(
        map(frozenset, shots.tolist())
    )


@pytest.mark.parametrize(("groups", "shares"), [(100, [60, 20, 20]), (3, [1, 1, 1])])
def test_films_that_share_pairs_stay_together(groups, shares):
    films = np.random.default_rng(0).permutation(3 * groups)
    shots = (3 * np.arange(groups)[:, None, None] + [(0, 1), (2, 1)]).reshape(-1, 2)
    pairs = split_by_film(shots, np.tile([True, False], groups), films)
    assert np.bincount(pairs.splits[~pairs.is_random]).tolist() == [2 * share for share in shares]
    assert pairs.is_random.any()


@given(st.lists(st.integers(2, 6), min_size=3, max_size=5), st.integers(0, 99))
def test_three_groups_of_files_with_both_labels_are_enough(sizes, seed):
    random, ends = np.random.default_rng(seed), np.cumsum(sizes)
    groups = [np.arange(end - size, end) for size, end in zip(sizes, ends, strict=True)]
    film_pairs = np.vstack([np.column_stack([one, np.roll(one, 1)]) for one in groups])
    labels = np.concatenate([random.permutation([True, False, *(random.random(size - 2) < 0.7)]) for size in sizes])
    split_by_film(film_pairs, labels, random.permutation(ends[-1])).check()


def test_the_seed_is_chosen_on_validation_alone():
    labels, splits = np.array([True, False] * 2), np.repeat([Split.VALIDATION, Split.TEST], 2)
    examples = Examples(
        np.array([[1.0], [0], [0], [1]]), Pairs(np.arange(4).repeat(2).reshape(4, 2), labels, splits, labels & False)
    )
    best, figures = measure(examples, "", [lambda first, _: -first[:, 0], lambda first, _: first[:, 0]])
    assert (best, figures.validation_ap, figures.test_ap) == (1, 0.75, 0.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\nx.mov,y.mov", "no line of headings"),
        ("a,b,label\nx.mov,y.mov,maybe", "line 2 has 'maybe'"),
        ("a,b,label\n\nx.mov,,yes", "line 3 lacks a file"),
        ("a,b,label\nx,1.mov,y.mov,yes", "more cells than headings"),
    ],
)
def test_a_wrong_list_of_pairs_is_refused_by_its_line(tmp_path, text, words):
    (path := tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(WrongCallError, match=words):
        read_pair_list(path)
