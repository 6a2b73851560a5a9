"""`segue find`, `pairs`, `chain` and `mark`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from segue.cli import report
from segue.cli.exports import Destinations
from segue.cli.options import (
    PATH,
    exact_option,
    flop_option,
    json_option,
    kind_option,
    length_option,
    list_options,
    method_option,
    not_in_option,
    region_option,
    search_options,
    within_option,
)
from segue.cli.running import show, stream
from segue.errors import WrongCallError
from segue.v1 import segue_pb2 as api


@click.command()
@click.argument("file", type=PATH)
@click.option("--at", default="", metavar="AT", help="The file's timecode, 48f or 2.5s. The default is the middle.")
@click.option("--into", is_flag=True, help="Find shots to cut from, into that frame.")
@exact_option
@flop_option
@region_option
@within_option
@method_option
@list_options
@search_options
def find(
    file: Path,
    at: str,
    into: bool,
    exact: bool,
    flop: bool,
    region: api.Region | None,
    within: tuple[Path, ...],
    **options: Any,
) -> int:
    """Find shots to cut to from one frame of FILE."""
    request = api.FindRequest(
        path=str(file),
        at=at,
        into=into,
        within=map(str, within),
        options=api.SearchOptions(exact=exact, flop=flop, region=region),
    )
    return _search("Find", request, functools.partial(report.print_find, into=into), **options)


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@method_option
@list_options
@search_options
def pairs(paths: tuple[Path, ...], **options: Any) -> int:
    """Find the best match cuts among PATHS, or in the whole library."""
    return _search("Pairs", api.PairsRequest(paths=map(str, paths)), report.print_pairs, **options)


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--shots", type=click.IntRange(2, 50), default=6, metavar="N", help="How many shots (6).")
@click.option("--from", "first", type=PATH, metavar="FILE", help="Start with this file.")
@click.option("--at", default="", metavar="AT", help="Its last frame before the first cut.")
@search_options
def chain(paths: tuple[Path, ...], shots: int, first: Path | None, at: str, **options: Any) -> int:
    """Build a run of shots from different scenes, each matching the next and each --length long (1 s)."""
    request = api.ChainRequest(within=map(str, paths), shots=shots, path=str(first or ""), at=at)
    return _search("Chain", request, report.print_pairs, **options)


@click.command()
@click.argument("timeline", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="OUT", help="Where to write it, as .otio.")
@click.option("--rate", default="", metavar="RATE", help="An EDL's frame rate, such as 23.976 or 25.")
@within_option
@not_in_option
@length_option
@kind_option
@exact_option
@flop_option
@click.option("--top", type=click.IntRange(1, 500), default=5, metavar="N", help="How many a marker lists (5).")
@click.option("--alternatives", is_flag=True, help="Add a disabled track with each clip's best match.")
@json_option
def mark(
    timeline: Path,
    output: Path,
    rate: str,
    within: tuple[Path, ...],
    not_in: tuple[Path, ...],
    length: float,
    by: str,
    exact: bool,
    flop: bool,
    top: int,
    alternatives: bool,
    as_json: bool,
) -> int:
    """Mark each clip of an .otio, .edl, .xml or .aaf with what would cut well from its last frame."""
    if output.exists() and timeline.exists() and output.samefile(timeline):
        raise WrongCallError(f"{output} is the timeline itself, which Segue never writes over. Choose another name.")
    destinations = Destinations(output)
    destinations.check()
    options = api.SearchOptions(kind=by, top=top, length=length, not_in=map(str, not_in), exact=exact, flop=flop)
    request = api.MarkRequest(
        path=str(timeline), rate=rate, within=map(str, within), options=options, alternatives=alternatives
    )
    result = stream("Mark", request)
    saved = destinations.save(api.Exports(otio=result.otio))
    return show(result, report.print_mark, as_json, saved)


def _search(
    method: str,
    request: api.FindRequest | api.PairsRequest | api.ChainRequest,
    print_table: Callable[[Any], None],
    *,
    by: str,
    length: float,
    not_in: tuple[Path, ...],
    otio: Path | None,
    sheet: Path | None,
    preview: Path | None,
    as_json: bool,
    top: int = 0,
    everything: bool = False,
    method_name: str = "",
) -> int:
    destinations = Destinations(otio, sheet, preview)
    destinations.check()
    options = api.SearchOptions(kind=by, top=top, all=everything, length=length, not_in=map(str, not_in))
    options.otio, options.sheet, options.preview = bool(otio), destinations.sheet_format, bool(preview)
    options.method = method_name
    request.options.MergeFrom(options)
    result = stream(method, request, None if as_json else print_table)
    hints = ["--all lists weak matches too."] * (result.none_good and not (everything or as_json))
    return show(result, print_table, as_json, [*hints, *destinations.save(result.exports)])
