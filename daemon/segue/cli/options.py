"""The options that several commands share."""

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path

import click

from segue.v1 import segue_pb2 as api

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
kind_option = click.option(
    "--by",
    default="",
    metavar="KIND",
    help="auto (the default), framing, motion, action, shape, light, subject or sound.",
)
method_option = click.option(
    "--method",
    "method_name",
    default="",
    metavar="NAME",
    help="Compare whole shots as the paper does: h1 to h5, an encoder or a model.",
)
exact_option = click.option("--exact", is_flag=True, help="Settle each match to the frame, and suggest a punch-in.")
flop_option = click.option("--flop", is_flag=True, help="Also offer shots that match once they are flopped.")


class _Seconds(click.ParamType[float]):
    name = "seconds"

    def convert(self, value: str | float, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return float(str(value).strip().removesuffix("s").replace(",", "."))
        except ValueError:
            self.fail(f"{value!r} is not a length. Give seconds, such as 2 or 1.5s.", param, ctx)


class _Region(click.ParamType[api.Region]):
    name = "x,y[,w,h]"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> api.Region:
        try:
            numbers = [float(one) for one in re.split(r"%?[\s,;]+", value.strip(" %()"))]
            left, top, width, height = numbers if len(numbers) != 2 else (*numbers, 0, 0)
        except ValueError:
            self.fail(f"{value!r} is no region. Give X,Y or X,Y,WIDTH,HEIGHT in per cent, such as 30,50.", param, ctx)
        if not (min(numbers) >= 0 and max(left + width, top + height) <= 100 and max(numbers) > 1):
            self.fail(
                f"{value!r} is not inside the picture, in per cent: its centre is 50,50, and its far corner 100,100.",
                param,
                ctx,
            )
        return api.Region(left=left / 100, top=top / 100, right=(left + width) / 100, bottom=(top + height) / 100)


region_option = click.option(
    "--region", type=_Region(), help="Match only on who or what is at this point, or in this box, in per cent."
)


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
