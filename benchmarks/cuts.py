"""Errors in finding edits, beside PySceneDetect's: python -m benchmarks.cuts FOOTAGE... --half tuning|report

FOOTAGE is single takes, or folders of them. Files whose names start with the same word count as one set-up, and set-ups
go to the two halves in turn. An error is a transition with no boundary, or any boundary beyond one in each transition.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import scenedetect

from benchmarks.made_edits import KINDS, SHORT_SHOT_FRAMES, Edit, SetUps, encode, make_edit, read_take
from segue.analysis.edits import marked_blocks, shot_starts
from segue.analysis.frames import small_frames
from segue.media.video import Video

HALVES = ("tuning", "report")
EDITS = 12
TRANSITIONS_EACH = 25
TOLERANCE_FRAMES = 1
AT_FLASH, REPEATED, ELSEWHERE = FALSE_KINDS = ("false: flash", "false: repeat", "false: other")


def segue_boundaries(path: Path) -> list[int]:
    with Video(path) as video:
        marks = np.concatenate([marks for _, marks in marked_blocks(small_frames(video), video.clock)])
        return shot_starts(marks, video.clock)[1:].tolist()


def scenedetect_boundaries(detector: Callable[[], object], path: Path) -> list[int]:
    return [start.frame_num for start, _ in scenedetect.detect(str(path), detector())[1:]]


DETECTORS: dict[str, Callable[[Path], list[int]]] = {
    "Segue": segue_boundaries,
    "Content": partial(scenedetect_boundaries, scenedetect.ContentDetector),
    "Adaptive": partial(scenedetect_boundaries, scenedetect.AdaptiveDetector),
    "Threshold": partial(scenedetect_boundaries, scenedetect.ThresholdDetector),
    "Histogram": partial(scenedetect_boundaries, scenedetect.HistogramDetector),
    "Hash": partial(scenedetect_boundaries, scenedetect.HashDetector),
    # Not a default: it shows how much of the gap is owed to the defaults' least shot length of 15 frames.
    "Hash, min 6": partial(scenedetect_boundaries, partial(scenedetect.HashDetector, min_scene_len=SHORT_SHOT_FRAMES)),
}


def errors(edit: Edit, boundaries: list[int]) -> Iterator[tuple[str, int]]:
    """The kind and frame of each miss and each false boundary."""
    unclaimed = list(boundaries)
    for transition in edit.transitions:
        inside = [frame for frame in unclaimed if _is_near(frame, transition.starts)]
        if not inside:
            yield transition.kind, transition.starts.start
        yield from ((REPEATED, frame) for frame in inside[1:])
        unclaimed = [frame for frame in unclaimed if frame not in inside]
    for frame in unclaimed:
        yield AT_FLASH if any(_is_near(frame, flash) for flash in edit.flashes) else ELSEWHERE, frame


def _is_near(frame: int, frames: range) -> bool:
    return frames.start - TOLERANCE_FRAMES <= frame < frames.stop + TOLERANCE_FRAMES


def set_ups_of(footage: list[Path], half: str) -> SetUps:
    files = [file for path in footage for file in (path.iterdir() if path.is_dir() else [path])]
    by_first_word = defaultdict(list)
    for file in sorted(files, key=lambda file: file.name):
        by_first_word[re.split(r"[\W_]", file.name)[0]].append(file)
    words = list(by_first_word)[HALVES.index(half) :: 2]
    print(f"Set-ups: {', '.join(words)}")
    return [[read_take(file) for file in by_first_word[word]] for word in words]


def print_table(rows: dict[str, Counter[str]]) -> None:
    columns = (*KINDS, *FALSE_KINDS)
    print(f"{'':12}", "total", *columns, sep="  ")
    for name, counts in rows.items():
        print(f"{name:12}", f"{counts.total():5}", *(f"{counts[kind]:{len(kind)}}" for kind in columns), sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("--half", choices=HALVES, required=True)
    arguments = parser.parse_args()
    set_ups = set_ups_of(arguments.footage, arguments.half)
    made: Counter[str] = Counter()
    wrong: dict[str, Counter[str]] = {name: Counter() for name in DETECTORS}
    frames = flashes = 0
    with tempfile.TemporaryDirectory() as folder:
        for number in range(EDITS):
            edit = make_edit(set_ups, TRANSITIONS_EACH, np.random.default_rng([HALVES.index(arguments.half), number]))
            encode(edit, path := Path(folder) / "edit.mp4")
            made.update(transition.kind for transition in edit.transitions)
            frames, flashes = frames + len(edit.pictures), flashes + len(edit.flashes)
            for name, boundaries in DETECTORS.items():
                wrong[name].update(kind for kind, _ in errors(edit, boundaries(path)))
    print(f"{EDITS} edits, {frames} frames, {flashes} flashes. PySceneDetect {scenedetect.__version__}")
    print_table({"Transitions": made} | wrong)


if __name__ == "__main__":
    main()
