"""Where media has been seen. It is all held in memory too, so that a scan asks the database nothing."""

import dataclasses
import json
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from segue.library.mounts import Mounts
from segue.library.paths import is_away, within
from segue.library.tables import Tables
from segue.media.identity import Stamp
from segue.media.info import MediaInfo
from segue.media.sequence import first_image, lowest_numbered


@dataclass(frozen=True)
class Twin:
    """The original or a proxy of the file that was analysed. It has the same frames, and perhaps other timecode."""

    is_original: bool
    can_decode: bool
    start_count: int
    drop_frame: bool

    def info(self, analysed: MediaInfo) -> MediaInfo:
        clock = dataclasses.replace(analysed.clock, start_count=self.start_count, drop_frame=self.drop_frame)
        return dataclasses.replace(analysed, clock=clock)


@dataclass(frozen=True, slots=True)
class Place:
    path: str
    media_id: str
    stamp: Stamp
    fingerprint: str
    reel: str = ""
    twin: Twin | None = None


class Presence(IntEnum):
    ONLINE = 0
    CHANGED = 1
    """The file has been written to since, so nothing says what it holds."""
    OFFLINE = 2


@dataclass(frozen=True)
class Location:
    path: Path
    presence: Presence
    twin: Twin | None = None

    @property
    def is_offline(self) -> bool:
        return self.presence is not Presence.ONLINE


