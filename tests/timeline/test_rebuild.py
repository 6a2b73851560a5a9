"""The timeline and the report of a traced video."""

import csv
import io
import itertools
import math
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.media.info import MediaInfo
from segue.media.timecode import STANDARD_RATES, Clock
from segue.seal import may_write
from segue.timeline.conformed import Conformed, Excerpt, Shot
from segue.timeline.flatten import Flat
from segue.timeline.rebuild import rebuilt_timeline
from segue.timeline.spreadsheet import spreadsheet

ROOT = Path("/rushes").absolute()
clocks = st.builds(Clock, st.sampled_from([*STANDARD_RATES, Fraction(15)]), st.integers(0, 2_000_000))


def info(clock, frames):
    return MediaInfo(clock, frames, 1920, 1080, True, "")


def excerpt(name="a.mov", speed=1.0, **others):
    return Excerpt(ROOT / name, info(Clock(Fraction(24), 86_400), 999), range(48, 72), 48, speed, 0.97, **others)


def video(*shots):
    return Conformed(ROOT / "cut.mov", info(Clock(Fraction(24)), max(one.frames.stop for one in shots)), list(shots))


def read(conformed):
    return otio.adapters.read_from_string(rebuilt_timeline(conformed).decode())


@st.composite
def videos(draw):
    clock, lengths = draw(clocks), draw(st.lists(st.integers(1, 400), min_size=1, max_size=12))
    shots = []
    for start, stop in itertools.pairwise([0, *itertools.accumulate(lengths)]):
        for track in sorted(draw(st.sets(st.integers(1, 2))) | {0}):
            source, speed, first = (
                draw(clocks),
                draw(st.sampled_from([1, 1, 0, -1, 0.5, 2, -1.37])),
                draw(st.integers(0, 999)),
            )
            used = Excerpt(
                ROOT / f"{start} #{track}%.mov", info(source, 99_999), range(first, first + 1), first, speed, 1
            )
            status = draw(st.sampled_from(["exact", "exact", "ambiguous", "missing"]))
            found = None if status == "missing" else used
            shots.append(Shot(range(start, stop), status, found, track=track, dissolve_frames=draw(st.integers(0, 60))))
    return Conformed(ROOT / "cut.mov", info(clock, sum(lengths)), shots)


@given(videos())
def test_every_track_is_as_long_as_the_video_and_each_clip_plays_its_frames_in_its_place(conformed):
    timeline, rate = read(conformed), conformed.info.clock.rate
    for length in (timeline.duration(), *(track.duration() for track in timeline.tracks)):
        assert (length.value, length.rate) == (conformed.info.frames, float(rate))
    assert timeline.global_start_time.value == conformed.info.clock.start_count
    *events, reference = Flat(timeline).events
    assert (reference.source.path, reference.is_enabled, reference.start) == (str(conformed.path), False, 0)
    shots = sorted((shot for shot in conformed.shots if shot.source), key=lambda shot: shot.track)
    for event, shot in zip(events, shots, strict=True):
        source = shot.source
        assert (event.start * rate, event.end * rate) == (shot.frames.start, shot.frames.stop)
        assert event.source.path == str(source.path)
        reach = (len(shot.frames) - 1) * abs(Fraction(str(source.speed))) * source.info.clock.rate / rate
        ends = [source.earliest, source.earliest + math.floor(reach + Fraction(1, 1000))]
        shown = [event.frame_at(frame / rate, source.info) for frame in (shot.frames[0], shot.frames[-1])]
        assert shown == ends[:: -1 if source.speed < 0 else 1]


@given(videos())
def test_dissolves_fit_between_their_neighbours_and_all_that_is_in_doubt_is_marked(conformed):
    timeline = read(conformed)
    for track in timeline.tracks:
        items = [None, *track, None]
        for before, item, after in zip(items, items[1:], items[2:], strict=False):
            if isinstance(item, otio.schema.Transition):
                assert isinstance(before, otio.core.Item) and isinstance(after, otio.core.Item)
            else:
                taken = [getattr(before, "out_offset", None), getattr(after, "in_offset", None)]
                assert sum(one.value for one in taken if one is not None) <= item.duration().value
    starts = [marker.marked_range.start_time.value for marker in timeline.tracks.markers]
    assert starts == sorted({shot.frames.start for shot in conformed.shots if shot.status != "exact"})


def test_retimes_dissolves_flops_and_alternatives_are_spelt_out():
    timeline = read(
        video(
            Shot(range(24), "exact", excerpt(speed=-2.0, is_flopped=True, framing="punched in to 120%")),
            Shot(range(24, 48), "ambiguous", excerpt(speed=0.0), (excerpt("b.mov"),), "two takes", dissolve_frames=9),
            Shot(range(48, 60), "missing", why="a title"),
        )
    )
    reverse, dissolve, freeze, gap = timeline.tracks[0]
    assert (reverse.effects[0].time_scalar, type(freeze.effects[0])) == (-2, otio.schema.FreezeFrame)
    assert (dissolve.in_offset.value, dissolve.out_offset.value, type(gap)) == (4, 5, otio.schema.Gap)
    (changes,), (doubt, lack) = reverse.markers, timeline.tracks.markers
    assert changes.name == "Segue: reverse, 200% speed, flopped, punched in to 120%"
    assert changes.marked_range.start_time == reverse.source_range.start_time
    assert f"Or {ROOT / 'b.mov'} 01:00:02:00 to 01:00:03:00" in doubt.metadata["Resolve_OTIO"]["Note"]
    assert (lack.color, lack.marked_range.duration.value, lack.comment) == (
        "RED",
        12,
        "Missing: a title\n[Segue conform]",
    )


@pytest.mark.parametrize(
    "name",
    ["=1+1.mov", "+a.mov", "-a.mov", "@a.mov", "\t=a.mov", ' "=a.mov', "a;=1.mov", "a\n=1.mov", "0012", "1e5", "3-4"],
)
def test_no_name_becomes_a_formula_a_number_or_a_date(name):
    content = spreadsheet(video(Shot(range(24), "exact", excerpt(name, speed=-1.0), (excerpt(name),)))).decode(
        "utf-8-sig"
    )
    for delimiter in ",;":
        rows = list(csv.reader(io.StringIO(content, newline=""), delimiter=delimiter))
        assert len(rows) == 2 and not any(cell.strip().startswith(tuple("=+-@")) for cell in rows[1])
    (row,) = csv.DictReader(io.StringIO(content, newline=""), strict=True)
    assert row["Clip"].startswith("'") or row["Clip"][0] == "a"


def test_the_report_keeps_its_script_and_timecodes_and_is_segues_own_until_it_is_changed(tmp_path):
    content = spreadsheet(
        video(Shot(range(24), "exact", excerpt('007 "été", 東京.mov')), Shot(range(24, 30), "missing"))
    )
    first, last = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True)
    assert content.startswith(b"\xef\xbb\xbf") and b'"00:00:00:00","00:00:01:00",24' in content
    assert (first["Clip"], first["Source in"], first["Score %"]) == ('007 "été", 東京.mov', "01:00:02:00", "97")
    assert (last["Status"], last["Clip"], last["Checked"].strip()) == ("missing", "", "")
    (report := tmp_path / "report.csv").write_bytes(content)
    assert may_write(report)
    report.write_bytes(content + b"yes")
    assert not may_write(report)
