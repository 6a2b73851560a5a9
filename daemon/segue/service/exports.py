"""The timeline, the contact sheet and the video that a search returns on request."""

import asyncio
import functools
from collections.abc import Sequence

from segue.errors import OutOfRangeError, WrongCallError
from segue.matching.kind import Side
from segue.matching.match import Match
from segue.seal import sealed_video
from segue.service.indexer import OnProgress
from segue.service.jobs import DrawPreview, DrawSheet, Run
from segue.service.pool import Lane, Pool
from segue.service.results import Results
from segue.service.runs import played, preview_rate
from segue.timeline.cuts import SECONDS_EACH_SIDE, chain_timeline, cuts_timeline
from segue.v1 import segue_pb2 as api

_MOST_DRAWN = 100
_SHEET_SUFFIXES = {api.SHEET_FORMAT_JPEG: ".jpg", api.SHEET_FORMAT_PNG: ".png"}


def check_exports(options: api.SearchOptions) -> None:
    if (options.sheet or options.preview) and options.top > _MOST_DRAWN:
        raise OutOfRangeError(f"Ask for 1 to {_MOST_DRAWN} results on a sheet or in a preview, not {options.top}.")
    if options.sheet and options.sheet not in _SHEET_SUFFIXES:
        raise WrongCallError("A sheet is either JPEG or PNG.")


async def export(
    pool: Pool,
    name: str,
    matches: Sequence[Match],
    results: Results,
    options: api.SearchOptions,
    on_progress: OnProgress,
    chain_seconds: float = 0,
) -> api.Exports:
    """With `chain_seconds`, each match leads out of the one before, and every shot plays once for that long."""
    exports = api.Exports()
    if matches and options.otio:
        write = functools.partial(chain_timeline, seconds=chain_seconds) if chain_seconds else cuts_timeline
        exports.otio = await asyncio.to_thread(write, name, list(map(results.cut, matches)))
    if matches and options.sheet:
        sheet = DrawSheet(await asyncio.to_thread(results.sheet_rows, matches), _SHEET_SUFFIXES[options.sheet])
        exports.sheet = await pool.run(sheet, Lane.QUERY, functools.partial(on_progress, "drawing", "sheet"))
    if matches and options.preview:
        video = await asyncio.to_thread(_preview, matches, results, chain_seconds)
        exports.preview = sealed_video(
            await pool.run(video, Lane.PICTURE, functools.partial(on_progress, "drawing", "preview"))
        )
    return exports


def _preview(matches: Sequence[Match], results: Results, chain_seconds: float) -> DrawPreview:
    sides = [side for match in matches for side in ((match.outgoing, Side.OUTGOING), (match.incoming, Side.INCOMING))]
    if chain_seconds:
        sides = [sides[0], *sides[1::2]]
    rate = preview_rate(point for point, _ in sides)
    count = max(round((chain_seconds or SECONDS_EACH_SIDE) * rate), 1)
    return DrawPreview(
        tuple(Run(results.footage(point), played(point, side, rate, count)) for point, side in sides), rate
    )
