"""Letting an original and its proxy share one analysis. A wrong pair is worse than none, so doubt means none."""

import asyncio
import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from segue.arrays import Bytes
from segue.errors import MediaError
from segue.library.places import Place, Places, Twin
from segue.matching.corpus import Corpus
from segue.matching.settle import settle
from segue.media.info import Claims
from segue.service.analyser import NewFile
from segue.service.indexing.renditions import Rendition, have_the_same_frames, is_proxy_of_raw, may_be_twins
from segue.service.indexing.stock import DamagedError, Stock
from segue.service.jobs import SignStill
from segue.service.pool import Lane, Pool

_FRAMES_COMPARED, _FRAMES_AROUND = 7, 30
_LEAST_SHADES = 8
# Past this many namesakes of one length and timecode, the name says nothing.
_MOST_CANDIDATES = 16
# Each is compared with each, and a poster in every folder has thousands. Copies count here, so it is higher.
_MOST_NAMESAKES = 64


class _Index:
    def __init__(self, renditions: Iterable[Rendition]) -> None:
        self._by_key: dict[tuple[str, int, int], list[Rendition]] = defaultdict(list)
        self._by_path: dict[Path, list[Rendition]] = defaultdict(list)
        for one in renditions:
            self._by_path[one.path].append(one)
            for name, start in one.keys:
                for frames in {one.frames, 0}:
                    self._by_key[name, start, frames].append(one)

    def at(self, path: Path | None) -> list[Rendition]:
        return self._by_path.get(path, []) if path else []

    def namesakes(self, of: Rendition, most: float = math.inf) -> set[Rendition]:
        """Of its length, if it states one. A name that over `most` share is passed over."""
        frames = of.frames if of.clock else 0
        groups = (self._by_key.get((*key, frames), ()) for key in of.keys)
        return {one for group in groups if len(group) <= most for one in group if one != of}


