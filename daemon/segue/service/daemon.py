"""The daemon's life, from its first call to its last."""

import asyncio
import contextlib
import os
import signal

from segue import __version__
from segue.home import Endpoint, Home
from segue.service import gateway, rpc
from segue.service.access import Access
from segue.service.calls import bind_calls
from segue.service.pool import Pool
from segue.service.suite import open_suite
from segue.service.supervisor import Supervisor
from segue.service.switchboard import Switchboard
from segue.service.titles import Titles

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
    access, titles, pool = Access(), Titles(home), Pool(supervisor, workers)
    server, grpc_address = rpc.bind(access, port)
    listener, http_address = gateway.bind()
    endpoint = Endpoint(os.getpid(), grpc_address, http_address, access.token, __version__)
    board = Switchboard(titles, lambda chosen: open_suite(chosen, pool, access, endpoint, titles.listed), stop)
    calls = bind_calls([board])
    front = gateway.Gateway(listener, access, calls)
    await rpc.start(server, calls)
    await front.start()
    await board.look()
    looking = asyncio.ensure_future(board.keep_looking())
    home.publish(endpoint)
    try:
        # If its folder is deleted, nobody can reach this daemon to stop it, and the next command starts another.
        while not stopping.is_set() and home.endpoint() == endpoint:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _HOME_CHECK_SECONDS)
    finally:
        if home.endpoint() == endpoint:
            home.endpoint_file.unlink()
        looking.cancel()
        await asyncio.gather(server.stop(_GRACE_SECONDS), front.stop())
        await board.close()
