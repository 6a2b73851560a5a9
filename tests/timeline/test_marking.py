"""Generated timelines come back with nothing changed but markers, and those on the right frames."""

import copy
import json
from fractions import Fraction

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import MediaError
from segue.media.info import MediaInfo
from segue.media.timecode import Clock, parse_rate
from segue.timeline.events import Source
from segue.timeline.flatten import Flat
from segue.timeline.markers import Cut, Role, has_role
from segue.timeline.marking import Finding, Marking
from segue.timeline.paths import native_path
from segue.timeline.relink import Known, Relinker
from tests.timeline.test_cuts import side

RATES = [24000 / 1001, 24.0, 25.0, 30000 / 1001]
FINDING = Finding([Cut(side(), side("b.mov"), "framing", 0.8, "one person")], is_approximate=False)


def span(start, length, rate):
    return otio.opentime.TimeRange(otio.opentime.RationalTime(start, rate), otio.opentime.RationalTime(length, rate))


@st.composite
def tracks(draw, rate, depth=0):
    track = otio.schema.Track(
        draw(st.text(max_size=4).filter(str.isprintable)), kind=draw(st.sampled_from(["Video"] * 3 + ["Audio"]))
    )
    for kind in draw(
        st.lists(st.sampled_from(["clip"] * 3 + ["gap", "dissolve"] + ["nest"] * (depth < 2)), max_size=4)
    ):
        used = span(draw(st.integers(0, 2_000_000)), draw(st.integers(1, 90)), rate)
        if kind == "dissolve":
            if len(track) and isinstance(track[-1], otio.schema.Clip):
                track.append(otio.schema.Transition(in_offset=used.duration, out_offset=used.duration))
                track.append(otio.schema.Gap(source_range=used))
            continue
        if kind == "nest":
            trim = span(draw(st.integers(0, 40)), used.duration.value, rate)
            item = otio.schema.Stack(children=[draw(tracks(rate, depth + 1))], source_range=trim)
        elif kind == "gap":
            item = otio.schema.Gap(source_range=used)
        else:
            item = otio.schema.Clip(
                "a", otio.schema.ExternalReference("C:\\m\\take#2.mov"), used, {"theirs": [1, None]}
            )
            item.effects.extend(
                otio.schema.LinearTimeWarp(time_scalar=one)
                for one in draw(st.lists(st.sampled_from([-1, 0, 2.5]), max_size=1))
            )
        item.enabled = draw(st.sampled_from([True, True, False]))
        item.markers.extend([otio.schema.Marker("Segue: mine", used)] * draw(st.booleans()))
        track.append(item)
    return track


@st.composite
def timelines(draw):
    rate = draw(st.sampled_from(RATES))
    rows = draw(st.lists(tracks(rate), min_size=1, max_size=3))
    return otio.schema.Timeline("Cut", rows, otio.opentime.RationalTime(draw(st.sampled_from([0, 86_400])), rate))


def marked(timeline, alternatives=False):
    marking = Marking(copy.deepcopy(timeline))
    (flat,) = marking.timelines
    marking.apply(
        flat, {one.id: FINDING for one in marking.events(flat) if one.is_enabled and one.end > one.start}, alternatives
    )
    return otio.adapters.read_from_string(marking.content().decode())


def without_segues_markers(root):
    def strip(node):
        if "markers" in node:
            node["markers"] = [one for one in node["markers"] if not one["comment"].endswith(Role.MARK.tag)]
        return node

    return json.loads(otio.adapters.write_to_string(root), object_hook=strip)


@given(timelines())
def test_nothing_changes_but_markers_and_marking_again_changes_nothing(timeline):
    once = marked(timeline)
    assert without_segues_markers(once) == without_segues_markers(timeline)
    assert marked(once).is_equivalent_to(once)


@given(timelines())
def test_each_marker_is_on_its_clips_last_visible_frame_by_otios_own_reckoning(timeline):
    result = marked(timeline)
    for clip in result.find_clips():
        start, end, item, is_seen = clip.source_range.start_time, clip.source_range.end_time_exclusive(), clip, True
        while item.parent() is not None:
            is_seen &= item.enabled and getattr(item, "kind", "Video") == "Video"
            if item.source_range:
                start = max(start, item.transformed_time(item.source_range.start_time, clip))
                end = min(end, item.transformed_time(item.source_range.end_time_exclusive(), clip))
            item = item.parent()
        ours = [one.marked_range.start_time.value for one in clip.markers if has_role(one, Role.MARK)]
        assert ours == [round(end.value) - 1] * (is_seen and round(start.value) < round(end.value))


