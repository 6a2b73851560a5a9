"""The options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path

import click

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
kind_option = click.option("--by", default="", metavar="KIND", help="framing (the default) or motion.")


def search_options(command: Command) -> Command:
    options = (
        kind_option,
        click.option("--top", type=click.IntRange(1, 500), default=10, metavar="N", help="How many to list (10)."),
        click.option("--all", "everything", is_flag=True, help="Also list weak matches and near-duplicates."),
        click.option("--otio", type=PATH, metavar="OUT", help="Write the cuts as a timeline (.otio)."),
        click.option("--sheet", type=PATH, metavar="OUT", help="Draw the cuts on a contact sheet (.jpg or .png)."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command
