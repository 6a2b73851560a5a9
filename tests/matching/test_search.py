"""Planted matches in real footage, through the daemon."""

import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from segue.cli.demo import SAMPLES
from tests.footage import encode, from_arrays, pan, sample_frames


def names(result):
    return [Path(match["path"]).stem for match in result["matches"]]


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for name in ("face", "astronaut", "rooftop", "gym_back", "towers"):
        shutil.copy(SAMPLES / f"{name}.mp4", folder)
    face = sample_frames("face.mp4")
    encode(folder / "face_regraded.mp4", from_arrays((face * (0.9, 0.8, 0.7)).astype(np.uint8), 30), rate=30)
    return folder


@pytest.fixture(scope="module")
def pans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pans")
    towers, box, plant, gym = (sample_frames(f"{name}.mp4")[0] for name in ("towers", "box", "plant", "gym_back"))
    encode(folder / "query.mp4", from_arrays(pan(towers, (5, 0))))
    encode(folder / "same_at_60.mp4", from_arrays(pan(plant, (2, 0), frames=120), 60), rate=60)
    encode(folder / "slower.mp4", from_arrays(pan(gym, (2, 0))))
    encode(folder / "reversed.mp4", from_arrays(pan(box, (-5, 0))))
    encode(folder / "still.mp4", from_arrays(pan(box, (0, 0))))
    return folder


def test_framing_finds_the_same_figure_elsewhere_and_hides_copies(segue, people):
    query = ("find", people / "face.mp4", "--by", "framing", "--in", people)
    result = segue.json(*query)
    assert names(result) == ["astronaut"]
    (match,) = result["matches"]
    assert match["score"] == pytest.approx(np.prod(list(match["parts"].values())), abs=1e-3)
    everything = names(segue.json(*query, "--all"))
    assert everything[0] == "face_regraded" and "rooftop" in everything
    assert "face" not in everything and "towers" not in everything


def test_a_copy_of_a_match_is_listed_once(segue, people):
    result = segue.json("pairs", people, "--by", "framing")
    assert [sorted(Path(pair[side]["path"]).stem[:3] for side in "ab") for pair in result["pairs"]] == [["ast", "fac"]]


def test_pairs_leave_no_flash_frames(segue, people):
    pairs = segue.json("pairs", people, "--all")["pairs"]
    assert len(pairs) > 5
    for pair in pairs:
        first, second = (segue.json("shots", pair[side]["path"]) for side in "ab")
        assert pair["a"]["frame"] >= round(Fraction(first["rate"]) / 2)
        assert second["frames"] - pair["b"]["frame"] >= round(Fraction(second["rate"]) / 2)


def test_bars_and_size_do_not_change_the_framing(segue, tmp_path):
    boxed = np.pad(sample_frames("face.mp4", (320, 180)), [(0, 0), (30, 30), (0, 0), (0, 0)])
    path = encode(tmp_path / "boxed.mp4", from_arrays(boxed))
    assert segue.json("find", SAMPLES / "face.mp4", "--in", path, "--all")["matches"][0]["score"] > 0.92


def test_motion_goes_by_direction_and_by_speed_per_second(segue, pans):
    result = segue.json("find", pans / "query.mp4", "--by", "motion", "--in", pans)
    assert names(result) == ["same_at_60", "slower"]
    assert result["matches"][0]["score"] > 0.9 and "frame moves right, at the same speed" in result["matches"][0]["why"]


def test_motion_leads_into_the_cut_and_out_of_the_match(segue, pans, tmp_path):
    right = list(pan(sample_frames("box.mp4")[0], (5, 0)))
    path = encode(tmp_path / "there_and_back.mp4", from_arrays(right + right[::-1]))
    assert names(segue.json("find", path, "--by", "motion", "--at", "47f", "--in", pans / "query.mp4")) == ["query"]
    assert names(segue.json("find", path, "--by", "motion", "--at", "70f", "--in", pans / "query.mp4")) == []
    assert segue.json("find", pans / "query.mp4", "--by", "motion", "--in", path)["matches"][0]["frame"] < 40


def test_matches_are_found_within_one_file(segue, tmp_path):
    towers, box, plant = (sample_frames(f"{name}.mp4")[0] for name in ("towers", "box", "plant"))
    film = [*pan(towers, (0, 4)), *pan(box, (5, 0)), *pan(plant, (0, 4))]
    path = encode(tmp_path / "film.mp4", from_arrays(film))
    (pair,) = segue.json("pairs", path, "--by", "motion")["pairs"]
    assert sorted(pair[side]["frame"] // 48 for side in "ab") == [0, 2]


@pytest.mark.parametrize(("kind", "reason"), [("motion", "Nothing moves"), ("framing", "Nobody")])
def test_nothing_good_is_an_answer(segue, tmp_path, kind, reason):
    path = encode(tmp_path / "empty.mp4", from_arrays(pan(sample_frames("towers.mp4")[0], (0, 0))))
    result = segue.json("find", path, "--by", kind)
    assert result["matches"] == [] and reason in result["note"]


def test_fault_30_a_small_library_gives_no_more_than_it_has(fresh):
    empty = fresh.json("pairs")
    assert empty["pairs"] == [] and "no media" in empty["note"]
    query = ("find", SAMPLES / "face.mp4", "--all", "--top", 4)
    assert names(fresh.json(*query)) == []
    fresh.run("index", SAMPLES / "astronaut.mp4", SAMPLES / "rooftop.mp4")
    assert names(fresh.json(*query)) == ["astronaut", "rooftop"]
