"""Watched bins, through the real daemon."""

import os
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from segue.media.sequence import Sequence
from segue.service.indexing.pace import may_be_arriving
from segue.v1 import segue_pb2 as api
from tests import footage
from tests.bins.shelves import analyses, bin_at, browsed, clip, eventually
from tests.driver import Segue, tally

# Loaded by the daemon's Python. One listing of the folder "share" fails whenever "share.busy" appears.
FLAKY_SHARE = """
import errno, os, sys

def audit(event, arguments):
    if event == "os.scandir" and str(arguments[0]).endswith("share") and os.path.exists(flag := f"{arguments[0]}.busy"):
        os.remove(flag)
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

sys.addaudithook(audit)
"""


@pytest.fixture
def watched(own, tmp_path):
    (folder := tmp_path / "bin").mkdir()
    assert own.json("index", "--watch", folder) == tally(0, 0)
    return folder


def scans_pass(segue, folder, pans):
    """Returns once a scan that began after this call has ended."""
    files = bin_at(segue, folder).files
    shutil.copy2(pans[0], folder / f"marker {files}.mp4")
    eventually(lambda: bin_at(segue, folder).files > files and not bin_at(segue, folder).waiting)


@pytest.mark.parametrize("container", ["mp4", "ts"])
def test_fault_26_a_file_that_is_still_being_copied_ends_as_one_whole_entry(own, watched, ab, tmp_path, container):
    options = {"movflags": "faststart"} if container == "mp4" else None
    content = footage.remux(ab, tmp_path / f"fast.{container}", muxer=options).read_bytes()
    piece, name = len(content) // 10 + 1, f"fast.{container}"
    with (watched / name).open("wb", buffering=0) as copy:
        for number in range(10):
            copy.write(content[number * piece : (number + 1) * piece])
            time.sleep(0.2)
            if (
                number == 2 and container == "ts"
            ):  # nothing says that a stream is cut short, so a stall passes for its end
                eventually(lambda: browsed(own, watched))
            elif number == 2:
                eventually(lambda: bin_at(own, watched).waiting)
                assert own.json("index", "--watch", watched) == tally(0, 0, waiting=1)
    eventually(lambda: [one.frames for one in browsed(own, watched).values()] == [192] and len(analyses(own)) == 1)
    eventually(lambda: (bin_at(own, watched).waiting, bin_at(own, watched).failed) == (0, 0))


def test_a_sequence_that_was_indexed_in_part_ends_as_one_whole_entry(own, tmp_path):
    rendered = footage.images(tmp_path, "shot.{:04}.png", footage.sample_frames("cockatoo.mp4", (160, 90))[:20])
    for folder in (render := tmp_path / "render", team := tmp_path / "team"):
        folder.mkdir()
    own.run("share", team)
    arrivals = [
        (rendered[2:4] + rendered[6:17], [1, 1, 11]),
        (rendered[:2] + rendered[4:6], [17]),
        (rendered[17:], [20]),
    ]
    for images, frames in arrivals:
        for image in images:
            shutil.copy(image, render)
        own.run("index", render)
        assert sorted(one.frames for one in browsed(own, render).values()) == frames
        assert len(analyses(own)) == len(frames)
    gone = (render / rendered[2].name).rename(tmp_path / "gone")
    assert own.json("index", render)["indexed"] == 3
    gone.rename(render / rendered[2].name)
    assert own.json("index", render)["reused"] == 1 and len(analyses(own)) == 1
    own.run("forget", render / "shot.####.png")
    assert not list(team.rglob("*.npz"))


@pytest.mark.parametrize(
    ("pause", "quiet", "expected"), [(0.01, 3, False), (60, 170, True), (60, 190, False), (86400, 610, False)]
)
def test_a_sequence_is_waited_for_as_long_as_its_images_take(monkeypatch, pause, quiet, expected):
    statuses = [SimpleNamespace(st_ctime=time.time() - quiet - age) for age in (pause, 0.001, 0)]
    monkeypatch.setattr(Sequence, "at", lambda path: Sequence(path.parent, None, statuses))
    assert may_be_arriving(Path("shot.1001.exr"), is_cut_short=False) is expected


