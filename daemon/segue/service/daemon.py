"""The daemon's life, from opening the library to its last call."""

import asyncio
import contextlib
import os
import secrets
import signal

from segue import __version__
from segue.home import Endpoint, Home
from segue.library.catalogue import Library
from segue.service import rpc
from segue.service.handlers import Handlers
from segue.service.pool import Pool
from segue.service.supervisor import Supervisor

_GRACE_SECONDS = 0.5
_HOME_CHECK_SECONDS = 2


async def serve(home: Home, port: int, supervisor: Supervisor, workers: int) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def stop(*_: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(stopping.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    # Without its supervisor the daemon can start no worker. The next command starts a whole new one.
    supervisor.when_ended(stop)
    token = secrets.token_urlsafe(32)
    server, address = rpc.bind(token, port)
    handlers = Handlers(home, Library(home.library), Pool(supervisor, workers), address, stop)
    await rpc.start(server, handlers)
    endpoint = Endpoint(os.getpid(), address, token, __version__)
    home.publish(endpoint)
    try:
        # If its folder is deleted, nobody can reach this daemon to stop it, and the next command starts another.
        while not stopping.is_set() and home.endpoint() == endpoint:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _HOME_CHECK_SECONDS)
    finally:
        if home.endpoint() == endpoint:
            home.endpoint_file.unlink()
        await server.stop(_GRACE_SECONDS)
        handlers.close()
