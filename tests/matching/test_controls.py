"""Cutting in, lengths, timelines as limits, previews and chains, through the daemon."""

import itertools

import av
import cv2
import opentimelineio as otio
import pytest

from tests.driver import tally
from tests.footage import difference, encode, from_arrays, pan, sample_frames, shown
from tests.matching.test_search import names
from tests.timeline.test_marking import span

RIGHT, DOWN = (4, 0), (0, 4)


@pytest.fixture(scope="module")
def moves(tmp_path_factory):
    """Pans over five different pictures. `turn` goes right for two seconds and then down."""
    folder = tmp_path_factory.mktemp("moves")
    towers, box, plant, gym, cup = (
        sample_frames(f"{name}.mp4")[0] for name in ("towers", "box", "plant", "gym_back", "cockatoo")
    )
    large = cv2.resize(towers, (1024, 640))
    places = [(500 - 4 * min(step, 48), 400 - 4 * max(step - 48, 0)) for step in range(96)]
    encode(folder / "turn.mp4", from_arrays(large[top : top + 180, left : left + 320] for left, top in places))
    for name, picture, speed, frames in (
        ("right", box, RIGHT, 96),
        ("brief", plant, RIGHT, 30),
        ("down", gym, DOWN, 72),
        ("fall", cup, DOWN, 72),
    ):
        encode(folder / f"{name}.mp4", from_arrays(pan(picture, speed, frames)))
    return folder


@pytest.fixture
def find(segue, moves):
    def run(name, at, *options, status=0):
        scope = () if "--in" in options else ("--in", moves)
        return segue.json("find", moves / f"{name}.mp4", "--at", at, "--by", "motion", *scope, *options, status=status)

    return run


def timeline_of(path, *pieces):
    clips = [
        otio.schema.Clip(file.name, otio.schema.ExternalReference(str(file)), span(start, length, 24))
        for file, start, length in pieces
    ]
    otio.adapters.write_to_file(otio.schema.Timeline("Selects", [otio.schema.Track(children=clips)]), str(path))
    return path


def test_cutting_in_goes_by_what_follows_the_frame(find, tmp_path):
    assert sorted(names(find("turn", "48f"))) == ["brief", "right"]
    result = find("turn", "48f", "--into", "--top", 1, "--otio", tmp_path / "in.otio")
    (match,) = result["matches"]
    assert names(result)[0] in ("down", "fall") and match["frame"] >= 12
    timeline = otio.adapters.read_from_file(str(tmp_path / "in.otio"))
    before, after = (clip.source_range for clip in timeline.find_clips())
    assert (before.end_time_inclusive().value, after.start_time.value) == (match["frame"], 48)


def test_cutting_in_sees_media_that_came_after_its_first_use(segue, find, moves, tmp_path):
    find("turn", "48f", "--into")
    later = encode(tmp_path / "later.mp4", from_arrays(pan(sample_frames("cup.mp4")[0], DOWN)))
    assert names(find("turn", "48f", "--into", "--in", later, "--all")) == ["later"]


def test_a_match_has_the_length_asked_for(find):
    result = find("turn", "40f", "--length", "3s")
    assert names(result) == ["right"] and result["matches"][0]["frame"] <= 96 - 72
    assert all(match["frame"] >= 47 for match in find("down", "10f", "--into", "--length", 2)["matches"])
    assert "Allow shorter shots" in find("turn", "40f", "--length", 9)["note"]


def test_a_selects_timeline_limits_the_frames(find, moves, tmp_path):
    selects = timeline_of(
        tmp_path / "selects.otio",
        (moves / "right.mp4", 40, 15),
        (moves / "right.mp4", 55, 15),
        (tmp_path / "lost.mov", 0, 9),
    )
    result = find("turn", "40f", "--in", selects, "--length", 0.8, "--otio", tmp_path / "out.otio", status=1)
    assert names(result) == ["right"] and 40 <= result["matches"][0]["frame"] < 70
    assert [failure["reason"][:9] for failure in result["failed"]] == ["not found"]
    assert (
        otio.adapters.read_from_file(str(tmp_path / "out.otio")).find_clips()[1].source_range.end_time_exclusive().value
        == 70
    )


