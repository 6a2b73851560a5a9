"""How a job fails, in the same words whether it ran here or on a farm."""

from pathlib import Path

from segue.errors import MediaError, PassingError, SegueError


def unwritable(draft: Path, error: OSError) -> SegueError:
    return SegueError(f"The library cannot be written to ({error.strerror}). Free some space beside {draft.parent}.")


def unconvertible(reason: str | None) -> MediaError:
    return MediaError(f"unsupported: its picture cannot be converted ({reason}). Index a proxy")


def unforeseen(error: BaseException, log: str) -> MediaError:
    return PassingError(f"failed: {type(error).__name__}: {str(error).partition(chr(10))[0]}. {log} has the details")


def crashed() -> MediaError:
    return PassingError("crashed: it ended the process that was reading it. Try again, or index a proxy")


def stalled(seconds: float) -> MediaError:
    return PassingError(f"stalled: nothing could be read for {seconds:g} seconds. Check its drive")
