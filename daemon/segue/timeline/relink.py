"""Finding a timeline's media in the library by name and timecode, when its path leads nowhere."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from segue.errors import MediaError
from segue.media.info import MediaInfo
from segue.media.names import may_have_picture
from segue.media.sequence import first_image
from segue.timeline.events import Source
from segue.timeline.paths import comparable_parts


class Known(NamedTuple):
    path: str
    media_id: str
    info: MediaInfo


class Relinker:
    def __init__(self, library: Iterable[Known]) -> None:
        self._by_stem: dict[str, list[Known]] = defaultdict(list)
        for known in library:
            self._by_stem[_stem(known.path)].append(known)

    def find(self, source: Source) -> Known:
        names = [name for name in (source.path, *source.names) if name.strip()]
        namesakes = [(name, self._by_stem.get(_stem(name), [])) for name in names]
        for name, files in namesakes:
            if fitting := [known for known in files if source.may_be(known.info)]:
                return _likeliest(name, fitting)
        if other := next((files[0] for _, files in namesakes if files), None):
            advice = "Index its own file"
            if source.origin is None and source.rate != other.info.clock.rate:
                advice = f"It is at {float(other.info.clock.rate):.5g} fps: check the EDL's rate"
            raise MediaError(f"not found: {other.path} has its name, but another timecode or length. {advice}")
        raise MediaError("not found: it is not at its path, and the library has no file of its name. Index its folder")


def _stem(path: str) -> str:
    name = PurePosixPath(first_image(comparable_parts(path)[0].strip()))
    return name.stem if may_have_picture(name) else name.name


def _likeliest(name: str, files: list[Known]) -> Known:
    def shared_parts(known: Known) -> int:
        agreements = map(str.__eq__, comparable_parts(name), comparable_parts(known.path))
        return sum(itertools.takewhile(bool, agreements))

    most = max(map(shared_parts, files))
    best = list({known.media_id: known for known in files if shared_parts(known) == most}.values())
    timings = {(known.info.clock, known.info.frames) for known in best}
    # One name, one timecode and one length in several sizes are an original and its proxies.
    are_proxies = len(timings) == 1 and best[0].info.clock.start_count
    if len(best) > 1 and not (are_proxies and len({known.info.width for known in best}) > 1):
        raise MediaError(f"ambiguous: it could be {best[0].path} or {best[1].path}. Relink it, and export again")
    return max(best, key=lambda known: known.info.width)
