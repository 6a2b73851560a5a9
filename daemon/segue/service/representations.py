"""The paper's representations of shots: from the library, or made by workers and kept there."""

import asyncio
import functools
import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segue.analysis.paper.catalogue import Representation, parts_of
from segue.analysis.paper.sampling import centre_frame
from segue.arrays import Array, Floats
from segue.errors import MediaError
from segue.matching.clip import Clip, Point
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress
from segue.service.jobs import Describe, Report
from segue.service.pool import Lane
from segue.service.results import Results, counted

# The most work that cancelling can lose, in seconds of one core, but for a shot that takes longer by itself.
_BATCH_SECONDS = 10
# Each batch of a file that cannot be sought in is decoded from its head.
_MOST_UNSEEKABLE_BATCHES = 8
_LONG_SECONDS = 30
_PIXELS_DECODED_A_SECOND = 250e6
_FRAMES_FROM_A_KEY = 24
_OFFLINE = "offline: this method has yet to see some of its shots. Connect its drive"

_Shot = tuple[str, int]
"""A media id, and the shot's number."""
_Known = dict[Representation, dict[_Shot, Array]]


@dataclass(frozen=True)
class _Batch:
    representation: Representation
    maker: str
    clip: Clip
    shots: list[int]
    seconds: float


async def vectors_at(engine: Engine, encoder: str, points: Sequence[Point], on_progress: OnProgress) -> Floats:
    """An encoder's vector for the shot around each point."""
    describer = Describer(engine, on_progress)
    describer.expect([encoder], points)
    _, rows = await describer.rows(encoder, points)
    for media_id, reason in describer.failures.items():
        location = await asyncio.to_thread(engine.shelf.locate, media_id)
        raise MediaError(f"{location.path if location else 'A clip'}: {reason}.")
    return rows


