"""A long search in a thread, with progress."""

import asyncio
import threading
from collections.abc import Callable

from segue.service.indexing.outcome import OnProgress
from segue.service.jobs import Report, Result


async def in_thread(search: Callable[[Report], Result], activity: str, on_progress: OnProgress) -> Result:
    """If the call is cancelled, the search ends at its next report."""
    loop, abandoned = asyncio.get_running_loop(), threading.Event()

    def report(share: float) -> None:
        if abandoned.is_set():
            raise asyncio.CancelledError
        loop.call_soon_threadsafe(on_progress, "searching", activity, share)

    try:
        return await asyncio.to_thread(search, report)
    finally:
        abandoned.set()
