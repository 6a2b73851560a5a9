"""Damaged cues and arrays are made again by themselves, and verdicts outlive that."""

import os
import zipfile

import pytest

from segue.v1 import segue_pb2 as api
from tests.bins.shelves import browsed, eventually
from tests.stored import array_file


def pairs(segue):
    return segue.client().stream("Pairs", api.PairsRequest(options={"kind": "motion", "all": True}))


def reopen(segue):
    segue.run("library", "--default")
    segue.run("library", segue.title)


@pytest.fixture
def judged(own, card):
    """Gives a check that all is as it was."""
    own.run("index", card)
    before = pairs(own).pairs
    own.client().call("Judge", api.Cut(pair=before[0], verdict="keep", nudge_b=1))

    def is_as_before():
        eventually(lambda: len(browsed(own, card)) == 3)
        after = pairs(own).pairs
        (cut,) = own.client().call("Recall", api.RecallRequest(pairs=before[:1])).cuts
        return sorted(map(str, after)) == sorted(map(str, before)) and (cut.verdict, cut.nudge_b) == ("keep", 1)

    return is_as_before


def test_damaged_cues_and_arrays_are_found_on_opening_and_offline_media_waits_for_its_drive(
    own, card, judged, tmp_path
):
    (cues,) = own.home.library.glob("cues/*")
    os.truncate(cues, cues.stat().st_size // 2)
    os.truncate(array_file(own, card / "plant.mp4"), 100)
    array_file(own, card / "towers.mp4").unlink()
    away = (card / "towers.mp4").rename(tmp_path / "away.mp4")
    reopen(own)
    eventually(lambda: len(browsed(own, card)) == 2)
    (failure,) = own.json("status")["failed"]
    assert failure["path"] == str(card / "towers.mp4") and failure["reason"].startswith("damaged")
    assert "Searched 2 of 3 clips" in pairs(own).note
    away.rename(card / "towers.mp4")
    reopen(own)
    assert judged() and own.json("status")["failures"] == 0


def test_a_flipped_bit_that_only_a_sheet_reads_is_mended_without_failing_the_search(own, card, judged, tmp_path):
    with zipfile.ZipFile(path := array_file(own, card / "plant.mp4")) as archive:
        member = archive.getinfo("thumbnails/0.npy")
    content = bytearray(path.read_bytes())
    content[member.header_offset + member.compress_size // 2] ^= 1
    path.write_bytes(content)
    answer = own.json("pairs", "--by", "motion", "--all", "--sheet", tmp_path / "sheet.jpg")
    assert answer["pairs"] and (tmp_path / "sheet.jpg").exists()
    assert judged() and path.read_bytes() != content
