import hashlib
import os
import shutil
import sys

import cv2
import numpy as np
import opentimelineio as otio
import pytest

from segue.cli.demo import SAMPLES
from tests.driver import tally
from tests.footage import remux

FACE, ASTRONAUT = SAMPLES / "face.mp4", SAMPLES / "astronaut.mp4"


def test_json_has_the_documented_keys_even_for_zeros(segue, ab):
    shots = segue.json("shots", ab)
    assert {"rate": "24/1", "frames": 192, "start_timecode": "00:00:00:00"}.items() <= shots.items()
    assert {"start_frame": 0, "end_frame": 96}.items() <= shots["shots"][0].items()
    match = segue.json("find", FACE, "--in", ASTRONAUT, "--all")["matches"][0]
    types = {"path": str, "frame": int, "timecode": str, "kind": str, "score": float, "why": str}
    assert {key: type(match[key]) for key in types} == types
    pair = segue.json("pairs", FACE, ASTRONAUT)["pairs"][0]
    assert {pair["a"]["path"], pair["b"]["path"]} == {str(FACE), str(ASTRONAUT)} and 0 < pair["score"] <= 1
    assert {"pid", "grpc_address", "http_address", "device", "media", "offline"} <= segue.json("status").keys()


def test_tables_show_timecodes_and_names_stay_text(segue, tmp_path):
    name = "[red]take :smile: #2.mov" if sys.platform != "win32" else "[red]take #2.mov"
    remux(ASTRONAUT, tmp_path / name, tags={"timecode": "10:00:00:00"})
    heading, columns, row = segue.run("find", FACE, "--at", "50f", "--in", name, cwd=tmp_path).stdout.splitlines()
    assert "face.mp4 at 00:00:01:20" in heading and columns.split() == [
        "#",
        "Clip",
        "Timecode",
        "Kind",
        "Score",
        "Why",
    ]
    assert name in row and "10:00:0" in row


def test_a_sheet_and_a_timeline_show_the_matches(segue, tmp_path):
    sheet, cuts = tmp_path / "sheet.png", tmp_path / "cuts.otio"
    arguments = ("find", FACE, "--in", SAMPLES, "--all", "--top", 3, "--sheet", sheet, "--otio", cuts)
    matches = segue.json(*arguments)["matches"]
    timeline = otio.adapters.read_from_file(str(cuts))
    clips = timeline.find_clips()
    assert {clip.name for clip in clips[::2]} == {"face.mp4"}
    assert [clip.source_range.start_time.value for clip in clips[1::2]] == [match["frame"] for match in matches]
    bands = np.split(cv2.imdecode(np.fromfile(sheet, np.uint8), cv2.IMREAD_COLOR), 3)
    queries, others = ([band[30:230, left : left + 200].astype(int) for band in bands] for left in (150, 680))
    assert np.array_equal(queries[0], queries[2]) and queries[0].std() > 20
    assert np.abs(others[0] - others[2]).mean() > 10
    assert segue.json(*arguments)["matches"] == matches  # its own files are replaced
    assert segue.json("index", tmp_path) == tally(0, 0)


def test_nothing_of_the_users_is_overwritten(segue, tmp_path):
    cuts = tmp_path / "cuts.otio"
    segue.run("pairs", FACE, ASTRONAUT, "--otio", cuts)
    cuts.write_text(cuts.read_text().replace("Match cuts", "My selects"))
    photo, film = tmp_path / "photo.jpg", shutil.copy(ASTRONAUT, tmp_path)
    photo.write_bytes(cv2.imencode(".jpg", np.zeros((8, 8, 3), np.uint8))[1])

    def digests():
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in tmp_path.iterdir()}

    before = digests()
    for option, path in (("--otio", cuts), ("--sheet", photo), ("--otio", film), ("--sheet", film)):
        assert "Choose another name" in segue.refusal("pairs", FACE, ASTRONAUT, option, path)
    assert digests() == before


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        (("find", FACE, "--at", "99s"), "0f to 71f"),
        (("find", FACE, "--at", "00:00:01"), "01:00:12:05"),
        (("find", FACE, "--at", "00:00:01:30"), "frames to 29"),
        (("find", FACE, "--by", "framming"), "auto, framing, motion"),
        (("find", FACE, "--top", "0"), "1<=x<=500"),
        (("find", FACE, "--sheet", "sheet.pdf"), ".png"),
        (("find", FACE, "--otio", "absent/cuts.otio"), "does not exist"),
        (("find", SAMPLES), "is a folder"),
        (("index", "absent.mov"), "does not exist"),
        (("index", ""), "empty"),
        (("index",), "--help"),
        (("fnid",), "find"),
    ],
)
def test_a_wrong_call_gets_one_line_that_says_what_is_allowed(segue, arguments, allowed):
    assert allowed in segue.refusal(*arguments)


def test_an_error_is_json_too(segue):
    assert "auto, framing, motion" in segue.json("pairs", "--by", "smell", status=2)["error"]


def test_a_bin_as_it_really_is(segue, a, tmp_path):
    (card := tmp_path / "A001" / "CLIP").mkdir(parents=True)
    for name in ("C0001.MP4", "no extension", "odd.xyz"):
        shutil.copy(a, card / name)
    for name in ("._C0001.MP4", ".DS_Store", "C0001M01.XML", "notes.txt", "README", "STATUS.BIN"):
        (card / name).write_text("not a film " * 999)
    (card / "empty.mov").touch()
    (card / "playlist.mp4").write_text("ffconcat version 1.0\nfile C0001.MP4\n")
    if sys.platform != "win32":
        (card / "loop").symlink_to(tmp_path)
        os.mkfifo(card / "pipe.mov")
    result = segue.json("index", tmp_path, status=1)
    assert result["indexed"] + result["reused"] == 3
    assert [failure["path"] for failure in result["failed"]] == [str(card / "empty.mov"), str(card / "playlist.mp4")]


def test_stop_needs_no_daemon(fresh):
    assert fresh.json("stop") == {"stopped": False}
    fresh.client()
    assert fresh.json("stop") == {"stopped": True}


def test_the_demo_shows_both_kinds_and_leaves_the_users_library_alone(fresh, tmp_path):
    for _ in range(2):
        assert "face.mp4" in fresh.run("demo", cwd=tmp_path).stdout
    for kind in ("framing", "motion"):
        timeline = otio.adapters.read_from_file(str(tmp_path / "segue-demo" / f"{kind}.otio"))
        assert timeline.find_clips() and (tmp_path / "segue-demo" / f"{kind}.jpg").stat().st_size > 20_000
    assert not fresh.folder.exists()
    assert sum(path.stat().st_size for path in SAMPLES.iterdir()) < 8e6