def test_a_failure_is_reported_and_tried_again_only_when_its_file_changes(own, watched, pans):
    content = pans[1].read_bytes()
    (broken := watched / "late.mp4").write_bytes(bytes(len(content)))
    (watched / "notes.xyz").write_bytes(b"\0\1" * 99)
    eventually(lambda: bin_at(own, watched).failed == 1)
    (failure,) = own.json("status")["failed"]
    assert failure["path"] == str(broken) and failure["reason"].startswith("unreadable")
    # Mended behind its stamp's back, it would be indexed by any scan that opened it.
    own.run("bins", "pause", watched)
    before = broken.stat()
    broken.write_bytes(content)
    os.utime(broken, ns=(before.st_atime_ns, before.st_mtime_ns))
    own.run("bins", "resume", watched)
    scans_pass(own, watched, pans)
    assert "late.mp4" not in browsed(own, watched)
    broken.touch()
    eventually(lambda: "late.mp4" in browsed(own, watched))
    assert own.json("status")["failures"] == 0


def test_only_a_replaced_file_is_analysed_again(own, card, tmp_path):
    assert own.json("index", "--watch", card)["indexed"] == 3
    before = analyses(own)
    (card / "day 2").mkdir()
    (card / "plant.mp4").rename(card / "day 2" / "moved.mp4")
    (card / "rooftop.mp4").rename(card / "renamed.mov")
    shutil.copy(card / "renamed.mov", card / "duplicate.mov")
    eventually(lambda: bin_at(own, card).files == 4)
    assert analyses(own) == before and not any(one.poster.offline for one in browsed(own, card).values())
    clip(tmp_path / "v2.mp4", "cup", frames=30).replace(card / "towers.mp4")
    eventually(lambda: "towers.mp4" in browsed(own, card) and browsed(own, card)["towers.mp4"].frames == 30)
    assert len(analyses(own)) == 4 and own.json("status")["media"] == 3
    (card / "towers.mp4").rename(card / "towers v2.mp4")
    eventually(lambda: "towers v2.mp4" in browsed(own, card))
    assert "towers.mp4" not in browsed(own, card) and own.json("status")["offline"] == 0


def test_bins_are_listed_paused_resumed_and_removed(own, watched, pans):
    scans_pass(own, watched, pans)
    own.run("bins", "pause", watched)
    shutil.copy(pans[1], watched)
    own.run("bins", "pause", watched)
    assert own.run("bins").stdout.splitlines()[1].split()[-4:] == ["paused", "1", "1", "0"]
    assert f"The bin {watched} is paused." in own.run("status").stdout
    for search in (("find", pans[0]), ("find", pans[0], "--in", watched), ("pairs", watched)):
        answer = own.json(*search)
        assert answer["coverage"] == {"searched": 1, "waiting": 1} and "Searched 1 of 2 clips" in answer["note"]
    assert "Searched 1 of 2 clips" in own.run("pairs").stdout and len(analyses(own)) == 1
    own.run("bins", "resume", watched)
    eventually(lambda: len(browsed(own, watched)) == 2 or len(analyses(own)) == 2)
    eventually(lambda: not bin_at(own, watched).waiting)
    assert own.json("pairs", watched, "--by", "motion")["coverage"] == {"searched": 2, "waiting": 0}
    assert own.json("bins", "remove", watched) == {"bins": []}
    assert own.json("status")["media"] == 2


def test_wrong_calls_name_the_next_step(own, card):
    assert "Name its folder" in own.refusal("index", "--watch", card / "plant.mp4")
    assert "`segue bins` lists them" in own.refusal("bins", "pause", card)
    assert "Name the bins" in own.refusal("bins", "pause")
    (empty := card / "empty").mkdir()
    own.run("index", empty)
    assert "--watch" in own.refusal("bins", "pause", empty)


def test_a_folder_that_is_only_searched_does_not_become_a_bin(own, tmp_path):
    (folder := tmp_path / "searched").mkdir()
    own.run("pairs", folder)
    assert own.json("bins") == {"bins": []}


