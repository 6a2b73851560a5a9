"""Status and Stop."""

import asyncio
from collections.abc import Callable

from segue.home import Endpoint
from segue.service.engine import Engine
from segue.service.jobs import NameDevice
from segue.service.pool import Lane
from segue.v1 import segue_pb2 as api


class Process:
    def __init__(self, engine: Engine, endpoint: Endpoint, stop: Callable[[], None]) -> None:
        self._engine, self._endpoint, self._stop = engine, endpoint, stop
        self._device: tuple[str, str] | None = None

    async def status(self, _: api.StatusRequest) -> api.StatusResponse:
        library = self._engine.library
        self._device = self._device or await self._engine.pool.run(NameDevice(), Lane.QUERY)
        located = await asyncio.to_thread(lambda: [library.locate(one.id) for one in library.all_media()])
        locations = [location for location in located if location]
        return api.StatusResponse(
            pid=self._endpoint.pid,
            grpc_address=self._endpoint.grpc_address,
            http_address=self._endpoint.http_address,
            device=self._device[0],
            precision=self._device[1],
            media=len(locations),
            offline=sum(location.is_offline for location in locations),
            home=str(self._engine.home.folder),
            version=self._endpoint.version,
            watched_folder=str(self._engine.home.watched),
        )

    async def stop(self, _: api.StopRequest) -> api.StopResponse:
        self._stop()
        return api.StopResponse()
