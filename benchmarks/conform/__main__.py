"""Scores tracing on seeded edits: python -m benchmarks.conform FOOTAGE WORK [--half report] [--seed N]

WORK keeps the decoded footage (about 8 GB for the tuning half, and 2 for the other), the edits, the library and the
scans. Each method's table by change, with its failures, is written there as METHOD.md.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from benchmarks.conform.material import EDITS, Material
from benchmarks.conform.running import chair_rows, marks_for
from benchmarks.conform.scoring import COLUMNS
from benchmarks.conform.temporal_network import Settings, TemporalNetwork
from benchmarks.conform.variations import WithoutDescriptors, WithSam
from benchmarks.harness import print_row
from segue.sources.methods import Method
from segue.sources.sam.method import Sam
from segue.sources.tracing import Tracing

METHODS: dict[str, Callable[[], Method]] = {
    "default": Tracing,
    "default-without-descriptors": WithoutDescriptors,
    "default-with-sam": WithSam,
    "sam": Sam,
    "sam-without-filter": lambda: Sam(uses_filter=False),
    "sam-without-hrnet": lambda: Sam(uses_hrnet=False),
    "temporal-network": lambda: TemporalNetwork(Settings()),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--half", choices=EDITS, default="tuning")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    options = parser.parse_args()
    material = Material(options.footage, options.work, options.half)
    edits = material.edits(options.seed)
    shots = [shot for truth in edits.values() for shot in truth.shots]
    copies = sum(shot.span is not None for shot in shots)
    print(f"{options.half}, seed {options.seed}: {len(edits)} edits; {copies} of {len(shots)} shots have a source\n")
    print_row("Method", *COLUMNS, is_heading=True)
    for name in options.methods:
        marks = marks_for(METHODS[name](), material, edits)
        print_row(name, *marks.figures())
        (material.folder / f"{name}.md").write_text(marks.breakdown() + "\n", encoding="utf-8")
    print(f"\nThe tables by change, and the failures, are in {material.folder}\n")
    print_row("Method", "Copy", "With", "Traced to the original", "Within a frame", "Events", is_heading=True)
    for name in ("default", "sam"):
        for row in chair_rows(METHODS[name](), material, options.footage) if name in options.methods else ():
            print_row(name, *row)


if __name__ == "__main__":
    main()