class Pairing:
    """For one call's new files. `links` gives the proxy that a host has attached to each original."""

    def __init__(
        self,
        places: Places,
        corpus: Corpus,
        stock: Stock,
        pool: Pool,
        claims: Mapping[NewFile, Claims],
        links: Mapping[Path, Path],
    ) -> None:
        self._places, self._corpus, self._stock, self._pool, self._links = places, corpus, stock, pool, links
        self._claims = {file.path: one for file, one in claims.items()}
        self._new = {file.path: Rendition.of(file.path, file.stamp.size, one, one.reel) for file, one in claims.items()}
        self._batch = _Index(self._new.values())
        self._raw = [one for path, one in self._new.items() if self._claims[path].refusal]
        self._known, self._media_ids = _Index(()), dict[Rendition, str]()

    def stand_ins(self) -> dict[Path, set[Path]]:
        """For each file that may need no analysis, cheapest first, the cheaper ones that may serve for it."""

        def price(one: Rendition) -> tuple[bool, bool, float]:
            claims = self._claims[one.path]
            return bool(claims.refusal), not claims.has_sound, claims.cost

        found = {
            one.path: {other.path for other in self._candidates(one, self._batch) if price(other) < price(one)}
            for one in sorted(self._new.values(), key=price)
        }
        return {path: others for path, others in found.items() if others}

    def take_stock(self) -> None:
        """Of the analysed files that have the length of one of these."""
        lengths = {one.frames if one.clock else None for one in self._new.values()}
        self._media_ids = {
            Rendition.of(Path(place.path), place.stamp.size, clip.media.info, place.reel): clip.media.id
            for clip in self._corpus.clips()
            if lengths & {clip.media.info.frames, None} and not (clip.media.info.defect or clip.media.info.is_still)
            for place in self._places.of(clip.media.id)
            if place.twin is None
        }
        self._known = _Index(self._media_ids)

    async def twin_of(self, file: NewFile, lane: Lane) -> Place | None:
        """The file as one more place of media that has been analysed already, if exactly one fits."""
        own, claims = self._new[file.path], self._claims[file.path]
        fitting = {self._media_ids[one]: one for one in self._candidates(own, self._known)}
        if claims.refusal:
            fitting = await asyncio.to_thread(self._unrivalled, own, fitting)
        elif len(fitting) <= _MOST_CANDIDATES:
            fitting = {one: fitting[one] for one in fitting if await self._shows(own, one, lane)}
        if len(fitting) != 1:
            return None
        ((media_id, analysed),) = fitting.items()
        # Camera raw that states no timecode has its proxy's.
        clock = analysed.clock if claims.refusal and not own.start else own.clock
        assert clock
        is_original = bool(claims.refusal) or file.path in self._links or own.outranks(analysed)
        twin = Twin(is_original, not claims.refusal, clock.start_count, clock.drop_frame)
        return Place(str(file.path), media_id, file.stamp, file.fingerprint, claims.reel, twin)

    def _candidates(self, own: Rendition, among: _Index) -> list[Rendition]:
        if linked := [one for one in among.at(self._links.get(own.path)) if have_the_same_frames(own, one)]:
            return linked[-1:] if among is self._batch else list(filter(self._is_there, linked))
        if self._claims[own.path].refusal:
            return [one for one in among.namesakes(own) if is_proxy_of_raw(one, own)]
        return [one for one in among.namesakes(own, _MOST_NAMESAKES) if may_be_twins(one, own)]

    def _is_there(self, known: Rendition) -> bool:
        """A path may have held several."""
        return self._places.seen_at(known.path)[-1].media_id == self._media_ids[known]

    def _unrivalled(self, raw: Rendition, proxies: dict[str, Rendition]) -> dict[str, Rendition]:
        """None if another raw file, which is no copy of this one, has as good a claim on one of them."""
        if raw.path in self._links:
            return proxies
        for media_id, proxy in proxies.items():
            rivals = [one.size for one in self._raw_index.namesakes(raw) if is_proxy_of_raw(proxy, one)]
            rivals += [
                one.stamp.size
                for one in self._places.of(media_id)
                if one.twin and not one.twin.can_decode and one.path != str(raw.path)
            ]
            if set(rivals) - {raw.size}:
                return {}
        return proxies

    @functools.cached_property
    def _raw_index(self) -> _Index:
        return _Index(self._raw)

    async def _shows(self, own: Rendition, media_id: str, lane: Lane) -> bool:
        """Whether it has that media's pictures at the same frame numbers, and no sound that the analysis lacks."""
        try:
            frames = await asyncio.to_thread(self._frames_to_compare, own, media_id)
            for frame in frames:
                signatures = await self._pool.run(SignStill(own.path, False, frame), lane)
                if not await asyncio.to_thread(self._is_frame, signatures, media_id, frame, own.frames):
                    return False
        except (MediaError, DamagedError):
            return False
        return bool(frames)

    def _frames_to_compare(self, own: Rendition, media_id: str) -> list[int]:
        with self._stock.arrays(media_id) as record:
            if self._claims[own.path].has_sound and not len(record.rows("sound", 0, 1)):
                return []
            spread = np.unique(np.linspace(0, own.frames - 1, _FRAMES_COMPARED).round().astype(int)).tolist()
            telling = [at for at in spread if len(np.unique(record.rows("signatures", at, at + 1))) >= _LEAST_SHADES]
        return telling if 2 * len(telling) >= len(spread) else []

    def _is_frame(self, signatures: list[Bytes], media_id: str, frame: int, frames: int) -> bool:
        """Another take of a locked-off set-up looks like this frame too, but no more so than like those around it."""
        nearby = range(max(frame - _FRAMES_AROUND, 0), min(frame + _FRAMES_AROUND + 1, frames))
        with self._stock.arrays(media_id) as record:
            found = settle(signatures, record, nearby, frame)
        return found is not None and found.frame == frame
