"""The daemon's life, from opening the library to its last call."""

import asyncio
import contextlib
import os
import signal

from segue import __version__
from segue.home import Endpoint, Home
from segue.service import gateway, rpc
from segue.service.access import Access
from segue.service.calls import bind_calls
from segue.service.desk import Desk
from segue.service.engine import Engine
from segue.service.handlers.auditions import Auditions
from segue.service.handlers.backlog import Backlog
from segue.service.handlers.browsing import Browsing
from segue.service.handlers.marks import Marks
from segue.service.handlers.page import Page
from segue.service.handlers.pictures import Pictures
from segue.service.handlers.process import Process
from segue.service.handlers.searches import Searches
from segue.service.layers import Layers
from segue.service.mailbox import Mailbox
from segue.service.pool import Pool
from segue.service.supervisor import Supervisor
from segue.service.watched import WatchedFolder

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
    access, desk = Access(), Desk()
    server, grpc_address = rpc.bind(access, port)
    listener, http_address = gateway.bind()
    endpoint = Endpoint(os.getpid(), grpc_address, http_address, access.token, __version__)
    engine = Engine(home, Pool(supervisor, workers))
    layers = Layers(engine.pool)
    auditions, marks = Auditions(engine, layers, desk), Marks(engine, layers, desk)
    backlog = Backlog(engine.indexer, auditions)
    page = Page(engine, desk, backlog, access, http_address)
    others = Searches(engine), Browsing(engine), Pictures(engine, access), Process(engine, endpoint, stop)
    calls = bind_calls([auditions, marks, backlog, page, *others])
    front = gateway.Gateway(listener, access, calls)
    await rpc.start(server, calls)
    await front.start()
    watched = WatchedFolder(home.watched, marks, Mailbox(home.watched, auditions, page, engine.pool))
    watching = asyncio.ensure_future(watched.run())
    home.publish(endpoint)
    try:
        # If its folder is deleted, nobody can reach this daemon to stop it, and the next command starts another.
        while not stopping.is_set() and home.endpoint() == endpoint:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _HOME_CHECK_SECONDS)
    finally:
        if home.endpoint() == endpoint:
            home.endpoint_file.unlink()
        watching.cancel()
        await asyncio.gather(server.stop(_GRACE_SECONDS), front.stop())
        engine.indexer.close()
        await engine.analyser.close()
