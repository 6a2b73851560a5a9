"""From a clip on a timeline to the frame to search from."""

import asyncio
import dataclasses
import hashlib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from segue.analysis.geometry import Reframing
from segue.arrays import Bytes
from segue.errors import TimelineError
from segue.matching.clip import Clip, Point, Side
from segue.matching.match import Query
from segue.matching.settle import settle
from segue.media.info import MediaInfo
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress
from segue.service.jobs import Analyse, SignStill
from segue.service.layers import Spot
from segue.service.pool import Lane
from segue.service.shelf import arrays_of_still
from segue.timeline.events import Event, Nature

_FRAMES_OF_SLACK = 2


@dataclass(frozen=True)
class Subject:
    """What the timeline shows at a spot: a file's frame, an exported still, or both if they differ."""

    spot: Spot
    source: Point | None
    is_approximate: bool = False
    still: Point | None = None

    def label(self, nudge: int = 0) -> str:
        if self.source is None or self.source.clip.media.info.is_still:
            return self.spot.event.name
        return f"{self.spot.event.name} {self.source.clip.media.info.clock.timecode(self.source.frame + nudge)}"

    def timeline_frames(self, nudge: int, timeline_rate: Fraction) -> int:
        """How far along the timeline a nudge of the source's frame goes."""
        source = self.spot.event.source
        if self.source is None or not source.speed:
            return 0
        return round(nudge / source.rate_in(self.source.clip.media.info) / source.speed * timeline_rate)

    def query(self, side: Side = Side.OUTGOING) -> Query:
        if self.source is None:
            assert self.still
            return Query(self.still, side)
        event, info = self.spot.event, self.source.clip.media.info
        speed = event.source.speed * event.source.rate_in(info) / info.clock.rate
        shown = dataclasses.replace(self.source, reframing=Reframing(is_flopped=event.is_flopped))
        return Query(shown, side, float(speed), self.still)


class UnreadableSourceError(TimelineError):
    """The host can show the clip and Segue cannot read its file, so a still would do."""


async def source_clip(engine: Engine, event: Event, on_progress: OnProgress) -> Clip | None:
    """The original if it can be read, and else its proxy. Either is indexed ahead of the queue if it is new."""
    if event.nature is Nature.COMPOSITE:
        return None
    outcome = await engine.indexer.index_first_readable([event.source.files], on_progress)
    for path, media_id in outcome.media_ids.items():
        return engine.shelf.clip(media_id, path)
    if event.source.is_offline and not outcome.failures:
        raise TimelineError(f"{event.name} is offline, so connect its drive or relink it and try again.")
    raise UnreadableSourceError(f"Segue cannot read {event.name}, so make a proxy of it and try again.")


def frame_in_file(spot: Spot, info: MediaInfo, reach_seconds: Fraction = Fraction(0)) -> int:
    """By the host's figures. One that lies a little past either end of the file is taken for that end."""
    frame = spot.event.frame_at(spot.seconds, info)
    slack = _FRAMES_OF_SLACK + reach_seconds * info.clock.rate
    if not -slack <= frame < info.frames + slack:
        raise TimelineError("The clip runs outside its file, so check that it is linked to the right one.")
    return min(max(frame, 0), info.frames - 1)


def by_figures(spot: Spot, clip: Clip) -> Subject:
    source, info = spot.event.source, clip.media.info
    is_approximate = not info.is_still and (bool(source.reach) or source.counts_other_frames(info))
    return Subject(spot, Point(clip, frame_in_file(spot, info, source.reach)), is_approximate)


async def by_still(engine: Engine, spot: Spot, clip: Clip | None, still: Path, on_progress: OnProgress) -> Subject:
    """The still settles which of the file's frames is shown. If it shows something else, it is searched from."""
    event = spot.event
    signatures = await engine.pool.run(SignStill(still, event.is_flopped), Lane.QUERY)
    settled = await asyncio.to_thread(_settled, engine, spot, clip, signatures) if clip else None
    known = settled or (by_figures(spot, clip) if clip and not clip.media.info.is_still else None)
    if known and not event.is_flopped and (settled or not event.is_reframed):
        engine.shelf.discard_still(still)
        return known
    # Named by its picture, so that a later search from the same frame finds its verdicts.
    digest = hashlib.sha256(signatures[0].tobytes() + bytes([event.is_flopped])).hexdigest()
    if (point := engine.shelf.known_still(digest)) is None:
        on_progress("loading", "the model", 0)
        info = await engine.pool.run(Analyse(still, arrays_of_still(still)), Lane.QUERY)
        point = engine.shelf.add_still(digest, still, info, known.source if known else None)
    engine.shelf.discard_still(still)
    return Subject(spot, known.source, known.is_approximate, point) if known else Subject(spot, None, still=point)


def _settled(engine: Engine, spot: Spot, clip: Clip, signatures: list[Bytes]) -> Subject | None:
    info, source = clip.media.info, spot.event.source
    guess = min(max(spot.event.frame_at(spot.seconds, info), 0), info.frames - 1)
    reach = round(source.reach * info.clock.rate)
    with engine.shelf.arrays(clip.media.id) as record:
        found = settle(signatures, record, range(max(guess - reach, 0), min(guess + reach + 1, info.frames)), guess)
    if found is None:
        return None
    is_borne_out = source.doubts_only_origin and found.frame == guess
    return Subject(spot, Point(clip, found.frame), bool(reach) and not (found.is_exact or is_borne_out))
