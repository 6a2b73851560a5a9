"""Failures that a user can act on. Each message is one line that names the cause and the next step."""


class SegueError(Exception):
    """`status` is the name of the gRPC status code that reports it."""

    status = "FAILED_PRECONDITION"


class WrongCallError(SegueError):
    status = "INVALID_ARGUMENT"


class OutOfRangeError(WrongCallError):
    status = "OUT_OF_RANGE"


class RateError(WrongCallError):
    """An EDL's rate is missing or wrong. How to give it depends on the caller, who adds that."""


class NotFoundError(WrongCallError):
    status = "NOT_FOUND"


class MediaError(SegueError):
    """One file cannot be used. The message leaves the file's name to whoever reports it."""


class PassingError(MediaError):
    """The fault may be the drive's or the machine's and not the file's, so the file is worth another try."""


class NotMediaError(MediaError):
    """The file is in no format that FFmpeg knows."""


class SoundOnlyError(MediaError):
    """The file has sound and no picture."""


class NoDecoderError(MediaError):
    """The file has a picture that FFmpeg cannot decode, as camera raw does. A proxy would do."""


class TimelineError(SegueError):
    """A timeline cannot be read, or has nothing to search from."""


class ModelError(SegueError):
    """A model is not to be had, so no file can be analysed."""


def unreadable(error: OSError) -> PassingError:
    return PassingError(f"unreadable: {(error.strerror or str(error)).lower()}. Check its permissions and its drive")
