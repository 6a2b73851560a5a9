"""Making damaged analysis again, as soon as its file is online, and cells that were erased."""

import asyncio
import contextlib
import logging
from pathlib import Path

from segue.service.engine import Engine
from segue.service.indexing.outcome import Purpose

_RETRY_SECONDS = 60


async def keep_mending(engine: Engine) -> None:
    loop, news, places = asyncio.get_running_loop(), asyncio.Event(), engine.library.places
    engine.stock.on_damage = lambda: loop.call_soon_threadsafe(news.set)

    def online_files() -> list[Path]:
        found = map(places.readable, engine.stock.damaged.copy())
        return [Path(place.path) for place in found if place and not place.twin]

    await engine.indexer.loaded()
    await asyncio.to_thread(engine.corpus.redraw_if_due)
    while True:
        news.clear()
        try:
            if paths := await asyncio.to_thread(online_files):
                await engine.indexer.index(paths, lambda *_: None, Purpose.UPKEEP)
        except Exception:
            logging.exception("Damaged arrays could not be made again.")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(news.wait(), _RETRY_SECONDS)
