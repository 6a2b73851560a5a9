"""The library's trained models, each of which is a method."""

import contextlib
import functools
import re
from collections.abc import Callable, Collection
from pathlib import Path

from segue.analysis.paper.catalogue import maker_of
from segue.arrays import Array, Floats
from segue.errors import ModelError, WrongCallError
from segue.home import Home
from segue.learning.models import METRIC, Trained
from segue.matching.kinds import CHOICES
from segue.matching.methods import METHODS, CosineMethod, Method

_SUFFIX = ".safetensors"
_NAME = re.compile(r"\w[\w+-]{0,39}")


class _Classifier(Method):
    def __init__(self, name: str, trained: Trained) -> None:
        self.name, self.representation, self._model = name, trained.encoder, trained.model
        self.meaning = f"chance of a match, by {trained.model.name} on {_vectors_of(trained)}"

    def scores(self, outgoing: Array, incoming: Array) -> Floats:
        return self._model.scores(outgoing, incoming)


class _Metric(CosineMethod):
    def __init__(self, name: str, trained: Trained) -> None:
        super().__init__(name, trained.encoder, f"cosine in a space learned from {_vectors_of(trained)}")
        self._model = trained.model

    def embedded(self, rows: Array) -> Floats:
        return self._model.output(rows)


def trained_methods(home: Home) -> dict[str, Callable[[], Method]]:
    return {path.stem: functools.partial(_method, path, home.models) for path in _files(home)}


def place_for(home: Home, name: str) -> Path:
    if not _NAME.fullmatch(name := name.strip().lower()):
        raise WrongCallError("Name the model with up to 40 letters, digits and dashes, such as my-framing.")
    if name in METHODS or name in CHOICES:
        raise WrongCallError(f"{name} is the name of a method or a kind of Segue's own. Choose another.")
    return home.library / "trained" / f"{name}{_SUFFIX}"


def trained_on(home: Home, media_ids: Collection[str]) -> list[Path]:
    found = []
    for path in _files(home):
        with contextlib.suppress(ModelError):
            found += [path] * any(one in media_ids for one in Trained.read(path).media_ids)
    return found


def _vectors_of(trained: Trained) -> str:
    return trained.encoder if trained.media_ids else f"Netflix's {trained.encoder} vectors, which may not be Segue's"


def _files(home: Home) -> list[Path]:
    return sorted((home.library / "trained").glob(f"[!.]*{_SUFFIX}"))


def _method(path: Path, models: Path) -> Method:
    trained = Trained.read(path)
    if trained.maker and trained.maker != maker_of(trained.encoder, models):
        raise ModelError(
            f"{path.stem} was trained with other weights for {trained.encoder} than are now in use. "
            f"Make {models} as it was then, or train it again with --replace."
        )
    return (_Metric if trained.model.learner == METRIC else _Classifier)(path.stem, trained)
