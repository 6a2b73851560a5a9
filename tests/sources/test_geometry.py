"""Spans, lines, placements and panes, without a daemon."""

from fractions import Fraction

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.frames import shrink
from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.analysis.record import SIGNATURE_SIZE
from segue.sources.bank import Bank
from segue.sources.fixtures import find_fixtures
from segue.sources.gists import gists
from segue.sources.lines import rough_lines
from segue.sources.panes import find_panes
from segue.sources.registration import register
from segue.sources.spans import Span
from tests.conform.edit import pictures


def lumas(sample, size=(320, 180)):
    return np.stack([shrink(cv2.cvtColor(one, cv2.COLOR_RGB2GRAY), size) for one in pictures(sample)[:72:8]])


@given(st.integers(0, 1000), st.integers(1, 200), st.floats(900, 1100), st.floats(-4, 4))
def test_a_spans_source_range_holds_every_frame_shown_and_less_than_a_step_more(start, length, position, step):
    span = Span(range(start, start + length), "a", position, step, 1)
    shown, frames = [span.source_frame(frame) for frame in span.frames], span.source_frames(10_000)
    assert set(shown) <= set(frames)
    assert len(frames) - (max(shown) - min(shown) + 1) <= abs(step)


def test_speed_is_in_seconds_whatever_the_rates():
    assert Span(range(10), "a", 0, -2.5, 1).speed(Fraction(24), Fraction(60)) == -1


@given(st.sampled_from([-2, -1, -0.5, 0, 0.5, 0.75, 1, 1.5, 2]), st.integers(50, 150), st.integers(0, 99))
def test_a_planted_line_is_found_among_noise(step, position, seed):
    frames = np.arange(100, 124)
    costs = np.random.default_rng(seed).uniform(0.5, 1.5, (len(frames), 200))
    columns = np.floor(position + 0.5 + step * (frames - 112)).astype(int)
    costs[np.arange(len(frames)), columns] = 0
    assert rough_lines(costs, frames, 1000, 1.0, 1)[0].at(frames).tolist() == (1000 + columns).tolist()


@given(st.floats(1, 1.8), st.floats(0, 1), st.floats(0, 1), st.booleans(), st.floats(0.6, 1.5))
def test_any_punch_in_is_registered_under_any_gamma(zoom, across, down, is_flopped, gamma):
    source = lumas("box")[3]
    width, height = round(320 / zoom), round(180 / zoom)
    left, top = round(across * (320 - width)), round(down * (180 - height))
    view = shrink(source[top : top + height, left : left + width], (128, 72))[:, :: -1 if is_flopped else 1]
    view, hidden = (255 * (view / 255) ** gamma).astype(np.uint8), np.zeros_like(view)
    bank, signatures = Bank(view, hidden, WHOLE_PICTURE, 16 / 9, 16 / 9), shrink(source, SIGNATURE_SIZE)[None]
    likeliest = np.argsort(-bank.likeness(gists(signatures))[0])[:4].tolist()
    tries = (register(bank.placement(column), view[None], hidden[None], signatures, False) for column in likeliest)
    placement = min(tries, key=lambda one: one.misfit).placement
    assert (placement.width < 0) == is_flopped
    assert placement.window() == pytest.approx(
        (left / 320, top / 180, (left + width) / 320, (top + height) / 180), abs=0.01
    )


@pytest.mark.parametrize("ground", [0, 255])
@pytest.mark.parametrize(
    "boxes",
    [
        [(0, 0, 320, 180)],
        [(0, 22, 320, 158)],
        [(110, 0, 210, 180)],
        [(0, 0, 160, 180), (160, 0, 320, 180)],
        [(10, 10, 150, 170), (160, 10, 310, 85), (160, 95, 310, 170)],
    ],
)
def test_borders_are_trimmed_and_stacked_pictures_split(boxes, ground):
    frames = np.full((9, 180, 320), ground, np.uint8)
    for (left, top, right, bottom), sample in zip(boxes, ("cockatoo", "towers", "box"), strict=False):
        frames[:, top:bottom, left:right] = lumas(sample, (right - left, bottom - top))
    wanted = [Region(*np.divide(box, (320, 180, 320, 180))) for box in boxes]
    assert np.allclose(sorted(find_panes(frames)[1]), wanted, atol=0.015)


def test_a_logo_is_found_over_a_moving_picture_and_nothing_in_a_locked_off_one():
    moving, logo = lumas("cockatoo", (128, 72)), np.zeros((72, 128), np.uint8)
    cv2.putText(logo, "TV", (90, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 2)
    marked = np.where(logo > 0, moving // 4, moving)
    found = find_fixtures(marked) > 0
    assert found[logo > 0].mean() > 0.8
    assert not found[30:].any()
    assert not find_fixtures(marked[[0] * 9]).any()
