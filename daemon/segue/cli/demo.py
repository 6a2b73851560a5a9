"""`segue demo`: the sample clips, indexed and matched in a library of their own."""

import json
import shutil
from pathlib import Path

import click

from segue.cli import report
from segue.cli.client import connect, stop_daemon
from segue.cli.exports import Destinations
from segue.cli.options import json_option
from segue.cli.progress import progress_display
from segue.home import Home
from segue.v1 import segue_pb2 as api

SAMPLES = Path(__file__).parent.parent / "demo"
_PAIRS_OF_EACH_KIND = 3


@click.command()
@json_option
def demo(as_json: bool) -> int:
    """Match some sample clips into ./segue-demo/."""
    folder = Path.cwd() / "segue-demo"
    clips = folder / "clips"
    clips.mkdir(parents=True, exist_ok=True)
    for sample in SAMPLES.iterdir():
        if not (clips / sample.name).exists():
            shutil.copyfile(sample, draft := clips / ".draft")
            draft.replace(clips / sample.name)
    outputs = {kind: Destinations(folder / f"{kind}.otio", folder / f"{kind}.jpg") for kind in ("framing", "motion")}
    for destinations in outputs.values():
        destinations.check()
    # Not the user's library, where the samples would turn up in every later search.
    home = Home(folder / ".segue", Home.of_user().models)
    results = {}
    try:
        client = connect(home)
        for kind, destinations in outputs.items():
            options = api.SearchOptions(kind=kind, top=_PAIRS_OF_EACH_KIND, otio=True, sheet=destinations.sheet_format)
            with progress_display() as on_progress:
                result = client.stream("Pairs", api.PairsRequest(paths=[str(clips)], options=options), on_progress)
            saved = destinations.save(result.exports)
            results[kind] = report.as_dict(result)
            if not as_json:
                print(f"Match cuts by {kind}")
                report.print_pairs(result)
                print(*map(report.plain, saved), "", sep="\n")
    finally:
        stop_daemon(home)
    print(
        json.dumps(results, indent=2)
        if as_json
        else f"The clips are in {report.plain(str(clips))}. For your own: segue pairs FOLDER"
    )
    return 0
