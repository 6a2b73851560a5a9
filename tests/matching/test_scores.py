import itertools

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from segue.analysis.geometry import Reframing
from segue.matching.clip import Side
from segue.matching.kinds import KINDS
from segue.matching.match import GOOD_SCORE
from tests.matching.made_up import ACROSS, DOWN, Take, details, figures, parts, score, why

FRAMING, MOTION, ACTION, SHAPE, LIGHT, SUBJECT = (
    KINDS[name] for name in "framing motion action shape light subject".split()
)


def instance_iou(first, second):
    """The paper's equation 4, by trying every assignment."""
    labels = range(1, max(first.max(), second.max()) + 1)
    best = max(
        sum(((first == one) & (second == other)).sum() for one, other in zip(labels, order, strict=True))
        for order in itertools.permutations(labels)
    )
    return best / ((first > 0) | (second > 0)).sum()


def lamp(across, down, colour=(128, 128), level=200):
    glow = 20 + level * np.exp(-((ACROSS - across) ** 2 + (DOWN - down) ** 2) / 0.03)
    return np.dstack([glow, np.broadcast_to(colour, (*glow.shape, 2))]).astype(np.uint8)


def jump(velocity, across=0.0):
    return lambda _: ((abs(ACROSS - across) < 0.1) & (abs(DOWN) < 0.3))[..., None] * velocity


boxes = st.tuples(st.integers(0, 80), st.integers(10, 60), st.integers(0, 30))
casts = st.lists(boxes, min_size=1, max_size=3).map(lambda many: figures(*many))
shares = st.floats(-0.4, 0.4)
takes = st.builds(
    lambda people, at, velocity, setup, size: Take(
        people, setup=setup, size=size, colours=lamp(*at), flow=jump(velocity, at[0])
    ),
    casts,
    st.tuples(shares, shares),
    st.tuples(st.floats(-3, 3), st.floats(-3, 3)),
    st.integers(0, 2),
    st.sampled_from([(1920, 1080), (1080, 1920), (2048, 858)]),
)
picture_kinds = st.sampled_from([kind for kind in KINDS.values() if kind.is_picture])


@given(casts, casts)
def test_framing_holds_the_papers_instance_iou(first, second):
    both = details(FRAMING, Take(first), Take(second))
    found = FRAMING.parts(*both)
    wanted = instance_iou(*map(FRAMING.sketch, both))
    assert (found["silhouettes"] * found["people"])[0] in (pytest.approx(wanted), pytest.approx(0.25 * wanted))
    assert wanted == pytest.approx(instance_iou(first, second), abs=0.13)


@given(picture_kinds, takes, takes)
def test_parts_are_shares_and_nothing_beats_a_frames_own_likeness(kind, first, second):
    assume(all(map(len, both := details(kind, first, second))))
    assert all(0 <= part[0] <= 1 for part in kind.calibrated_parts(*both).values())
    assert score(kind, first, first) >= score(kind, first, second) - 0.02
    assert why(kind, *both)


@given(picture_kinds, takes, takes)
def test_flopping_both_sides_changes_no_score(kind, first, second):
    assume(all(map(len, both := details(kind, first, second))))
    flopped = [
        take.detail(kind, side, reframing=Reframing(is_flopped=True))
        for take, side in ((first, Side.OUTGOING), (second, Side.INCOMING))
    ]
    for name, part in kind.parts(*flopped).items():
        assert part == pytest.approx(kind.parts(*both)[name], abs=0.08), name


def test_one_person_does_not_match_two_in_the_same_outline():
    one, two = Take(figures((10, 40, 5))), Take(figures((10, 20, 5), (30, 20, 5)))
    assert parts(FRAMING, one, two)["silhouettes"] == 1 and score(FRAMING, one, two) < GOOD_SCORE
    assert why(FRAMING, *details(FRAMING, one, two)).startswith("one person to two people in medium shot, frame left")


def test_a_face_matches_neither_a_back_nor_a_look_the_other_way():
    right, left, back = (Take(figures((30, 24, 5)), turn=turn) for turn in (1, -1, None))
    assert score(FRAMING, right, right) > 0.8 and "both face right" in why(FRAMING, *details(FRAMING, right, right))
    assert max(score(FRAMING, right, left), score(FRAMING, Take(figures((30, 24, 5))), back)) < GOOD_SCORE


def test_what_lies_outside_the_querys_frame_does_not_count():
    narrow = Take(figures((32, 32, 5)), size=(1080, 1080))
    wide = Take(figures((40, 16, 5), (0, 12, 5)), size=(2160, 1080))
    assert parts(FRAMING, narrow, wide)["silhouettes"] > 0.95 > 0.7 > parts(FRAMING, wide, narrow)["silhouettes"]


