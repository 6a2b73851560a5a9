"""Precision-recall curves."""

import io

from matplotlib.figure import Figure

from segue.learning.evaluation import Row
from segue.learning.examples import Split
from segue.learning.netflix import TASKS
from segue.learning.precision import precision_and_recall

_COLOURS = {"random": "grey", "h1": "C4", "h2": "C1", "h3": "C0", "h4": "C2", "h5": "C3"}
# The first few pairs swing between 0 and 1, and would flatten the rest.
_HIGHEST_PRECISION = 0.7


def draw_curves(rows: list[Row], image_format: str) -> bytes:
    figure = Figure(figsize=(12, 5), layout="constrained")
    for task, axes in zip(TASKS, figure.subplots(1, len(TASKS)), strict=True):
        for row in (one for one in rows if one.task == task):
            precision, recall = precision_and_recall(*row.on(Split.TEST))
            axes.step(
                [0, *recall],
                [precision[0], *precision],
                where="pre",
                color=_COLOURS[row.method.removesuffix("+priors")],
                linewidth=2 if row.prior else 0.9,
                label=f"{row.method} (AP {row.average_precision(Split.TEST):.3f})",
            )
        axes.set(title=f"{task.capitalize()} pairs of the test films", xlabel="Recall", ylabel="Precision")
        axes.set(xlim=(0, 1), ylim=(0, _HIGHEST_PRECISION))
        axes.legend(loc="upper right")
    figure.savefig(picture := io.BytesIO(), format=image_format, dpi=110)
    return picture.getvalue()
