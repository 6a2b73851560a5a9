"""Times searches in a large library: python -m benchmarks.searching FOOTAGE [--hours N]

FOOTAGE is indexed, and its shots are then shuffled, shifted and disguised into hour-long films.
"""

import argparse
import hashlib
import itertools
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import psutil
from numpy.random import Generator

from benchmarks.harness import run_segue, scratch_home, seconds_for
from segue.analysis.record import MAKERS, sample_step
from segue.analysis.sound import BANDS, ROWS_PER_SECOND
from segue.arrays import Array
from segue.cli.client import connect, stop_daemon
from segue.library.arrayfile import ArrayWriter
from segue.library.catalogue import Library, Media
from segue.library.places import Place
from segue.matching.clip import Clip
from segue.matching.kind import unit_rows
from segue.matching.kinds import CHOICES
from segue.media.identity import Stamp
from segue.media.info import MediaInfo
from segue.media.timecode import Clock
from segue.v1 import segue_pb2 as api

CLOCK = Clock(Fraction(24))
SHOT_SECONDS = 4
QUERIES = 100
ROWS_A_SECOND = dict.fromkeys("people heads points layouts objects colours palettes embeddings crops".split(), 1) | {
    "flow": 6,
    "cameras": 6,
    "sound": ROWS_PER_SECOND,
}

Shot = dict[str, Array]


def real_shots(library: Library) -> list[Shot]:
    """Every shot's rows, repeated or cut to one length with a moment a second."""
    shots = []
    for media in library.all_media():
        with library.arrays(media.id) as record:
            clip, clock = Clip.read(media, record), media.info.clock
            for start, stop in itertools.pairwise(clip.shot_edges.tolist()):
                samples = start // sample_step(clock) + 1, stop // sample_step(clock) - 1
                spans = {
                    1: np.searchsorted(clip.moment_frames, (start, stop)).tolist(),
                    6: samples,
                    ROWS_PER_SECOND: [round(clock.seconds(frame) * ROWS_PER_SECOND) for frame in (start, stop)],
                }
                shot = {name: record.rows(name, *spans[rate]) for name, rate in ROWS_A_SECOND.items()}
                shot["sound"] = shot["sound"] if len(shot["sound"]) else np.zeros((1, BANDS), np.uint8)
                if all(map(len, shot.values())):
                    shots.append(
                        {
                            name: np.resize(rows, (SHOT_SECONDS * ROWS_A_SECOND[name], *rows.shape[1:]))
                            for name, rows in shot.items()
                        }
                    )
    return shots


def disguised(shot: Shot, random: Generator) -> Shot:
    shift, scale = random.integers(-4, 5), random.uniform(0.7, 1, 2) * random.choice((-1, 1), 2)
    return shot | {
        **{name: np.roll(shot[name], 3 * shift, axis=2) for name in ("people", "heads", "objects")},
        "points": shot["points"] + np.array([shift / 32, 0, 0], np.float16),
        "colours": np.roll(shot["colours"], shift, axis=2),
        "flow": (shot["flow"] * scale).astype(np.int8),
        "cameras": (shot["cameras"] * scale).astype(np.float16),
        "sound": np.roll(shot["sound"], shift, axis=1),
        "embeddings": unit_rows(shot["embeddings"] + unit_rows(random.normal(size=384))).astype(np.float16),
    }


def add_hour(library: Library, shots: list[Shot], number: int) -> None:
    random = np.random.default_rng(number)
    film = [disguised(shots[pick], random) for pick in random.integers(len(shots), size=3600 // SHOT_SECONDS)]
    frames = CLOCK.frames_in(3600)
    media = Media(hashlib.sha256(str(number).encode()).hexdigest(), MediaInfo(CLOCK, frames, 1920, 1080, True, ""))
    with library.draft() as draft:
        with ArrayWriter(draft) as writer:
            for name in film[0]:
                writer.append(name, np.concatenate([shot[name] for shot in film]))
            writer.append("marks", np.zeros(frames, np.uint8))
            writer.append("flow_known", np.ones(6 * 3600, bool))
            writer.append("moment_frames", np.arange(0, frames, 24))
            writer.append("shot_starts", np.arange(0, frames, 24 * SHOT_SECONDS))
        library.add(media, draft, MAKERS)
    library.place([Place(str(draft.with_name(f"film {number}.mov")), media.id, Stamp(0, 0), media.id)])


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
            add_hour(library, shots, number)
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
