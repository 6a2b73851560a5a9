"""How often watched bins are looked at."""

import contextlib
import math
import os

from segue.errors import SegueError

_VARIABLE = "SEGUE_SCAN_SECONDS"
_SCAN_SECONDS, _SETTLING_SECONDS = 60, 3


def scan_seconds() -> float:
    with contextlib.suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(_VARIABLE) or _SCAN_SECONDS)) < math.inf:
            return seconds
    raise SegueError(f"{_VARIABLE} must be a number of seconds, such as 60. Correct it, and run `segue stop`.")


def settling_seconds() -> float:
    """How long a new file must stay as it is to be taken for whole."""
    return min(_SETTLING_SECONDS, scan_seconds())
