"""Evaluate, Train and ReviewTaste."""

import asyncio
import dataclasses
import functools
import importlib.util
import itertools
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from google.protobuf.struct_pb2 import NULL_VALUE, Value

from segue.analysis.paper.catalogue import ENCODERS, maker_of
from segue.arrays import cosines
from segue.errors import OutOfRangeError, SegueError, WrongCallError
from segue.learning.evaluation import TABLE_1, Row
from segue.learning.examples import Examples, Split
from segue.learning.models import AGGREGATIONS, CLASSIFIERS, Model, Trained
from segue.learning.netflix import TASKS
from segue.learning.protocol import Figures, measure
from segue.seal import sealed, write_whole
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress
from segue.service.own_examples import judged_pairs, listed_pairs, own_examples
from segue.service.pool import Lane
from segue.service.studies import EvaluateNetflix, ReadNetflix, Study, TrainClassifier, TrainMetric
from segue.service.trained import place_for
from segue.v1 import segue_pb2 as api

_IMAGE_FORMATS = {api.SHEET_FORMAT_JPEG: "jpeg", api.SHEET_FORMAT_PNG: "png"}
_LIBRARIES = {1: ("sklearn", "xgboost"), 2: ("pytorch_metric_learning",)}
_DEFAULT_ENCODER = "resnet50"
_MOST_EPOCHS = 10_000
_FEW_MATCHES = 20
_LEARNED_BEST = "The paper's best learned models reach a test AP of 0.373 for frame and 0.217 for motion."
_OTHER_VECTORS = "It learned from Netflix's vectors, and will search with Segue's, which may differ from them."

_Training = Study[tuple[Model, Figures]]


class Learning:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def review_taste(self, request: api.ReviewTasteRequest) -> api.Taste:
        if request.reset:
            await asyncio.to_thread(self._engine.tutor.reset)
        return self._engine.tutor.describe()

    async def evaluate(self, request: api.EvaluateRequest) -> api.EvaluateResponse:
        if request.curves:
            _require("Drawing curves", "matplotlib")
        job = EvaluateNetflix(_whole_path(request.netflix), _IMAGE_FORMATS.get(request.curves, ""))
        rows, curves = await self._engine.pool.run(job, Lane.QUERY)
        exports = api.Exports(sheet=curves and sealed(curves))
        return api.EvaluateResponse(rows=map(_evaluated, rows), note=_LEARNED_BEST, exports=exports)

    async def train(self, request: api.TrainRequest, on_progress: OnProgress) -> api.TrainResult:
        engine, experiment, place = self._engine, request.experiment or 2, place_for(self._engine.home, request.name)
        (encoder,) = _chosen("an encoder", [request.encoder or _DEFAULT_ENCODER], ENCODERS)
        (task,) = _chosen("a task", [request.task or TASKS[0]], TASKS)
        learners = _chosen("a classifier", request.classifiers, CLASSIFIERS)
        aggregations = _chosen("an aggregation", request.aggregations, AGGREGATIONS)
        _check_experiment(experiment, request)
        if place.exists() and not request.replace:
            raise WrongCallError(f"There is a model named {place.stem}. Choose another name, or add --replace.")
        examples, media_ids, note = await self._examples(request.source, task, encoder, on_progress)
        maker = await asyncio.to_thread(maker_of, encoder, engine.home.models) if media_ids else ""
        jobs: dict[str, _Training] = {"the metric": TrainMetric(examples, task, request.epochs)}
        if experiment == 1:
            jobs = {
                "+".join(both): TrainClassifier(examples, *both) for both in itertools.product(learners, aggregations)
            }
        outcomes = await self._run(jobs, on_progress)
        model, best = max(outcomes, key=lambda outcome: outcome[1].validation_ap)
        _, plain = await asyncio.to_thread(measure, examples, "cosine", [cosines])
        if not all(one in engine.corpus for one in media_ids):
            raise SegueError("Some of its media was forgotten meanwhile, so the model is not kept. Train it again.")
        place.parent.mkdir(exist_ok=True)
        write_whole(place, Trained(model, encoder, media_ids, maker).content())
        return api.TrainResult(
            name=place.stem,
            path=str(place),
            encoder=encoder,
            chosen=model.name,
            rows=[api.TrainedRow(**dataclasses.asdict(one)) for one in (plain, *(figures for _, figures in outcomes))],
            splits=[_counted(examples, split) for split in Split],
            note=" ".join(filter(None, [note, *_caveats(examples, best, plain, encoder)])),
        )

    async def _examples(
        self, source: str, task: str, encoder: str, on_progress: OnProgress
    ) -> tuple[Examples, list[str], str]:
        engine, path = self._engine, _whole_path(source) if source else None
        if path is not None and await asyncio.to_thread(os.path.isdir, path):
            on_progress("loading", "Netflix's embeddings", 0)
            return await engine.pool.run(ReadNetflix(path, task, encoder), Lane.BULK), [], _OTHER_VECTORS
        labelled = await (listed_pairs(engine, path, on_progress) if path else judged_pairs(engine))
        examples, media_ids = await own_examples(engine, labelled, encoder, on_progress)
        lost = len(labelled) - int((~examples.pairs.is_random).sum())
        note = f"{lost} of {len(labelled)} pairs were left out, as repeats, in one shot, or joining two splits."
        return examples, media_ids, note * bool(lost)

    async def _run(self, jobs: dict[str, _Training], on_progress: OnProgress) -> list[tuple[Model, Figures]]:
        """One at a time, so that the bins get their turn."""

        def report(done: int, activity: str, share: float) -> None:
            on_progress("training", activity, (done + share) / len(jobs))

        return [
            await self._engine.pool.run(job, Lane.BULK, functools.partial(report, done, activity))
            for done, (activity, job) in enumerate(jobs.items())
        ]


