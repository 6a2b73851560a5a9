"""`segue mark` and the watched folder, on files in each format."""

import json
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
import pytest

from tests.driver import wait_until
from tests.hosts.fake_resolve import as_otio
from tests.hosts.scenes import NTSC, NTSC_FILM, PAL, Clip, Media
from tests.timeline.test_marking import span, without_segues_markers

EDL = """TITLE: Reel 1
FCM: NON-DROP FRAME

001  A001     V     C        10:00:00:13 10:00:02:03 01:00:00:00 01:00:01:15
* FROM CLIP NAME: take 25.mov
002  A001     V     C        10:00:03:00 10:00:04:00 01:00:01:15 01:00:02:15
M2   A001     -025.0         10:00:03:00
* FROM CLIP NAME: 12A-1
* SOURCE FILE: TAKE 25
003  A001     V     C        10:00:00:00 10:00:02:00 01:00:02:15 01:00:03:15
* FROM CLIP NAME: take 25
004  BL       V     C        00:00:00:00 00:00:01:00 01:00:03:15 01:00:04:15
"""
RATE = "<rate><timebase>25</timebase><ntsc>FALSE</ntsc></rate>"
FILE = f"""<file id="f"><name>take 25.mov</name><pathurl>file://localhost/D%3a/Show/take%2025.mov</pathurl>{RATE}
<duration>120</duration><timecode>{RATE}<frame>900000</frame></timecode></file>"""


def xml_clip(start, enabled="TRUE", speed=None, reverse="FALSE"):
    settings = "".join(
        f"<parameter><parameterid>{name}</parameterid><value>{value}</value></parameter>"
        for name, value in (("speed", speed), ("reverse", reverse))
    )
    remap = f"<filter><effect><name>Time Remap</name><effectid>timeremap</effectid>{settings}</effect></filter>" * bool(
        speed
    )
    times = f"<start>{start}</start><end>{start + 20}</end><in>10</in><out>30</out>"
    times += f"<duration>{12_000 // (speed or 100)}</duration>"
    return f"<clipitem><name>take</name><enabled>{enabled}</enabled>{RATE}{times}{FILE}{remap}</clipitem>"


