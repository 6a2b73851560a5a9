"""Times plain decoding, the paper's recipe and `segue index` on one film: python -m benchmarks.indexing FILM...

The films are joined and encoded as 1080p24 H.264 at 10 Mb/s.
"""

import argparse
import itertools
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
import psutil
from av.video.frame import PictureType

from benchmarks.harness import run_segue, scratch_home, seconds_for
from benchmarks.recipe import Recipe
from segue.analysis.checkpoints import backbone_file
from segue.home import Home

RATE = 24


def decoded(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(str(path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


def make_film(sources: list[Path], seconds: int, path: Path) -> float:
    """Gives the film's length in seconds."""
    frames = itertools.islice(itertools.chain.from_iterable(map(decoded, sources)), seconds * RATE)
    count = 0
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", rate=RATE, options={"preset": "veryfast"})
        stream.width, stream.height, stream.bit_rate, stream.thread_type = 1920, 1080, 10_000_000, "AUTO"
        for frame in frames:
            frame.pts, frame.time_base, frame.pict_type = count, Fraction(1, RATE), PictureType.NONE
            output.mux(stream.encode(frame))
            count += 1
        output.mux(stream.encode())
    return count / RATE


def time_index(home: Home, film: Path) -> tuple[float, int]:
    """The seconds that the command takes, and the most memory that any of the daemon's workers holds."""
    peak = 0
    with ThreadPoolExecutor(1) as thread:
        timing = thread.submit(seconds_for, run_segue, home, "index", film)
        while not timing.done():
            time.sleep(0.5)
            if endpoint := home.endpoint():
                family = psutil.Process(endpoint.pid).children(recursive=True)
                peak = max([peak, *(process.memory_info().rss for process in family)])
    return timing.result(), peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("films", nargs="+", type=Path, help="edited footage")
    parser.add_argument("--seconds", type=int, default=180, help="the most footage to use")
    options = parser.parse_args()
    with scratch_home() as home:
        backbone_file(home.models)
        film, twin = home.folder / "film.mp4", home.folder / "twin.mp4"
        length = make_film(options.films, options.seconds, film)
        shutil.copy(film, twin)
        with twin.open("ab") as other_content:
            other_content.write(b"\0\0\0\x08free")
        recipe = Recipe()
        times = {
            "plain PyAV decoding": seconds_for(lambda: sum(1 for _ in decoded(film))),
            "the paper's recipe": seconds_for(recipe.run, film),
        }
        times["segue index, no daemon running"], first_peak = time_index(home, film)
        times["segue index, daemon running"], second_peak = time_index(home, twin)
        times["segue index, file known"] = seconds_for(run_segue, home, "index", film)
        stored = max(path.stat().st_size for path in home.library.glob("arrays/*"))
        print(f"{length:.0f} s at {film.stat().st_size * 8 / length / 1e6:.1f} Mb/s, {recipe.shot_count} shots")
    decoding, baseline, *_ = times.values()
    for name, seconds in times.items():
        ratios = f"{seconds / decoding:5.2f} x decoding, {baseline / seconds:6.1f} x as fast as the recipe"
        print(f"{name:32}{seconds:7.1f} s {seconds / length * 60:6.1f} s a minute, {ratios}")
    print(
        f"Largest worker: {max(first_peak, second_peak) / 1e9:.2f} GB. Stored: {stored / length * 3600 / 1e6:.0f} MB/h."
    )


if __name__ == "__main__":
    main()
