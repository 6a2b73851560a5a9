"""Status."""

import asyncio
import contextlib
import shutil
from pathlib import Path

from segue.home import Endpoint
from segue.library.bins import Mode
from segue.library.database import damage_notice
from segue.media.identity import Stamp
from segue.service.engine import Engine
from segue.service.indexing.outcome import Outcome
from segue.service.jobs import NameDevice
from segue.service.pool import Lane
from segue.service.results import failures, printable, work_under_way
from segue.service.watcher import Watcher
from segue.v1 import segue_pb2 as api

_FAILURES_SHOWN = 100
_DAMAGED = "damaged: its analysis cannot be read. It is made again by itself while the file is online"


class Status:
    def __init__(self, engine: Engine, watcher: Watcher, endpoint: Endpoint) -> None:
        self._engine, self._watcher, self._endpoint = engine, watcher, endpoint
        self._device: tuple[str, str] | None = None

    async def status(self, _: api.StatusRequest) -> api.StatusResponse:
        engine, home, queue = self._engine, self._engine.home, self._engine.indexer.queue
        self._device = self._device or await engine.pool.run(NameDevice(), Lane.QUERY)
        sharing = engine.analyser.sharing
        scanned = {path: reason for some in self._watcher.failures.values() for path, reason in some.items()}
        response = api.StatusResponse(
            pid=self._endpoint.pid,
            grpc_address=self._endpoint.grpc_address,
            http_address=self._endpoint.http_address,
            device=self._device[0],
            precision=self._device[1],
            home=str(home.folder),
            library=str(home.library),
            version=self._endpoint.version,
            watched_folder=str(home.watched),
            queued=len(queue.waiting()),
            work=work_under_way(engine.indexer),
            seconds_left=round(queue.seconds_left()),
            shared_folder=str(sharing.share.folder) if sharing.share else "",
            taste=engine.tutor.describe(),
            warnings=filter(None, [printable(sharing.fault), damage_notice(home.library)]),
        )
        response.MergeFrom(await asyncio.to_thread(self._on_disk, Outcome(failures=scanned | self._watcher.problems)))
        return response

    def _on_disk(self, faults: Outcome) -> api.StatusResponse:
        home, library, response = self._engine.home, self._engine.library, api.StatusResponse()
        for media in library.all_media():
            if location := library.places.locate(media.id):
                response.media += 1
                response.offline += location.is_offline
                if media.id in self._engine.stock.damaged:
                    faults.failures[location.path] = _DAMAGED
                elif media.info.defect:
                    faults.failures[location.path], faults.media_ids[location.path] = media.info.defect, media.id
        for name, failure in library.failures.all().items():
            with contextlib.suppress(OSError):
                if failure.reason and library.places.mounts.answers(name) and Stamp.of(Path(name)) == failure.stamp:
                    faults.failures[Path(name)] = failure.reason
        for folder, settings in library.bins.all().items():
            if settings.mode is Mode.PAUSED:
                response.warnings.append(f"The bin {folder} is paused. `segue bins resume` carries on with it.")
            elif settings.mode is Mode.WATCHED and library.places.is_offline(folder):
                response.warnings.append(
                    f"The bin {folder} is offline. Connect its drive, or watch it where it is now."
                )
        response.references = len(self._engine.references.listed())
        response.failures = len(faults.failures)
        response.failed.extend(failures(faults)[:_FAILURES_SHOWN])
        response.disk_bytes = _bytes_in(home.library) + _bytes_in(home.stills)
        response.free_bytes = shutil.disk_usage(home.library).free
        return response


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with contextlib.suppress(OSError):  # a draft that has been moved into place
            total += path.stat().st_size * path.is_file()
    return total
