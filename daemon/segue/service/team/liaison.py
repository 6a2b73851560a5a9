"""The worker that holds Dask's client, and turns the daemon's orders into Dask tasks."""

import asyncio
import contextlib
import logging
import os
import re
import time
import uuid
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from segue.errors import MediaError, PassingError, SegueError, WrongCallError, unreadable
from segue.service import faults, jobs
from segue.service.team import farmhand
from segue.service.team.farm import FarmOut, Muster
from segue.service.team.likeness import Likeness
from segue.service.team.uptake import recipes_for
from segue.service.team.vetting import UnsoundError, vet

if TYPE_CHECKING:
    from distributed import Client

_GPU = "GPU"
_RETRIES = 2
_CHECK_SECONDS = 2
_DESERTED_SECONDS = 120

_Listener = Callable[[dict[str, Any]], None]


def liaise(connection: Connection, address: str) -> None:
    asyncio.run(_Liaison(connection, address).serve())


class _Liaison:
    def __init__(self, connection: Connection, address: str) -> None:
        self._connection, self._address = connection, address
        self._topic = f"segue-{uuid.uuid4().hex}"
        self._listeners: dict[str, _Listener] = {}
        self._suspects_turn = asyncio.Lock()
        self._resources: dict[str, int] = {}

    async def serve(self) -> None:
        self._client = asyncio.ensure_future(self._connect())
        orders: dict[int, asyncio.Future[None]] = {}
        watching = asyncio.ensure_future(self._answer(0, self._watch()))
        with contextlib.suppress(EOFError):
            while True:
                number, order = await asyncio.to_thread(self._connection.recv)
                if order is None:
                    orders.pop(number).cancel()
                else:
                    orders[number] = asyncio.ensure_future(self._answer(number, self._carry_out(number, order)))
        watching.cancel()

    async def _answer(self, number: int, work: Any) -> None:
        try:
            self._connection.send((number, "result", await work))
        except MediaError as error:
            self._connection.send((number, "error", error))
        except SegueError as error:
            self._connection.send((number, "fault", error))
        except Exception as error:
            logging.exception("The cluster at %s failed", self._address)
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            complaint = f"The cluster at {self._address} failed ({cause}). Finished files are kept. See its logs."
            self._connection.send((number, "fault", SegueError(complaint)))

    async def _connect(self) -> "Client":
        try:
            from distributed import Client
        except ImportError:
            raise SegueError("A cluster needs Dask. Install Segue with its `cluster` extra, and try again.") from None
        try:
            client = await Client(self._address, asynchronous=True, set_as_default=False)
        except ValueError as error:
            raise WrongCallError(f"{self._address!r} is no Dask address ({error}). Give tcp://HOST:PORT.") from None
        except (OSError, TypeError, RuntimeError) as error:  # the last two are how Dask objects to TLS settings
            cause = str(error).partition("\n")[0].partition("  ")[0]
            raise SegueError(
                f"No Dask scheduler can be reached at {self._address} ({cause}). "
                "Check the address, that `dask scheduler` runs there, and Dask's TLS settings."
            ) from None
        client.subscribe_topic(self._topic, self._hear)
        return client

    async def _workers(self) -> dict[str, Any]:
        client = await asyncio.shield(self._client)
        if client.status != "running" or not client.scheduler:
            raise self._gone()
        return (await client.scheduler.identity(n_workers=-1))["workers"]

    async def _watch(self) -> None:
        """Dask itself would wait for ever for workers to come back."""
        staffed = time.monotonic()
        while time.monotonic() - staffed < _DESERTED_SECONDS:
            if any(_places(worker, self._resources) for worker in (await self._workers()).values()):
                staffed = time.monotonic()
            await asyncio.sleep(_CHECK_SECONDS)
        raise SegueError(f"The cluster at {self._address} has lost its workers. Finished files are kept.")

    async def _carry_out(self, number: int, order: Muster | FarmOut[Any]) -> object:
        if isinstance(order, Muster):
            return await self._muster()
        job = order.job
        try:
            likeness = await asyncio.to_thread(Likeness.of, job.path, order.stamp)
        except OSError as error:
            raise unreadable(error) from error
        consignment = farmhand.Consignment(str(job.path), likeness, farmhand.edition(), self._topic)
        if isinstance(job, jobs.Identify):
            media_id = await self._submit(number, {}, farmhand.identify, consignment)
            if not re.fullmatch("[0-9a-f]{64}", media_id):
                raise SegueError(f"The cluster at {self._address} gave a malformed id. Check what is installed there.")
            return media_id
        # Finishing files comes before starting on more, so that an interruption costs little.
        options = {"resources": self._resources, "priority": 1}
        content = await self._submit(number, options, farmhand.analyse, consignment, job.media_id, job.lut, job.people)
        try:
            # The daemon has made the draft, and may have deleted it again on cancelling.
            with job.arrays.open("r+b") as file:
                file.truncate()
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            recipes = recipes_for(job.lut, job.people)
            return (await asyncio.to_thread(vet, job.arrays, job.media_id, recipes, lambda _: None)).info
        except OSError as error:
            raise faults.unwritable(job.arrays, error) from error
        except UnsoundError as error:
            raise PassingError(f"failed: the cluster's analysis was refused, because {error}. Try again") from None

    async def _muster(self) -> int:
        if not (workers := await self._workers()):
            raise SegueError(f"The cluster at {self._address} has no workers. Start some with `dask worker`.")
        editions = await self._client.result().run(farmhand.edition, on_error="return")
        for worker, edition in editions.items():
            if not isinstance(edition, OSError):  # it has just died, which Dask will see to
                farmhand.check_edition(worker, edition, farmhand.edition())
        self._resources = {_GPU: 1} if any(_places(worker, {_GPU: 1}) for worker in workers.values()) else {}
        return sum(_places(worker, self._resources) for worker in workers.values())

    async def _submit(self, number: int, options: dict[str, Any], task: Callable[..., Any], *arguments: object) -> Any:
        from distributed import KilledWorker

        client, starts = await asyncio.shield(self._client), 0

        def hear(news: dict[str, Any]) -> None:
            nonlocal starts
            starts += news["is_start"]
            self._connection.send((number, "progress", news["share"]))

        # Dask blames a worker's death on the tasks that were only waiting there too. Those go again, one at a time.
        for turn in (contextlib.nullcontext(), self._suspects_turn):
            async with turn:
                key = f"segue-{task.__name__}-{uuid.uuid4().hex}"
                with contextlib.suppress(KilledWorker):
                    future = client.submit(task, *arguments, key=key, retries=_RETRIES, **options)
                    return await self._outcome(future, key, hear)
            if starts > 1:
                break
        raise faults.crashed()

    async def _outcome(self, future: Any, key: str, hear: _Listener) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        self._listeners[key] = hear
        try:
            outcome = await future
        except FutureCancelledError:
            raise self._gone() from None
        except (KilledWorker, SegueError):
            raise
        except Exception as error:
            raise faults.unforeseen(error, "The Dask worker's log") from None
        finally:
            del self._listeners[key]
            future.release()
        if isinstance(outcome, SegueError):
            raise outcome
        return outcome

    def _hear(self, event: tuple[float, dict[str, Any]]) -> None:
        if listener := self._listeners.get(event[1]["key"]):
            listener(event[1])

    def _gone(self) -> SegueError:
        return SegueError(f"The scheduler at {self._address} has gone. Finished files are kept, so try again.")


def _places(worker: dict[str, Any], resources: dict[str, int]) -> int:
    return int(min([worker["nthreads"], *(worker["resources"].get(name, 0) for name in resources)]))
