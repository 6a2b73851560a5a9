"""Action: what still moves when the camera's own motion is taken away, so that a jump matches a jump."""

import numpy as np

from segue.analysis.record import sample_step
from segue.arrays import Array, Floats
from segue.matching.canvas import centres_and_sizes, coverage, place_in_words, resampled
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
from segue.matching.moving import (
    MovingKind,
    course_part,
    direction_in_words,
    direction_part,
    pace_in_words,
    recall_vectors,
    speed_of,
)
from segue.matching.reel import Reel

SIDE = 3
_REACH = 1.5
# What the estimator gets wrong, which grows with the camera's speed.
_NOISE, _NOISE_PER_SPEED = 0.04, 0.12
_SMALLEST_SHARE = 0.012
_STILL_SPEED, _PLAIN_SPEED = 0.06, 0.5
_ASPECT = 16 / 9
_SKETCH = 12, 21


class Action(MovingKind):
    """The velocities are those on a grid that goes with whatever moves."""

    name = "action"
    dimensions = 2 * SIDE * SIDE + 6
    detail = np.dtype(
        [
            ("velocities", np.float16, (SIDE * SIDE, 2)),
            ("course", np.float32, 2),
            ("centre", np.float32, 2),
            ("size", np.float32),
            ("unity", np.float32),  # 1 for one thing that moves, and less for scattered ones
        ]
    )
    strictness = 0.8
    nothing_here = (
        "Apart from the camera, nothing moves steadily in the half second that meets the cut at this frame. "
        "Try a frame of video during an action, or another kind."
    )

    def measure(self, reel: Reel, first: int, stop: int) -> tuple[Floats, Floats]:
        cameras = reel.camera_flow(first, stop)
        own = reel.flow(first, stop) - cameras
        speeds = np.hypot(own[..., 0], own[..., 1])
        speeds *= coverage(np.array([reel.region], np.float32) - 0.5, speeds.shape[1:], aspect=1)
        noise = _NOISE + _NOISE_PER_SPEED * speed_of(cameras.reshape(len(own), -1, 2))
        # Flow fades out around a thing that moves, and the faint part would only blur it.
        floor = np.maximum(noise, 0.3 * speeds.max(axis=(1, 2)))[:, None, None]
        weights = (speeds / floor - 1).clip(0, 1)
        shares = weights.mean(axis=(1, 2))
        centres, sizes = centres_and_sizes(weights, _ASPECT)
        middles, reach = centres / (_ASPECT, 1) + 0.5, _REACH * sizes[:, None] / (_ASPECT, 1)
        maps = (own * weights[..., None]).transpose(0, 3, 1, 2)
        grids = resampled(maps, np.hstack([middles - reach, middles + reach]), (SIDE, SIDE))
        velocities = grids.reshape(len(own), 2, -1).mT
        paces = (speeds * weights).sum(axis=(1, 2)) / (weights.sum(axis=(1, 2)) + 1e-6) * (shares >= _SMALLEST_SHARE)
        velocities *= (paces / (speed_of(velocities) + 1e-9))[:, None, None]
        # A disc's area is 2 pi times its size squared.
        unity = shares * _ASPECT / (2 * np.pi * sizes**2)
        clock = reel.clip.media.info.clock
        # Flow is given where a thing starts from, and is its speed half a sample later.
        centres += velocities.mean(axis=1) * float(clock.seconds(sample_step(clock)) / 2)
        return velocities, np.column_stack([centres, sizes, unity, paces > 0]).astype(np.float32)

    def describe(self, reel: Reel, velocities: Floats, others: Floats, course: Floats) -> Cues:
        centres, (sizes, unity, presence) = others[:, :2], others[:, 2:].T
        return self.cues_where(
            (speed_of(velocities) >= _STILL_SPEED) & (np.abs(presence - 1) < 0.3),
            recall_vectors(velocities, *(2 * centres.T)),
            velocities=velocities,
            course=course,
            centre=centres,
            size=sizes.clip(0.03),
            unity=unity.clip(0.05, 1),
        )

    def parts(self, query: Array, others: Array) -> Parts:
        first, second = query["velocities"].astype(np.float32), others["velocities"].astype(np.float32)
        speeds, distance = (
            (speed_of(first), speed_of(second)),
            np.linalg.norm(query["centre"] - others["centre"], axis=1),
        )
        overall = direction_part(first.mean(axis=1, keepdims=True), second.mean(axis=1, keepdims=True))
        # How far each moves as one, and so has a direction of its own.
        as_one = np.minimum(*(speed_of(one.mean(axis=1, keepdims=True)) / speed_of(one) for one in (first, second)))
        return {
            "direction": (as_one * overall + (1 - as_one) * direction_part(first, second)) ** 3,
            "speed": ratio(*speeds) ** 0.6,
            "course": course_part(query, others),
            "place": at_least(0.3, nearness(distance, 0.1 + 0.5 * (query["size"] + others["size"]))),
            "size": ratio(query["size"], others["size"]) ** 0.4,
            "strength": (np.minimum(*speeds) / _PLAIN_SPEED).clip(0, 1) ** 0.2
            * np.minimum(query["unity"], others["unity"]).clip(0, 0.4) ** 0.3
            / 0.4**0.3,
        }

    def why(self, outgoing: Array, incoming: Array) -> str:
        both = outgoing["velocities"].astype(np.float32) + incoming["velocities"]
        across, down = both[0].mean(axis=0)
        move = direction_in_words(across, down) if np.hypot(across, down) > 0.4 * speed_of(both)[0] else "on the spot"
        return (
            f"the subject moves {move}, {place_in_words(incoming['centre'][0, 0])}, {pace_in_words(outgoing, incoming)}"
        )

    def sketch(self, detail: Array) -> Array:
        corner = np.array([[_ASPECT, 1]]) / 2
        box = np.hstack([(end - detail["centre"]) / (2 * _REACH * detail["size"]) + 0.5 for end in (-corner, corner)])
        return resampled(detail["velocities"].mT.reshape(1, 2, SIDE, SIDE), box, _SKETCH)[0].transpose(1, 2, 0)
