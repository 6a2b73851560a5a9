"""Log and burnt-in copies of the test photos beside the clean ones:

python -m training.evaluate_cleaning PEOPLE_FOLDER FONTS_FOLDER
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from segue.analysis.cleaning import Cleaned, cleaned
from segue.analysis.device import best_device
from segue.analysis.frames import sampled, shrink
from segue.analysis.letterbox import Crop
from segue.analysis.networks import Networks
from segue.analysis.survey import grade_of, verdict_on
from segue.arrays import Array, Bytes
from segue.home import Home
from training.clapperboards import clapperboard
from training.log_curves import CURVES, log_copy
from training.overlays import Overlay, Overlays, find_fonts, lay_over
from training.photos import load_split

WIDTH, HEIGHT = 448, 252


def framed(photo: Bytes) -> Bytes:
    rows = min(round(photo.shape[1] * HEIGHT / WIDTH), len(photo))
    return np.asarray(cv2.resize(photo[(len(photo) - rows) // 3 :][:rows], (WIDTH, HEIGHT)))


def as_indexed(rgb: Bytes) -> Cleaned:
    verdict = verdict_on(rgb)
    grade = grade_of([verdict] if verdict else [])
    return cleaned(sampled(rgb, Crop(), grade), grade)


def burnt_copy(rgb: Bytes, overlays: Overlays, has_watermark: bool) -> Bytes:
    """A caption in two corners, and perhaps a watermark across the middle."""
    rgb, covered = rgb.copy(), np.zeros(rgb.shape[:2], bool)
    first, second = overlays.caption(), overlays.caption()
    lay_over(rgb, covered, first, 8, 6)
    lay_over(rgb, covered, second, WIDTH - 8 - second.opacity.shape[1], HEIGHT - 6 - len(second.opacity))
    return watermarked(rgb, overlays.watermark()) if has_watermark else rgb


def watermarked(rgb: Bytes, mark: Overlay) -> Bytes:
    rgb, (rows, columns) = rgb.copy(), mark.opacity.shape
    lay_over(rgb, np.zeros(rgb.shape[:2], bool), mark, (WIDTH - columns) // 2, (HEIGHT - rows) // 2)
    return rgb


def cues(pictures: list[Bytes], networks: Networks) -> dict[str, Array]:
    grids = [shrink(cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), (16, 9)).ravel() for rgb in pictures]
    return {"colours": np.array(grids), "embedding": np.array([one.embedding for one in networks.describe(pictures)])}


def top_ten_kept(library: Array, copies: Array) -> float:
    """`copies` are of the library's first rows, and neither finds the row itself."""

    def top_ten(query: Array, own: int) -> set[int]:
        return set([row for row in np.argsort(np.square(library - query).sum(axis=1)) if row != own][:10])

    return float(np.mean([len(top_ten(library[row], row) & top_ten(copy, row)) for row, copy in enumerate(copies)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("--queries", type=int, default=60)
    arguments = parser.parse_args()
    photos = [framed(photo.rgb) for photo in load_split(arguments.people, "test")]
    random, networks = np.random.default_rng(0), Networks(Home.of_user().models, best_device())
    overlays, queries = Overlays(find_fonts(arguments.fonts, held_out=True), random), photos[: arguments.queries]

    def report(name: str, pictures: list[Bytes], indexed: list[Cleaned]) -> None:
        changed = sum(not np.array_equal(rgb, one.shown) for rgb, one in zip(pictures, indexed, strict=True))
        painted = sum(one.hidden is not None and one.hidden.mean() > 0.02 for one in indexed)
        cards = sum(one.is_card for one in indexed)
        print(f"{name}: of {len(indexed)}, {changed} graded, {painted} over 2% painted, {cards} cards")

    report("clean", photos, indexed := list(map(as_indexed, photos)))
    library = cues([one.rgb for one in indexed], networks)
    logs = [log_copy(rgb, list(CURVES)[number % 3], random.uniform(0.55, 0.9)) for number, rgb in enumerate(queries)]
    copies = {
        "log": logs,
        "captions": [burnt_copy(rgb, overlays, has_watermark=False) for rgb in queries],
        "captions and watermark": [burnt_copy(rgb, overlays, has_watermark=True) for rgb in queries],
        "log, captions and watermark": [burnt_copy(rgb, overlays, has_watermark=True) for rgb in logs],
    }
    for name, pictures in copies.items():
        report(name, pictures, indexed := list(map(as_indexed, pictures)))
        for state, version in (("untouched", pictures), ("cleaned", [one.rgb for one in indexed])):
            kept = {kind: round(top_ten_kept(library[kind], rows), 1) for kind, rows in cues(version, networks).items()}
            print(f"  {state}: top ten kept {kept}")
    mark = max((overlays.watermark() for _ in range(5)), key=lambda one: one.covered.sum())
    marked = [watermarked(rgb, mark) for rgb in queries]
    versions = {"clean": queries, "untouched": marked, "cleaned": [as_indexed(rgb).rgb for rgb in marked]}
    for state, version in versions.items():
        rows = library["embedding"].copy()
        if version is not queries:
            rows[: len(queries)] = cues(version, networks)["embedding"]
        nearest = np.argsort(-rows[: len(queries)] @ rows.T)[:, 1:11]
        print(f"one watermark on all queries, {state}: {(nearest < len(queries)).mean():.0%} of top tens are queries")
    slates = [rgb.copy() for rgb in queries]
    for rgb in slates:
        lay_over(rgb, np.zeros(rgb.shape[:2], bool), clapperboard(overlays, random), *random.integers(0, (200, 60)))
    report("drawn clapperboards", slates, list(map(as_indexed, slates)))


if __name__ == "__main__":
    main()
