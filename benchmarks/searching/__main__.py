"""Times searches in large libraries: python -m benchmarks.searching WORK --queries HOME --shots HOME... [--hours N...]

Each HOME is a SEGUE_HOME with indexed footage, whose daemon is stopped. Queries are frames of the first. It is copied
to WORK, and grown with the others' shots in disguise. WORK takes 5 GB for 100 hours, and 35 for 1,000.
"""

import argparse
import contextlib
import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import print_row
from benchmarks.searching import timing
from benchmarks.searching.exhaustive import shares_kept
from benchmarks.searching.libraries import MOST_HOURS_MADE, Grower, seed_shots
from segue.cli.client import stop_daemon
from segue.home import Home
from segue.library.catalogue import Library
from segue.matching.clip import Clip, Point
from segue.matching.kinds import CHOICES

_MOST_TRIES = 2000


def random_points(clips: list[Clip]) -> Iterator[Point]:
    random, lengths = np.random.default_rng(0), np.array([clip.media.info.frames for clip in clips])
    for pick in random.choice(len(clips), _MOST_TRIES, p=lengths / lengths.sum()):
        yield Point(clips[pick], int(random.integers(lengths[pick])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--queries", type=Path, required=True)
    parser.add_argument("--shots", type=Path, nargs="+", required=True)
    parser.add_argument("--hours", type=int, nargs="+", default=[1, 100, 1000])
    parser.add_argument("--recall", type=int, default=20, help="queries of each kind to score exhaustively")
    parser.add_argument("--index", type=Path, help="a new film, to search 100 hours while it is indexed")
    options = parser.parse_args()
    home = Home(options.work.resolve(), Home.of_user().models)
    if not home.library.exists():
        shutil.copytree(options.queries / "library", home.library)
    with contextlib.closing(Library(options.queries / "library")) as asked:
        paths = {one.id: Path(asked.places.of(one.id)[0].path) for one in asked.all_media()}
    shots = seed_shots([folder / "library" for folder in options.shots])
    for hours in sorted(options.hours):
        print(f"\nWith {hours} more hours, made of {len(shots)} shots\n")
        with contextlib.closing(Grower(home.library, shots)) as grower:
            grower.grow_to(hours)
            points = list(random_points(grower.corpus.clips(paths)))
            feature = grower.feature() if hours == MOST_HOURS_MADE else None
            if hours <= MOST_HOURS_MADE and options.recall:
                print_row("", *CHOICES, is_heading=True)
                print_row("Recall keeps", *shares_kept(grower.library, grower.corpus, points, options.recall))
        del grower
        frames = [(paths[point.clip.media.id], point.frame) for point in points]
        try:
            timing.time_finds(home, frames, feature, options.index if feature else None)
            if feature:
                timing.time_the_rest(home, list(itertools.islice(zip(points, frames, strict=True), 500)), feature)
        finally:
            stop_daemon(home)


if __name__ == "__main__":
    main()
