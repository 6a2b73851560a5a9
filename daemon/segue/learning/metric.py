"""Experiment 2: a two-layer network that brings the shots of a match together."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from pytorch_metric_learning.distances import CosineSimilarity
from pytorch_metric_learning.losses import NTXentLoss
from pytorch_metric_learning.miners import TripletMarginMiner
from pytorch_metric_learning.reducers import DoNothingReducer

from segue.analysis.device import best_device
from segue.learning.examples import Examples, Split
from segue.learning.models import LEAK, METRIC, Model, layer_arrays, standardised, standardiser

_PAIRS_IN_A_BATCH, _OUTPUTS = 128, 1024


class Settings(NamedTuple):
    temperature: float
    hidden_units: int
    learning_rate: float
    weight_decay: float
    epochs: int


# As Netflix tuned them.
SETTINGS = {
    "frame": Settings(0.007362, 128, 0.003147, 0.0001, 300),
    "motion": Settings(0.013412, 256, 0.0004056, 0.000454, 100),
}


def train_metric(examples: Examples, settings: Settings, seed: int, report: Callable[[float], None]) -> Model:
    """It learns from the matches alone. The other pairs in a batch are each one's negatives."""
    pairs, device = examples.pairs.of(Split.TRAIN), best_device().name
    scale = standardiser(examples.vectors[pairs.shots.ravel()])
    matches = torch.from_numpy(standardised(examples.vectors[pairs.shots[pairs.labels]], scale)).to(device)
    torch.manual_seed(seed)
    layers = torch.nn.Linear(matches.shape[2], settings.hidden_units), torch.nn.Linear(settings.hidden_units, _OUTPUTS)
    network = torch.nn.Sequential(layers[0], torch.nn.LeakyReLU(LEAK), layers[1]).to(device)
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay)
    for epoch in range(settings.epochs):
        report(epoch / settings.epochs)
        for batch in torch.randperm(len(matches)).split(_PAIRS_IN_A_BATCH):
            if (loss := hard_triplet_loss(network(matches[batch].flatten(0, 1)), settings.temperature)) is not None:
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
    weights, biases = ([getattr(one, name).numpy(force=True) for one in layers] for name in ("weight", "bias"))
    return Model(METRIC, "", scale | layer_arrays(list(map(np.transpose, weights)), biases))


def hard_triplet_loss(outputs: torch.Tensor, temperature: float) -> torch.Tensor | None:
    """NT-Xent over the hard triplets, if there are any. Each two rows are a match.

    Given the triplets as they are mined, the library squares their number, which takes tens of gigabytes. A row's loss
    is the same in each of its triplets, so it is worked out once and counted that often.
    """
    labels = torch.arange(len(outputs), device=outputs.device) // 2
    anchors, _, negatives = TripletMarginMiner(type_of_triplets="hard", distance=CosineSimilarity())(outputs, labels)
    if len(anchors) < 2:
        return None
    rows, counts = anchors.unique(return_counts=True)
    losses = NTXentLoss(temperature, reducer=DoNothingReducer())(outputs, labels, (rows, rows ^ 1, anchors, negatives))
    return (losses["loss"]["losses"] * counts).sum() / len(anchors)
