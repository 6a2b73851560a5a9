"""Media by id: the library's, and the stills that hosts have exported, which are searched from but never offered."""

import asyncio
import dataclasses
import re
import uuid
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from segue.errors import NotFoundError, OutOfRangeError, WrongCallError
from segue.library.arrayfile import ArrayReader
from segue.library.catalogue import Media
from segue.library.places import Location, Places, Presence
from segue.matching.clip import Clip, Point
from segue.matching.corpus import Corpus
from segue.media.info import MediaInfo
from segue.service.indexing.stock import Stock
from segue.sources.references import References

_MOST_STILLS = 40
_STILL_NAME = re.compile(r"still-[0-9a-f]{32}\.png")
_SOURCE = ".source"
_PNG_ENDING = b"IEND\xaeB`\x82"
_EXPORT_SECONDS, _POLL_SECONDS = 5, 0.02


@dataclass(frozen=True)
class _Still:
    clip: Clip
    path: Path
    source: Point | None


class Shelf:
    def __init__(
        self, places: Places, corpus: Corpus, stock: Stock, references: References, stills_folder: Path
    ) -> None:
        self._places, self._corpus, self._stock, self.stills_folder = places, corpus, stock, stills_folder
        self.is_withheld = references.is_withheld
        self._stills: dict[str, _Still] = {}

    def clip(self, media_id: str, path: Path | str = "") -> Clip:
        """With the timecode of the file at `path`, which may be the original or a proxy of the one analysed."""
        if media_id in self._stills:
            return self._stills[media_id].clip
        if media_id not in self._corpus:
            raise NotFoundError("That clip is no longer known to Segue, so search again.")
        clip, twin = self._corpus.clip(media_id), self._places.twin_at(path, media_id)
        return dataclasses.replace(clip, media=Media(media_id, twin.info(clip.media.info))) if twin else clip

    def point(self, media_id: str, frame: int, path: Path | str = "") -> Point:
        clip = self.clip(media_id, path)
        if not 0 <= frame < clip.media.info.frames:
            raise OutOfRangeError(f"The clip has no frames {'before its first' if frame < 0 else 'past its last'}.")
        return Point(clip, frame)

    def arrays(self, media_id: str) -> AbstractContextManager[ArrayReader]:
        still = self._stills.get(media_id)
        return ArrayReader(arrays_of_still(still.path)) if still else self._stock.arrays(media_id)

    def locate(self, media_id: str, preferred: Collection[Path] = ()) -> Location | None:
        if still := self._stills.get(media_id):
            return Location(still.path, Presence.ONLINE)
        return self._places.locate(media_id, preferred)

    def file_to_draw(self, media_id: str, location: Location) -> Path | None:
        if location.presence is Presence.ONLINE and not location.twin:
            return location.path
        return Path(place.path) if (place := self._places.readable(media_id)) else None

    def source_of(self, point: Point) -> Point:
        """The library's frame that a still was made from, if that is known, and otherwise the point itself."""
        still = self._stills.get(point.clip.media.id)
        return still.source if still and still.source else point

    def new_still_name(self) -> str:
        self.stills_folder.mkdir(mode=0o700, exist_ok=True)
        for old in sorted(self.stills_folder.glob("still-*.png"), key=lambda one: one.stat().st_mtime)[:-_MOST_STILLS]:
            self.discard_still(old)
        return f"still-{uuid.uuid4().hex}.png"

    async def exported_still(self, name: str) -> Path | None:
        """Premiere reports success before the file is whole, or with no file, and may double its suffix."""
        if not _STILL_NAME.fullmatch(name):
            raise WrongCallError("Name the still that the last result asked for.")
        for _ in range(round(_EXPORT_SECONDS / _POLL_SECONDS)):
            for path in (self.stills_folder / name, self.stills_folder / f"{name}.png"):
                if await asyncio.to_thread(_is_whole, path):
                    return path
            await asyncio.sleep(_POLL_SECONDS)
        return None

    def known_still(self, digest: str) -> Point | None:
        still = self._stills.get(f"still-{digest[:32]}")
        return Point(still.clip, 0) if still else None

    def add_still(self, digest: str, exported: Path, info: MediaInfo, source: Point | None) -> Point:
        path = _moved(exported, self.stills_folder / f"still-{digest[:32]}.png")
        with ArrayReader(arrays_of_still(path)) as record:
            clip = Clip.read(Media(_still_id(path), info), record)
        self._stills[clip.media.id] = _Still(clip, path, source)
        return Point(clip, 0)

    def keep_still(self, media_id: str) -> None:
        """For good, because a timeline of keepers links to it."""
        if still := self._stills.get(media_id):
            (kept := self.stills_folder / "kept").mkdir(exist_ok=True)
            self._stills[media_id] = dataclasses.replace(still, path=_moved(still.path, kept / still.path.name))
            if still.source:
                (kept / f"{media_id}{_SOURCE}").write_text(still.source.clip.media.id, encoding="ascii")

    def forget_stills(self, media_ids: Collection[str]) -> set[str]:
        """All but the kept ones that are known to show other media. Gives the ids of the kept ones that go."""
        kept = list((self.stills_folder / "kept").glob("still-*"))
        sources = {_still_id(path): path.read_text(encoding="ascii") for path in kept if path.suffix == _SOURCE}
        going = [path for path in kept if not (source := sources.get(_still_id(path))) or source in media_ids]
        for path in [*going, *self.stills_folder.glob("still-*")] if media_ids else ():
            self._stills.pop(_still_id(path), None)
            path.unlink(missing_ok=True)
        return set(map(_still_id, going if media_ids else ()))

    def discard_still(self, path: Path) -> None:
        self._stills.pop(_still_id(path), None)
        path.unlink(missing_ok=True)
        arrays_of_still(path).unlink(missing_ok=True)


def _moved(still: Path, place: Path) -> Path:
    arrays_of_still(still).replace(arrays_of_still(place))
    return still.replace(place)


def arrays_of_still(path: Path) -> Path:
    return path.with_name(f"{_still_id(path)}.npz")


def _still_id(path: Path) -> str:
    return path.name.partition(".")[0]


def _is_whole(png: Path) -> bool:
    try:
        return png.read_bytes().endswith(_PNG_ENDING)
    except OSError:  # absent, or on Windows still held by the host
        return False
