"""Keeping the daemon's log small, however long it runs."""

import contextlib
import os
import threading
import time
from pathlib import Path

from segue.home import Home

LARGEST_LOG_BYTES = 4 << 20
_CHECK_SECONDS = 2
_STANDARD_ERROR = 2


def keep_bounded(home: Home) -> None:
    """Workers, FFmpeg and gRPC all write to the one open file, so it is emptied in place and not swapped."""

    def watch() -> None:
        while True:
            with contextlib.suppress(OSError):
                _trim(home.log)
            time.sleep(_CHECK_SECONDS)

    threading.Thread(target=watch, daemon=True).start()


def clear(home: Home) -> None:
    """They hold files' names."""
    _previous(home.log).unlink(missing_ok=True)
    if _is_in_use(home.log):
        _empty()
    else:
        home.log.unlink(missing_ok=True)


def _trim(log: Path) -> None:
    if _is_in_use(log) and log.stat().st_size > LARGEST_LOG_BYTES:
        with log.open("rb") as file:
            file.seek(-LARGEST_LOG_BYTES, os.SEEK_END)
            latest = file.read(LARGEST_LOG_BYTES)
        _empty()
        _previous(log).write_bytes(latest)


def _previous(log: Path) -> Path:
    return log.with_suffix(".previous.log")


def _is_in_use(log: Path) -> bool:
    return log.exists() and os.path.samestat(os.fstat(_STANDARD_ERROR), log.stat())


def _empty() -> None:
    os.ftruncate(_STANDARD_ERROR, 0)
    os.lseek(_STANDARD_ERROR, 0, os.SEEK_SET)
