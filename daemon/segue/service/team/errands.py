"""Jobs on analysis that exists already. Workers do them, because a dead mount hangs whoever touches it."""

from dataclasses import dataclass
from pathlib import Path

from segue.analysis.grade import Lut
from segue.library.label import Label
from segue.media.identity import Stamp
from segue.service.jobs import STALL_SECONDS, Job, Result
from segue.service.team.layout import Share


@dataclass(frozen=True)
class Adopt(Job[Label | None]):
    """Takes up arrays that are in the library but not in its catalogue."""

    arrays: Path
    draft: Path
    media_id: str
    lut: Lut | None
    people: str
    """What must have found the people, or empty for whatever."""


@dataclass(frozen=True)
class Errand(Job[Result]):
    patience_seconds = min(STALL_SECONDS, 60)
    share: Share


@dataclass(frozen=True)
class Establish(Errand[None]):
    """Makes the folder a share, unless it is one."""


@dataclass(frozen=True)
class ListEntries(Errand[set[str]]):
    """The names of all entries. It also clears away what killed writers left."""


@dataclass(frozen=True)
class Recognise(Errand[str | None]):
    """The id under which another machine has analysed this very file."""

    path: Path
    stamp: Stamp


@dataclass(frozen=True)
class Vouch(Errand[None]):
    """Says what a file's id is, for others to `Recognise`."""

    path: Path
    stamp: Stamp
    media_id: str


@dataclass(frozen=True)
class TakeUp(Errand[Label | None]):
    media_id: str
    lut: Lut | None
    people: str
    draft: Path


@dataclass(frozen=True)
class Publish(Errand[None]):
    label: Label
    arrays: Path


@dataclass(frozen=True)
class Withdraw(Errand[None]):
    media_ids: tuple[str, ...]
