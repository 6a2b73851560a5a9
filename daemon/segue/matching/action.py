"""Action: what still moves when the camera's own motion is taken away, so that a jump matches a jump."""

import numpy as np

from segue.analysis.record import sample_step
from segue.arrays import Array, Floats, Integers, unit_rows
from segue.matching.canvas import centres_and_sizes, coverage, place_in_words, resampled
from segue.matching.chart import Chart, cost_of
from segue.matching.kind import Cues, Parts, at_least, nearness, ratio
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

SIDE = 3
_REACH = 1.5
# What the estimator gets wrong, which grows with the camera's speed.
_NOISE, _NOISE_PER_SPEED = 0.04, 0.12
_SMALLEST_SHARE = 0.008
_STILL_SPEED, _PLAIN_SPEED = 0.06, 0.5
_VOTERS = 24
# Leaves, and the parallax of a moving camera, are less of an action than a person's or an object's.
_SCENERY = 0.35
_SKETCH = 12, 21


class Action(MovingKind):
    name = "action"
    detail = np.dtype(
        [
            ("velocities", np.float32, (1, 2)),
            ("gesture", np.float16, 2 * SIDE**2),  # how the parts move, on a grid that goes with the subject
            ("course", np.float32, 2),
            ("centre", np.float32, 2),
            ("size", np.float32),
            ("aspect", np.float32),
            ("unity", np.float32),  # how surely it is one subject that moves
        ]
    )
    strictness = 0.63
    nothing_here = (
        "Apart from the camera, nothing moves steadily in the half second that meets the cut at this frame. "
        "Try a frame of video during an action, or another kind."
    )

    def measure(self, reel: Reel, first: int, stop: int) -> tuple[Floats, Floats]:
        own, clock = reel.own_flow(first, stop), reel.clip.media.info.clock
        aspect = _aspect(reel)
        noise = _NOISE + _NOISE_PER_SPEED * speed_of(reel.camera_flow(first, stop).reshape(len(own), -1, 2))
        weights = (np.hypot(own[..., 0], own[..., 1]) / noise[:, None, None] - 1).clip(0, 1)
        weights *= coverage(np.array([reel.region], np.float32) - 0.5, weights.shape[1:], aspect=1)
        busy = weights.mean(axis=(1, 2)) >= _SMALLEST_SHARE
        velocities, others = np.zeros((len(own), 1, 2), np.float32), np.zeros((len(own), 4 + 2 * SIDE**2), np.float32)
        if busy.any():
            own, weights = own[busy], weights[busy]
            main = velocities[busy] = _commonest(own.reshape(len(own), -1, 2), weights.reshape(len(own), -1))
            astray = np.square(own - main[:, None]).sum(axis=3) / (np.square(main).sum(axis=2)[:, None] + 1e-6)
            with_it = weights / (1 + astray / 0.3) ** 2
            centres, sizes = centres_and_sizes(with_it, aspect)
            middles, reach = centres / (aspect, 1) + 0.5, _REACH * sizes[:, None] / (aspect, 1)
            maps = (own * weights[..., None]).transpose(0, 3, 1, 2)
            gestures = unit_rows(
                resampled(maps, np.hstack([middles - reach, middles + reach]), (SIDE, SIDE)).reshape(len(own), -1)
            )
            unity = (2 * with_it.sum(axis=(1, 2)) / weights.sum(axis=(1, 2))).clip(0, 1)
            unity *= at_least(
                _SCENERY, _on_a_subject(reel, (first + np.flatnonzero(busy)) * sample_step(clock), with_it)
            )
            # Flow is given where a thing starts from, and is its speed half a sample later.
            centres += main[:, 0] * float(clock.seconds(sample_step(clock)) / 2)
            others[busy] = np.column_stack([centres, sizes, unity, gestures])
        return velocities, others

    def describe(self, reel: Reel, velocities: Floats, others: Floats, course: Floats) -> Cues:
        return self.cues_where(
            speed_of(velocities) >= _STILL_SPEED,
            velocities=velocities,
            course=course,
            aspect=np.full(len(others), _aspect(reel)),
            centre=others[:, :2],
            size=others[:, 2].clip(0.03),
            unity=others[:, 3].clip(0.05, 1),
            gesture=unit_rows(others[:, 4:]),
        )

    def parts(self, query: Array, others: Array) -> Parts:
        first, second = query["velocities"], others["velocities"]
        speeds, distance = (
            (speed_of(first), speed_of(second)),
            np.linalg.norm(query["centre"] - others["centre"], axis=1),
        )
        gestures = (query["gesture"].astype(np.float32) * others["gesture"]).sum(axis=1)
        unity = np.minimum(query["unity"], others["unity"])
        return {
            "direction": direction_part(first, second) ** 4,
            "speed": ratio(*speeds) ** 0.7,
            "course": course_part(query, others),
            "place": at_least(0.3, nearness(distance, 0.15 + 0.6 * (query["size"] + others["size"]))),
            "gesture": at_least(0.6, gestures.clip(0) * np.sqrt(ratio(query["size"], others["size"]))),
            "strength": (np.minimum(*speeds) / _PLAIN_SPEED).clip(0, 1) ** 0.2 * unity**0.4,
        }

    def chart(self, details: Array) -> Chart:
        chart = chart_of_moves(details["velocities"], details["course"], 4, 0.7)
        chart.squared(details["centre"], 3)
        chart.squared(details["gesture"], 0.2)
        chart.absolute(np.log(details["size"].clip(0.03)), (-3.5, -0.5), 5, 0.2)
        chart.greater(0.2 * cost_of(speed_of(details["velocities"]) / _PLAIN_SPEED), 0.4)
        chart.greater(0.4 * cost_of(details["unity"]), 1)
        return chart

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        move = direction_in_words(*(outgoing["velocities"] + incoming["velocities"])[0, 0])
        return (
            f"the subject moves {move}, {place_in_words(incoming['centre'][0, 0])}, {pace_in_words(outgoing, incoming)}"
        )

    def sketch(self, detail: Array) -> Array:
        corner = np.array([[detail["aspect"][0], 1]]) / 2
        box = np.hstack([(end - detail["centre"]) / (2 * _REACH * detail["size"]) + 0.5 for end in (-corner, corner)])
        gesture = detail["gesture"].reshape(1, 2, SIDE, SIDE) * speed_of(detail["velocities"])
        return resampled(gesture, box, _SKETCH)[0].transpose(1, 2, 0)


