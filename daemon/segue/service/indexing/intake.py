"""Taking one call's new files into the library: probing, pairing, analysing and keeping them."""

import asyncio
import functools
import weakref
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from segue.analysis.grade import Lut
from segue.errors import MediaError, NotMediaError, PassingError
from segue.library.catalogue import Library, Media
from segue.library.places import Place
from segue.matching.corpus import Corpus
from segue.media.identity import has_grown, is_stretch_of
from segue.media.info import Claims
from segue.media.sequence import Sequence
from segue.service.analyser import Analyser, NewFile
from segue.service.indexing.outcome import Purpose
from segue.service.indexing.pace import may_be_arriving
from segue.service.indexing.pairing import Pairing
from segue.service.indexing.queue import Batch, Queue, Step
from segue.service.indexing.stock import Stock
from segue.service.indexing.survey import Survey
from segue.service.jobs import Report
from segue.service.pool import Pool

_HASHING_SHARE = 0.05
_TWINS_SHARE = 0.01


@dataclass(frozen=True)
class Works:
    """What all calls share."""

    library: Library
    corpus: Corpus
    stock: Stock
    analyser: Analyser
    pool: Pool
    queue: Queue = field(default_factory=Queue)
    turns: weakref.WeakValueDictionary[str, asyncio.Lock] = field(default_factory=weakref.WeakValueDictionary)


