"""The system's word that something in a folder has changed. It may be late, or never come."""

import asyncio
import contextlib
import logging
import threading
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

# Not opening and closing, or Segue's own reads would have the folder scanned again.
_CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]


class Hints(events.FileSystemEventHandler):
    def __init__(self, folder: Path) -> None:
        self._folder, self._loop, self.arrived = folder, asyncio.get_running_loop(), asyncio.Event()
        self._lock = threading.Lock()
        self._observer: BaseObserver | None = None
        self._heard: tuple[int, int] | None = None
        self._is_closed = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if not self.arrived.is_set():
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self.arrived.set)

    def listen(self) -> None:
        """Afresh, if the folder has been away or has been replaced. It walks the tree, so it belongs in a thread."""
        try:
            status = self._folder.stat()
            identity = status.st_dev, status.st_ino
        except OSError:
            identity = None
        with self._lock:
            if identity == self._heard or self._is_closed:
                return
            self._stop()
            self._heard = identity
            if identity:
                self._observer = Observer()
                try:
                    self._observer.schedule(self, str(self._folder), recursive=True, event_filter=_CHANGES)
                    self._observer.start()
                except OSError as error:
                    logging.warning("%s sends no events (%s), so it is only scanned.", self._folder, error)

    def close(self) -> None:
        def stop() -> None:
            with self._lock:
                self._stop()

        self._is_closed = True
        threading.Thread(target=stop, daemon=True).start()

    def _stop(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = None
