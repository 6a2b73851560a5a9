"""Logistic regression on a few features, for the daemon, where scikit-learn's OpenMP would meet FAISS's."""

import numpy as np

from segue.arrays import Flags, Floats

_MOST_STEPS, _SETTLED, _LONGEST_STEP = 50, 1e-4, 3


def chance(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds.astype(np.float64)))


def fit(features: Floats, labels: Flags, penalties: Floats) -> tuple[Floats, Floats]:
    """The likeliest weights under a Gaussian prior with those precisions, and the curvature of the loss there."""
    weights = np.zeros(features.shape[1])
    for _ in range(_MOST_STEPS):
        chances = chance(features @ weights)
        curvature = (features.T * (chances * (1 - chances))) @ features + np.diag(penalties)
        step = np.linalg.solve(curvature, features.T @ (labels - chances) - penalties * weights)
        weights += step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        if np.abs(step).max() < _SETTLED:
            break
    return weights, curvature


def log_likelihood(log_odds: Floats, labels: Flags) -> float:
    return -float(np.logaddexp(0, np.where(labels, -log_odds, log_odds)).sum())
