"""Motion: the flow that leads into the cut against the flow that leads out of it, camera and all."""

import numpy as np

from segue.arrays import Array, Floats
from segue.matching.canvas import coverage
from segue.matching.chart import Chart, cost_of
from segue.matching.kind import Cues, Parts, ratio
from segue.matching.moving import (
    MovingKind,
    chart_of_moves,
    course_part,
    direction_in_words,
    direction_part,
    pace_in_words,
    speed_of,
)
from segue.matching.reel import Reel

GRID = ROWS, COLUMNS = 6, 8
_STILL_SPEED, _PLAIN_SPEED = 0.03, 0.5
_PLACES = np.stack(np.meshgrid(np.linspace(-1.6, 1.6, COLUMNS), np.linspace(-0.85, 0.85, ROWS)), axis=2).reshape(-1, 2)


class Motion(MovingKind):
    name = "motion"
    detail = np.dtype(
        [("velocities", np.float16, (ROWS * COLUMNS, 2)), ("course", np.float32, 2), ("region", np.float32, 4)]
    )
    strictness = 0.5
    nothing_here = (
        "Nothing moves steadily in the half second that meets the cut at this frame, so it has no motion match. "
        "Try a frame of video during a move, or another kind."
    )

    def measure(self, reel: Reel, first: int, stop: int) -> tuple[Floats, Floats]:
        fields = reel.flow(first, stop)
        return _pooled(fields, GRID).reshape(len(fields), -1, 2), np.empty((len(fields), 0), np.float32)

    def describe(self, reel: Reel, velocities: Floats, others: Floats, course: Floats) -> Cues:
        regions = np.tile(reel.region, (len(velocities), 1))
        is_moving = speed_of(velocities * _weights(regions[:1])) >= _STILL_SPEED
        return self.cues_where(is_moving, velocities=velocities, course=course, region=regions)

    def parts(self, query: Array, others: Array) -> Parts:
        weights = _weights(query["region"])
        first, second = query["velocities"] * weights, others["velocities"] * weights
        speeds = speed_of(first), speed_of(second)
        return {
            "direction": direction_part(first, second) ** 3,
            "speed": ratio(*speeds) ** 0.6,
            "course": course_part(query, others),
            # Two slow drifts agree perfectly, and nobody would notice.
            "strength": (np.minimum(*speeds) / _PLAIN_SPEED) ** 0.4,
        }

    def chart(self, details: Array) -> Chart:
        velocities = details["velocities"] * _weights(details["region"])
        chart = chart_of_moves(velocities, details["course"], 3, 0.6)
        chart.greater(0.4 * cost_of(speed_of(velocities) / _PLAIN_SPEED), 1.1)
        return chart

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        weights = _weights(outgoing["region"]) * _weights(incoming["region"])
        first, second = (one["velocities"] * weights for one in (outgoing, incoming))
        both = first / speed_of(first) + second / speed_of(second)
        return f"{_move_in_words(both)}, {pace_in_words(outgoing, incoming)}"

    def sketch(self, detail: Array) -> Array:
        return detail["velocities"].reshape(*GRID, 2).astype(np.float32)


def _pooled(fields: Floats, grid: tuple[int, int]) -> Floats:
    rows, columns = fields.shape[1] // grid[0], fields.shape[2] // grid[1]
    cells = (fields[:, row::rows, column::columns] for row in range(rows) for column in range(columns))
    return np.asarray(sum(cells)) / np.float32(rows * columns)


def _weights(regions: Floats) -> Floats:
    """What to multiply velocities by, so that only the region counts and speeds keep their meaning."""
    cells = coverage(regions.astype(np.float32) - 0.5, GRID, aspect=1).reshape(len(regions), -1, 1)
    return np.sqrt(cells / (cells.mean(axis=1, keepdims=True) + np.float32(1e-9)))


def _move_in_words(velocities: Floats) -> str:
    across, down = velocities[0].mean(axis=0)
    patterns = np.stack([np.broadcast_to((across, down), _PLACES.shape), _PLACES, _PLACES[:, ::-1] * (-1, 1)])
    slide, zoom, roll = direction_part(velocities, patterns) - direction_part(velocities, -patterns)
    if abs(zoom) > max(slide, abs(roll), 0.6):
        return "both push in" if zoom > 0 else "both pull out"
    if abs(roll) > max(slide, 0.6):
        return "both turn clockwise" if roll > 0 else "both turn anticlockwise"
    if slide > 0.75:
        return f"most of the frame moves {direction_in_words(across, down)}"
    return (
        f"something moves {direction_in_words(across, down)}"
        if slide > 0.15
        else "the same parts of the frame move alike"
    )
