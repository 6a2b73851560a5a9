"""Times `segue index` beside plain decoding and the paper's recipe: python -m benchmarks.indexing FOOTAGE WORK

FOOTAGE is the shared footage. WORK keeps what is encoded from it, which is 2 GB.
"""

import argparse
import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.harness import print_row, run_segue, scratch_home, seconds_for
from benchmarks.indexing.media import MEDIA, decoded, in_clips, made
from benchmarks.indexing.recipe import Recipe
from segue.analysis.checkpoints import backbone_file
from segue.cli.client import stop_daemon
from segue.home import Home


def time_decoding(film: Path) -> float:
    return seconds_for(lambda: sum(1 for _ in decoded(film)))


def time_index(home: Home, media: Path) -> tuple[float, int]:
    """The seconds that the command takes, and the most memory that any of the daemon's workers holds."""
    peak = 0
    with ThreadPoolExecutor(1) as thread:
        timing = thread.submit(seconds_for, run_segue, home, "index", media)
        while not timing.done():
            time.sleep(0.5)
            if endpoint := home.endpoint():
                family = psutil.Process(endpoint.pid).children(recursive=True)
                peak = max([peak, *(process.memory_info().rss for process in family)])
    return timing.result(), peak


@contextlib.contextmanager
def on_one_core() -> Iterator[None]:
    """For this thread, and whatever it starts."""
    cores = psutil.Process().cpu_affinity()
    psutil.Process().cpu_affinity(cores[:1])
    try:
        yield
    finally:
        psutil.Process().cpu_affinity(cores)


def time_media(home: Home, films: dict[str, Path]) -> dict[str, float]:
    print_row("Media", "Decoding, s", "Indexing, s", "Times decoding", "Worker, GB", "MB an hour", is_heading=True)
    seconds = {}
    for name, film in films.items():
        decoding, before = time_decoding(film), size_of(home.library)
        seconds[name], peak = time_index(home, film)
        stored = (size_of(home.library) - before) / 1e6 * 3600 / len(MEDIA[name].seconds)
        times = f"{decoding:.1f}", f"{seconds[name]:.1f}", f"{seconds[name] / decoding:.2f}"
        print_row(MEDIA[name].title, *times, f"{peak / 1e9:.2f}", f"{stored:.0f}")
    return seconds


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--clips", type=int, default=500, help="how many of three seconds to index")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    films = {name: made(name, options.footage, options.work.resolve()) for name in MEDIA}
    film, recipe = films["film"], Recipe()
    with scratch_home() as home:
        backbone_file(home.models)
        baseline = seconds_for(recipe.run, film)
        print(f"The paper's recipe takes {baseline:.1f} s on the film, and finds {recipe.shot_count} shots.\n")
        with on_one_core():
            alone = seconds_for(run_segue, home, "index", film)
        run_segue(home, "forget", film)
        stop_daemon(home)
        cold = seconds_for(run_segue, home, "index", film)
        run_segue(home, "forget", film)
        warm = time_media(home, films)["film"]
        print(f"\nThe film is {baseline / warm:.1f} times as fast as the recipe, and {baseline / cold:.1f} from cold.")
        print(f"From cold it takes {cold:.1f} s, and on one core {alone:.1f}, which is {alone / cold:.2f} times that.")
        print(f"Once known, it takes {seconds_for(run_segue, home, 'index', film):.2f} s.")
        apart, joined = (time_index(home, one)[0] for one in in_clips(film, options.clips, home.folder))
        print(f"{options.clips} clips take {apart:.1f} s, which is {apart / joined:.2f} times the same as one file.")


if __name__ == "__main__":
    main()
