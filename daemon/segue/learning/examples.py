"""Labelled pairs of shots, split by film."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from segue.arrays import Flags, Floats, Integers
from segue.errors import WrongCallError

_SHARES = (0.6, 0.2, 0.2)
_RANDOM_FOR_EACH_FILM = 50


class Split(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2


@dataclass(frozen=True)
class Pairs:
    shots: Integers
    """Two numbers a row."""
    labels: Flags
    splits: Integers
    is_random: Flags
    """Drawn at random and taken for no match, as nobody has looked at it."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Flags | Integers) -> "Pairs":
        return Pairs(self.shots[rows], self.labels[rows], self.splits[rows], self.is_random[rows])

    def of(self, split: Split) -> "Pairs":
        return self[self.splits == split]

    def check(self) -> None:
        for split in Split:
            own = self.of(split)
            if len(set(own.labels[~own.is_random])) < 2:
                raise WrongCallError(
                    f"The {split.name.lower()} films lack a match or a non-match. Training, validation and test share "
                    "no film, so label pairs of both sorts in at least three films, or three separate groups of files."
                )

    def renumbered(self) -> tuple[Integers, "Pairs"]:
        """The shots that are used, and these pairs with their places in that list for numbers."""
        used, places = np.unique(self.shots, return_inverse=True)
        return used, Pairs(places.reshape(-1, 2), self.labels, self.splits, self.is_random)


@dataclass(frozen=True)
class Examples:
    vectors: Floats
    """A row for each shot."""
    pairs: Pairs

    def sides(self, pairs: Pairs) -> tuple[Floats, Floats]:
        return self.vectors[pairs.shots[:, 0]], self.vectors[pairs.shots[:, 1]]


def split_by_film(shots: Integers, labels: Flags, films: Integers) -> Pairs:
    """With random negatives added. `films` has each shot's. A pair of one shot, or of two splits, is left out."""
    shots, labels = (rows[shots[:, 0] != shots[:, 1]] for rows in (shots, labels))
    split_of_shot = _film_splits(films[shots], labels, films.max() + 1)[films]
    first, second = split_of_shot[shots].T
    labelled = Pairs(shots, labels, first, np.zeros(len(shots), bool))[first == second]
    drawn = _random_pairs(labelled.shots, films, split_of_shot)
    return Pairs(
        np.vstack([labelled.shots, drawn]),
        np.append(labelled.labels, np.zeros(len(drawn), bool)),
        np.append(labelled.splits, split_of_shot[drawn[:, 0]]),
        np.append(labelled.is_random, np.ones(len(drawn), bool)),
    )


def _film_splits(film_pairs: Integers, labels: Flags, count: int) -> Integers:
    """Films are lined up so that those with pairs in common are neighbours, and the line is cut by its matches."""
    from scipy.sparse import csgraph, csr_array  # it would add to every daemon's start

    order = csgraph.reverse_cuthill_mckee(csr_array((np.ones(len(labels)), film_pairs.T), shape=(count, count)))
    matches = np.bincount(film_pairs[labels].ravel(), minlength=count)[order]
    before = np.cumsum(matches) - matches
    links = np.sort(np.argsort(order)[film_pairs], axis=1)
    opened, closed = (np.bincount(ends + 1, minlength=count + 1) for ends in links.T)
    severed = np.cumsum(opened - closed)
    enough = np.maximum(*(_shortest_runs(links[labels == label], count) for label in (True, False)))
    # The test films are cut off first. A cut may stray from its share to sever fewer pairs.
    splits, stop = np.zeros(count, np.intp), count
    for split, earliest in ((Split.TEST, enough[enough[0]]), (Split.VALIDATION, enough[0])):
        if len(places := earliest + np.flatnonzero(enough[earliest:] <= stop)):
            miss = np.abs(before[places] / matches.sum() - sum(_SHARES[:split]))
            cut = places[np.argmin(miss + 2 * severed[places] / len(labels))]
            splits[order[cut:stop]], stop = split, cut
    return splits


def _shortest_runs(links: Integers, count: int) -> Integers:
    """From each place in the line, where the first run of films that holds a whole link stops, or past the end."""
    stops = np.full(count + 2, count + 1)
    np.minimum.at(stops, links[:, 0], links[:, 1] + 1)
    return np.minimum.accumulate(stops[::-1])[::-1]


def _random_pairs(labelled: Integers, films: Integers, split_of_shot: Integers) -> Integers:
    """The paper's 50 a film, and no more than its one for two labelled pairs. Each is shaped on a labelled one."""
    random, known, drawn = np.random.default_rng(0), set(map(frozenset, labelled.tolist())), []
    wanted = min(_RANDOM_FOR_EACH_FILM * len(np.unique(films[labelled])), len(labelled) // 2)
    for first, second in random.permutation(np.tile(labelled, (2, 1))):
        is_own = films == films[first]
        partners = is_own if is_own[second] else ~is_own & (split_of_shot == split_of_shot[first])
        pair = [int(random.choice(np.flatnonzero(among))) for among in (is_own, partners)]
        if pair[0] != pair[1] and frozenset(pair) not in known:
            known.add(frozenset(pair))
            drawn.append(pair)
        if len(drawn) >= wanted:
            break
    return np.array(drawn, np.intp).reshape(-1, 2)
