"""The timeline, the contact sheet and the video that a search returns on request."""

import asyncio
import functools
from collections.abc import Sequence

from segue.errors import OutOfRangeError, WrongCallError
from segue.matching.clip import Side
from segue.matching.match import Match
from segue.matching.scope import Scope
from segue.seal import sealed_video
from segue.service.indexing.outcome import OnProgress
from segue.service.jobs import DrawPreview, DrawSheet, Run
from segue.service.pool import Lane, Pool
from segue.service.results import Results
from segue.service.runs import played, preview_rate
from segue.timeline.cuts import SECONDS_EACH_SIDE, chain_timeline, cuts_timeline
from segue.v1 import segue_pb2 as api

_MOST_DRAWN = 100
_MOST_SECONDS = 10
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
    scope: Scope,
    options: api.SearchOptions,
    on_progress: OnProgress,
    is_chain: bool = False,
) -> api.Exports:
    """In a chain, each match leads out of the one before, and every shot plays once."""
    exports = api.Exports()
    seconds = scope.seconds if is_chain else min(max(scope.seconds, SECONDS_EACH_SIDE), _MOST_SECONDS)
    if matches and options.otio:
        cuts = [results.cut(match, scope.room) for match in matches]
        exports.otio = await asyncio.to_thread(chain_timeline if is_chain else cuts_timeline, name, cuts, seconds)
    if matches and options.sheet:
        sheet = DrawSheet(await asyncio.to_thread(results.sheet_rows, matches), _SHEET_SUFFIXES[options.sheet])
        exports.sheet = await pool.run(sheet, Lane.QUERY, functools.partial(on_progress, "drawing", "sheet"))
    if matches and options.preview:
        video = await asyncio.to_thread(_preview, matches, results, scope, seconds, is_chain)
        exports.preview = sealed_video(
            await pool.run(video, Lane.PICTURE, functools.partial(on_progress, "drawing", "preview"))
        )
    return exports


def _preview(matches: Sequence[Match], results: Results, scope: Scope, seconds: float, is_chain: bool) -> DrawPreview:
    sides = [(match.at(side), side) for match in matches for side in (Side.OUTGOING, Side.INCOMING)]
    if is_chain:
        sides = [sides[0], *sides[1::2]]
    rate = preview_rate(point for point, _ in sides)
    count = max(round(seconds * rate), 1)
    runs = (
        Run(results.footage(one), played(one, side, scope.room(one), rate, count), one.reframing) for one, side in sides
    )
    return DrawPreview(tuple(runs), rate)
