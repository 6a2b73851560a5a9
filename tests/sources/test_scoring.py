"""The scorer of the conform benchmark, and its baseline."""

import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.conform.metric import Match, average_precision
from benchmarks.conform.scoring import Marks
from benchmarks.conform.temporal_network import Settings, TemporalNetwork
from segue.analysis.geometry import Region
from segue.media.info import MediaInfo
from segue.media.timecode import Clock
from segue.sources.sam.recall import Window
from segue.sources.spans import Event, Source, Span, Status
from training.recuts.halves import Role
from training.recuts.truth import Shot, Truth

TRUE = Match("edit", "a", (0, 10), (20, 30))
STRAY = Match("edit", "b", (0, 10), (0, 10))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        pytest.param([], 0, id="no answer"),
        pytest.param([TRUE, TRUE], 1, id="time counts once"),
        pytest.param([TRUE._replace(seconds=(0, 5), source_seconds=(20, 25))], 0.5, id="half of it"),
        pytest.param([TRUE._replace(seconds=(0, 20), source_seconds=(20, 40))], 0.5, id="twice too long"),
        pytest.param([TRUE._replace(source_seconds=(20, 22.5))], 0.5, id="a quarter of one axis"),
        pytest.param([TRUE._replace(seconds=(2, 12), source_seconds=(22, 32))], 0.64, id="late"),
        pytest.param([TRUE._replace(source_seconds=(30, 40))], 0, id="right on one axis only"),
        pytest.param([TRUE._replace(video="other")], 0, id="another video"),
        pytest.param([STRAY._replace(score=0.5), TRUE], 1, id="a stray ranked below"),
        pytest.param([STRAY._replace(score=2), TRUE], 0.5, id="a stray ranked above"),
        pytest.param([TRUE, STRAY], 0.5, id="a tie is taken at once"),
    ],
)
def test_the_metric_on_one_true_match(answers, expected):
    assert average_precision([TRUE], answers) == pytest.approx(expected)


def test_the_metric_sums_precision_over_steps_of_recall():
    second = Match("other", "a", (0, 30), (0, 30))
    answers = [TRUE._replace(score=3), STRAY._replace(score=2), second]
    assert average_precision([TRUE, second], answers) == pytest.approx(1 * 10 / 40 + 40 / 50 * 30 / 40)


def test_the_metric_needs_a_true_match():
    with pytest.raises(ValueError, match="no true match"):
        average_precision([], [TRUE])


intervals = st.tuples(st.integers(0, 12), st.integers(1, 8)).map(lambda one: (one[0], sum(one)))
files = st.sampled_from("ab")
matches = st.lists(st.builds(Match, files, files, intervals, intervals, st.integers(0, 3)), min_size=1, max_size=6)


def seconds_of(some, axis):
    return {(one.video, one.source, second) for one in some for second in range(*one[axis])}


@settings(max_examples=60)
@given(matches, matches)
def test_the_metric_agrees_with_counting_whole_seconds(truths, answers):
    expected = recall = 0
    for score in sorted({one.score for one in answers}, reverse=True):
        taken = [one for one in answers if one.score >= score]
        met = [
            true
            for true in truths
            if any(all(seconds_of([true], axis) & seconds_of([one], axis) for axis in (2, 3)) for one in taken)
        ]
        right = math.prod(len(seconds_of(met, axis) & seconds_of(taken, axis)) for axis in (2, 3))
        wanted, offered = (math.prod(len(seconds_of(some, axis)) for axis in (2, 3)) for some in (truths, taken))
        before, recall = recall, math.sqrt(right / wanted)
        expected += math.sqrt(right / offered) * (recall - before)
    assert average_precision(truths, answers) == pytest.approx(expected)
    assert average_precision(truths, truths) == pytest.approx(1)


