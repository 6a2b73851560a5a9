"""Clips of a timeline that show numbered images."""

import dataclasses
import os
from fractions import Fraction
from pathlib import Path

from segue.media.sequence import Sequence, first_image, start_of_run
from segue.timeline.events import Event, Nature, Source


def with_sequence(event: Event) -> Event:
    """For a host that spells a sequence as `shot.[1001-1100].exr`. Other clips are left alone."""
    first = first_image(event.source.path)
    if first == event.source.path:
        return event
    # If Segue cannot find it, the host may still give a picture of it.
    return showing(event, *run_of(first)) if os.path.lexists(first) or event.source.proxy else showing(event, None, 0)


def run_of(image: str) -> tuple[str | None, int]:
    """The first image of the clip that has this one, and how many come before this one. None if they are stills."""
    try:
        if not Path(image).is_absolute():  # another system's
            return image, 0
        first, earlier = start_of_run(Path(image))
        return (str(first), earlier) if Sequence.at(first) or not first.exists() else (None, 0)
    except (OSError, ValueError):
        return image, 0


def showing(event: Event, first: str | None, earlier: int) -> Event:
    """A timeline may take a run up partway, and calls the image at which it does the head."""
    source = event.source
    if first is None or source.rate is None:
        return dataclasses.replace(event, nature=Nature.COMPOSITE, source=Source())
    origin = (source.origin or Fraction(0)) - earlier / source.rate
    return dataclasses.replace(event, source=dataclasses.replace(source, path=first, origin=origin, is_sequence=True))
