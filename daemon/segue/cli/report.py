"""Results as JSON for scripts, or as tables for people."""

import datetime
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from segue.v1 import segue_pb2 as api

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WIDTH_IN_A_PIPE = 1000
_NAMES_SHOWN = 5
_UNBROKEN = ("#", "Timecode", "Kind", "Score", "In", "Out", "Source in", "Source out", "Status")


def plain(text: str) -> str:
    """A file's name must not be able to steer the terminal, or break a line."""
    return _CONTROL_CHARACTERS.sub("?", text)


def complain(text: str) -> None:
    print(f"segue: {plain(text)}", file=sys.stderr)


def as_dict(message: Message) -> dict[str, Any]:
    """Without the files that it carries, which have been saved."""
    fields = MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
    return {key: value for key, value in fields.items() if key not in ("exports", "otio")}


def print_json(message: Message) -> None:
    print(json.dumps(as_dict(message), indent=2))


def print_index(result: api.IndexResult) -> None:
    if result.indexed or result.reused or result.failed:
        shared = f" ({result.taken_up} taken up)" * bool(result.taken_up)
        print(f"{result.indexed} indexed, {result.reused} already known{shared}, {len(result.failed)} failed")
    elif not result.waiting:
        print("No media was found there.")
    if result.waiting:
        print(f"{result.waiting} still being copied, and left until whole")


def print_shots(result: api.ShotsResult) -> None:
    length = "1 frame" if result.frames == 1 else f"{result.frames} frames"
    print(f"{length} at {result.rate.removesuffix('/1')} fps, from {result.start_timecode}")
    rows = [
        (one.start_timecode, one.end_timecode, one.start_frame, one.end_frame - one.start_frame) for one in result.shots
    ]
    print_table(("In", "Out", "First frame", "Frames"), rows)


def print_find(result: api.FindResult, into: bool) -> None:
    names = short_names([result.query, *result.matches])
    opening, lead = ("Into", ", cut from:") if into else ("From", ", cut to:")
    print(f"{opening} {names[result.query.path]} at {result.query.timecode}{lead * bool(result.matches)}")
    rows = [
        (names[one.path] + _takes(one), one.timecode, one.kind, f"{one.score:.2f}", one.why) for one in result.matches
    ]
    print_table(("Clip", "Timecode", "Kind", "Score", "Why"), rows, result.note)


def print_pairs(result: api.PairsResult) -> None:
    names = short_names([side for pair in result.pairs for side in (pair.a, pair.b)])
    rows = [
        (names[one.a.path], one.a.timecode, names[one.b.path], one.b.timecode, one.kind, f"{one.score:.2f}", one.why)
        for one in result.pairs
    ]
    print_table(("Cut from", "Timecode", "Cut to", "Timecode", "Kind", "Score", "Why"), rows, result.note)


def print_mark(result: api.MarkResult) -> None:
    print(f"{result.markers} marked, {len(result.unmatched)} without a match, {len(result.skipped)} skipped")
    clips_by_reason = defaultdict(list)
    for one in (*result.unmatched, *result.skipped):
        clips_by_reason[one.reason].append(one.clip)
    for reason, clips in clips_by_reason.items():
        names = list(dict.fromkeys(clips))
        more = f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
        print(plain(f"{', '.join(names[:_NAMES_SHOWN])}{more}: {reason}."))
    if result.note:
        print(result.note)


def print_status(status: api.StatusResponse) -> None:
    print(f"Segue {status.version}, process {status.pid}, gRPC at {status.grpc_address}, HTTP at {status.http_address}")
    print(f"Library: {status.media} media, {status.offline} offline, in {plain(status.library)}")
    if status.references:
        print(f"References: {status.references}, which `segue conform --list` names")
    print(f"Disk: {_size(status.disk_bytes)} used, {_size(status.free_bytes)} free")
    left = f", about {datetime.timedelta(seconds=round(status.seconds_left))} left" * bool(status.seconds_left)
    print(f"Queue: {f'{status.queued} to index' if status.queued else 'empty'}{left}")
    for work in status.work:
        print(f"  {work.stage} {work.fraction:.0%}  {plain(work.activity)}")
    print(f"Failures: {status.failures or 'none'}")
    for failure in status.failed[:_NAMES_SHOWN]:
        print(plain(f"  {failure.path}: {failure.reason}."))
    if status.failures > _NAMES_SHOWN:
        print(f"  and {status.failures - _NAMES_SHOWN} more, of which --json lists up to 100")
    print(f"Watched folder: {plain(status.watched_folder)}")
    if status.shared_folder:
        print(f"Shared folder: {plain(status.shared_folder)}")
    print(status.taste.summary)
    print(f"Device: {status.device} ({status.precision})")
    for warning in status.warnings:
        print(plain(warning))


def print_bins(response: api.BinsResponse) -> None:
    rows = [
        (plain(one.path), one.mode + ", offline" * one.offline, one.files, one.waiting, one.failed)
        for one in response.bins
    ]
    problems = "\n".join(plain(f"{one.path}: {one.problem}.") for one in response.bins if one.problem)
    note = problems if rows else "There are no bins yet. `segue index --watch FOLDER` makes one."
    print_table(("Bin", "State", "Files", "Waiting", "Failed"), rows, note)


def _size(count: float) -> str:
    from rich.filesize import decimal

    return decimal(int(count))


def _takes(match: api.Match) -> str:
    return f" (+{len(match.takes)} take{'s' * (len(match.takes) > 1)})" if match.takes else ""


def short_names(positions: Iterable[api.Position | api.Match | api.SourceSpan | api.Reference]) -> dict[str, str]:
    """Each path's file name, with as many folders as it takes to tell it from its namesakes."""
    offline = {position.path: position.offline for position in positions}
    namesakes = defaultdict(list)
    for path in map(PurePath, offline):
        namesakes[path.name].append(path)
    names = {}
    for paths in namesakes.values():
        depth = 1
        while len({path.parts[-depth:] for path in paths}) < len(paths):
            depth += 1
        for path in paths:
            names[str(path)] = plain(str(PurePath(*path.parts[-depth:]))) + (" (offline)" * offline[str(path)])
    return names


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]], note: str = "") -> None:
    if not rows:
        print(note)
        return
    # Imported here, so that a script that asks for JSON does not wait for it.
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for heading in ("#", *headings):
        table.add_column(heading, overflow="fold", no_wrap=heading in _UNBROKEN)
    for rank, row in enumerate(rows, start=1):
        table.add_row(*map(str, (rank, *row)))
    width = None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))
    if note:
        print(note)
