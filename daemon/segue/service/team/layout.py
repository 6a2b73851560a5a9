"""Where things lie in a shared folder. Every name is lower-case ASCII, so all systems agree on it."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from segue.errors import SegueError
from segue.media.info import MediaInfo


class ShareError(SegueError):
    """The folder as a whole cannot be used just now."""


@dataclass(frozen=True)
class Share:
    folder: Path

    @property
    def root(self) -> Path:
        """Only `segue share` makes this, so nothing is written to the bare mount point of a share that has dropped."""
        return self.folder / ".segue-analysis-1"  # hidden, so that a bin around it passes it over

    @property
    def drafts(self) -> Path:
        return self.root / "drafts"

    def arrays_of(self, media_id: str) -> Path:
        return self.root / "arrays" / media_id[:2]

    def entry(self, media_id: str, makers: dict[str, str]) -> Path:
        recipe = json.dumps([makers, [field.name for field in dataclasses.fields(MediaInfo)]], sort_keys=True)
        return self.arrays_of(media_id) / f"{media_id}.{short_digest(recipe)}.npz"

    def sightings_of(self, key: str) -> Path:
        return self.root / "sightings" / key[:2]


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
