"""Single source frames that look like one view."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segue.arrays import Integers
from segue.sources.bank import Bank
from segue.sources.gists import novel
from segue.sources.recall import Place
from segue.sources.registration import Registration, register
from segue.sources.rushes import Rushes
from segue.sources.scan import Scan, View

_FRAMES_A_PLACE, _FEW_PLACES = 12, 30
_PEAKS_A_SOURCE, _REGISTERED = 3, 6
_LEAST_GIST_LIKENESS, _GIST_LEAD, _MOST_MISFIT = 0.6, 0.13, 0.4
_TRIES_OF_THE_BEST, _GOOD_MISFIT = 4, 0.06
_LONGEST_FAST_PLACE, _GIST_CHANGE = 100, 0.9
_ASPECT_STEP = 1.04


class Seed(NamedTuple):
    media_id: str
    frame: int
    registration: Registration


class _Peak(NamedTuple):
    likeness: float
    media_id: str
    aspect: float
    frames: Integers
    """Around the one that was looked at, up to the next on either side."""


class Seeder:
    def __init__(self, scan: Scan, view: View, rushes: Rushes) -> None:
        self._rushes = rushes
        self._luma, self._hidden = scan.lumas(np.array([view.frame])), scan.hidden(np.array([view.frame]))
        self._bank = functools.cache(functools.partial(Bank, self._luma[0], self._hidden[0], view.pane, scan.aspect))

    def seeds(self, places: list[Place]) -> list[Seed]:
        """Best first."""
        peaks = itertools.chain(*itertools.starmap(self._peaks, self._by_source(places)))
        best = sorted(peaks, key=lambda peak: -peak.likeness)[:_REGISTERED]
        seeds = (
            self._seed(peak, _TRIES_OF_THE_BEST if peak is best[0] else 1)
            for peak in best
            if peak.likeness > best[0].likeness - _GIST_LEAD
        )
        return sorted(filter(None, seeds), key=_misfit)

    def _by_source(self, places: list[Place]) -> Iterator[tuple[str, float, Integers]]:
        """A place is longer where less changes, so a few frames of each will do. Powers of two make them coincide."""
        wanted: defaultdict[tuple[str, float], set[int]] = defaultdict(set)
        count = _FRAMES_A_PLACE if len(places) <= _FEW_PLACES else _FRAMES_A_PLACE // 2
        for media_id, frames in places:
            step = 1 << (len(frames) // count).bit_length()
            aspect = self._rushes.aspect(media_id, (frames.start + frames.stop) // 2)
            rounded = _ASPECT_STEP ** round(float(np.emath.logn(_ASPECT_STEP, aspect * 9 / 16))) * 16 / 9
            wanted[media_id, rounded].update(frames[-frames.start % step :: step])
            if step > 1 and len(frames) < _LONGEST_FAST_PLACE:  # in fast action, a frame is unlike its neighbours
                every = np.array(frames)
                wanted[media_id, rounded].update(
                    every[novel(self._rushes.gists(media_id, every), _GIST_CHANGE)].tolist()
                )
        for (media_id, aspect), some in wanted.items():
            ordered = np.array(sorted(some))
            if (shown := self._rushes.shows_footage(media_id, ordered)).any():
                yield media_id, aspect, ordered[shown]

    def _peaks(self, media_id: str, aspect: float, frames: Integers) -> Iterator[_Peak]:
        scores = self._bank(aspect).likeness(self._rushes.gists(media_id, frames)).max(axis=1)
        second = self._rushes.sources[media_id].info.clock.frames_in(1)
        around = np.r_[-1, frames, self._rushes.length(media_id)]
        for rank in range(_PEAKS_A_SOURCE):
            if scores[row := int(scores.argmax())] < _LEAST_GIST_LIKENESS:
                return
            between = np.arange(max(around[row] + 1, frames[row] - 6), min(around[row + 2], frames[row] + 7))
            # A source's further places must not crowd out other sources.
            yield _Peak(scores[row] - 0.03 * rank, media_id, aspect, between)
            scores[np.abs(frames - frames[row]) < second] = 0

    def _seed(self, peak: _Peak, tries: int) -> Seed | None:
        """In fast action, only the very frame will do."""
        bank = self._bank(peak.aspect)
        likeness = bank.likeness(self._rushes.gists(peak.media_id, peak.frames))
        seeds: list[Seed] = []
        for _ in range(tries):
            row, column = divmod(int(likeness.argmax()), likeness.shape[1])
            signature, likeness[:, column] = self._rushes.signatures(peak.media_id, peak.frames[[row]]), 0
            if registration := register(bank.placement(column), self._luma, self._hidden, signature, is_near=False):
                seeds.append(Seed(peak.media_id, int(peak.frames[row]), registration))
                if registration.misfit < _GOOD_MISFIT:
                    break
        return min((seed for seed in seeds if seed.registration.misfit < _MOST_MISFIT), key=_misfit, default=None)


def _misfit(seed: Seed) -> float:
    return seed.registration.misfit
