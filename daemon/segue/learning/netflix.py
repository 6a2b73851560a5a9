"""The labels and embeddings that Netflix published with the paper, in its Netflix/matchcut repository."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from segue.analysis.paper.catalogue import parts_of
from segue.arrays import Floats
from segue.errors import NotFoundError, WrongCallError
from segue.learning.examples import Examples, Pairs, Split
from segue.learning.tables import read_json, read_table, read_text

TASKS = ("frame", "motion")
_RANDOM = "random-negatives"
_FRESH_COPY = "Get a fresh copy from the Netflix/matchcut repository."


class Shot(NamedTuple):
    film: str
    number: int


@dataclass(frozen=True)
class Pair:
    shots: tuple[Shot, Shot]
    seconds: list[list[float]]
    """Each shot's start and end."""
    split: Split
    is_match: bool
    scores: dict[str, float]
    """By the heuristics that proposed it."""


class Labels:
    def __init__(self, folder: Path) -> None:
        """`folder` is the repository, or its data folder."""
        self.folder = folder / "data" if (folder / "data" / "train.txt").exists() else folder
        if not (self.folder / "train.txt").exists():
            raise NotFoundError(f"{folder} has no train.txt. Name the data folder of the Netflix/matchcut repository.")
        self._splits: dict[str, Split] = {}
        for split in Split:
            for film in re.findall(r"tt\d+", read_text(self.folder / f"{split.name.lower()}.txt").lower()):
                if self._splits.setdefault(film, split) is not split:
                    raise WrongCallError(f"{film} is listed for two splits in {self.folder}. Keep it in one.")

    def pairs(self, name: str) -> list[Pair]:
        path = self.folder / f"dataset-{name}.json"
        try:
            return [self._pair(entry, name != _RANDOM) for entry in read_json(path)]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise WrongCallError(f"{path} has a pair with a missing or wrong field. {_FRESH_COPY}") from None

    def instance_ious(self, pairs: list[Pair]) -> Floats:
        """h3's scores, which were worked out afterwards for every labelled framing pair."""
        path, scores = self.folder / "heuristic3-scores.csv", {}
        for place, row in read_table(path, ("imdb_id", "shot1_idx", "shot2_idx", "iiou_score")):
            try:
                first, second = (Shot(row["imdb_id"].lower(), _whole(row[f"shot{side}_idx"])) for side in (1, 2))
                scores[first, second] = _finite(row["iiou_score"].replace(",", "."))
            except ValueError:
                raise WrongCallError(f"{place} lacks a shot's number or a score. {_FRESH_COPY}") from None
        if lacking := sum(pair.shots not in scores for pair in pairs):
            raise WrongCallError(f"{path} has no score for {lacking} of the labelled pairs. {_FRESH_COPY}")
        return np.array([scores[pair.shots] for pair in pairs])

    def examples(self, task: str, encoder: str) -> Examples:
        """With the random negatives. A joined encoder is put together from its two."""
        labelled = self.pairs(task)
        every = labelled + self.pairs(_RANDOM)
        numbers = {shot: number for number, shot in enumerate(sorted({one for pair in every for one in pair.shots}))}
        pairs = Pairs(
            np.array([[numbers[shot] for shot in pair.shots] for pair in every]),
            np.array([pair.is_match for pair in every]),
            np.array([pair.split for pair in every]),
            np.arange(len(every)) >= len(labelled),
        )
        pairs.check()
        films = dict.fromkeys(shot.film for shot in numbers)
        by_film = {film: [shot.number for shot in numbers if shot.film == film] for film in films}
        columns = [
            np.vstack([self._vectors(part.name, part.dimensions, film, shots) for film, shots in by_film.items()])
            for part in parts_of(encoder)
        ]
        return Examples(np.hstack(columns), pairs)

    def _vectors(self, encoder: str, dimensions: int, film: str, shots: list[int]) -> Floats:
        path = self.folder / "embeddings" / f"{encoder}-{film}.json"
        if not path.exists():
            raise NotFoundError(f"There is no {path}. Unpack Netflix's embeddings.tar.gz into {self.folder}.")
        by_shot = read_json(path)
        try:
            vectors = np.array([by_shot[str(shot)] for shot in shots], np.float32)
            if vectors.shape == (len(shots), dimensions) and np.isfinite(vectors).all():
                return vectors
        except (KeyError, TypeError, ValueError):
            pass
        raise WrongCallError(f"{path} does not have {dimensions} numbers for every labelled shot. Unpack it again.")

    def _pair(self, entry: dict[str, Any], is_labelled: bool) -> Pair:
        if (film := entry["imdb_id"].strip().lower()) not in self._splits:
            raise WrongCallError(f"A film with pairs is in none of the three lists in {self.folder}. {_FRESH_COPY}")
        sources = entry["source_info"] if is_labelled else []
        return Pair(
            (Shot(film, _whole(entry["clip1_index"])), Shot(film, _whole(entry["clip2_index"]))),
            [[_finite(entry[f"clip{side}_{edge}"]) for edge in ("start", "end")] for side in (1, 2)],
            self._splits[film],
            is_labelled and {True: True, False: False}[entry["majority_label"]],
            {f"h{int(one['source_name'].split()[-1])}": _finite(one["score"]) for one in sources},
        )


def _finite(value: str | float) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(value)
    return number


def _whole(value: str | float) -> int:
    if not (number := _finite(value)).is_integer():
        raise ValueError(value)
    return int(number)
