"""`segue index`, `shots`, `bins`, `forget` and `library`."""

from pathlib import Path

import click

from segue.cli import report
from segue.cli.options import PATH, json_option
from segue.cli.running import call, show, stream
from segue.v1 import segue_pb2 as api


@click.command()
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


@click.command()
@click.argument("file", type=PATH)
@json_option
def shots(file: Path, as_json: bool) -> int:
    """List a file's shots."""
    return show(stream("Shots", api.ShotsRequest(path=str(file))), report.print_shots, as_json)


@click.command()
@click.argument("action", required=False, type=click.Choice(["list", "pause", "resume", "remove"]))
@click.argument("folders", nargs=-1, type=PATH)
@json_option
def bins(action: str | None, folders: tuple[Path, ...], as_json: bool) -> int:
    """List the bins, or pause, resume or remove some. A removed bin's media stays searchable."""
    request = api.BinsRequest(action="" if action == "list" else action, paths=map(str, folders))
    (report.print_json if as_json else report.print_bins)(call("Bins", request))
    return 0


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@json_option
def forget(paths: tuple[Path, ...], dry_run: bool, as_json: bool) -> int:
    """Remove all that Segue holds of these files and folders, verdicts included. The files are not touched."""
    response = call("Forget", api.ForgetRequest(paths=map(str, paths), dry_run=dry_run))
    if as_json:
        report.print_json(response)
    else:
        folders = f" and {response.bins} bin{'s' * (response.bins > 1)}" * bool(response.bins)
        print(f"{'Would forget' if dry_run else 'Forgot'} {response.forgotten} media{folders}.")
        for path in response.kept:
            print(report.plain(f"The media is kept for its copy at {path}. Forget that too to remove it."))
    for warning in response.warnings:
        report.complain(warning)
    return 0


@click.command()
@click.argument("folder", required=False, type=PATH)
@click.option("--new", is_flag=True, help="Make a library in FOLDER, and open it.")
@click.option("--default", is_flag=True, help="Go back to the default library.")
@click.option("--remove", is_flag=True, help="Take FOLDER off the list. Its files stay.")
@json_option
def library(folder: Path | None, new: bool, default: bool, remove: bool, as_json: bool) -> int:
    """List the libraries, or open the one in FOLDER for every command and bridge."""
    if new + default + remove > 1 or (default and folder) or ((new or remove) and not folder):
        raise click.UsageError("Give FOLDER, --new FOLDER, --remove FOLDER or --default.")
    action = "new" if new else "remove" if remove else "open" * bool(folder or default)
    request = api.ChooseLibraryRequest(action=action, folder=str(folder or ""))
    listed = call("ChooseLibrary", request)
    if as_json:
        report.print_json(listed)
    else:
        for one in ("", *listed.known):
            print(f"{'*' if one == listed.current else ' '} {report.plain(one) or 'default'}")
    return 0