@pytest.fixture
def mark(suite, media, tmp_path):
    def run(name, content, *options):
        (source := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        report = suite.json("mark", source, "-o", tmp_path / "out.otio", "--in", media.match.path, *options)
        return report, otio.adapters.read_from_file(str(tmp_path / "out.otio"))

    return run


def headings(root):
    return [marker.comment.splitlines()[0] for clip in root.find_clips() for marker in clip.markers]


@pytest.mark.parametrize(
    ("rate", "timecode"), [(NTSC_FILM, "14:00:02:04"), (PAL, "10:00:02:02"), (NTSC, "04:18:39;17")]
)
@pytest.mark.parametrize("is_from_elsewhere", [False, True])
def test_a_timeline_gains_a_marker_on_each_last_frame(mark, media, rate, timecode, is_from_elsewhere):
    scene = media.scene(rate)
    scene.tracks[0].clips += [Clip(Media(Path("/gone/lost.mov")), 1830, 9), Clip(None, 1839, 9)]
    timeline, take = as_otio(scene), media.takes[rate]
    if is_from_elsewhere:
        timeline.find_clips()[0].media_reference.target_url = f"E:\\Show\\{take.name.upper()}"
    report, result = mark("cut.otio", otio.adapters.write_to_string(timeline))
    assert without_segues_markers(result) == without_segues_markers(timeline)
    (marker,) = result.find_clips()[0].markers
    assert marker.marked_range.start_time.value == take.start_count + 52
    assert marker.comment.startswith(f"From {take.name} {timecode}\n1. match.mov 02:00:0")
    skipped = [(one["clip"], one["reason"].partition(":")[0]) for one in report["skipped"]]
    assert (report["markers"], skipped) == (1, [("lost.mov", "not found"), ("Text", "no footage")])


def test_marking_again_replaces_markers_that_have_been_through_resolve_and_spares_skipped_clips(mark, media):
    scene = media.scene()
    scene.tracks[0].clips.append(Clip(Media(Path("/gone/lost.mov")), 1830, 9))
    timeline = as_otio(scene)
    for clip in timeline.find_clips():
        clip.markers.append(
            otio.schema.Marker("old", span(0, 1, 25), metadata={"Resolve_OTIO": {"Note": "x\n[Segue mark]"}})
        )
    for frame in (1829, 1838):
        timeline.tracks.markers.append(otio.schema.Marker(str(frame), span(frame, 1, 25), comment="[Segue mark]"))
    _, result = mark("cut.otio", otio.adapters.write_to_string(timeline))
    assert [marker.name for marker in result.tracks.markers] == ["1838"]
    assert [[marker.name for marker in clip.markers] for clip in result.find_clips()] == [
        ["Segue: 1 framing match"],
        ["old"],
    ]


def test_a_lone_clip_with_a_newer_marker(mark, media):
    timeline = as_otio(media.scene())
    clip = json.loads(otio.adapters.write_to_string(timeline.find_clips()[0]))
    place = clip["source_range"]
    clip["markers"] = [
        {
            "OTIO_SCHEMA": "Marker.3",
            "name": "new",
            "metadata": {},
            "marked_range": place,
            "color": {"OTIO_SCHEMA": "Color.1", "name": "Blue"},
        }
    ]
    _, result = mark("clip.otio", json.dumps(clip).encode("utf-8-sig"))
    assert [(marker.name, marker.color) for marker in result.markers] == [
        ("new", "BLUE"),
        ("Segue: 1 framing match", "PURPLE"),
    ]
    _, result = mark("clip.otio", json.dumps(clip), "--alternatives")
    alternative = result.tracks[1].find_clips()[0]
    assert (alternative.name, alternative.range_in_parent().start_time.value, result.tracks[1].enabled) == (
        "match.mov",
        40,
        False,
    )


@pytest.mark.parametrize(
    "content",
    [EDL.encode(), EDL.replace("\n", "\r\n").encode("utf-8-sig"), f"Notes\n{EDL}\x1a".encode("utf-16")],
    ids=["plain", "Windows", "UTF-16"],
)
def test_an_edl_keeps_its_speeds_and_its_sync(mark, content):
    _, result = mark("reel.EDL", content, "--rate", "25")
    clips = result.find_clips()
    assert [[effect.time_scalar for effect in clip.effects] for clip in clips] == [[], [-1], [2], []]
    assert [clip.duration().value for clip in clips] == [40, 25, 25, 25]
    assert "SEGUE" not in str([clip.metadata for clip in clips])
    assert headings(result) == [
        f"From take 25.mov 10:00:{one}" for one in ("02:02", "02:01 (approximate)", "01:23 (approximate)")
    ]


def test_an_edl_at_another_rate_than_its_file(mark):
    event = "001 AX V C {} 01:00:00:00 01:00:01:00\n* FROM CLIP NAME: take 25.mov"
    _, result = mark("reel.edl", event.format("10:00:00:00 10:00:01:00"), "--rate", "30")
    assert headings(result) == ["From take 25.mov 10:00:00:24 (approximate)"]
    report, _ = mark("reel.edl", event.format("10:00:00:00 10:00:01:00"), "--rate", "23.976")
    assert report["skipped"][0]["reason"].endswith("It is at 25 fps: check the EDL's rate")


def test_an_edl_that_is_drop_frame_only_by_its_header(mark):
    edl = (
        "FCM: DROP FRAME\n001 AX V C 04:18:38:08 04:18:39:18 01:00:59:00 01:01:00:12\n* FROM CLIP NAME: take 29.97.mov"
    )
    assert headings(mark("reel.edl", edl, "--rate", "29.97")[1]) == ["From take 29.97.mov 04:18:39;17"]


def test_premiere_xml_keeps_its_retimes_and_disabled_clips(mark):
    clips = xml_clip(0) + xml_clip(20, "FALSE") + xml_clip(40, speed=200) + xml_clip(60, speed=100, reverse="TRUE")
    video = f"<video><track>{clips}</track><track>{xml_clip(0)}<enabled>FALSE</enabled></track></video>"
    report, result = mark(
        "cut.xml", f"<xmeml><sequence><name>Cut</name>{RATE}<media>{video}</media></sequence></xmeml>"
    )
    assert [one.enabled for one in (*result.find_clips(), *result.tracks)] == [
        True,
        False,
        True,
        True,
        True,
        True,
        False,
    ]
    assert [[getattr(effect, "time_scalar", None) for effect in clip.effects][1:] for clip in result.tracks[0]] == [
        [],
        [],
        [2],
        [-1],
    ]
    assert headings(result) == [
        f"From take 25.mov 10:00:{one}" for one in ("01:04", "02:08 (approximate)", "03:15 (approximate)")
    ]
    assert [one["reason"] for one in report["skipped"]] == ["disabled: it, or its track, is switched off"] * 2


def test_an_aaf(mark, media, tmp_path):
    reference = otio.schema.ExternalReference(media.takes[PAL].path.as_uri(), span(900_000, 120, 25))
    track = otio.schema.Track(children=[otio.schema.Clip("take", reference, span(900_013, 40, 25))])
    otio.adapters.write_to_file(
        otio.schema.Timeline("Cut", [track]), str(tmp_path / "made.aaf"), use_empty_mob_ids=True
    )
    assert headings(mark("cut.aaf", (tmp_path / "made.aaf").read_bytes())[1]) == ["From take 25.mov 10:00:02:02"]


@pytest.mark.parametrize(
    ("name", "content", "options", "status", "words"),
    [
        ("a.edl", EDL, [], 2, "Give it with --rate"),
        ("a.edl", EDL, ["--rate", "24"], 2, "does not add up at 24 fps, and does at 25"),
        ("a.edl", EDL, ["--rate", "fast"], 2, "not a frame rate"),
        ("a.edl", "TITLE: Empty", ["--rate", "25"], 1, "has no events"),
        ("a.edl", EDL.replace("Reel", "Bobine é").encode("cp1252"), ["--rate", "25"], 1, "not UTF-8 text (see line 1)"),
        ("a.fcpxml", "<fcpxml/>", [], 1, "Export OpenTimelineIO instead"),
        ("a.xml", "<?xml version='1.0'?><fcpxml/>", [], 1, "Export OpenTimelineIO instead"),
        ("a.xml", "<xmeml><seq", [], 1, "unclosed token: line 1"),
        ("a.otio", "", [], 1, "is empty"),
        ("a.otio", "{}", [], 1, "holds no timeline"),
        ("a.otio", "[" * 100_000, [], 1, "nested too deeply"),
        ("a.aaf", "not an AAF", [], 1, "cannot be read as AAF"),
        ("a.prproj", "x", [], 2, "Export .otio"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_read_names_the_cause_and_writes_nothing(suite, tmp_path, name, content, options, status, words):
    (source := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert words in suite.refusal("mark", source, "-o", tmp_path / "out.otio", *options, status=status)
    assert list(tmp_path.iterdir()) == [source]


def test_an_edl_with_no_break_spaces_reads_the_same(mark):
    pasted = EDL.replace("* FROM CLIP NAME", "*\xa0FROM\xa0CLIP\xa0NAME").replace("001  A001", "001\xa0 A001")
    assert headings(mark("a.edl", pasted, "--rate", "25")[1]) == headings(mark("a.edl", EDL, "--rate", "25")[1]) != []


def test_a_nest_in_premieres_xml_keeps_its_clips(mark):
    def sequence(items):
        return f"<sequence><name>nest</name>{RATE}<media><video><track>{items}</track></video></media></sequence>"

    inner = sequence(xml_clip(0) + xml_clip(20))
    nest = f"<clipitem><start>0</start><end>40</end><in>0</in><out>40</out>{inner}</clipitem>"
    report, root = mark("nested.xml", f"<xmeml>{sequence(nest)}</xmeml>")
    assert (report["markers"], headings(root.tracks[0][0])) == (2, ["From take 25.mov 10:00:01:04"] * 2)


def test_no_timeline_is_ever_written_over(suite, mark, media, tmp_path):
    mark("cut.otio", otio.adapters.write_to_string(as_otio(media.scene(speed=Fraction(2)))))
    assert "never writes over" in suite.refusal("mark", tmp_path / "out.otio", "-o", tmp_path / "out.otio")
    assert "only its own untouched" in suite.refusal("mark", tmp_path / "out.otio", "-o", tmp_path / "cut.otio")


def test_the_watched_folder(suite, media):
    folder, marked = suite.home.watched, suite.home.watched / "marked"
    content = otio.adapters.write_to_string(as_otio(media.scene())).encode()
    (folder / "slow copy.otio").write_bytes(content[:99])
    for name in ("no rate.edl", "reel 25fps.edl"):
        (folder / name).write_text(EDL)
    wait_until(lambda: len(list(marked.glob("*.txt"))) == 3)
    assert 'Put it in the name, as in "Reel 1 25fps.edl"' in (marked / "no rate.edl.txt").read_text()
    assert len(headings(otio.adapters.read_from_file(str(marked / "reel 25fps.edl.otio")))) == 3
    (theirs := marked / "slow copy.otio").write_text("the editor's own")
    (folder / "slow copy.otio").write_bytes(content)
    wait_until(lambda: "has 1 of" in (marked / "slow copy.otio.txt").read_text())
    assert headings(otio.adapters.read_from_file(str(marked / "slow copy 2.otio"))) == ["From take 25.mov 10:00:02:02"]
    assert (theirs.read_text(), (folder / "slow copy.otio").read_bytes()) == ("the editor's own", content)
