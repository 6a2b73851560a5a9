"""`segue evaluate`, `train` and `taste`."""

import sys
from pathlib import Path
from typing import Any

import click

from segue.cli import report
from segue.cli.exports import Destinations
from segue.cli.options import PATH, json_option
from segue.cli.running import call, stream
from segue.v1 import segue_pb2 as api


@click.group()
def evaluate() -> None:
    """Measure the paper's heuristics, and Segue's priors, on published labels."""


@evaluate.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--curves", type=PATH, metavar="OUT", help="Draw the precision-recall curves (.png or .jpg).")
@json_option
def netflix(folder: Path, curves: Path | None, as_json: bool) -> int:
    """Work out the paper's Table 1 from DIR, the data folder of the Netflix/matchcut repository."""
    destinations = Destinations(None, curves)
    destinations.check()
    request = api.EvaluateRequest(netflix=str(folder), curves=destinations.sheet_format)
    response = call("Evaluate", request)
    saved = destinations.save(response.exports)
    (report.print_json if as_json else _print_evaluation)(response)
    for line in saved:
        print(report.plain(line), file=sys.stderr)
    return 0


@click.command()
@click.argument("name")
@click.argument("source", type=PATH, required=False)
@click.option("--experiment", type=click.IntRange(1, 2), default=2, help="1 for classifiers, or 2 for a metric (2).")
@click.option("--encoder", default="", metavar="NAME", help="Whose vectors to learn from (resnet50).")
@click.option("--task", default="", metavar="TASK", help="frame (the default) or motion.")
@click.option("--classifier", "classifiers", multiple=True, metavar="NAME", help="Only xgb, lr, mlp-s, mlp-m or mlp-l.")
@click.option("--aggregation", "aggregations", multiple=True, metavar="NAME", help="Only cat, mean or diff.")
@click.option("--epochs", type=click.IntRange(1, 10_000), metavar="N", help="In place of the paper's 300 or 100.")
@click.option("--replace", is_flag=True, help="Write over a model of that name.")
@json_option
def train(source: Path | None, as_json: bool, **choices: Any) -> int:
    """Train a model as the paper does, for `--method NAME`.

    SOURCE is a CSV file with the headings a, a_at, b, b_at and label, or Netflix's data folder with its embeddings.
    Without one, it learns from your keeps and rejects.
    """
    result = stream("Train", api.TrainRequest(source=str(source or ""), **choices))
    (report.print_json if as_json else _print_training)(result)
    return 0


@click.command()
@click.option("--reset", is_flag=True, help="Rank by score again, and learn only from later verdicts. Keepers stay.")
@json_option
def taste(reset: bool, as_json: bool) -> int:
    """Say whether your keeps and rejects have changed the ranking."""
    response = call("ReviewTaste", api.ReviewTasteRequest(reset=reset))
    if as_json:
        report.print_json(response)
    else:
        print(response.summary)
        if response.keeps and response.rejects:
            print(_evidence_in_words(response))
    return 0


def _evidence_in_words(taste: api.Taste) -> str:
    if taste.evidence <= 1:
        return "So far, the score foretells your verdicts as well as anything learned from them."
    times = "over a million" if taste.evidence > 1e6 else f"{taste.evidence:,g}"
    return (
        f"Held-back verdicts were {times} times as likely by what was learned as by the score. "
        f"It needs {taste.needed_evidence:g} to take over."
    )


def _print_evaluation(response: api.EvaluateResponse) -> None:
    def cells(row: api.EvaluatedRow) -> list[str]:
        theirs = (one.number_value for one in (row.paper_validation_ap, row.paper_test_ap))
        return [f"{one:.3f}" for one in (row.validation_ap, row.test_ap)] + [f"{one:.3f}" * bool(one) for one in theirs]

    headings = ("Task", "Method", "Validation AP", "Test AP", "Paper's validation", "Paper's test")
    report.print_table(headings, [(row.task, row.method, *cells(row)) for row in response.rows], response.note)


def _print_training(result: api.TrainResult) -> None:
    for split in result.splits:
        refused = split.pairs - split.matches - split.random_negatives
        print(f"{split.name.capitalize()} pairs: {split.matches} yes, {refused} no, {split.random_negatives} random")
    rows = [
        (
            row.method + " (chosen)" * (row.method == result.chosen),
            f"{row.validation_ap:.3f} ± {row.validation_deviation:.3f}",
            f"{row.test_ap:.3f}",
            f"{row.labelled_test_ap:.3f}",
        )
        for row in result.rows
    ]
    report.print_table(("Method", "Validation AP", "Test AP", "Test AP without random"), rows, result.note)
    print(report.plain(f"Wrote {result.path}. Search with `--method {result.name}`."))
