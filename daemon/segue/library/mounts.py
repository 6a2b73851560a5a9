"""Whether a path's drive answers. A share that has dropped can hang whoever touches it, instead of failing."""

import contextlib
import os
import shutil
import threading
import time
from pathlib import PurePath

import psutil

_PATIENCE_SECONDS = 2.0
_TRUSTED_SECONDS = 1.0


class Mounts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listed_at = -_TRUSTED_SECONDS
        self._points: list[str] = []
        self._probes: dict[str, tuple[threading.Thread, float]] = {}

    def answers(self, path: str) -> bool:
        """A drive that hangs costs one wait and one thread, however often it is asked about."""
        with self._lock:
            now = time.monotonic()
            point = self._point_of(path, now)
            probe, started = self._probes.get(point, (None, now))
            if probe is None or (not probe.is_alive() and now - started >= _TRUSTED_SECONDS):
                probe, started = self._probes[point] = threading.Thread(target=_ask, args=[point], daemon=True), now
                probe.start()
        probe.join(started + _PATIENCE_SECONDS - now)
        return not probe.is_alive()

    def _point_of(self, path: str, now: float) -> str:
        if now - self._listed_at >= _TRUSTED_SECONDS:
            points = {one.mountpoint.rstrip(os.sep) + os.sep for one in psutil.disk_partitions(all=True)}
            self._points, self._listed_at = sorted(points, key=len, reverse=True), now
        # Windows lists no mount for \\server\share.
        return next(filter(path.startswith, self._points), None) or PurePath(path).anchor


def _ask(point: str) -> None:
    """Free space, unlike a file's status, is not answered from a cache. An error is an answer too."""
    with contextlib.suppress(OSError):
        shutil.disk_usage(point)