def test_a_move_must_carry_on_as_it_meets_the_cut():
    def curving(rate, at_cut=1):
        return Take(flow=lambda second: (np.cos(rate * (second - at_cut)), np.sin(rate * (second - at_cut))))

    same, straight, other_way = (score(MOTION, curving(2), curving(rate)) for rate in (2, 0, -2))
    assert same > 0.9 and same > straight > other_way > score(MOTION, curving(2), curving(2, at_cut=1.8))
    assert score(MOTION, curving(0), Take(flow=lambda _: (-1, 0))) == 0


def test_a_clips_speed_and_direction_of_play_count():
    take = Take(flow=lambda _: (0.5, 0))
    assert take.detail(MOTION, speed=-2)["velocities"][0, 0] == pytest.approx((-1, 0), abs=0.02)
    assert not len(take.detail(MOTION, speed=0))
    gaining = Take(flow=lambda second: (0.3 * np.exp(second), 0))
    assert gaining.detail(MOTION, speed=0.25)["course"][0] == pytest.approx((0.25, 0), abs=0.04)


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ((-1, 0), "frame moves left"),
        ((0, -1), "frame moves up"),
        (np.dstack([1.8 * ACROSS, DOWN]), "push in"),
        (np.dstack([-DOWN, 1.8 * ACROSS]), "turn clockwise"),
        (jump((1, 0))(0), "something moves right"),
    ],
)
def test_motion_is_put_in_words(field, words):
    take = Take(flow=lambda _: field)
    assert words in why(MOTION, *details(MOTION, take, take))


def test_action_is_seen_apart_from_the_camera():
    query, match = (Take(figures((38, 20, 9)), flow=jump((0, -1)), camera=one) for one in ((0.6, 0), (-0.3, 0.2)))
    assert score(ACTION, query, match) > score(ACTION, query, Take(flow=jump((0, -1)))) + 0.1  # leaves, perhaps
    same_pan = Take(flow=jump((0, 1)), camera=(0.6, 0))
    assert score(ACTION, query, match) > 0.9 > 0.1 > score(ACTION, query, same_pan)
    assert why(ACTION, *details(ACTION, query, match)).startswith("the subject moves up, frame centre")
    portrait = Take(flow=jump((0, -1), across=-0.25), size=(1080, 1920))
    assert portrait.detail(ACTION)["centre"][0, 0] == pytest.approx(-0.25 * 9 / 16, abs=0.02)
    assert not len(Take(camera=(0.6, 0)).detail(ACTION))


@pytest.mark.parametrize("lost_sample", [6, 7, 8])
@pytest.mark.parametrize("instead", [(0.1, 0.05), (-0.6, 0.2), (0, 0)])
def test_one_sample_that_lost_the_subject_does_not_bend_its_course(lost_sample, instead):
    def field(second):
        return jump(instead if int(6 * second) == lost_sample else (0, -0.2 * np.exp(second)))(second)

    (seen,) = Take(flow=field).detail(ACTION)
    assert seen["velocities"][0] == pytest.approx((0, -0.52), abs=0.04)
    assert seen["course"] == pytest.approx((1, 0), abs=0.25)


def test_shake_is_no_move():
    assert not len(Take(flow=lambda second: (np.cos(14 * second), np.sin(14 * second))).detail(MOTION))


def test_shape_goes_by_outline_place_and_size():
    def bar(length, thickness, across=0):
        down, along = np.ogrid[-24:24, -48:48]
        return Take(objects=(abs(along - across) < length) & (abs(down) < thickness))

    bone = bar(24, 4)
    assert score(SHAPE, bone, bar(23, 4, 1)) > 0.8 and "a long shape" in why(SHAPE, *details(SHAPE, bone, bone))
    assert max(score(SHAPE, bone, other) for other in (bar(4, 22), bar(10, 10), bar(12, 2, 30))) < GOOD_SCORE


def test_light_goes_by_where_it_sits_before_its_level_and_colour():
    query = Take(colours=lamp(-0.25, -0.2, (140, 160)))
    dimmer, blue = Take(colours=lamp(-0.25, -0.2, (140, 160), 150)), Take(colours=lamp(-0.25, -0.2, (128, 95)))
    assert score(LIGHT, query, dimmer) > score(LIGHT, query, blue) > score(LIGHT, query, Take(colours=lamp(0.25, 0.2)))
    assert why(LIGHT, *details(LIGHT, query, dimmer)).startswith("brightest at the top left, both amber")
    assert not len(Take().detail(LIGHT))


def test_subject_goes_by_the_embedding():
    assert score(SUBJECT, Take(), Take(name="other")) > 0.7 > 0.2 > score(SUBJECT, Take(), Take(name="x", setup=1))


def test_a_subject_is_best_in_the_same_place_at_the_same_size():
    query, others = Take(figures((20, 14, 8))), [(18, 18, 8), (24, 14, 8), (20, 14, 30), (60, 14, 8)]
    places = [parts(SUBJECT, query, Take(figures(one)))["place"] for one in others]
    assert places[0] == pytest.approx(1) and places == sorted(places, reverse=True) and places[-1] < 0.8
