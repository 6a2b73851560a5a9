"""How often watched bins are looked at, and how long a new file is waited for."""

import contextlib
import itertools
import math
import os
import time
from pathlib import Path

from segue.errors import SegueError
from segue.media.sequence import Sequence

_VARIABLE = "SEGUE_SCAN_SECONDS"
_SCAN_SECONDS, _SETTLING_SECONDS = 60, 3
_STALLED_COPY_SECONDS = 600
_PAUSES_WAITED = 3


def scan_seconds() -> float:
    with contextlib.suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(_VARIABLE) or _SCAN_SECONDS)) < math.inf:
            return seconds
    raise SegueError(f"{_VARIABLE} must be a number of seconds, such as 60. Correct it, and run `segue stop`.")


def settling_seconds() -> float:
    """How long a new file must stay as it is to be taken for whole."""
    return min(_SETTLING_SECONDS, scan_seconds())


def may_be_arriving(path: Path, is_cut_short: bool) -> bool:
    """A render can take minutes over each image, so a sequence is waited for by the longest pause that it has had."""
    try:
        statuses = images.statuses if (images := Sequence.at(path)) else [path.stat()]
    except OSError:
        return True
    # A copy can be given its original's modification time, but not its change time.
    times = sorted(status.st_ctime for status in statuses)
    pause = math.inf if is_cut_short else max((b - a for a, b in itertools.pairwise(times)), default=0)
    return abs(time.time() - times[-1]) < min(_PAUSES_WAITED * pause, _STALLED_COPY_SECONDS)
