"""Times searches in a large library: python -m benchmarks.searching FOOTAGE [--hours N]

FOOTAGE is indexed, and its shots are then shuffled, shifted and disguised into hour-long films.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.growing import add_film, real_shots, shuffled
from benchmarks.harness import run_segue, scratch_home, seconds_for
from segue.cli.client import connect, stop_daemon
from segue.library.catalogue import Library
from segue.matching.kinds import CHOICES
from segue.v1 import segue_pb2 as api

QUERIES = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("--hours", type=int, default=100)
    parser.add_argument("--pairs", nargs="*", default=[], choices=CHOICES, help="kinds to time `pairs` by, over it all")
    options = parser.parse_args()
    with scratch_home() as home:
        print(f"Indexing the footage: {seconds_for(run_segue, home, 'index', *options.footage):.1f} s")
        print(f"segue pairs over the footage: {seconds_for(run_segue, home, 'pairs'):.2f} s")
        stop_daemon(home)
        library = Library(home.library)
        real = [
            (place.path, one.info.frames) for one in library.all_media() if (place := library.places.locate(one.id))
        ]
        shots = real_shots(library)
        for number in range(options.hours):
            add_film(library, shuffled(shots, 3600, np.random.default_rng(number)), number)
        for state in ("working out every cue", "with its cues kept"):
            stop_daemon(home)
            seconds = seconds_for(run_segue, home, "find", real[0][0])
            print(f"{options.hours} hours, {state}: first answer after {seconds:.1f} s")
        client, random = connect(home), np.random.default_rng(0)
        for kind in CHOICES:
            times: list[float] = []
            while len(times) < QUERIES:
                path, frames = real[random.integers(len(real))]
                at = f"{random.integers(frames)}f"
                start = time.perf_counter()
                if client.stream("Find", api.FindRequest(path=str(path), at=at, options={"kind": kind})).matches:
                    times.append(1000 * (time.perf_counter() - start))
            shell = seconds_for(run_segue, home, "find", path, "--at", at, "--by", kind)
            median, slow = np.percentile(times, (50, 95))
            print(f"{kind}: Find {median:.0f} ms, {slow:.0f} ms at the 95th percentile; segue find {shell:.2f} s")
        daemon = psutil.Process(client.call("Status", api.StatusRequest()).pid)
        print(f"The daemon holds {daemon.memory_info().rss / 1e9:.2f} GB")
        for kind in options.pairs:
            print(f"segue pairs --by {kind} over it all: {seconds_for(run_segue, home, 'pairs', '--by', kind):.1f} s")


if __name__ == "__main__":
    main()