@given(timelines())
def test_alternatives_start_at_the_cuts_on_one_disabled_track(timeline):
    result = marked(marked(timeline, alternatives=True), alternatives=True)
    flat = Flat(timeline)
    cuts = sorted({round(one.end * flat.rate) for one in flat.events if one.is_enabled and one.end > one.start})
    assert len(result.tracks) == len(timeline.tracks) + bool(cuts)
    if cuts:
        track = result.tracks[-1]
        starts = [clip.range_in_parent().start_time.to_seconds() * flat.rate for clip in track.find_clips()]
        assert not track.enabled and starts == pytest.approx(cuts, abs=1e-3)


def info(rate=24, start_count=0, frames=100, width=1920):
    return MediaInfo(Clock(Fraction(rate), start_count), frames, width, 1080, True, "")


def event_of(used, available, speed=None):
    effects = [] if speed is None else [otio.schema.LinearTimeWarp(time_scalar=speed)]
    return Flat(
        otio.schema.Clip("a", otio.schema.ExternalReference("/a.mov", available), used, effects=effects)
    ).events[0]


def test_fault_22_mixed_rates_are_rounded_once():
    event = event_of(span(90_032, 44, 25), span(86_400, 100, 24))
    assert [event.frame_at(Fraction(frame, 25), info(24, 86_400)) for frame in (0, 1, 43)] == [30, 31, 72]


@pytest.mark.parametrize(("speed", "frames"), [(2.5, [20, 270]), (-1, [190, 90]), (0, [20, 20])])
def test_fault_23_speed_counts(speed, frames):
    event = event_of(span(20, 171, 25), span(0, 16_450, 25), speed)
    assert [event.frame_at(Fraction(frame, 25), info(25, 0, 16_450)) for frame in (0, 100)] == frames


def test_a_rate_that_is_written_short_costs_no_frame():
    assert event_of(span(29.97, 11, 23.976), span(0, 101, 24)).frame_at(Fraction(0), info(frames=101)) == 30


def test_a_file_with_other_handles_is_read_by_its_timecode():
    assert event_of(span(86_450, 9, 24), span(86_440, 30, 24)).frame_at(Fraction(0), info(24, 86_400)) == 50


@pytest.mark.parametrize(
    ("reference", "path"),
    [
        ("file://localhost/D%3a/m/a.mov", "D:/m/a.mov"),
        ("file:///D:/m/a.mov", "D:/m/a.mov"),
        ("file://D:/m/a.mov", "D:/m/a.mov"),
        ("file://nas/share/a.mov", "//nas/share/a.mov"),
        ("\\\\nas\\share\\a.mov", "\\\\nas\\share\\a.mov"),
        ("\\\\?\\C:\\m\\a.mov", "C:\\m\\a.mov"),
        ("file:///m/take#2.mov", "/m/take#2.mov"),
        ("file:///m/a%2520b.mov", "/m/a%20b.mov"),
        ("/m/100%25 a%20b?.mov", "/m/100%25 a%20b?.mov"),
        ("", ""),
    ],
)
def test_faults_19_and_20_paths(reference, path):
    assert native_path(reference) == path


def test_namesakes_are_told_apart_by_timecode_length_and_folder_or_not_at_all():
    relinker = Relinker(
        [
            Known("/a/day1/C0001.MP4", "first", info(24, 86_400)),
            Known("/a/day2/C0001.MP4", "second", info(24, 172_800)),
            Known("/a/proxies/C0001.mov", "proxy", info(24, 172_800, width=960)),
            Known("/a/x/GOPR.MP4", "x", info()),
            Known("/a/y/GOPR.MP4", "y", info()),
            Known("/a/z/GOPR.MP4", "z", info(frames=500)),
        ]
    )

    def find(path="", **fields):
        return relinker.find(Source(path, rate=Fraction(24), **fields)).media_id

    assert find(names=("c0001",), first=Fraction(7201), origin=None) == "second"
    assert (find("D:\\y\\GOPR.MP4", frames=100), find("/GOPR.MP4", frames=500)) == ("y", "z")
    for reason, path, fields in [
        ("ambiguous", "/GOPR.MP4", {"frames": 100}),
        ("another timecode", "/C0001.MP4", {"first": Fraction(9), "origin": None}),
        ("no file of its name", "/other.mov", {}),
    ]:
        with pytest.raises(MediaError, match=reason):
            find(path, **fields)


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        ("23.98", "24000/1001"),
        ("23", "24000/1001"),
        ("29.97 DF", "30000/1001"),
        ("23,976", "24000/1001"),
        ("25fps", "25"),
        ("24.0", "24"),
    ],
)
def test_rates_as_they_are_typed(text, rate):
    assert parse_rate(text) == Fraction(rate)
