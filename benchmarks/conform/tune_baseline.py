"""Tries the temporal network's settings on the tuning half: python -m benchmarks.conform.tune_baseline FOOTAGE WORK"""

import argparse
import itertools
from pathlib import Path

from benchmarks.conform.material import Material
from benchmarks.conform.scoring import Marks
from benchmarks.conform.temporal_network import Settings, TemporalNetwork
from segue.sources.sam.events import span_of
from segue.sources.sam.grid import Scan
from segue.sources.sam.recall import recall

GRID = ((1, 2, 3, 5), (0.1, 0.25, 0.4, 0.55), (1, 2, 5), (1, 2), (False, True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    material = Material(options.footage, options.work, "tuning")
    (sources, names), recalled, results = material.library, [], {}
    for video, truth in material.edits(seed=0).items():
        path, info = material.scan(TemporalNetwork(Settings()), video)
        recalled.append((truth, scan := Scan.read(path), info.clock, list(recall(scan, sources))))
    for settings in itertools.starmap(Settings, itertools.product(*GRID)):
        method, marks = TemporalNetwork(settings), Marks({}, sources, names)
        for truth, scan, clock, pairs in recalled:
            spans = [span_of(line, pair, scan, clock) for pair in pairs for line in method.lines(pair.windows)]
            marks.add(truth, [], spans)
        results[settings] = marks.average_precision
    for settings in sorted(results, key=results.__getitem__):
        print(f"{results[settings]:.4f} {settings}")


if __name__ == "__main__":
    main()