def _on_a_subject(reel: Reel, frames: Integers, weights: Floats) -> Floats:
    """1 if a third of what moves lies on a person or the main object, as the nearest moment shows them."""
    shares, has_moment = np.ones(len(frames), np.float32), reel.clip.moments_near(frames) >= 0
    if has_moment.any():
        placed, weights = reel.placed(frames[has_moment]), weights[has_moment]
        box = np.array([[1, 0, 0, 1] if reel.reframing.is_flopped else [0, 0, 1, 1]], np.float32)
        subjects = resampled(((placed.rows("people") > 0) | placed.rows("objects"))[:, None], box, weights.shape[1:])
        shares[has_moment] = 3 * (weights * (subjects[:, 0] > 0)).sum(axis=(1, 2)) / weights.sum(axis=(1, 2))
    return shares.clip(0, 1)


def _aspect(reel: Reel) -> float:
    """Going by its middle moment, since bars seldom change within a file."""
    frames = reel.clip.moment_frames
    return float(reel.placed(frames[len(frames) // 2 :][:1]).aspects[0])


def _commonest(flows: Floats, weights: Floats) -> Floats:
    """The velocity that most cells share. Limbs and outlines stray, and would make a mean waver."""
    moves = flows[..., 0] + 1j * flows[..., 1]
    draws = (np.arange(_VOTERS, dtype=np.float32) + 0.5) / _VOTERS * weights.sum(axis=1, keepdims=True)
    voters = np.take_along_axis(moves, (np.cumsum(weights, axis=1)[:, None] < draws[..., None]).sum(axis=2), axis=1)
    speeds = np.abs(voters)[..., None]
    votes = nearness(np.abs(voters[..., None] - voters[:, None]), 0.01 + 0.12 * speeds)
    # Of two crowds, the faster is what the eye follows.
    main = np.take_along_axis(voters, (votes.sum(axis=2) * speeds[..., 0] ** 0.5).argmax(axis=1)[:, None], axis=1)
    for _ in range(2):
        near = weights * nearness(np.abs(moves - main), 0.01 + 0.12 * np.abs(main)) ** 2
        main = (near * moves).sum(axis=1, keepdims=True) / near.sum(axis=1, keepdims=True)
    return np.stack([main.real, main.imag], axis=2)
