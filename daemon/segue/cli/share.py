"""`segue share`."""

from pathlib import Path

import click

from segue.cli import report
from segue.cli.options import PATH, json_option
from segue.cli.running import stream
from segue.v1 import segue_pb2 as api


@click.command()
@click.argument("folder", type=PATH, required=False)
@click.option("--off", is_flag=True, help="Stop sharing. What is in the folder stays there.")
@json_option
def share(folder: Path | None, off: bool, as_json: bool) -> int:
    """Keep this library's analysis in FOLDER too, and use the team's from there."""
    result = stream("Share", api.ShareRequest(folder=str(folder or ""), off=off))
    if as_json:
        report.print_json(result)
    elif result.folder:
        print(f"Sharing through {report.plain(result.folder)}")
        print(f"{result.published} published, {result.already_shared} there already")
    else:
        print("This library is not shared. `segue share FOLDER` shares it.")
    for warning in result.warnings:
        report.complain(warning)
    return int(bool(result.warnings))
