"""The workers' jobs of evaluating and training. Each loads its libraries only when it is performed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from segue.learning.evaluation import Row, evaluate
from segue.learning.examples import Examples
from segue.learning.models import Model
from segue.learning.netflix import Labels
from segue.learning.protocol import SEEDS, Figures, best_of_seeds
from segue.service.jobs import Job, Report, Result


class Study(Job[Result], ABC):
    patience_seconds = 86_400  # scikit-learn says nothing until a fit is over

    @abstractmethod
    def perform(self, cores: int, report: Report) -> Result: ...


@dataclass(frozen=True)
class EvaluateNetflix(Study[tuple[list[Row], bytes]]):
    folder: Path
    image_format: str
    """Of the curves, if they are wanted."""

    def perform(self, cores: int, report: Report) -> tuple[list[Row], bytes]:
        rows = list(evaluate(Labels(self.folder)))
        if not self.image_format:
            return rows, b""
        from segue.learning.curves import draw_curves

        return rows, draw_curves(rows, self.image_format)


@dataclass(frozen=True)
class ReadNetflix(Study[Examples]):
    folder: Path
    task: str
    encoder: str

    def perform(self, cores: int, report: Report) -> Examples:
        return Labels(self.folder).examples(self.task, self.encoder)


@dataclass(frozen=True)
class TrainClassifier(Study[tuple[Model, Figures]]):
    crew = "classifiers"
    examples: Examples
    learner: str
    aggregation: str

    def perform(self, cores: int, report: Report) -> tuple[Model, Figures]:
        from segue.learning.classifiers import train_classifier

        def train(seed: int) -> Model:
            report(seed / SEEDS)
            return train_classifier(self.examples, self.learner, self.aggregation, seed, cores)

        return best_of_seeds(self.examples, train)


@dataclass(frozen=True)
class TrainMetric(Study[tuple[Model, Figures]]):
    crew = "metric"  # it gives torch every core, where analysis shares them out itself
    examples: Examples
    task: str
    epochs: int

    def perform(self, cores: int, report: Report) -> tuple[Model, Figures]:
        import torch

        from segue.analysis.device import release_memory
        from segue.learning.metric import SETTINGS, train_metric

        torch.set_num_threads(cores)
        settings = SETTINGS[self.task]._replace(epochs=self.epochs or SETTINGS[self.task].epochs)

        def train(seed: int) -> Model:
            return train_metric(self.examples, settings, seed, lambda share: report((seed + share) / SEEDS))

        try:
            return best_of_seeds(self.examples, train)
        finally:
            release_memory()