class Places:
    """Only `locate`, `original`, `readable`, `holds`, `spellings` and `is_offline` look at the disk."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self.mounts = tables, Mounts()
        self._by_path: dict[str, dict[str, Place]] = {}
        self._by_media: dict[str, dict[str, Place]] = {}
        self._by_fingerprint: dict[str, Place] = {}
        self._load()

    def add(self, places: Collection[Place]) -> None:
        rows = [
            (one.path, one.media_id, one.stamp.size, one.stamp.modified_ns, one.fingerprint, one.reel, _text(one.twin))
            for one in places
        ]
        with self._tables.lock:
            with self._tables.transaction() as database:
                database.executemany("REPLACE INTO locations VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            for place in places:
                self._hold(place)

    def remove(self, places: Collection[Place]) -> None:
        with self._tables.lock:
            with self._tables.transaction() as database:
                rows = [(one.path, one.media_id) for one in places]
                database.executemany("DELETE FROM locations WHERE path = ? AND media_id = ?", rows)
            for place in places:
                for table, key, inner in self._entries(place):
                    table.get(key, {}).pop(inner, None)
                    if not table.get(key):
                        table.pop(key, None)
                self._by_fingerprint.pop(place.fingerprint, None)
            for media_id in {place.media_id for place in places}:
                self._by_fingerprint.update((one.fingerprint, one) for one in self.of(media_id))

    def all(self) -> list[Place]:
        with self._tables.lock:
            return [place for some in self._by_path.values() for place in some.values()]

    def of(self, media_id: str) -> list[Place]:
        """Oldest first, like `seen_at`."""
        with self._tables.lock:
            return list(self._by_media.get(media_id, {}).values())

    def seen_at(self, path: Path | str) -> list[Place]:
        with self._tables.lock:
            return list(self._by_path.get(str(path), {}).values())

    def at(self, path: Path | str, stamp: Stamp) -> Place | None:
        return next((place for place in reversed(self.seen_at(path)) if place.stamp == stamp), None)

    def with_fingerprint(self, fingerprint: str) -> Place | None:
        return self._by_fingerprint.get(fingerprint)

    def latest(self) -> dict[str, Place]:
        """What each path held last."""
        return {place.path: place for place in self.all()}

    def twin_at(self, path: Path | str, media_id: str) -> Twin | None:
        return next((place.twin for place in self.seen_at(path) if place.media_id == media_id), None)

    def holds(self, place: Place) -> bool:
        return self._presence(place) is Presence.ONLINE

    def spellings(self, named: Path) -> list[Path]:
        """As it is and with links resolved. A sequence's range or pattern gives its first image, online or not."""

        def files_in(folder: Path) -> list[Path]:
            return [one for one in map(Path, filter(within([folder]), self.latest())) if within([one.parent])(folder)]

        paths = (Path(first_image(one)) for one in (str(named), os.path.realpath(named)))
        return [lowest_numbered(one, files_in) or one for one in paths]

    def is_offline(self, folder: Path) -> bool:
        """An empty folder is, if it has held media, since it may be a drive's mount point."""
        if not self.mounts.answers(f"{folder}{os.sep}"):
            return True
        return is_away(folder) and (not os.path.lexists(folder) or any(map(within([folder]), self.latest())))

    def locate(self, media_id: str, preferred: Collection[Path] = ()) -> Location | None:
        """The best place: one that is preferred, or else an original. None if each holds other media now."""
        return self._best(self.of(media_id), preferred)

    def original(self, media_id: str, preferred: Collection[Path] = ()) -> Location | None:
        """The best place that is no proxy, even if it is offline. Only if it has been written over does a proxy do."""
        places = self.of(media_id)
        highest = min(map(_standing, places), default=0)
        location = self._best([one for one in places if _standing(one) == highest], preferred)
        return location if location and location.presence is not Presence.CHANGED else self._best(places, preferred)

    def readable(self, media_id: str) -> Place | None:
        """A file to decode it from. The one that was analysed comes first, since its grade and bars are known."""
        places = (one for one in reversed(self.of(media_id)) if one.twin is None or one.twin.can_decode)
        return next(filter(self.holds, sorted(places, key=lambda one: one.twin is not None)), None)

    def _best(self, places: list[Place], preferred: Collection[Path]) -> Location | None:
        ranks = {str(path): rank for rank, path in enumerate(preferred)}
        places = places[::-1]
        places.sort(key=lambda one: (one.path not in ranks, _standing(one), ranks.get(one.path, 0)))
        found = []
        for place in places:
            if (presence := self._presence(place)) is not None:
                found.append(Location(Path(place.path), presence, place.twin))
            if presence is Presence.ONLINE:
                break
        return min(found, key=lambda location: location.presence, default=None)

    def _presence(self, place: Place) -> Presence | None:
        if not self.mounts.answers(place.path):
            return Presence.OFFLINE
        try:
            holder = self.at(place.path, Stamp.of(Path(place.path)))
        except OSError:
            # With its folder still here, what was written over is not on a card that has been taken out.
            was_replaced = self.seen_at(place.path)[-1:] != [place]
            return None if was_replaced and not is_away(Path(place.path).parent) else Presence.OFFLINE
        if holder is None:
            return Presence.CHANGED
        return Presence.ONLINE if holder.media_id == place.media_id else None

    def _load(self) -> None:
        rows = self._tables.query("SELECT * FROM locations ORDER BY rowid")
        for path, media_id, size, modified_ns, fingerprint, reel, text in rows:
            twin = Twin(**json.loads(text)) if text else None
            self._hold(Place(path, media_id, Stamp(size, modified_ns), fingerprint, reel, twin))

    def _hold(self, place: Place) -> None:
        for table, key, inner in self._entries(place):
            earlier = table.setdefault(key, {}).pop(inner, None)
            table[key][inner] = place
        if earlier and self._by_fingerprint.get(earlier.fingerprint) is earlier:
            del self._by_fingerprint[earlier.fingerprint]
        self._by_fingerprint[place.fingerprint] = place

    def _entries(self, place: Place) -> Sequence[tuple[dict[str, dict[str, Place]], str, str]]:
        return (self._by_path, place.path, place.media_id), (self._by_media, place.media_id, place.path)


def _standing(place: Place) -> int:
    return 0 if place.twin is None else -1 if place.twin.is_original else 1


def _text(twin: Twin | None) -> str | None:
    return json.dumps(dataclasses.asdict(twin)) if twin else None
