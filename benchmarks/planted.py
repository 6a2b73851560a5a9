"""Both of the paper's experiments on planted pairs, through `segue train`: python -m benchmarks.planted FOOTAGE...

Each scene of the footage becomes a film of 24 shots. A shot is a crop of one of its frames, with a silhouette cut from
another. Two shots match when they have the same silhouette, whatever else they show. Files whose names start with the
same word are one scene, so that the films of the three splits have no set-up in common.
"""

import argparse
import csv
import itertools
import re
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import scratch_home
from segue.arrays import Bytes
from segue.cli.client import connect
from segue.learning.models import AGGREGATIONS
from segue.media.render import Renderer
from segue.media.video import Video
from segue.v1 import segue_pb2 as api
from tests.footage import encode, from_arrays

WIDTH, HEIGHT, SHOT_FRAMES = 320, 180, 12
FRAMES_A_SCENE, NON_MATCHES_A_FILM = 6, 24
# Points, the radius between them, and the width over the height.
SILHOUETTES = [
    *((32, 1, aspect) for aspect in (0.35, 1, 2)),
    *((points, waist, 1) for points, waist in ((2, 0.5), (3, 0.5), (3, 0.2), (4, 0.71), (4, 0.3), (5, 0.45))),
    *((points, waist, 1) for points, waist in ((8, 0.6), (12, 0.25), (20, 0.8))),
]


def scene_frames(paths: list[Path], random: np.random.Generator) -> list[Bytes]:
    frames = []
    for path, share in zip(itertools.cycle(paths), random.uniform(0.1, 0.8, FRAMES_A_SCENE)):
        with Video(path) as video:
            renderer = Renderer(video.geometry, (2 * WIDTH, 2 * HEIGHT))
            frames.append(renderer.rgb(video.frame(int(share * video.declared_frames))))
    return frames


def crop(frames: list[Bytes], random: np.random.Generator) -> Bytes:
    frame, zoom = frames[random.integers(len(frames))], random.uniform(0.6, 1.6)
    width, height = int(zoom * WIDTH), int(zoom * HEIGHT)
    left, top = random.integers((2 * WIDTH - width, 2 * HEIGHT - height))
    return np.asarray(cv2.resize(frame[top : top + height, left : left + width], (WIDTH, HEIGHT)), np.uint8)


def planted_shot(frames: list[Bytes], silhouette: int, random: np.random.Generator) -> Bytes:
    points, waist, aspect = SILHOUETTES[silhouette]
    angles = np.pi * np.arange(2 * points) / points + random.normal(0, 0.05)
    radii = np.tile([1, waist], points) * HEIGHT * random.uniform(0.32, 0.42) / max(aspect, 1)
    corners = np.column_stack([aspect * np.sin(angles), -np.cos(angles)]) * radii[:, None]
    outline = corners + np.array([WIDTH, HEIGHT]) / 2 + random.normal(0, 4, 2)
    mask = cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [outline.astype(np.int32)], 1)
    ground, figure = crop(frames, random), crop(frames, random)
    stands_out = figure // 3 + np.uint8(170 * (ground[mask > 0].mean() < 128))
    return np.where(mask[..., None], stands_out, ground)


def plant(footage: list[Path], folder: Path) -> Path:
    """Gives the list of labelled pairs."""
    scenes, random, rows = defaultdict(list), np.random.default_rng(0), []
    for path in sorted(file for one in footage for file in (one.iterdir() if one.is_dir() else [one])):
        scenes[re.split(r"[\W_]", path.stem)[0]].append(path)
    for scene, paths in scenes.items():
        frames, silhouettes = scene_frames(paths, random), random.permutation(2 * list(range(len(SILHOUETTES))))
        shots = [planted_shot(frames, one, random) for one in silhouettes]
        encode(folder / f"{scene}.mp4", from_arrays(shot for shot in shots for _ in range(SHOT_FRAMES)))
        pairs = random.permutation(list(itertools.combinations(range(len(shots)), 2)))
        is_match = silhouettes[pairs[:, 0]] == silhouettes[pairs[:, 1]]
        for label, some in (("yes", pairs[is_match]), ("no", pairs[~is_match][:NON_MATCHES_A_FILM])):
            for first, second in (some + 0.5) * SHOT_FRAMES:
                rows.append([f"{scene}.mp4", f"{first:.0f}f", f"{scene}.mp4", f"{second:.0f}f", label])
    with (listing := folder / "pairs.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["a", "a_at", "b", "b_at", "label"], *rows])
    print(f"{len(scenes)} films, {len(rows)} labelled pairs")
    return listing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "footage", type=Path, nargs="+", help="Videos of three scenes or more, or folders of nothing else."
    )
    parser.add_argument("--aggregation", action="append", choices=AGGREGATIONS, help="Only this one, in experiment 1.")
    arguments = parser.parse_args()
    with scratch_home() as home:
        (folder := home.folder / "planted").mkdir()
        listing = plant(arguments.footage, folder)
        for experiment, aggregations in ((2, None), (1, arguments.aggregation)):
            request = api.TrainRequest(name=f"planted-{experiment}", source=str(listing), experiment=experiment)
            request.aggregations.extend(aggregations or ())
            result = connect(home).stream("Train", request)
            print(f"Experiment {experiment} chose {result.chosen}. {result.note}")
            for split in result.splits:
                print(f"  {split.name}: {split.pairs} pairs, {split.matches} matches, {split.random_negatives} random")
            for row in result.rows:
                validation = f"{row.validation_ap:.3f} ± {row.validation_deviation:.3f}"
                print(f"  {row.method:12} validation AP {validation}, test AP {row.test_ap:.3f}", flush=True)


if __name__ == "__main__":
    main()
