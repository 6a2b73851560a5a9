"""How large a timeline may be. Each format is counted before OTIO builds it, which takes a hundred times as long."""

from segue.errors import TimelineError

MOST_CLIPS = 50_000
MOST_NESTS = 32
MOST_MEGABYTES = {".otio": 256, ".edl": 8, ".xml": 256, ".aaf": 64_000}
MOST_EDL_LINES, LONGEST_EDL_LINE = 200_000, 4_000


def check_extent(clips: int, nests: int = 0, subject: str = "") -> None:
    if clips > MOST_CLIPS:
        raise TimelineError(f"{subject}has over {MOST_CLIPS:,} clips. Export it in reels.")
    if nests > MOST_NESTS:
        raise too_deep(subject)


def too_deep(subject: str) -> TimelineError:
    return TimelineError(f"{subject}is nested too deeply: the limit is {MOST_NESTS} nests. Flatten some of it.")
