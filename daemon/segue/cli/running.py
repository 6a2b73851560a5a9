"""Making a call to the user's daemon, and showing what came of it."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

from segue.cli import report
from segue.cli.client import connect
from segue.cli.progress import progress_display
from segue.home import Home
from segue.v1 import segue_pb2 as api


def call(method: str, request: Any) -> Any:
    return connect(Home.of_user()).call(method, request)


def stream(method: str, request: Any, print_draft: Callable[[Any], None] | None = None) -> Any:
    client, printers = connect(Home.of_user()), [print_draft] if print_draft and sys.stderr.isatty() else []

    def on_draft(draft: Any) -> None:
        if printers and draft.matches:
            with contextlib.redirect_stdout(sys.stderr):
                printers.pop()(draft)
                print("Settling these to the frame...\n")

    with progress_display() as on_progress:
        return client.stream(method, request, on_progress, on_draft)


def show(result: Any, print_table: Callable[[Any], None], as_json: bool, asides: Sequence[str] = ()) -> int:
    """Gives the exit status."""
    (report.print_json if as_json else print_table)(result)
    sys.stdout.flush()
    for failure in result.failed:
        report.complain(f"{failure.path}: {failure.reason}.")
    for line in asides:
        print(report.plain(line), file=sys.stderr)
    is_index = isinstance(result, api.IndexResult)
    return int(any(is_index or not failure.searchable for failure in result.failed))
