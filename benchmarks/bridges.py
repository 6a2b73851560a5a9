"""Times Find Match through each bridge, and what follows it: python -m benchmarks.bridges FOOTAGE...

The hosts are the tests' fakes, whose own time is counted. A real host's calls and exports will add theirs.
"""

import argparse
import functools
import os
import statistics
import tempfile
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import opentimelineio as otio

from benchmarks.harness import run_segue, scratch_home, seconds_for
from segue.cli.client import connect
from segue.home import Home
from segue.media.render import Renderer
from segue.media.video import Video
from segue.v1 import segue_pb2 as api
from tests.browser import chromium
from tests.driver import Segue
from tests.hosts.fake_resolve import Resolve, as_otio
from tests.hosts.premiere import Panel, ticks
from tests.hosts.resolve import Bench, Menu
from tests.hosts.scenes import Clip, Media, Scene, Track

PRESSES = 12
CLIP_FRAMES = 20


def indexed_media(home: Home) -> list[Any]:
    client = connect(home)
    paths = [entry.poster.path for entry in client.call("Browse", api.BrowseRequest()).media]
    facts = [client.stream("Shots", api.ShotsRequest(path=path)) for path in paths]
    return [Media(Path(path), Fraction(one.rate), one.frames) for path, one in zip(paths, facts, strict=True)]


def matchable(home: Home, pool: list[Any]) -> list[tuple[Any, int]]:
    """Frames that have a framing match, with room around them, in media at the commonest rate among those."""
    pairs = connect(home).stream("Pairs", api.PairsRequest(options={"top": 500, "all": True})).pairs
    by_path = {str(media.path): media for media in pool}
    frames = [(by_path[pair.a.path], pair.a.frame) for pair in pairs]
    frames = [(media, frame) for media, frame in frames if CLIP_FRAMES <= frame < media.frames - CLIP_FRAMES]
    rate = statistics.mode(media.rate for media, _ in frames)
    return [(media, frame) for media, frame in frames if media.rate == rate]


def edit(pool: list[Any], frames: list[tuple[Any, int]], clips: int, speed: int) -> Any:
    """Pieces around those frames. Its stills are 1080p, and are drawn ahead of the clock."""
    chosen = [frames[pick] for pick in np.random.default_rng(clips).integers(len(frames), size=clips)]
    pieces = [
        Clip(media, CLIP_FRAMES * number, CLIP_FRAMES, frame - speed * CLIP_FRAMES // 2, Fraction(speed))
        for number, (media, frame) in enumerate(chosen)
    ]
    scene = Scene(frames[0][0].rate, [Track(pieces)], pool)

    @functools.cache
    def still(frame: int) -> bytes:
        clip = pieces[frame // CLIP_FRAMES]
        with Video(clip.media.path) as video:
            renderer = Renderer(video.geometry, video.geometry.size_of_area(1920 * 1080))
            return cv2.imencode(".png", renderer.rgb(video.frame(scene.source_frame(clip, frame))))[1].tobytes()

    scene.still = still
    for frame in playheads() if speed != 1 else ():
        still(frame)
    return scene


def playheads() -> range:
    return range(CLIP_FRAMES // 2, PRESSES * CLIP_FRAMES, CLIP_FRAMES)


def report(title: str, times: Iterable[float]) -> None:
    median, worst = np.percentile(list(times), (50, 100))
    print(f"  {title}: median {1000 * median:.0f} ms, worst {1000 * worst:.0f} ms")


def time_presses(title: str, park: Callable[[int], object], press: Callable[[], object], page: Any) -> None:
    times = []
    for frame in playheads():
        park(frame)
        times.append(seconds_for(press))
        page.wait_for_timeout(1000)  # in a plain sleep, the fake Premiere could not finish its thumbnails
    report(title, times)


def time_bridges(home: Home, browser: Any, scene: Any, folder: Path) -> None:
    bench, app, page = Bench(Segue(home.folder), Menu(home, folder)), Resolve(scene), browser.new_page()
    for title, script in (("Resolve, Python", "Find Match"), ("Resolve, Lua", "Lua")):
        time_presses(
            title, functools.partial(setattr, scene, "playhead"), functools.partial(bench.find, app, script), page
        )
    bench.close()
    panel = Panel(page, home, scene, folder / "panel", is_plain=False)
    press = """() => new Promise((done) => {
        document.querySelector('#find').click();
        new MutationObserver(done).observe(document.body, {attributes: true});
    })"""
    time_presses(
        "Premiere", lambda frame: panel.set(playhead=ticks(frame, scene.rate)), lambda: page.evaluate(press), page
    )
    assert panel.query
    page.close()


def time_the_rest(home: Home, scene: Any, folder: Path) -> None:
    client, timeline = connect(home), folder / "cut.otio"
    pairs = client.stream("Pairs", api.PairsRequest(options={"top": PRESSES})).pairs
    for picture in ("thumbnail", "preview"):
        requests = [api.DrawRequest(picture=picture, a=pair.a, b=pair.b) for pair in pairs]
        report(f"A new {picture}", [seconds_for(client.call, "Draw", request) for request in requests])
    otio.adapters.write_to_file(as_otio(scene), str(timeline))
    print(f"  segue mark: {seconds_for(run_segue, home, 'mark', timeline, '-o', folder / 'marked.otio'):.1f} s")
    print(
        f"  Mark Timeline in Resolve: {seconds_for(Menu(home, folder).choose, 'Mark Timeline', Resolve(scene)):.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="+", type=Path)
    os.environ["BROWSER"] = "true"
    with scratch_home() as home, tempfile.TemporaryDirectory() as name, chromium() as browser:
        run_segue(home, "index", *parser.parse_args().footage)
        folder, pool = Path(name), indexed_media(home)
        frames = matchable(home, pool)
        large = pool + [Media(folder / f"{number}.mov", frames=1) for number in range(2000 - len(pool))]
        for items, clips, speed in ((pool, PRESSES, 1), (pool, PRESSES, 2), (large, 500, 1)):
            print(f"{clips} clips at {speed}x on the timeline, {len(items)} in the bins")
            time_bridges(home, browser, scene := edit(items, frames, clips, speed), folder)
        time_the_rest(home, scene, folder)


if __name__ == "__main__":
    main()
