"""A library of the footage, in the terms that tracing takes."""

import contextlib
from pathlib import Path

from segue.library.catalogue import Library
from segue.sources.spans import Source


def sources_in(home: Path) -> tuple[list[Source], dict[str, str]]:
    """The sources, and each one's file name by its id. The home's daemon must have been stopped."""
    with contextlib.closing(Library(home / "library")) as library:
        places = {place.media_id: place for place in library.places.all()}
        sources = [Source(media.id, media.info, library.array_file(media.id)) for media in library.all_media()]
    return sources, {media_id: Path(place.path).name for media_id, place in places.items()}
