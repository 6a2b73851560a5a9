"""Similarity matrices and their heat maps, composed from a bank by drawing edits."""

from dataclasses import dataclass

import numpy as np

from segue.arrays import Floats, Integers, unit_rows
from segue.sources.sam.recall import LEAST_SIMILARITY, SIDE
from training.sam.bank import EMBEDDING, MOBILENET, SIGNATURE, Bank

_LOOK_ALIKES, _TRIES = 40, 20
_STRIDES = (1,) * 26 + (2, -1, -1, 0)
# The embedding, which is what Segue gives the networks, then a whitening and two projections of it, and the rest.
_KIND_SHARES = (0.6, 0.1, 0.06, 0.06, 0.1, 0.08)


@dataclass(frozen=True)
class Example:
    similarities: Floats
    copies: list[Floats]
    """The (row, column) pairs of each."""

    def heat(self) -> Floats:
        """1 within half a second of a copy, and 0 from one and a half."""
        heat = np.zeros_like(self.similarities)
        for rows, columns in (copy.T for copy in self.copies):
            nearness = (1.5 - np.abs(np.arange(heat.shape[1]) - columns[:, None])).clip(0, 1)
            np.maximum.at(heat, rows.astype(int), nearness.astype(np.float32))
        return heat


class Composer:
    def __init__(self, bank: Bank, seed: int, varies_descriptors: bool = True) -> None:
        self._random, self._bank = np.random.default_rng(seed), bank
        self._kind_shares = _KIND_SHARES if varies_descriptors else (1,)
        self._copies_of: dict[int, list[tuple[int, int]]] = {}
        """For a reference's number, each strip and row that copies it."""
        for place, strip in enumerate(bank.strips):
            for row, number in strip.copies[:, :2].astype(int).tolist():
                self._copies_of.setdefault(number, []).append((place, row))
        self._copied = sorted(self._copies_of)
        odds = np.sqrt([len(bank.references[number]) for number in self._copied])
        self._odds = odds / odds.sum()
        maps = _maps(np.concatenate([one[:, EMBEDDING] for one in bank.references]), self._random)
        self._references = [_kinds(one, maps) for one in bank.references]
        self._strips = [_kinds(one.descriptors, maps) for one in bank.strips]
        means = unit_rows(np.array([kinds[0].mean(axis=0) for kinds in self._strips]))
        self._look_alikes = {}
        """The strips most like a reference that are no copies of it: other takes, above all."""
        for number, copies in self._copies_of.items():
            likeness = (means @ self._references[number][0].T).max(axis=1)
            likeness[[place for place, _ in copies]] = -1
            self._look_alikes[number] = np.argsort(-likeness)[:_LOOK_ALIKES]

    def recalled(self, copied_share: float) -> Example:
        """About that share of its shots are copies. Like the real ones, it has a cell that passes recall."""
        for _ in range(_TRIES):
            if (example := self._drawn(copied_share)).similarities.max() >= LEAST_SIMILARITY:
                break
        return example

    def _drawn(self, copied_share: float) -> Example:
        random = self._random
        kind = random.choice(len(self._kind_shares), p=self._kind_shares)
        # Several takes end to end stand for an edited film, of which the footage has few.
        count = 1 if random.random() < 0.7 else min(int(random.integers(2, 9)), len(self._copied))
        joined = random.choice(self._copied, count, replace=False, p=self._odds).tolist()
        grids = [self._references[number][kind] for number in joined]
        starts = np.cumsum([0, *map(len, grids)])
        left = random.integers(max(starts[-1] - SIDE, 0) + 1)
        reference, lefts = np.concatenate(grids)[left : left + SIDE], dict(zip(joined, starts - left, strict=False))
        length = SIDE if random.random() < 0.3 else random.integers(3, SIDE)
        usual_seconds = np.exp(random.uniform(0, 1.2) if random.random() < 0.8 else random.uniform(1.2, 4.8))
        shots, copies, top = [], [], 0
        while top < length:
            place, rows = self._shot(joined[random.integers(count)], copied_share, usual_seconds)
            rows = rows[: length - top]
            shots.append(self._strips[place][kind][rows])
            known = self._bank.strips[place].copies
            for number in lefts.keys() & set(known[:, 1].tolist()):
                at, which = np.nonzero((rows[:, None] == known[:, 0]) & (known[:, 1] == number))
                cells = np.column_stack([top + at, known[which, 2] + lefts[number]])
                copies.append(cells[(cells[:, 1] > -1) & (cells[:, 1] < len(reference))])
            top += len(rows)
        return Example(np.concatenate(shots) @ reference.T, [cells for cells in copies if len(cells)])

    def _shot(self, number: int, copied_share: float, usual_seconds: float) -> tuple[int, Integers]:
        """A strip, and some of its rows. A shot of under a second has one."""
        random = self._random
        if (chance := random.random()) < copied_share:
            place, row = self._copies_of[number][random.integers(len(self._copies_of[number]))]
        else:
            alike = self._look_alikes[number]
            for _ in range(_TRIES):
                place = int(alike[random.integers(len(alike))] if chance > 0.93 else random.integers(len(self._strips)))
                if number not in self._bank.strips[place].copies[:, 1]:
                    break
            row = int(random.integers(len(self._strips[place][0])))
        count = max(round(usual_seconds * random.lognormal(0, 0.6)), 1)
        rows = row + _STRIDES[random.integers(len(_STRIDES))] * (np.arange(count) - random.integers(count))
        return place, rows[(rows >= 0) & (rows < len(self._strips[place][0]))]


def _maps(embeddings: Floats, random: np.random.Generator) -> list[Floats]:
    spreads, axes = np.linalg.eigh(embeddings.T @ embeddings)
    whitening = axes * (spreads.clip(0) + spreads.mean()) ** -0.25
    return [one.astype(np.float32) for one in (whitening, *(random.normal(size=(len(axes), n)) for n in (48, 128)))]


def _kinds(descriptors: Floats, maps: list[Floats]) -> list[Floats]:
    embeddings = descriptors[:, EMBEDDING]
    parts = (embeddings, *(embeddings @ one for one in maps), descriptors[:, MOBILENET], descriptors[:, SIGNATURE])
    return [unit_rows(part) for part in parts]
