"""Scores Segue on planted matches: python -m benchmarks.quality PEOPLE FOOTAGE PACKAGES WORK --half tuning|report

WORK keeps each half's media, library and sheets. Delete a half's folder after changing how cases are made.
"""

import argparse
import sys
from pathlib import Path

import cv2

from benchmarks.quality import paper, sheets
from benchmarks.quality.asking import ask
from benchmarks.quality.building import KINDS, built
from benchmarks.quality.material import HALVES
from benchmarks.quality.scoring import figures, table
from segue.cli.client import connect, stop_daemon
from segue.errors import WrongCallError
from segue.home import Home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("people", "footage", "packages", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--half", choices=HALVES, required=True)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--exact", action="store_true", help="also search for the exact frame, and time it")
    parser.add_argument("--sheets", action="store_true", help="draw the cases and the misses in WORK/HALF/sheets")
    parser.add_argument("--build-only", action="store_true", help="neither index nor search")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    folder = options.work.resolve() / options.half
    case_sets = built(options.people, options.footage, options.packages, folder, options.half, options.kinds)
    for case_set in case_sets if options.sheets else ():
        sheets.draw_cases(case_set, folder)
    if options.build_only:
        return
    home, columns = Home(folder / "home", Home.of_user().models), {}
    try:
        for case_set in case_sets:
            print(f"Indexing and searching the {case_set.kind} cases", file=sys.stderr)
            try:
                results = ask(connect(home), case_set, folder, options.exact)
            except WrongCallError as error:
                print(error, file=sys.stderr)
                continue
            if case_set.kind in paper.KINDS:
                results.paper = list(paper.rankings(case_set, folder))
            if options.sheets:
                sheets.draw_misses(case_set, results.found, folder)
            columns[case_set.kind] = figures(case_set, results)
    finally:
        stop_daemon(home)
    print(table(columns))


if __name__ == "__main__":
    main()
