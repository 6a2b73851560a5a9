import itertools
from fractions import Fraction
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.media.info import MediaInfo
from segue.media.timecode import STANDARD_RATES, Clock
from segue.timeline.cuts import chain_timeline, cuts_timeline
from segue.timeline.markers import Cut, CutSide


def side(name="a.mov", clock=Clock(Fraction(24), 86_400), frames=200, frame=10, shot=None):  # noqa: B008
    info = MediaInfo(clock, frames, 1920, 1080, True, "")
    return CutSide(Path(name).absolute(), info, frame, shot or range(frames))


def read(*pairs):
    cuts = [Cut(outgoing, incoming, "framing", 0.8, "one person") for outgoing, incoming in pairs]
    return otio.adapters.read_from_string(cuts_timeline("Cuts", cuts).decode(), "otio_json")


@st.composite
def sides(draw):
    start, frame, stop, frames = sorted(draw(st.lists(st.integers(0, 400), min_size=4, max_size=4)))
    clock = Clock(draw(st.sampled_from(STANDARD_RATES)), draw(st.integers(0, 2_000_000)))
    return side("a.mov", clock, frames + 2, frame, range(start, stop + 1))


@given(st.lists(st.tuples(sides(), sides()), min_size=1, max_size=4))
def test_each_clip_stays_in_its_shot_and_meets_the_next_at_the_marked_frame(pairs):
    timeline = read(*pairs)
    clips = timeline.find_clips()
    assert len(clips) == 2 * len(pairs)
    for number, clip in enumerate(clips):
        cut_side = pairs[number // 2][number % 2]
        zero = clip.available_range().start_time.value
        start, end = clip.source_range.start_time.value - zero, clip.source_range.end_time_exclusive().value - zero
        assert zero == cut_side.info.clock.start_count
        assert cut_side.shot.start <= start < end <= cut_side.shot.stop
        assert start == cut_side.frame if number % 2 else cut_side.frame < end <= cut_side.frame + 1
        assert [marker.marked_range.start_time.value - zero for marker in clip.markers] == [cut_side.frame]


def test_fault_6_source_time_counts_from_the_embedded_timecode_and_the_timeline_does_not():
    timeline = read((side(), side("b.mov")))
    query, match = timeline.find_clips()
    assert query.available_range().start_time == otio.opentime.RationalTime(86_400, 24)
    assert query.markers[0].marked_range.start_time.value == match.source_range.start_time.value == 86_410
    assert (query.range_in_parent().start_time.value, match.range_in_parent().start_time.value) == (0, 11)


def test_the_query_has_one_marker_that_lists_every_match():
    timeline = read((side(), side("b.mov")), (side(), side("c.mov", frame=0)))
    (marker,) = timeline.find_clips()[0].markers
    assert "1. b.mov 01:00:00:10" in marker.comment and "2. c.mov 01:00:00:00" in marker.comment
    assert marker.metadata["Resolve_OTIO"]["Note"] == marker.comment


@pytest.mark.parametrize(("rate", "offered"), [("20", "24000/1001"), ("45000/1499", "30"), ("120", "60"), ("25", "25")])
def test_the_timeline_has_a_rate_that_an_nle_offers(rate, offered):
    timeline = read((side(clock=Clock(Fraction(rate))), side()))
    assert timeline.global_start_time.rate == float(Fraction(offered))


def test_a_chains_shots_are_all_one_length_whatever_their_rates():
    sides = [side(clock=Clock(Fraction(rate)), frame=50) for rate in (24, 30, 25)]
    cuts = [Cut(*pair, "motion", 0.8, "") for pair in itertools.pairwise(sides)]
    timeline = otio.adapters.read_from_string(chain_timeline("Run", cuts, 0.7).decode())
    assert [clip.duration().value_rescaled_to(24) for clip in timeline.find_clips()] == pytest.approx([17] * 3)


def test_a_still_is_held_and_does_not_set_the_rate():
    timeline = read((side("a.png", Clock(Fraction(25)), frames=1, frame=0), side()))
    assert timeline.global_start_time.rate == 24
    assert timeline.find_clips()[0].duration() == otio.opentime.RationalTime(48, 24)


@pytest.mark.parametrize("name", ["take#2.mp4", "100% final.mp4", "a%20b.mp4", "été 東京.mov"])
def test_names_survive(name):
    timeline = read((side(name), side()))
    assert (
        Path(url2pathname(urlsplit(timeline.find_clips()[0].media_reference.target_url).path)) == Path(name).absolute()
    )
