"""Scores trained networks on the same matrices: python -m training.sam.compare BANK narrow=FILE w18=FILE filter=FILE"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.conform.metric import Match, average_precision
from segue.analysis.device import best_device
from segue.arrays import Floats
from segue.sources.sam.lines import Cells, find_lines
from segue.sources.sam.method import LEAST_CHANCE, plain_heat
from segue.sources.sam.networks import Reader
from training.sam.bank import Bank
from training.sam.matrices import Composer, Example
from training.sam.train import BUILDERS


def matching_precision(examples: list[Example], heats: list[Floats]) -> float:
    """µAP, with each matrix as a pair of videos."""
    truths, answers = [], []
    for number, (example, heat) in enumerate(zip(examples, heats, strict=True)):
        truths += [_match(number, copy, 1) for copy in example.copies]
        rows, columns = example.similarities.shape
        for line in find_lines(Cells.of(heat[:rows, :columns])):
            cells = [(row, line.column + line.slope * (row - line.rows.start)) for row in line.rows]
            answers.append(_match(number, np.array(cells), line.score))
    return average_precision(truths, answers)


def _match(number: int, cells: Floats, score: float) -> Match:
    rows, columns = ((float(one.min()), float(one.max()) + 1) for one in cells.T)
    return Match(str(number), "", rows, columns, score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bank", type=Path, help="one that none of them was trained on")
    parser.add_argument("networks", nargs="+", metavar="NETWORK=FILE")
    parser.add_argument("--matrices", type=int, default=100)
    options, device = parser.parse_args(), best_device()
    composer = Composer(Bank.load(options.bank), seed=2, varies_descriptors=False)
    examples = [composer.recalled(0.12 * (number % 2)) for number in range(options.matrices)]
    matrices, is_copy = [one.similarities for one in examples], np.array([bool(one.copies) for one in examples])
    print(f"{sum(len(one.copies) for one in examples)} copies in {is_copy.sum()} of {len(examples)} matrices")
    print(f"no network: µAP {matching_precision(examples, list(map(plain_heat, matrices))):.3f}")
    for network in options.networks:
        name, _, weights = network.partition("=")
        chances = Reader(BUILDERS[name](False), device, Path(weights))(matrices)
        if name == "filter":
            is_kept = np.ravel(chances) >= LEAST_CHANCE
            print(f"{network}: keeps {is_kept[is_copy].mean():.1%} with a copy, {is_kept[~is_copy].mean():.1%} without")
        else:
            print(f"{network}: µAP {matching_precision(examples, chances):.3f}")


if __name__ == "__main__":
    main()