class Intake:
    def __init__(self, works: Works, survey: Survey, batch: Batch) -> None:
        self._works, self._survey, self._batch = works, survey, batch
        self._library, self._analyser = works.library, works.analyser
        self._outcome, self._route = survey.outcome, batch.route
        self._claims: dict[NewFile, Claims] = {}

    async def run(self, files: list[NewFile], links: Mapping[Path, Path], spares: set[Path]) -> None:
        """`spares` are proxies that are wanted only if they can stand in for their originals."""
        works = self._works
        # All are probed first: their costs give the time left, and a file without a picture is never read through.
        self._batch.begin("probing", dict.fromkeys(files, 1.0))
        await self._each(files, self._probe)
        pairing = Pairing(self._library.places, works.corpus, works.stock, works.pool, self._claims, links)
        stand_ins = await asyncio.to_thread(pairing.stand_ins)
        self._batch.unfinished -= (unwanted := spares.difference(*stand_ins.values()))
        wanted = [file for file in self._claims if file.path not in unwanted]
        rounds = self._rounds(wanted, stand_ins)
        shares = {file: _TWINS_SHARE if number else 1 for number, some in rounds.items() for file in some}
        self._batch.begin("indexing", {file: self._claims[file].cost * share for file, share in shares.items()})
        for number in sorted(rounds):
            await asyncio.to_thread(pairing.take_stock)
            await self._each(rounds[number], functools.partial(self._take_in, pairing))

    def _rounds(self, files: list[NewFile], stand_ins: dict[Path, set[Path]]) -> dict[int, list[NewFile]]:
        """Each file comes after all that may stand in for it."""
        numbers: dict[Path, int] = {}
        for path, others in stand_ins.items():
            numbers[path] = 1 + max(numbers.get(other, 0) for other in others)
        rounds = defaultdict(list)
        for file in files:
            # Media that is made again is made from the same file as before, so that it keeps its id and its verdicts.
            before = self._library.places.at(file.path, file.stamp)
            rounds[int(bool(before.twin)) if before else numbers.get(file.path, 0)].append(file)
        return rounds

    async def _each(self, files: list[NewFile], step: Step) -> None:
        async def attempt(file: NewFile, report: Report) -> None:
            try:
                await step(file, report)
            except MediaError as error:
                await asyncio.to_thread(self._fail, file, error)
                self._batch.unfinished.discard(file.path)

        await self._works.queue.work_through(
            self._batch, files, await self._analyser.files_at_once(self._route), attempt
        )

    async def _probe(self, file: NewFile, _: Report) -> None:
        claims = await self._analyser.claims(file, self._route)
        may_wait = self._survey.purpose is Purpose.UPKEEP
        if may_wait and await asyncio.to_thread(may_be_arriving, file.path, claims.is_cut_short):
            self._outcome.waiting.add(file.path)
        else:
            self._claims[file] = claims

    async def _take_in(self, pairing: Pairing, file: NewFile, report: Report) -> None:
        await asyncio.to_thread(file.check_unchanged)
        before = self._library.places.at(file.path, file.stamp)
        if before and before.twin and before.media_id in self._works.corpus:
            media_id = before.media_id
        elif (not before or before.twin) and (twin := await pairing.twin_of(file, self._route.lane)):
            await self._keep(file, twin, None)
            media_id = twin.media_id
        elif refusal := self._claims[file].refusal:
            raise MediaError(refusal)
        else:
            media_id = await self._analyse(file, report)
        self._outcome.media_ids[file.path] = media_id
        self._outcome.failures.pop(file.path, None)  # camera raw, which has found its proxy
        self._batch.unfinished.discard(file.path)

    async def _analyse(self, file: NewFile, report: Report) -> str:
        survey, route = self._survey, self._route
        media_id = await self._analyser.identify(file, route, lambda share: report(share * _HASHING_SHARE))
        # Copies of one file, and two calls for one file, take turns, so that it is decoded once.
        async with self._works.turns.setdefault(media_id, asyncio.Lock()):
            with self._library.draft() as draft:
                survey.reconsider(media_id)
                analysed = None
                if not await asyncio.to_thread(survey.is_current, media_id, file.path):
                    lut = offer if isinstance(offer := survey.offer(media_id, file.path), Lut) else None
                    analysis = await self._analyser.analyse(
                        file, media_id, lut, draft, route, report, lambda what: self._batch.report("loading", what, 0)
                    )
                    analysed = Media(media_id, analysis.info), draft
                    (self._outcome.decoded if analysis.was_decoded else self._outcome.taken_up).add(file.path)
                place = Place(str(file.path), media_id, file.stamp, file.fingerprint, self._claims[file].reel)
                await self._keep(file, place, analysed)
        survey.note_lut_fault(media_id, file.path)
        return media_id

    async def _keep(self, file: NewFile, place: Place, analysed: tuple[Media, Path] | None) -> None:
        storing = asyncio.ensure_future(asyncio.to_thread(self._store, file, place, analysed))
        try:
            await asyncio.shield(storing)
        finally:
            await asyncio.wait([storing])  # a finished file is kept even if the call is cancelled now
            if not storing.exception():
                self._analyser.sharing.withdraw_later(storing.result())

    def _store(self, file: NewFile, place: Place, analysed: tuple[Media, Path] | None) -> set[str]:
        """Gives the media that it takes the place of."""
        file.check_unchanged()
        if analysed:
            self._works.stock.add(*analysed)
        self._library.place([place])
        parts, places = self._parts_of(file.path) - {place}, self._library.places
        replaced = {one.media_id for one in parts if parts.issuperset(places.of(one.media_id))}
        self._works.stock.remove(replaced)
        places.remove(parts)
        return replaced

    def _parts_of(self, path: Path) -> set[Place]:
        """What was indexed of it while its copy or render had stalled. Images can arrive in any order."""
        seen_at = self._library.places.seen_at
        try:
            if not (images := Sequence.at(path)):
                return {one for one in seen_at(path) if has_grown(path, one.stamp, one.fingerprint)}
        except OSError:
            return set()
        seen = ((frame, one) for frame in range(len(images)) for one in seen_at(images.image(frame)))
        return {one for frame, one in seen if is_stretch_of(images, frame, one.stamp)}

    def _fail(self, file: NewFile, error: MediaError) -> None:
        listing, is_the_files_fault = self._survey.listing, True
        try:
            file.check_unchanged()
        except MediaError as change:  # that is the cause, whatever the decoder made of it
            error, is_the_files_fault = change, False
        reason = str(error) if listing.is_failure(file.path, error) else ""
        if not is_the_files_fault and self._survey.purpose is Purpose.UPKEEP:
            self._outcome.waiting.add(file.path)
        elif reason:
            self._outcome.failures[file.path] = reason
        is_a_slip = isinstance(error, NotMediaError) and file.path in listing.named
        if is_the_files_fault and not is_a_slip:
            is_raw = file in self._claims and bool(self._claims[file].refusal)
            may_pass = isinstance(error, PassingError)
            namesakes = self._survey.namesakes.get(file.path)
            self._library.failures.add(file.path, file.stamp, reason, is_raw, may_pass, namesakes)
