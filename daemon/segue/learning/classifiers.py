"""Experiment 1. Its libraries bring an OpenMP runtime of their own, so it runs where torch and FAISS are not."""

import json
import warnings

import numpy as np
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from segue.arrays import Array, Flags, Floats
from segue.learning.examples import Examples, Split
from segue.learning.models import AGGREGATIONS, Model, layer_arrays, standardised, standardiser

_UNITS = {"mlp-s": 50, "mlp-m": 100, "mlp-l": 500}
_ROUNDS, _DEPTH, _EPOCHS = 100, 6, 200


def train_classifier(examples: Examples, learner: str, aggregation: str, seed: int, cores: int) -> Model:
    """The seed also resamples the pairs, as Netflix's code does, or two of the five learners would never vary."""
    pairs, random = examples.pairs.of(Split.TRAIN), np.random.default_rng(seed)
    # Each label apart, so that a few matches cannot all be missed.
    by_label = [np.flatnonzero(pairs.labels == label) for label in (True, False)]
    pairs = pairs[np.concatenate([random.choice(rows, len(rows)) for rows in by_label])]
    features = AGGREGATIONS[aggregation](*examples.sides(pairs))
    scale = standardiser(features)
    # The paper's limits on iterations hold, whether or not a fit has settled by then.
    with threadpool_limits(cores), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = fit(learner, standardised(features, scale), pairs.labels, seed)
    return Model(learner, aggregation, scale | arrays_of(fitted))


def fit(learner: str, features: Floats, labels: Flags, seed: int) -> XGBClassifier | LogisticRegression | MLPClassifier:
    if learner == "xgb":
        return XGBClassifier(n_estimators=_ROUNDS, max_depth=_DEPTH, base_score=labels.mean()).fit(features, labels)
    if learner == "lr":
        return LogisticRegression(C=1, solver="lbfgs").fit(features, labels)
    return MLPClassifier((_UNITS[learner],) * 2, max_iter=_EPOCHS, random_state=seed).fit(features, labels)


def arrays_of(fitted: XGBClassifier | LogisticRegression | MLPClassifier) -> dict[str, Array]:
    if isinstance(fitted, XGBClassifier):
        return _tree_arrays(fitted)
    if isinstance(fitted, LogisticRegression):
        return layer_arrays([fitted.coef_.T], [fitted.intercept_])
    return layer_arrays(fitted.coefs_, fitted.intercepts_)


def _tree_arrays(fitted: XGBClassifier) -> dict[str, Array]:
    trees = json.loads(fitted.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]

    def joined(name: str) -> Array:
        return np.concatenate([tree[name] for tree in trees])

    sizes = [len(tree["left_children"]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([joined("left_children"), joined("right_children")])
    return {
        "roots": roots,
        "features": joined("split_indices"),
        "thresholds": joined("split_conditions").astype(np.float32),
        "children": np.where(children < 0, np.arange(len(children))[:, None], children + roots.repeat(sizes)[:, None]),
        "depth": np.array([_DEPTH]),
        "base": logit(np.array([fitted.base_score], np.float32)),
    }
