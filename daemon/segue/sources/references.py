"""The videos that have been conformed. Indexing cannot make them again, so they are not in the catalogue."""

import dataclasses
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segue.analysis.geometry import Region
from segue.library.catalogue import Library
from segue.library.database import open_database, refuse_newer, scrub
from segue.library.label import Label
from segue.library.places import Places
from segue.library.tables import Tables
from segue.media.info import MediaInfo
from segue.sources.spans import Event, Span, Status, restricted

_FILE, _SCRIPTS = "references.sqlite", ("references.sql",)
SOURCE_IS_GONE = "its source is no longer in the library"


@dataclass(frozen=True)
class Reference:
    id: str
    info: MediaInfo
    method: str
    conformed: str
    """When the work began, in UTC."""
    is_limited: bool = False
    """Only some of the library was searched."""


class References:
    def __init__(self, library: Library) -> None:
        self._library, self._tables = library, Tables(open_database(library.folder / _FILE, *_SCRIPTS))
        self.places = Places(self._tables)
        self._load()

    @staticmethod
    def check_format(folder: Path) -> None:
        """For before the catalogue is opened, which may migrate it."""
        refuse_newer(folder / _FILE, len(_SCRIPTS))

    def close(self) -> None:
        self._tables.close()

    def keep(self, reference: Reference, events: Iterable[Event]) -> None:
        """In place of its earlier events."""
        label = Label(reference.id, reference.info, {}).text()
        row = (reference.id, label, reference.method, reference.conformed, reference.is_limited, _text(events))
        self._tables.query("REPLACE INTO videos VALUES (?, ?, ?, ?, ?, ?)", row)
        self._load()

    def listed(self) -> list[Reference]:
        """The latest first."""
        rows = self._tables.query("SELECT id, label, method, conformed, is_limited FROM videos ORDER BY rowid DESC")
        return [Reference(id_, Label.parse(label).info, *facts) for id_, label, *facts in rows]

    def using(self, media_id: str) -> set[str]:
        """The ids of those whose events name it."""
        return {one for (one,) in self._tables.query("SELECT id FROM videos WHERE instr(events, ?)", [media_id])}

    def events(self, reference_id: str) -> list[Event]:
        rows = self._tables.query("SELECT events FROM videos WHERE id = ?", [reference_id])
        return [_event(fields) for (text,) in rows for fields in json.loads(text)]

    def name(self, media_ids: Collection[str]) -> None:
        """They have been indexed on purpose."""
        with self._tables.transaction() as database:
            database.executemany("INSERT OR IGNORE INTO named VALUES (?)", zip(media_ids))
            self._named.update(media_ids)

    def ids_of(self, media_id: str) -> set[str]:
        """With those of the videos that are among its files: a twin has a content id of its own."""
        found = (self.places.with_fingerprint(one.fingerprint) for one in self._library.places.of(media_id))
        return {media_id, *(place.media_id for place in found if place)}

    def is_withheld(self, media_id: str) -> bool:
        """Whether some of the library's media is a reference, and has not been indexed on purpose."""
        return bool(self._ids) and media_id not in self._named and bool(self.ids_of(media_id) & self._ids)

    def withheld(self) -> set[str]:
        """The ids of all such media, without a look at the rest of the library."""
        found = (self._library.places.with_fingerprint(one.fingerprint) for one in self.places.all())
        return set(filter(self.is_withheld, {*self._ids, *(place.media_id for place in found if place)}))

    def forget(self, ids: Collection[str]) -> None:
        """As references, and as the sources of others. Their places are left for the caller to remove last."""
        self._library.scans.remove(ids)
        with self._tables.transaction() as database:
            database.executemany("DELETE FROM videos WHERE id = ?", zip(ids))
            database.executemany("DELETE FROM named WHERE media_id = ?", zip(ids))
            for reference_id, text in database.execute("SELECT id, events FROM videos").fetchall():
                events = [_event(fields) for fields in json.loads(text)]
                if (left := restricted(events, lambda span: span.media_id not in ids, SOURCE_IS_GONE)) != events:
                    database.execute("UPDATE videos SET events = ? WHERE id = ?", [_text(left), reference_id])
        self._load()

    def scrub(self) -> None:
        with self._tables.transaction() as database:
            scrub(database)

    def _load(self) -> None:
        with self._tables.lock:
            self._ids = {one for (one,) in self._tables.query("SELECT id FROM videos")}
            self._named = {one for (one,) in self._tables.query("SELECT media_id FROM named")}


def _text(events: Iterable[Event]) -> str:
    def plain(value: Any) -> Any:
        """The last case is a NumPy scalar."""
        if isinstance(value, range):
            return value.start, value.stop
        return value.value if isinstance(value, Status) else value.item()

    return json.dumps([dataclasses.asdict(event) for event in events], default=plain)


def _event(fields: dict[str, Any]) -> Event:
    span, others = fields["span"] and _span(fields["span"]), tuple(map(_span, fields["alternatives"]))
    return Event(**_placed(fields, status=Status(fields["status"]), span=span, alternatives=others))


def _span(fields: dict[str, Any]) -> Span:
    return Span(**_placed(fields, window=Region(*fields["window"]), picture=Region(*fields["picture"])))


def _placed(fields: dict[str, Any], **others: Any) -> dict[str, Any]:
    return fields | others | {"frames": range(*fields["frames"]), "pane": Region(*fields["pane"])}
