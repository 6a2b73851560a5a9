"""Marks every timeline in a folder, and compares what comes back with OTIO's own reading of it.

python -m benchmarks.round_trips FOLDER

Each is marked twice: by the daemon, which has none of its media, and here with a made-up match for every clip.
"""

import argparse
import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import opentimelineio as otio

from benchmarks.harness import run_segue, scratch_home, seconds_for
from segue.media.info import MediaInfo
from segue.media.timecode import Clock
from segue.timeline.markers import Cut, CutSide, Role
from segue.timeline.marking import Finding, Marking
from segue.timeline.reading import FCPXML_SUFFIXES, FORMATS, read_timeline

_SIDE = CutSide(Path("a.mov").absolute(), MediaInfo(Clock(Fraction(24)), 99, 16, 9, True, ""), 0, range(99))
_FINDING = Finding([Cut(_SIDE, _SIDE, "framing", 1, "")], is_approximate=False)


def without_our_markers(text: str | bytes) -> Any:
    def strip(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("markers"), list):
            node["markers"] = [one for one in node["markers"] if not one.get("comment", "").endswith(Role.MARK.tag)]
        return node

    return json.loads(text, object_hook=strip)


def differences(first: Any, second: Any, field: str = "") -> Iterator[str]:
    if isinstance(first, dict) and isinstance(second, dict):
        for key in first.keys() | second.keys():
            is_item = "markers" in first or "tracks" in first
            yield from differences(first.get(key), second.get(key), key if is_item else field)
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for pair in zip(first, second, strict=True):
            yield from differences(*pair, field)
    elif first != second:
        yield field


def plain_reading(path: Path, rate: int) -> Any:
    options = {"rate": rate, "ignore_timecode_mismatch": True} if path.suffix == ".edl" else {}
    try:
        return json.loads(otio.adapters.write_to_string(otio.adapters.read_from_file(str(path), **options)))
    except otio.exceptions.UnsupportedSchemaError:
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(one for one in parser.parse_args().folder.iterdir() if one.suffix in (*FORMATS, *FCPXML_SUFFIXES))
    with scratch_home() as home:
        run_segue(home, "audition", "--no-browser")
        for path in paths:
            rate, output = 25 if "25fps" in path.name else 24, home.folder / "marked.otio"
            try:
                seconds = seconds_for(run_segue, home, "mark", path, "-o", output, "--rate", rate)
            except subprocess.CalledProcessError as refusal:
                print(f"{path.name}: refused: {refusal.stderr.decode()[:110]}")
                continue
            marking = Marking(read_timeline(path, Fraction(rate)))
            for timeline in marking.timelines:
                marking.apply(timeline, {event.id: _FINDING for event in timeline.events}, alternatives=False)
            content, returned = marking.content(), json.loads(output.read_bytes())
            assert without_our_markers(content) == returned, path
            plain = plain_reading(path, rate)
            restored = dict(Counter(differences(plain, returned))) if plain else "OTIO cannot read it"
            markers = content.count(b'"role": "mark"')
            print(f"{path.name}: {markers} markers, {seconds:.2f} s; beside OTIO's reading: {restored or 'the same'}")


if __name__ == "__main__":
    main()
