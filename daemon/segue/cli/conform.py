"""`segue conform`."""

import datetime
import json
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from segue.cli import report
from segue.cli.exports import Destinations
from segue.cli.options import PATH, json_option, within_option
from segue.cli.running import call, show, stream
from segue.v1 import segue_pb2 as api

_NO_SOURCE = dict.fromkeys(api.SourceSpan.DESCRIPTOR.fields_by_name)


@click.command()
@click.argument("video", required=False, type=PATH)
@within_option
@click.option("-o", "--output", type=PATH, metavar="OUT", help="Write a timeline of the sources (.otio).")
@click.option("--csv", type=PATH, metavar="OUT", help="Write a report for a spreadsheet (.csv).")
@click.option("--method", default="", metavar="NAME", help="segue (the default), or sam for the paper's pipeline.")
@click.option("--open", "opens", is_flag=True, help="Then play each event beside its source, in the browser.")
@click.option("--uses", type=PATH, metavar="CLIP", help="Instead, list where this footage has been used.")
@click.option("--list", "lists", is_flag=True, help="Instead, list the videos that have been conformed.")
@json_option
def conform(
    video: Path | None,
    within: tuple[Path, ...],
    output: Path | None,
    csv: Path | None,
    method: str,
    opens: bool,
    uses: Path | None,
    lists: bool,
    as_json: bool,
) -> int:
    """Trace a finished VIDEO to the footage that it was cut from."""
    if bool(video) + bool(uses) + lists != 1 or (not video and (within or output or csv or method or opens)):
        raise click.UsageError("Give VIDEO with its options, or --uses CLIP alone, or --list alone.")
    if lists:
        listed = call("ListReferences", api.ListReferencesRequest())
        (report.print_json if as_json else _print_references)(listed)
        return 0
    if uses:
        result = stream("Uses", api.UsesRequest(path=str(uses)))
        return show(result, _print_uses_json if as_json else _print_uses, as_json=False)
    destinations = Destinations(output, csv=csv)
    destinations.check()
    request = api.ConformRequest(path=str(video), within=map(str, within), method=method)
    request.otio, request.csv = bool(output), bool(csv)
    result = stream("Conform", request)
    asides = destinations.save(result.exports)
    if opens:
        address = call("Invite", api.InviteRequest(reference=result.reference.id)).address
        asides.append(f"Open {address} (good for one visit)")
    elif not as_json and any(event.HasField("source") for event in result.events):
        asides.append("`segue audition` plays each event beside its source, under Sources. --open goes straight there.")
    status = show(result, _print_events_json if as_json else _print_events, False, asides)
    if opens:
        webbrowser.open(address)
    return status


def _print_events_json(result: api.ConformResult) -> None:
    print(json.dumps({**report.as_dict(result), "events": list(map(_flat, result.events))}, indent=2))


def _print_uses_json(result: api.UsesResult) -> None:
    uses = [{"reference": report.as_dict(use.reference), **_flat(use.event)} for use in result.uses]
    print(json.dumps({**report.as_dict(result), "uses": uses}, indent=2))


def _flat(event: api.ConformEvent) -> dict[str, Any]:
    fields = report.as_dict(event)
    source = fields.pop("source", _NO_SOURCE)
    return fields | source


def _print_events(result: api.ConformResult) -> None:
    names = _source_names(result.events)
    is_split = any(event.track for event in result.events)
    rows = [
        (
            *[f"V{event.track + 1}"] * is_split,
            *(event.start_timecode, event.end_timecode, event.status, names.get(event.source.path, "")),
            *(event.source.source_start_timecode, event.source.source_end_timecode, _remarks(event, names)),
        )
        for event in result.events
    ]
    headings = (*["Track"] * is_split, "In", "Out", "Status", "Source", "Source in", "Source out", "Notes")
    report.print_table(headings, rows, report.plain(f"{result.summary} {result.note}".strip()))


def _print_uses(result: api.UsesResult) -> None:
    references = report.short_names(use.reference for use in result.uses)
    names = _source_names([use.event for use in result.uses])
    rows = [
        (
            *(references[reference.path], event.start_timecode, event.end_timecode, event.status),
            *(event.source.source_start_timecode, event.source.source_end_timecode, _remarks(event, names)),
        )
        for reference, event in ((use.reference, use.event) for use in result.uses)
    ]
    headings = "Reference", "In", "Out", "Status", "Source in", "Source out", "Notes"
    report.print_table(headings, rows, report.plain(result.note))


def _print_references(listed: api.ListReferencesResponse) -> None:
    rows = [
        (
            report.plain(one.path) + " (offline)" * one.offline,
            one.frames,
            one.method,
            f"{datetime.datetime.fromisoformat(one.conformed).astimezone():%Y-%m-%d %H:%M}",
        )
        for one in listed.references
    ]
    headings = "Reference", "Frames", "Method", "Conformed"
    report.print_table(headings, rows, "" if rows else "Nothing has been conformed yet.")


def _source_names(events: Iterable[api.ConformEvent]) -> dict[str, str]:
    return report.short_names(span for event in events for span in (event.source, *event.alternatives) if span.path)


def _remarks(event: api.ConformEvent, names: dict[str, str]) -> str:
    lead = "also in" if event.status == "exact" else "or"
    others = ", ".join(f"{names[one.path]} {one.source_start_timecode}" for one in event.alternatives)
    dissolve = f"{event.dissolve_frames}-frame dissolve in" * bool(event.dissolve_frames)
    return "; ".join(filter(None, [event.source.changes, dissolve, event.why, others and f"{lead} {others}"]))
