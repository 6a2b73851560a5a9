"""The options that several commands share."""

import functools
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


class _Seconds(click.ParamType[float]):
    name = "seconds"

    def convert(self, value: str | float, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return float(str(value).strip().removesuffix("s").replace(",", "."))
        except ValueError:
            self.fail(f"{value!r} is not a length. Give seconds, such as 2 or 1.5s.", param, ctx)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda decorated, option: option(decorated), reversed(options), command)


within_option = click.option(
    "--in",
    "within",
    multiple=True,
    type=PATH,
    help="Search only this file, folder or selects timeline. May be repeated.",
)
not_in_option = click.option(
    "--not-in",
    multiple=True,
    type=PATH,
    help="Leave out this file or folder, or what this timeline uses. May be repeated.",
)
length_option = click.option("--length", type=_Seconds(), default=0.0, help="Seconds that a match must have to play.")
list_options = _together(
    click.option("--top", type=click.IntRange(1, 500), default=10, metavar="N", help="How many to list (10)."),
    click.option("--all", "everything", is_flag=True, help="Also list weak matches and near-duplicates."),
)
search_options = _together(
    kind_option,
    length_option,
    not_in_option,
    click.option("--otio", type=PATH, metavar="OUT", help="Write the cuts as a timeline (.otio)."),
    click.option("--sheet", type=PATH, metavar="OUT", help="Draw the cuts on a contact sheet (.jpg or .png)."),
    click.option("--preview", type=PATH, metavar="OUT", help="Render the cuts to a video (.mp4)."),
    json_option,
)
