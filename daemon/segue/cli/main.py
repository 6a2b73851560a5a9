"""The `segue` command. It exits with 0 for success, 1 when some of the work failed, and 2 for a wrong call."""

import io
import json
import sys
import webbrowser
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from segue import __version__
from segue.cli import report, setup
from segue.cli.client import connect, stop_daemon
from segue.cli.demo import run_demo
from segue.cli.exports import Destinations
from segue.cli.options import PATH, json_option, kind_option, search_options
from segue.cli.progress import progress_display
from segue.errors import SegueError, WrongCallError
from segue.home import Home
from segue.v1 import segue_pb2 as api

_INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="Segue %(version)s")
def segue() -> None:
    """Segue finds match cuts. Try `segue demo`."""


for command in (setup.install, setup.uninstall, setup.doctor, setup.bundle):
    segue.add_command(command)


@segue.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@json_option
def index(paths: tuple[Path, ...], as_json: bool) -> int:
    """Analyse files and folders, so that they can be searched."""
    return _show(_stream("Index", api.IndexRequest(paths=map(str, paths))), report.print_index, as_json)


@segue.command()
@click.argument("file", type=PATH)
@json_option
def shots(file: Path, as_json: bool) -> int:
    """List a file's shots."""
    return _show(_stream("Shots", api.ShotsRequest(path=str(file))), report.print_shots, as_json)


@segue.command()
@click.argument("file", type=PATH)
@click.option("--at", default="", metavar="AT", help="The file's timecode, 48f or 2.5s. The default is the middle.")
@click.option("--in", "within", multiple=True, type=PATH, help="Search only this file or folder. May be repeated.")
@search_options
def find(file: Path, at: str, within: tuple[Path, ...], **options: Any) -> int:
    """Find shots to cut to from one frame of FILE."""
    request = api.FindRequest(path=str(file), at=at, within=map(str, within))
    return _search("Find", request, report.print_find, **options)


@segue.command()
@click.argument("paths", nargs=-1, type=PATH)
@search_options
def pairs(paths: tuple[Path, ...], **options: Any) -> int:
    """Find the best match cuts among PATHS, or in the whole library."""
    return _search("Pairs", api.PairsRequest(paths=map(str, paths)), report.print_pairs, **options)


@segue.command()
@click.argument("timeline", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="OUT", help="Where to write it, as .otio.")
@click.option("--rate", default="", metavar="RATE", help="An EDL's frame rate, such as 23.976 or 25.")
@click.option("--in", "within", multiple=True, type=PATH, help="Search only this file or folder. May be repeated.")
@kind_option
@click.option("--top", type=click.IntRange(1, 500), default=5, metavar="N", help="How many a marker lists (5).")
@click.option("--alternatives", is_flag=True, help="Add a disabled track with each clip's best match.")
@json_option
def mark(
    timeline: Path,
    output: Path,
    rate: str,
    within: tuple[Path, ...],
    by: str,
    top: int,
    alternatives: bool,
    as_json: bool,
) -> int:
    """Mark each clip of an .otio, .edl, .xml or .aaf with what would cut well from its last frame."""
    if output.exists() and timeline.exists() and output.samefile(timeline):
        raise WrongCallError(f"{output} is the timeline itself, which Segue never writes over. Choose another name.")
    destinations = Destinations(output, None)
    destinations.check()
    options = api.SearchOptions(kind=by, top=top)
    request = api.MarkRequest(
        path=str(timeline), rate=rate, within=map(str, within), options=options, alternatives=alternatives
    )
    result = _stream("Mark", request)
    saved = destinations.save(api.Exports(otio=result.otio))
    return _show(result, report.print_mark, as_json, saved)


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


def _stream(method: str, request: Any) -> Any:
    client = connect(Home.of_user())
    with progress_display() as on_progress:
        return client.stream(method, request, on_progress)


def _search(
    method: str,
    request: api.FindRequest | api.PairsRequest,
    print_table: Callable[[Any], None],
    *,
    by: str,
    top: int,
    everything: bool,
    otio: Path | None,
    sheet: Path | None,
    as_json: bool,
) -> int:
    destinations = Destinations(otio, sheet)
    destinations.check()
    options = api.SearchOptions(kind=by, top=top, all=everything, otio=bool(otio), sheet=destinations.sheet_format)
    request.options.CopyFrom(options)
    result = _stream(method, request)
    hints = ["--all lists weak matches too."] * (result.note.startswith("No good") and not (everything or as_json))
    return _show(result, print_table, as_json, [*hints, *destinations.save(result.exports)])


def _show(result: Any, print_table: Callable[[Any], None], as_json: bool, asides: Sequence[str] = ()) -> int:
    (report.print_json if as_json else print_table)(result)
    sys.stdout.flush()
    for failure in result.failed:
        report.complain(f"{failure.path}: {failure.reason}.")
    for line in asides:
        print(report.plain(line), file=sys.stderr)
    is_index = isinstance(result, api.IndexResult)
    return int(any(is_index or not failure.searchable for failure in result.failed))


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
        return _fail("Interrupted. Finished files are kept, so the same command carries on from here.", _INTERRUPTED)
    except SegueError as error:
        return _fail(str(error), 2 if isinstance(error, WrongCallError) else 1)
    except OSError as error:
        return _fail(f"{error.filename or 'A file'} cannot be used ({error.strerror}). Check it, or choose another.", 1)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot carry every script
    sys.exit(_run())
