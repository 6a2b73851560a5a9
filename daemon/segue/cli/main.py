"""The `segue` command. It exits with 0 for success, 1 when some of the work failed, and 2 for a wrong call."""

import functools
import io
import json
import sys
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from segue import __version__
from segue.cli import conform, learning, report, setup, share, storage
from segue.cli.client import connect, stop_daemon
from segue.cli.demo import run_demo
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
from segue.errors import SegueError, WrongCallError
from segue.home import Home
from segue.v1 import segue_pb2 as api

_INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="Segue %(version)s")
def segue() -> None:
    """Segue finds match cuts. Try `segue demo`."""


for command in (
    setup.install,
    setup.uninstall,
    setup.doctor,
    setup.bundle,
    storage.bins,
    storage.forget,
    storage.library,
    share.share,
    learning.evaluate,
    learning.train,
    learning.taste,
    conform.conform,
):
    segue.add_command(command)


@segue.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--watch", is_flag=True, help="Keep these folders indexed from now on.")
@click.option("--cluster", default="", metavar="ADDRESS", help="Analyse on the Dask cluster with this scheduler.")
@click.option("--people", default="", metavar="MODEL", help="Outline people with segue's own heads, or with mask-rcnn.")
@json_option
def index(paths: tuple[Path, ...], watch: bool, cluster: str, people: str, as_json: bool) -> int:
    """Analyse files and folders, so that they can be searched."""
    request = api.IndexRequest(paths=map(str, paths), cluster=cluster, watch=watch, people=people.strip().lower())
    asides = ["What lands there from now on is indexed by itself. `segue bins` lists what is watched."] * watch
    result = stream("Index", request)
    return show(result, report.print_index, as_json, [*result.warning.splitlines(), *asides])


@segue.command()
@click.argument("file", type=PATH)
@json_option
def shots(file: Path, as_json: bool) -> int:
    """List a file's shots."""
    return show(stream("Shots", api.ShotsRequest(path=str(file))), report.print_shots, as_json)


@segue.command()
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


@segue.command()
@click.argument("paths", nargs=-1, type=PATH)
@method_option
@list_options
@search_options
def pairs(paths: tuple[Path, ...], **options: Any) -> int:
    """Find the best match cuts among PATHS, or in the whole library."""
    return _search("Pairs", api.PairsRequest(paths=map(str, paths)), report.print_pairs, **options)


@segue.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--shots", type=click.IntRange(2, 50), default=6, metavar="N", help="How many shots (6).")
@click.option("--from", "first", type=PATH, metavar="FILE", help="Start with this file.")
@click.option("--at", default="", metavar="AT", help="Its last frame before the first cut.")
@search_options
def chain(paths: tuple[Path, ...], shots: int, first: Path | None, at: str, **options: Any) -> int:
    """Build a run of shots from different scenes, each matching the next and each --length long (1 s)."""
    request = api.ChainRequest(within=map(str, paths), shots=shots, path=str(first or ""), at=at)
    return _search("Chain", request, report.print_pairs, **options)


@segue.command()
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


@segue.command()
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@json_option
def audition(no_browser: bool, as_json: bool) -> int:
    """Open the page where cuts are played, kept and rejected."""
    address = connect(Home.of_user()).call("Invite", api.InviteRequest()).address
    print(json.dumps({"address": address}) if as_json else f"Open {address} (good for one visit)", flush=True)
    if not no_browser and not as_json:
        webbrowser.open(address)
    return 0


@segue.command()
@json_option
def status(as_json: bool) -> int:
    """Describe the daemon and its library."""
    response = connect(Home.of_user()).call("Status", api.StatusRequest())
    (report.print_json if as_json else report.print_status)(response)
    return 0


@segue.command()
@json_option
def stop(as_json: bool) -> int:
    """End the daemon."""
    stopped = stop_daemon(Home.of_user())
    print(json.dumps({"stopped": stopped}) if as_json else "Stopped." if stopped else "No daemon is running.")
    return 0


@segue.command()
@json_option
def demo(as_json: bool) -> int:
    """Match some sample clips into ./segue-demo/."""
    run_demo(Path.cwd() / "segue-demo", as_json)
    return 0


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


def _fail(message: str, exit_status: int) -> int:
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    report.complain(message)
    return exit_status


def _run() -> int:
    try:
        return int(segue(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        return _fail(f"{error.format_message()} (see `{error.ctx.command_path if error.ctx else 'segue'} --help`)", 2)
    except click.Abort:
        return _fail("Interrupted. Finished files are kept, and will not be analysed again.", _INTERRUPTED)
    except SegueError as error:
        return _fail(str(error), 2 if isinstance(error, WrongCallError) else 1)
    except OSError as error:
        return _fail(f"{error.filename or 'A file'} cannot be used ({error.strerror}). Check it, or choose another.", 1)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot carry every script
    sys.exit(_run())
