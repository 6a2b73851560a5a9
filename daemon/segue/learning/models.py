"""Trained models as plain arrays. NumPy alone runs them, so the daemon can, and their file holds no code."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from segue.analysis.paper.catalogue import ENCODERS
from segue.arrays import Array, Floats, cosines
from segue.errors import ModelError
from segue.learning.logistic import chance

CLASSIFIERS = ("xgb", "lr", "mlp-s", "mlp-m", "mlp-l")
METRIC = "metric"
AGGREGATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cat": lambda first, second: np.hstack([first, second]),
    "mean": lambda first, second: (first + second) / 2,
    "diff": lambda first, second: np.abs(first - second),
}
LEAK = 0.01
_FORMAT = "segue-trained-1"


@dataclass(frozen=True)
class Model:
    learner: str
    """One of the classifiers, or the metric network."""
    aggregation: str
    arrays: dict[str, Array]
    """`centre` and `spread`, and then either `weight0`, `bias0` and so on, or the nodes of trees."""

    @property
    def name(self) -> str:
        return "+".join(filter(None, [self.learner, self.aggregation]))

    def scores(self, first: Floats, second: Floats) -> Floats:
        """For pairs of shots, row by row: a classifier's chance of a match, or the cosine of the metric's outputs."""
        if self.learner == METRIC:
            return cosines(self.output(first), self.output(second))
        return chance(self.output(AGGREGATIONS[self.aggregation](first, second))[:, 0])

    def output(self, rows: Floats) -> Floats:
        values = standardised(rows, self.arrays)
        if self.learner == "xgb":
            return self._sum_of_trees(values)[:, None]
        leak = np.float32(LEAK * (self.learner == METRIC))
        for layer in range(sum(name.startswith("weight") for name in self.arrays)):
            values = np.maximum(values, leak * values) if layer else values
            values = values @ self.arrays[f"weight{layer}"] + self.arrays[f"bias{layer}"]
        return values

    def _sum_of_trees(self, values: Floats) -> Floats:
        """A leaf is its own child on both sides, and has its value where a branch has its threshold."""
        features, thresholds, children = (self.arrays[name] for name in ("features", "thresholds", "children"))
        nodes = np.tile(self.arrays["roots"], (len(values), 1))
        for _ in range(int(self.arrays["depth"][0])):
            goes_right = np.take_along_axis(values, features[nodes], axis=1) >= thresholds[nodes]
            nodes = children[nodes, goes_right.astype(np.intp)]
        return thresholds[nodes].sum(axis=1) + self.arrays["base"]


@dataclass(frozen=True)
class Trained:
    model: Model
    encoder: str
    media_ids: list[str]
    """Of the library's media that it has learned from, which leaves out what it was only measured on."""
    maker: str = ""
    """Of the encoder's vectors. Netflix's have none."""

    def content(self) -> bytes:
        facts = {"learner": self.model.learner, "aggregation": self.model.aggregation, "encoder": self.encoder}
        arrays = {name: np.ascontiguousarray(array) for name, array in self.model.arrays.items()}
        return save(arrays, {"format": _FORMAT, "media_ids": json.dumps(self.media_ids), "maker": self.maker, **facts})

    @classmethod
    def read(cls, path: Path) -> "Trained":
        try:
            with safe_open(path, "np") as file:
                facts, names = file.metadata(), file.keys()
                model = Model(facts["learner"], facts["aggregation"], {name: file.get_tensor(name) for name in names})
            if facts["format"] == _FORMAT and facts["encoder"] in ENCODERS:
                return cls(model, facts["encoder"], json.loads(facts["media_ids"]), facts["maker"])
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            pass
        raise ModelError(f"{path} is damaged, or is no model of this Segue's. Train it again with --replace.")


def standardiser(rows: Floats) -> dict[str, Array]:
    """Summed in double precision, in which a column that never changes has no spread at all."""
    centre, spread = (measure(axis=0, dtype=np.float64).astype(np.float32) for measure in (rows.mean, rows.std))
    return {"centre": centre, "spread": np.where(spread > 0, spread, np.float32(1))}


def standardised(rows: Floats, arrays: dict[str, Array]) -> Floats:
    return (rows.astype(np.float32, copy=False) - arrays["centre"]) / arrays["spread"]


def layer_arrays(weights: list[Floats], biases: list[Floats]) -> dict[str, Array]:
    named = {"weight": weights, "bias": biases}
    return {f"{name}{layer}": one.astype(np.float32) for name, some in named.items() for layer, one in enumerate(some)}