def _whole_path(text: str) -> Path:
    if not Path(text).is_absolute() or "\0" in text:
        raise WrongCallError("Give the whole path of the labels.")
    return Path(text)


def _chosen(what: str, names: Sequence[str], choices: Collection[str]) -> list[str]:
    """All of them, if none is named."""
    chosen = list(dict.fromkeys(name.strip().lower() for name in names or choices))
    for name in chosen:
        if name not in choices:
            raise WrongCallError(f"{name[:40]!r} is not {what}. Choose one of {', '.join(choices)}.")
    return chosen


def _check_experiment(experiment: int, request: api.TrainRequest) -> None:
    if experiment not in _LIBRARIES or not 0 <= request.epochs <= _MOST_EPOCHS:
        raise OutOfRangeError(f"Ask for experiment 1 or 2, and for up to {_MOST_EPOCHS:,} epochs.")
    if request.epochs if experiment == 1 else request.classifiers or request.aggregations:
        raise WrongCallError("Classifiers and aggregations are for --experiment 1, and epochs for --experiment 2.")
    _require(f"Experiment {experiment}", *_LIBRARIES[experiment])


def _require(purpose: str, *modules: str) -> None:
    """Without loading them, which only a worker may."""
    if missing := [name for name in modules if not importlib.util.find_spec(name)]:
        raise SegueError(
            f"{purpose} needs {' and '.join(missing)}, from the `learning` extra. "
            f'In the folder that Segue was installed from, run: "{sys.executable}" -m pip install ".[learning]"'
        )


def _caveats(examples: Examples, chosen: Figures, plain: Figures, encoder: str) -> Iterator[str]:
    if (matches := int(examples.pairs.of(Split.TEST).labels.sum())) < _FEW_MATCHES:
        yield f"Only {matches} of the test pairs matched, so these figures are rough."
    if chosen.test_ap <= plain.test_ap:
        yield f"On the test films it is no better than `--method {encoder}`. More labelled pairs may help."


def _evaluated(row: Row) -> api.EvaluatedRow:
    published = TABLE_1[row.task].get(row.method)
    theirs = [Value(number_value=one) for one in published] if published else [Value(null_value=NULL_VALUE)] * 2
    return api.EvaluatedRow(
        task=row.task,
        method=row.method,
        validation_ap=row.average_precision(Split.VALIDATION),
        test_ap=row.average_precision(Split.TEST),
        paper_validation_ap=theirs[0],
        paper_test_ap=theirs[1],
        weights=row.prior._asdict() if row.prior else {},
    )


def _counted(examples: Examples, split: Split) -> api.TrainedSplit:
    pairs = examples.pairs.of(split)
    return api.TrainedSplit(
        name=split.name.lower(), pairs=len(pairs), matches=pairs.labels.sum(), random_negatives=pairs.is_random.sum()
    )
