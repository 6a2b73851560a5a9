"""The `segue` command. It exits with 0 for success, 1 when some of the work failed, and 2 for a wrong call."""

import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from segue import __version__
from segue.cli import report
from segue.cli.client import connect, stop_daemon
from segue.cli.demo import run_demo
from segue.cli.exports import Destinations
from segue.cli.progress import progress_display
from segue.errors import SegueError, WrongCallError
from segue.home import Home
from segue.v1 import segue_pb2 as api

_INTERRUPTED = 130

Command = Callable[..., int]


class _UsersPath(click.ParamType[Path]):
    """Absolute, because the daemon has a working folder of its own."""

    name = "path"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if not value:
            self.fail("it is empty. Name a file or folder.", param, ctx)
        path = Path(os.path.expanduser(value)).absolute()  # noqa: PTH111 (Path's raises on a name such as ~a.mov)
        if click.format_filename(path) != str(path):
            self.fail(f"{click.format_filename(path)} is not valid Unicode. Rename it.", param, ctx)
        return path


PATH = _UsersPath()
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def search_options(command: Command) -> Command:
    options = (
        click.option("--by", default="", metavar="KIND", help="framing (the default) or motion."),
        click.option("--top", type=click.IntRange(1, 500), default=10, metavar="N", help="How many to list (10)."),
        click.option("--all", "everything", is_flag=True, help="Also list weak matches and near-duplicates."),
        click.option("--otio", type=PATH, metavar="OUT", help="Write the cuts as a timeline (.otio)."),
        click.option("--sheet", type=PATH, metavar="OUT", help="Draw the cuts on a contact sheet (.jpg or .png)."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="Segue %(version)s")
def segue() -> None:
    """Segue finds match cuts. Try `segue demo`."""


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
    saved = destinations.save(result.exports)
    result.ClearField("exports")
    exit_status = _show(result, print_table, as_json)
    for line in saved:
        print(report.plain(line), file=sys.stderr)
    return exit_status


def _show(result: Any, print_table: Callable[[Any], None], as_json: bool) -> int:
    (report.print_json if as_json else print_table)(result)
    sys.stdout.flush()
    for failure in result.failed:
        report.complain(f"{failure.path}: {failure.reason}.")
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
