"""Times `segue conform` on a two-minute cut: python -m benchmarks.conform.timing FOOTAGE WORK [--hours N...]

The library is one half's, padded with two-minute films made of the other half's analyses in disguise.
"""

import argparse
import contextlib
import itertools
import json
import shutil
import time
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.conform.material import EDITS, Material
from benchmarks.growing import FRAMES_A_SECOND, ROWS_A_SECOND, Shot, add_film, real_shots, shuffled
from benchmarks.harness import run_segue, scratch_home
from segue.arrays import Bytes, Floats
from segue.cli.client import stop_daemon
from segue.home import Home
from segue.library.catalogue import Library
from training.recuts.cutting import Style, plan
from training.recuts.encoding import encode

SECONDS = 120


def two_minute_cut(material: Material) -> Path:
    path = material.folder / "two-minutes.mp4"
    if not path.exists():
        recut = plan(material.stock, 0, 0, 2 * SECONDS, Style(has_timecode=True))
        encode(itertools.islice(recut.pictures(), int(SECONDS * recut.rate)), path, recut.rate, recut.size, recut.crf)
    return path


def padding_shots(home: Path) -> list[Shot]:
    with contextlib.closing(Library(home / "library")) as library:
        return real_shots(library, ROWS_A_SECOND | {"signatures": FRAMES_A_SECOND})


def pad(home: Home, shots: list[Shot], hours: float) -> tuple[int, float]:
    """Returns how many files and hours it then holds."""
    with contextlib.closing(Library(home.library)) as library:
        files = len(media := library.all_media())
        seconds = float(sum(one.info.clock.seconds(one.info.frames) for one in media))
        while seconds < 3600 * hours:
            random = np.random.default_rng(files)
            film = shuffled(shots, SECONDS, random)
            for shot in film:
                pair = shot, shots[random.integers(len(shots))]
                shot["signatures"] = _blended([one["signatures"] for one in pair], random)
            add_film(library, film, files)
            files, seconds = files + 1, seconds + SECONDS
    return files, seconds / 3600


def _blended(shots: list[Bytes], random: Generator) -> Bytes:
    """Each is reframed, and may be mirrored, upside down or reversed, so that no two blends are alike."""
    first, second = (
        _resampling(shot.shape[1], random) @ shot[:: random.choice((1, -1))] @ _resampling(shot.shape[2], random).T
        for shot in shots
    )
    return (first + np.float32(random.uniform(0.1, 0.4)) * (second - first)).round().astype(np.uint8)


def _resampling(cells: int, random: Generator) -> Floats:
    first, last = np.array([random.uniform(0, 0.2), random.uniform(0.8, 1)])[:: random.choice((1, -1))] * (cells - 1)
    return (1 - np.abs(np.linspace(first, last, cells)[:, None] - np.arange(cells))).clip(0).astype(np.float32)


def timed_conform(home: Home, video: Path, files: int) -> tuple[str, str]:
    start = time.perf_counter()
    result = json.loads(run_segue(home, "conform", video, "--json"))
    if result["coverage"]["searched"] != files:
        raise SystemExit(f"It searched {result['coverage']['searched']} of {files} files, so its time means nothing.")
    statuses = Counter(event["status"] for event in result["events"])
    return f"{time.perf_counter() - start:.1f}", ", ".join(f"{n} {status}" for status, n in sorted(statuses.items()))


def time_conforms(material: Material, shots: list[Shot], sizes: list[float]) -> None:
    video = two_minute_cut(material)
    with scratch_home() as home:
        shutil.copytree(material.home / "library", home.library)
        print(
            f"Scanning the cut and tracing it, from cold: {timed_conform(home, video, len(material.library[0]))[0]} s\n"
        )
        print("| Hours | Files | First conform, s | Second, s | Events |\n|---|---|---|---|---|")
        for size in (0, *sizes):
            stop_daemon(home)
            files, hours = pad(home, shots, size)
            run_segue(home, "find", material.stock.library_files()[0])  # waits until the daemon has all of its cues
            (first, _), (second, events) = (timed_conform(home, video, files) for _ in range(2))
            print(f"| {hours:.1f} | {files} | {first} | {second} | {events} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--half", choices=EDITS, default="report")
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 10])
    options = parser.parse_args()
    halves = {half: Material(options.footage, options.work, half) for half in EDITS}
    material, (other,) = halves.pop(options.half), halves.values()
    time_conforms(material, padding_shots(other.home), sorted(options.hours))


if __name__ == "__main__":
    main()
