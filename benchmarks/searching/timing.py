"""Searches through each interface."""

import http.client
import json
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import opentimelineio as otio
import psutil

from benchmarks.growing import FRAMES_A_SECOND, SHOT_SECONDS
from benchmarks.harness import print_row, run_segue, seconds_for
from benchmarks.searching.libraries import FEATURE_SHOTS
from segue.cli.client import connect
from segue.home import Home
from segue.matching.clip import Point
from segue.matching.kinds import CHOICES
from segue.v1 import segue_pb2 as api

QUERIES = 100
_SHELL_QUERIES, _PREVIEWS, _CLIP_FRAMES = 5, 10, 24

_FEATURE_FRAMES = FEATURE_SHOTS * SHOT_SECONDS * FRAMES_A_SECOND

Frame = tuple[Path, int]
Ask = Callable[[Frame, str], bool]
"""Whether it found a match."""


def time_finds(home: Home, frames: list[Frame], feature: Path | None, film: Path | None) -> None:
    print(f"The first answer comes {seconds_for(run_segue, home, 'find', frames[0][0]):.1f} s after `segue find`.\n")
    client, endpoint = connect(home), home.endpoint()
    assert endpoint
    gateway = http.client.HTTPConnection(endpoint.http_address)

    def over_grpc(frame: Frame, kind: str) -> bool:
        request = api.FindRequest(path=str(frame[0]), at=f"{frame[1]}f", options={"kind": kind})
        return bool(client.stream("Find", request).matches)

    def over_http(frame: Frame, kind: str) -> bool:
        request = json.dumps({"path": str(frame[0]), "at": f"{frame[1]}f", "options": {"kind": kind}})
        headers = {"Authorization": f"Bearer {endpoint.token}", "Content-Type": "application/json"}
        gateway.request("POST", "/segue.v1.Segue/Find", request, headers)
        return bool(json.load(gateway.getresponse())["result"].get("matches"))

    def from_the_shell(frame: Frame, kind: str) -> bool:
        found = run_segue(home, "find", frame[0], "--at", f"{frame[1]}f", "--by", kind, "--json")
        return bool(json.loads(found)["matches"])

    print_row("Median and 95th percentile, ms", *CHOICES, is_heading=True)
    matched = {kind: _timed(over_grpc, kind, frames, QUERIES) for kind in CHOICES}
    print_row("gRPC", *(_figures(times.values()) for times in matched.values()))

    def row(title: str, ask: Ask, count: int) -> None:
        print_row(title, *(_figures(_timed(ask, kind, matched[kind], count).values()) for kind in CHOICES))

    row("The gateway", over_http, QUERIES)
    row("`segue find`", from_the_shell, _SHELL_QUERIES)
    if feature:
        far = [
            (feature, frame) for frame in np.random.default_rng(0).integers(_FEATURE_FRAMES, size=10 * QUERIES).tolist()
        ]
        print_row(
            "gRPC, from a feature", *(_figures(_timed(over_grpc, one, far, QUERIES // 2).values()) for one in CHOICES)
        )
    memory = psutil.Process(endpoint.pid).memory_info().rss
    if film:
        with ThreadPoolExecutor(1) as thread:
            indexing = thread.submit(run_segue, home, "index", film)
            while not any(one.fraction > 0.1 for one in client.call("Status", api.StatusRequest()).work):
                time.sleep(0.2)
            row("gRPC, while indexing", over_grpc, QUERIES // 2)
            assert not indexing.done(), "Give a longer film."
        run_segue(home, "forget", film)
    print(f"\nThe daemon holds {memory / 1e9:.2f} GB.")


def time_the_rest(home: Home, clips: list[tuple[Point, Frame]], feature: Path) -> None:
    print(f"`segue pairs` over a feature: {seconds_for(run_segue, home, 'pairs', feature):.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        otio.adapters.write_to_file(_timeline(clips), cut := f"{folder}/cut.otio")
        seconds = seconds_for(run_segue, home, "mark", cut, "-o", f"{folder}/marked.otio")
        print(f"`segue mark`, {len(clips)} clips: {seconds:.1f} s")
    client, online = connect(home), {str(path) for _, (path, _) in clips}
    pairs = client.stream("Pairs", api.PairsRequest(paths=online, options={"top": _PREVIEWS, "all": True})).pairs
    requests = [api.DrawRequest(picture="preview", a=pair.a, b=pair.b) for pair in pairs]
    print(f"A new preview, ms: {_figures(seconds_for(client.call, 'Draw', one) for one in requests)}")
    print(f"`segue chain`: {seconds_for(run_segue, home, 'chain', '--from', clips[0][1][0]):.1f} s")


def _timed(ask: Ask, kind: str, frames: Iterable[Frame], count: int) -> dict[Frame, float]:
    """The first so many that have a match, since the others are quick."""
    times = {}
    for frame in frames:
        start = time.perf_counter()
        if ask(frame, kind):
            times[frame] = time.perf_counter() - start
        if len(times) == count:
            break
    return times


def _figures(seconds: Iterable[float]) -> str:
    return ", ".join(f"{1000 * one:.0f}" for one in np.percentile(list(seconds), (50, 95)))


def _timeline(clips: list[tuple[Point, Frame]]) -> otio.schema.Timeline:
    track = otio.schema.Track()
    for point, (path, frame) in clips:
        clock, first = point.clip.media.info.clock, max(frame + 1 - _CLIP_FRAMES, 0)
        start, length = (otio.opentime.RationalTime(one, float(clock.rate)) for one in (first, frame + 1 - first))
        reference = otio.schema.ExternalReference(path.as_uri())
        track.append(otio.schema.Clip(path.name, reference, otio.opentime.TimeRange(start, length)))
    return otio.schema.Timeline(tracks=[track])