def test_a_drive_that_is_unplugged_stays_searchable_and_comes_back_anywhere_undecoded(own, card, tmp_path):
    own.run("index", "--watch", card)
    before, query = analyses(own), browsed(own, card)["plant.mp4"].poster.media_id

    def matches():
        request = api.FindRequest(media_id=query, options=api.SearchOptions(kind="motion", all=True))
        return own.client().stream("Find", request).matches

    online, drawer = matches(), card.rename(tmp_path / "drawer")
    card.mkdir()  # the mount point
    assert own.json("bins")["bins"][0]["offline"] and own.json("status")["offline"] == 3
    assert f"The bin {card} is offline." in own.run("status").stdout
    assert online and [(one.path, one.score, True) for one in online] == [
        (m.path, m.score, m.offline) for m in matches()
    ]
    by_path = own.json(
        "find", card / "plant.mp4", "--by", "motion", "--all", "--in", card, "--not-in", card / "towers.mp4"
    )
    assert by_path["query"]["offline"] and [one["path"] for one in by_path["matches"]] == [str(card / "rooftop.mp4")]
    card.rmdir()
    shutil.copy2(drawer / "towers.mp4", drawer / "shot meanwhile.mp4")
    drawer.rename(card)
    eventually(lambda: bin_at(own, card).files == 4)
    elsewhere = card.rename(tmp_path / "card 1")
    assert own.json("index", elsewhere) == tally(0, 4)
    assert all(one.path.startswith(str(elsewhere)) and not one.offline for one in matches())
    assert analyses(own) == before and own.json("status")["offline"] == 0


def test_an_offline_sequence_answers_to_every_name_that_it_had_online(own, tmp_path):
    pictures = footage.sample_frames("cockatoo.mp4", (160, 90))[:3]
    first, *_ = footage.images(tmp_path / "drive" / "caf\u00e9", "shot.{:04}.dpx", pictures, start=1001)
    own.run("index", tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "drawer")
    for name in ("shot.1001.dpx", "shot.####.dpx", "shot.%04d.dpx", "shot.[1001-1003].dpx"):
        query = own.client().stream("Find", api.FindRequest(path=f"{tmp_path}/drive/cafe\u0301/{name}")).query
        assert (query.path, query.offline) == (str(first), True)
    assert "does not exist" in own.refusal("find", first.with_name("other.####.dpx"))


def test_fault_27_scans_find_what_no_event_announces_and_outlive_errors_and_restarts(own, pans, tmp_path):
    own.run("index", pans[0])
    own.run("library", "--default")
    (folder := tmp_path / "bin").mkdir(), (share := tmp_path / "share").mkdir()
    (folder / "link").symlink_to(share, target_is_directory=True)  # events do not cross a link
    (tmp_path / "sitecustomize.py").write_text(FLAKY_SHARE)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    segue = Segue(tmp_path / "home", {"SEGUE_SCAN_SECONDS": "0.2", "PYTHONPATH": path})
    try:
        segue.run("library", tmp_path / "title")
        segue.run("index", "--watch", folder)
        segue.stop()
        assert segue.json("bins")["bins"][0]["mode"] == "watched"
        (busy := tmp_path / "share.busy").touch()
        eventually(lambda: not busy.exists())
        shutil.copy2(pans[0], share / "a.mp4")
        eventually(lambda: "a.mp4" in browsed(segue, share))
    finally:
        segue.stop()


def test_an_event_brings_the_next_scan_forward(own, pans, tmp_path):
    own.run("index", pans[0])
    own.run("library", "--default")
    (folder := tmp_path / "bin" / "day 1").mkdir(parents=True)
    segue = Segue(tmp_path / "home", {"SEGUE_SCAN_SECONDS": "86400"})
    try:
        segue.run("library", tmp_path / "title")
        segue.run("index", "--watch", folder.parent)
        for _ in range(3):
            files = bin_at(segue, folder.parent).files
            os.link(pans[0], folder / f"{files}.mp4")
            eventually(lambda files=files: bin_at(segue, folder.parent).files > files)
    finally:
        segue.stop()
