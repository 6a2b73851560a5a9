"""Motion: the flow that leads into the cut against the flow that leads out of it."""

import math

import numpy as np

from segue.analysis.record import Record, sample_step, unpack_flow
from segue.arrays import Array, Floats, Integers
from segue.matching.clip import Clip
from segue.matching.kind import Cues, Kind, Playback, Side, unit_rows

ROWS, COLUMNS = 9, 16
_INTERVALS = 3
# The last interval of an outgoing shot may straddle its cut. An incoming one must have the half second to run.
_FEWEST_INTERVALS = {Side.OUTGOING: _INTERVALS - 1, Side.INCOMING: _INTERVALS}
# Speeds are in picture heights a second, as the root mean square over the frame.
_STILL_SPEED = 0.03
_PLAIN_SPEED = 0.6
_LEAST_STEADINESS = 0.7
_SPEED_WEIGHT_IN_RECALL = 0.5
_DIRECTIONS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")
_PLACES = np.stack(np.meshgrid(np.arange(COLUMNS) - (COLUMNS - 1) / 2, np.arange(ROWS) - (ROWS - 1) / 2), axis=2)


class Motion(Kind):
    """A detail is the mean flow over half a second: (rows, columns, x and y)."""

    name = "motion"
    dimensions = (ROWS // 3) * (COLUMNS // 2) * 2 + 2
    good_score = 0.5
    needs_time = True
    nothing_here = (
        "Nothing moves steadily in the half second that meets the cut at this frame, so it has no motion match. "
        "Try a frame of video during a move, or match by framing."
    )

    def cues(self, clip: Clip, record: Record, frames: Integers, side: Side) -> Cues:
        if not len(frames):
            return Cues.none()
        step = sample_step(clip.media.info.clock)
        nearest_samples = (frames + step // 2) // step
        intervals = nearest_samples[:, None] + np.arange(_INTERVALS) - (_INTERVALS if side is Side.OUTGOING else 0)
        first, stop = max(int(intervals.min()), 0), int(intervals.max()) + 1
        known = record.rows("flow_known", first, stop)
        if not len(known):
            return Cues.none()
        rows = (intervals - first).clip(0, len(known) - 1)
        usable = known[rows] & (rows == intervals - first)
        usable &= clip.shots_of(intervals * step) == clip.shots_of(frames)[:, None]
        flows = _pool(unpack_flow(record.rows("flow", first, stop)[rows]), 2, 2) * usable[..., None, None, None]
        counts = usable.sum(axis=1)
        totals = flows.sum(axis=1)
        fields = totals / np.maximum(counts, 1)[:, None, None, None]
        # Shake, and an estimate that is lost, point another way in each interval.
        steady = _speed(totals) >= _LEAST_STEADINESS * _speed(flows).sum(axis=1)
        positions = np.flatnonzero((counts >= _FEWEST_INTERVALS[side]) & steady & (_speed(fields) >= _STILL_SPEED))
        return Cues(positions, _vectors(fields[positions]), list(fields[positions].astype(np.float16)))

    def query_cues(self, clip: Clip, record: Record, frame: int, side: Side, playback: Playback) -> Cues:
        """In reverse, what leads into the cut is what follows the frame in the file."""
        cues = self.cues(clip, record, np.array([frame]), side.other if playback.speed < 0 else side)
        if not cues.details or not playback.speed:
            return Cues.none()
        fields = np.array(cues.details, np.float32) * np.float32(playback.speed)
        if playback.is_flopped:
            fields = fields[:, :, ::-1] * np.array((-1, 1), np.float32)
        return Cues(cues.positions, _vectors(fields), list(fields.astype(np.float16)))

    def parts(self, outgoing: Array, incoming: Array) -> dict[str, float]:
        first, second = outgoing.ravel().astype(np.float32), incoming.ravel().astype(np.float32)
        slower, faster = sorted(math.sqrt(field @ field) for field in (first, second))
        return {
            "direction": min(max(float(first @ second) / (slower * faster), 0.0), 1.0),
            "speed": (slower / faster) ** 0.4,
            # Two slow drifts agree perfectly, and nobody would notice.
            "strength": min(slower / math.sqrt(ROWS * COLUMNS) / _PLAIN_SPEED, 1.0) ** 0.2,
        }

    def why(self, outgoing: Array, incoming: Array) -> str:
        first, second = self.sketch(outgoing), self.sketch(incoming)
        ratio = float(_speed(second) / _speed(first))
        pace = "at the same speed" if 0.8 < ratio < 1.25 else f"at {ratio:.1f} times the speed"
        agreement = self.parts(outgoing, incoming)["direction"]
        return f"{_describe(first / _speed(first) + second / _speed(second))}, {pace}; directions agree {agreement:.0%}"

    def sketch(self, detail: Array) -> Array:
        return detail.astype(np.float32)


def _pool(fields: Floats, rows: int, columns: int) -> Floats:
    cells = (fields[..., row::rows, column::columns, :] for row in range(rows) for column in range(columns))
    return np.asarray(sum(cells)) / (rows * columns)


def _speed(fields: Floats) -> Array:
    return np.sqrt(np.square(fields).sum(axis=(-3, -2, -1)) / (ROWS * COLUMNS))


def _vectors(fields: Floats) -> Floats:
    """The field's direction, and its speed as a point on a circle so that like speeds have a high inner product."""
    turn = 0.8 * np.log(_speed(fields))
    pace = _SPEED_WEIGHT_IN_RECALL * np.stack([np.cos(turn), np.sin(turn)], axis=1)
    return unit_rows(np.hstack([unit_rows(_pool(fields, 3, 2).reshape(len(fields), Motion.dimensions - 2)), pace]))


def _describe(field: Floats) -> str:
    def agreement(pattern: Array) -> float:
        return float(unit_rows(field.ravel()) @ unit_rows(pattern.ravel()))

    across, down = field.mean(axis=(0, 1))
    direction = _DIRECTIONS[round(math.atan2(down, across) / (math.pi / 4)) % 8]
    slide = agreement(np.broadcast_to((across, down), field.shape))
    zoom, roll = agreement(_PLACES), agreement(_PLACES[..., ::-1] * (-1, 1))
    if abs(zoom) > max(slide, abs(roll), 0.6):
        return "both push in" if zoom > 0 else "both pull out"
    if abs(roll) > max(slide, 0.6):
        return "both turn clockwise" if roll > 0 else "both turn anticlockwise"
    if slide > 0.75:
        return f"most of the frame moves {direction}"
    return f"something moves {direction}" if slide > 0.15 else "the same parts of the frame move alike"