def test_what_the_timeline_uses_is_left_out(segue, find, moves, tmp_path):
    cut = timeline_of(tmp_path / "cut.otio", (moves / "right.mp4", 0, 50), (moves / "brief.mp4", 20, 5))
    result = find("turn", "40f", "--not-in", cut)
    assert names(result) == ["right"] and result["matches"][0]["frame"] >= 50
    assert names(find("turn", "40f", "--not-in", moves / "right.mp4")) == ["brief"]
    known = segue.json("status")["media"]
    find("turn", "40f", "--not-in", encode(tmp_path / "archive.mp4", "testsrc=s=64x36:d=0.4"))
    assert segue.json("status")["media"] == known
    pairs = segue.json("pairs", moves, "--by", "motion", "--not-in", cut)["pairs"]
    assert pairs and not any("brief" in pair["b"]["path"] for pair in pairs)


def test_a_preview_plays_each_cut_and_is_never_indexed(segue, find, moves, tmp_path):
    for _ in range(2):
        matches = find("turn", "40f", "--preview", tmp_path / "cuts.mp4")["matches"]
    frames, query = shown(tmp_path / "cuts.mp4")[0], shown(moves / "turn.mp4")[0]
    position = 0
    for match in matches:
        incoming = shown(moves / match["path"])[0][match["frame"] :][:48]
        position += 41
        assert max(difference(frames[position - 1], query[40]), difference(frames[position], incoming[0])) < 4
        position += len(incoming)
    assert position == len(frames)
    with av.open(str(tmp_path / "cuts.mp4")) as video:
        assert float(video.streams.audio[0].duration * video.streams.audio[0].time_base) == pytest.approx(
            position / 24, abs=0.05
        )
    assert segue.json("index", tmp_path) == tally(0, 0)


def test_a_chain_turns_the_corner_and_uses_each_scene_once(segue, moves, tmp_path):
    outputs = ("--otio", tmp_path / "chain.otio", "--preview", tmp_path / "chain.mp4")
    corner = encode(tmp_path / "corner.mp4", from_arrays(shown(moves / "turn.mp4", (320, 180))[0][36:]))
    result = segue.json(
        "chain", corner, *set(moves.iterdir()) - {moves / "turn.mp4"}, "--by", "motion", "--shots", 5, *outputs
    )
    pairs = result["pairs"]
    assert (len({pair["b"]["path"] for pair in pairs} | {pairs[0]["a"]["path"]}), result["note"]) == (5, "")
    for earlier, later in itertools.pairwise(pairs):
        assert (later["a"]["path"], later["a"]["frame"]) == (earlier["b"]["path"], earlier["b"]["frame"] + 23)
    timeline = otio.adapters.read_from_file(str(tmp_path / "chain.otio"))
    used = [(clip.source_range.start_time.value, clip.duration().value) for clip in timeline.find_clips()]
    assert used == [(pairs[0]["a"]["frame"] - 23, 24), *((pair["b"]["frame"], 24) for pair in pairs)]
    assert len(shown(tmp_path / "chain.mp4")[0]) == 120


def test_a_chain_that_falls_short_says_so(segue, moves):
    result = segue.json("chain", moves, "--by", "motion", "--shots", 9, "--from", moves / "fall.mp4", "--at", "30f")
    assert result["pairs"][0]["a"]["frame"] == 30 and result["note"].startswith("No run of 9 shots")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["chain", "--shots", "1"], "2<=x<=50"),
        (["chain", "--at", "3f"], "needs the file"),
        (["pairs", "--length", "long"], "not a length"),
        (["pairs", "--length", "nan"], "up to 3600 seconds"),
        (["pairs", "--preview", "/tmp/cuts.mov"], "ends in .mp4"),
    ],
)
def test_wrong_calls(segue, arguments, words):
    assert words in segue.refusal(*arguments)