class Describer:
    """For one call."""

    def __init__(self, engine: Engine, on_progress: OnProgress) -> None:
        self._engine, self._store, self._on_progress = engine, engine.stock.shots, on_progress
        self._expected: tuple[Sequence[str], Sequence[Point]] = (), ()
        self.failures: dict[str, str] = {}
        """By media id, why some of its shots could not be described."""

    def expect(self, names: Sequence[str], points: Sequence[Point]) -> None:
        """All that the call may ask for, so that the whole cost is told before any of the work."""
        self._expected = names, points

    async def rows(self, name: str, points: Sequence[Point]) -> tuple[list[Point], Array]:
        """The points whose shots could be described, and a row for each."""
        shots, known, batches = await asyncio.to_thread(self._recall, name, points)
        if batches:
            await self._work_through(batches, known)
        found = [place for place, shot in enumerate(shots) if all(shot in rows for rows in known.values())]
        columns = [
            np.array([rows[shots[place]] for place in found]).reshape(-1, part.dimensions)
            for part, rows in known.items()
        ]
        return [points[place] for place in found], np.hstack(columns)

    def _recall(self, name: str, points: Sequence[Point]) -> tuple[list[_Shot], _Known, list[_Batch]]:
        """Each point's shot, what the library has of those, and what it lacks."""
        shots = [(point.clip.media.id, int(point.clip.shots_of(np.array(point.frame)))) for point in points]
        clips = {point.clip.media.id: point.clip for point in points}
        known: _Known = {part: {} for part in parts_of(name)}
        wanted, batches = defaultdict(set), list[_Batch]()
        for media_id, shot in shots:
            wanted[media_id].add(shot)
        for part, rows in known.items():
            maker = part.maker(self._engine.home.models)
            for media_id, numbers in wanted.items():
                kept = self._store.rows(media_id, part.name, _recipe(maker, clips[media_id]))
                rows |= {(media_id, shot): kept[shot] for shot in numbers & kept.keys()}
                batches += _batches(part, maker, clips[media_id], sorted(numbers - kept.keys()))
        return shots, known, batches

    @functools.cached_property
    def _notice(self) -> str:
        names, points = self._expected
        batches = [batch for name in names for batch in self._recall(name, points)[2]]
        return _cost_in_words(batches) if sum(batch.seconds for batch in batches) >= _LONG_SECONDS else ""

    async def _work_through(self, batches: list[_Batch], known: _Known) -> None:
        total, notice = sum(batch.seconds for batch in batches), await asyncio.to_thread(lambda: self._notice)
        stage, activity = ("describing", notice) if notice else ("searching", batches[0].representation.title)
        waiting, done = enumerate(batches), np.zeros(len(batches))

        def report(number: int, share: float) -> None:
            done[number] = share * batches[number].seconds
            self._on_progress(stage, activity, min(done.sum() / total, 1))

        async def work() -> None:
            for number, batch in waiting:
                report(number, 0)
                if batch.clip.media.id not in self.failures:
                    await self._describe(batch, known[batch.representation], functools.partial(report, number))
                report(number, 1)

        workers = [asyncio.ensure_future(work()) for _ in range(self._engine.pool.bulk_workers)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()

    async def _describe(self, batch: _Batch, known: dict[_Shot, Array], report: Report) -> None:
        media_id = batch.clip.media.id
        try:
            job = await asyncio.to_thread(self._job, batch)
            rows = await self._engine.pool.run(job, Lane.BULK, report)
            await asyncio.to_thread(self._keep, batch, job, rows)
        except MediaError as error:
            self.failures[media_id] = str(error)
        else:
            known |= {(media_id, shot): row for shot, row in zip(batch.shots, rows, strict=True)}

    def _job(self, batch: _Batch) -> Describe:
        clip, shelf = batch.clip, self._engine.shelf
        shots = tuple(range(*clip.shot_edges[shot : shot + 2].tolist()) for shot in batch.shots)
        if not shelf.locate(clip.media.id) or not (footage := Results(shelf).footage(Point(clip, shots[0][0]))).path:
            raise MediaError(_OFFLINE)
        moments = clip.moments_near(np.array(list(map(centre_frame, shots)))).tolist()
        with shelf.arrays(clip.media.id) as record:
            crops = tuple(record.rows("crops", one, one + 1)[0].tolist() if one >= 0 else [0.0, 0.0] for one in moments)
        return Describe(batch.representation.name, batch.maker, footage, clip.media.info.clock, shots, crops)

    def _keep(self, batch: _Batch, job: Describe, rows: Array) -> None:
        media_id, shelf = batch.clip.media.id, self._engine.shelf
        if not (location := shelf.locate(media_id)) or shelf.file_to_draw(media_id, location) != job.footage.path:
            raise MediaError("changing: it was moved or written to while it was being read. Index it again")
        self._store.add(media_id, job.representation, _recipe(batch.maker, batch.clip), batch.shots, rows)


def _recipe(maker: str, clip: Clip) -> str:
    return f"{maker} {clip.edition}"


def _batches(representation: Representation, maker: str, clip: Clip, shots: list[int]) -> Iterator[_Batch]:
    info, lengths = clip.media.info, np.diff(clip.shot_edges)[shots].tolist()
    costs = []
    for length in lengths:
        sampled = len(representation.sample(length, info.clock))
        decoded = min(length, sampled * _FRAMES_FROM_A_KEY) * bool(representation.pixels)
        costs.append(sampled * representation.seconds + decoded * info.width * info.height / _PIXELS_DECODED_A_SECOND)
    room = _BATCH_SECONDS if info.seekable else max(_BATCH_SECONDS, sum(costs) / _MOST_UNSEEKABLE_BATCHES)
    start, seconds = 0, 0.0
    for stop, cost in enumerate(costs, start=1):
        seconds += cost
        if seconds >= room or stop == len(shots):
            yield _Batch(representation, maker, clip, shots[start:stop], seconds)
            start, seconds = stop, 0.0


def _cost_in_words(batches: list[_Batch]) -> str:
    parts = dict.fromkeys(batch.representation for batch in batches)
    shots = {(batch.clip.media.id, shot) for batch in batches for shot in batch.shots}
    minutes = sum(batch.seconds for batch in batches) / (os.cpu_count() or 1) / 60
    time = counted(math.ceil(minutes), "minute") if minutes < 90 else counted(round(minutes / 60), "hour")
    megabytes = sum(part.weights.megabytes for part in parts if part.weights)
    weights = f" ({megabytes} MB of weights)" * bool(megabytes)
    titles = " and ".join(part.title for part in parts)
    work = f"{titles}{weights} on up to {counted(len(shots), 'shot')}"
    return f"{work}, roughly {time}. Times are without a GPU. Finished shots are kept if you stop."