class Footage:
    """Every picture is its own, but that 100 to 149 are one, and 150 to 199 brighten by a level in five frames."""

    def __init__(self):
        self.glances = np.random.default_rng(0).integers(0, 200, (200, 8, 8), np.uint8)
        self.glances[100:150] = self.glances[100]
        self.glances[150:] = self.glances[150] + (np.arange(50, dtype=np.uint8) // 5)[:, None, None]

    def __len__(self):
        return len(self.glances)


SPAN = Span(range(10, 30), "a", 40, 1, 1)
FREEZE, RESTING = replace(SPAN, position=110, step=0), replace(SPAN, position=150)


def marked(shots, *events):
    info = MediaInfo(Clock(Fraction(24)), 200, 640, 360, True, "")
    sources = [Source(name.upper(), info, Path()) for name in "ab"]
    marks = Marks(dict.fromkeys("ab", Footage()), sources, {"A": "a", "B": "b"})
    marks.add(Truth("edit", Fraction(24), shots), events)
    return marks


def copy(span, **more):
    return Shot(span.frames, Role.COPY, span, **more)


def event(span, status=Status.EXACT, **changes):
    span = replace(span, **changes)
    return Event(span.frames, status, replace(span, media_id=span.media_id.upper()))


@pytest.mark.parametrize(
    ("true", "changes", "fault"),
    [
        (SPAN, {}, ""),
        (SPAN, {"position": 41}, ""),
        (SPAN, {"position": 38}, "ends out by -2 and -2"),
        (SPAN, {"frames": range(10, 28)}, "ends out by -2"),
        (SPAN, {"step": 1.1}, "ends out by +2"),
        (SPAN, {"media_id": "b"}, "wrong media"),
        (SPAN, {"position": 59, "step": -1}, "direction"),
        (SPAN, {"is_flopped": True}, "flop"),
        (replace(SPAN, step=-1), {"frames": range(12, 30), "position": 38}, "ends out by -2"),
        (FREEZE, {"position": 140}, ""),
        (FREEZE, {"position": 99}, "ends out by -11 and -11"),
        (FREEZE, {"frames": range(10, 20)}, "ends out by +0"),
        (RESTING, {"position": 180}, "ends out by +30 and +30"),
    ],
)
def test_an_exact_event_is_wrong_for_a_reason(true, changes, fault):
    marks = marked([copy(true)], event(true, **changes))
    assert [mark.fault for mark in marks.exact_events] == [fault]
    assert marks.shots[0].is_placed == (fault in ("", "flop"))


def test_a_shot_at_rest_needs_only_to_look_the_same_and_is_tallied_apart():
    resting = copy(RESTING, is_moving=False)
    marks = marked([resting], event(RESTING, position=180))
    assert (marks.wrong, marks.moving, marks.average_precision) == ([], [], 0)
    assert marked([resting], event(RESTING, position=40)).wrong


@pytest.mark.parametrize("role", [Role.OTHER_TAKE, Role.WITHHELD, Role.TITLE, Role.BLANK])
def test_any_source_for_a_distractor_is_wrong(role):
    shot = Shot(SPAN.frames, role, None if role in (Role.TITLE, Role.BLANK) else SPAN)
    assert [mark.fault for mark in marked([shot], event(SPAN)).wrong] == ["a source for a distractor"]
    assert not marked([shot], event(SPAN, Status.AMBIGUOUS)).wrong


def test_half_a_shot_is_wrong():
    halves = event(SPAN, frames=range(10, 20)), event(SPAN, frames=range(20, 30), position=50)
    assert marked([copy(SPAN)], *halves).figures() == ("1.000", "0.0% of 1", "100.0% of 1", "2 of 2")


def test_each_part_of_a_split_screen_needs_an_event_of_its_own():
    left, right = replace(SPAN, pane=Region(right=0.5)), replace(SPAN, media_id="b", pane=Region(left=0.5))
    shots = [copy(left, changes=("split screen",)), copy(right, changes=("split screen",), track=1)]
    both = marked(shots, event(right, Status.AMBIGUOUS), event(left))
    assert both.figures() == ("1.000", "100.0% of 2", "50.0% of 2", "0 of 1")
    one = marked(shots, event(right))
    assert one.figures() == ("0.500", "50.0% of 2", "50.0% of 2", "0 of 1")
    assert "| split screen | 50.0% of 2 | 50.0% of 2 | 0 |" in one.breakdown()
    assert one.breakdown().splitlines()[-1].startswith("edit: not found. Truth 10-30 a from 40.0")


def test_the_baseline_finds_planted_copies_across_a_gap():
    similarities = np.random.default_rng(0).uniform(0, 0.2, (30, 60))
    similarities[[2, 3, 5, 6], [40, 41, 43, 44]] = 0.9
    similarities[range(20, 24), range(10, 18, 2)] = 0.7
    window = Window(range(30), range(100, 160), similarities, (slice(None), slice(None)))
    first, second = TemporalNetwork(Settings(longest_step=2)).lines([window])
    assert (first.rows, first.column, first.slope, first.score) == (range(2, 7), 140, 1, pytest.approx(0.9))
    assert (second.rows, second.slope) == (range(20, 24), 7 / 4)
