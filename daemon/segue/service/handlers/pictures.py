"""Sign and Draw."""

import asyncio
import dataclasses
from fractions import Fraction

from segue.analysis.geometry import AS_SHOT, MOST_ZOOM, Reframing
from segue.errors import OutOfRangeError, WrongCallError
from segue.matching.clip import Point, Side
from segue.service.access import Access
from segue.service.engine import Engine
from segue.service.jobs import DrawFrames, DrawPreview, Job, Run
from segue.service.pool import PICTURE_WORKERS, Lane
from segue.service.results import Results
from segue.service.runs import played, preview_rate
from segue.timeline.cuts import SECONDS_EACH_SIDE
from segue.v1 import segue_pb2 as api

_REMEMBERED = 48
_FASTEST = 100
_STRIP_FRAMES, _STRIP_RATE, _STRIP_HEIGHT = 8, Fraction(8), 126


class Pictures:
    def __init__(self, engine: Engine, access: Access) -> None:
        self._engine, self._access = engine, access
        self._drawn: dict[Job[bytes], asyncio.Task[bytes]] = {}
        self._places = asyncio.Semaphore(PICTURE_WORKERS)

    def clear(self) -> None:
        self._drawn.clear()

    async def sign(self, request: api.SignRequest) -> api.SignResponse:
        return api.SignResponse(keys={media_id: self._access.media_key(media_id) for media_id in request.media_ids})

    async def draw(self, request: api.DrawRequest) -> api.DrawResponse:
        await self._engine.indexer.loaded()
        a = self._point(request.a)
        position = await asyncio.to_thread(Results(self._engine.shelf).position, a)
        response = api.DrawResponse(content_type="image/jpeg", timecode=position.timecode)
        if request.picture == "thumbnail":
            response.content = (await asyncio.to_thread(Results(self._engine.shelf).footage, a)).thumbnail
        if not response.content:  # black and bars have no moments
            job = await asyncio.to_thread(self._job, request, a)
            response.content = await self.drawing(job)
            if isinstance(job, DrawPreview):
                response.content_type, response.frame_seconds = "video/mp4", float(1 / job.rate)
                response.cut_seconds = float(len(job.runs[0].frames) / job.rate)
        return response

    def _point(self, position: api.Position) -> Point:
        asked = position.reframing
        reframing = Reframing(asked.zoom or 1, asked.across, asked.down, asked.flopped)
        if not (1 <= reframing.zoom <= MOST_ZOOM and abs(reframing.across) <= 1 and abs(reframing.down) <= 1):
            raise OutOfRangeError(f"A zoom runs from 1 to {MOST_ZOOM}, and a shift from -1 to 1.")
        return dataclasses.replace(self._engine.shelf.point(position.media_id, position.frame), reframing=reframing)

    def _job(self, request: api.DrawRequest, a: Point) -> Job[bytes]:
        results = Results(self._engine.shelf)
        if request.picture in ("frame", "thumbnail"):
            reframing = a.reframing if request.picture == "frame" else AS_SHOT
            return DrawFrames((Run(results.footage(a), (a.frame,), reframing),))
        if request.picture not in ("preview", "strip"):
            raise WrongCallError("A picture is a thumbnail, a frame, a preview or a strip.")
        speed = request.speed if request.HasField("speed") else 1
        if not abs(speed) <= _FASTEST:
            raise OutOfRangeError(f"A speed runs from -{_FASTEST} to {_FASTEST}.")
        b = self._point(request.b)
        rate = _STRIP_RATE if request.picture == "strip" else preview_rate((a, b))
        count = _STRIP_FRAMES if request.picture == "strip" else round(SECONDS_EACH_SIDE * rate)
        speeds = (1, speed) if request.into else (speed, 1)
        before = played(a, Side.OUTGOING, a.clip.shot_around(a.frame), rate, count, speeds[0])
        after = played(b, Side.INCOMING, b.clip.shot_around(b.frame), rate, count, speeds[1])
        if request.picture == "strip":
            before, after = before[:1] * (count - len(before)) + before, after + after[-1:] * (count - len(after))
        runs = tuple(
            Run(results.footage(point), frames, point.reframing, has_sound=pace == 1)
            for point, frames, pace in zip((a, b), (before, after), speeds, strict=True)
        )
        return DrawFrames(runs, _STRIP_HEIGHT) if request.picture == "strip" else DrawPreview(runs, rate)

    async def drawing(self, job: Job[bytes]) -> bytes:
        """One that has started is finished whoever leaves, because cancelling a job ends its worker."""
        if job not in self._drawn:
            await self._places.acquire()
            task = self._drawn[job] = asyncio.create_task(self._engine.pool.run(job, Lane.PICTURE))
            task.add_done_callback(lambda _: self._finished(job, task))
        task = self._drawn[job] = self._drawn.pop(job)
        for old in list(self._drawn)[:-_REMEMBERED]:
            del self._drawn[old]
        return await asyncio.shield(task)

    def _finished(self, job: Job[bytes], task: asyncio.Task[bytes]) -> None:
        self._places.release()
        if task.cancelled() or task.exception():
            self._drawn.pop(job, None)
