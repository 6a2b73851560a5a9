"""Exact frames, flops, regions and the other kinds, on real pictures through the daemon."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from segue.cli.client import connect
from segue.v1 import segue_pb2 as api
from tests.footage import encode, from_arrays, pan, sample_frames
from tests.framed import SIZE, shown


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exact")
    her, him, walker = (sample_frames(f"{name}.mp4")[0] for name in ("astronaut", "face", "walker"))
    made = {
        "query": [her] * 48,
        "passing": [shown(him, (frame - 29) / 90 + 0.01, 1.05) for frame in range(60)],
        "aside": [shown(her, 0.25)] * 48,
        "other side": [shown(him[:, ::-1], -0.26, 1.05)] * 48,
        "smaller": [shown(him, 0.03, 0.97)] * 48,
        "both": [np.hstack([shown(her, -0.25)[:, :240], shown(walker, 0.2, 1.6)[:, 240:]])] * 48,
        "left": [shown(him, -0.24, 1.05)] * 48,
    }
    return {name: encode(folder / f"{name}.mp4", from_arrays(frames)) for name, frames in made.items()}


def found(segue, clips, query, others, *options):
    within = [part for name in others for part in ("--in", clips[name])]
    return segue.json("find", clips[query], "--by", "framing", *within, *options)["matches"]


def test_a_match_moves_to_the_frame_where_it_passes_through_the_query(segue, clips):
    (match,) = found(segue, clips, "query", ["passing"], "--exact")
    assert abs(match["frame"] - 29) <= 1
    (match,) = found(segue, clips, "query", ["passing"], "--exact", "--length", 1.4)
    assert match["frame"] == 60 - 34


def test_a_light_match_is_settled_on_the_frames_themselves(segue, tmp_path):
    """The lamp brightens in place, which flow cannot follow."""
    down, across = np.mgrid[: SIZE[1], : SIZE[0]]

    def lit(scene, left, right):
        glows = [
            level * np.exp(-((across - x) ** 2 + (down - 110) ** 2) / 6000) for level, x in ((left, 120), (right, 360))
        ]
        return (0.25 * sample_frames(scene, SIZE)[0] + 180 * sum(glows)[..., None]).astype(np.uint8)

    query = encode(tmp_path / "query.mp4", from_arrays([lit("towers.mp4", 0.5, 0.5)] * 24))
    shares = np.clip(0.5 + (np.arange(24) - 3) / 12, 0, 1)
    other = encode(tmp_path / "other.mp4", from_arrays(lit("plant.mp4", one, 1 - one) for one in shares))
    (match,) = segue.json("find", query, "--by", "light", "--in", other, "--exact", "--all")["matches"]
    assert abs(match["frame"] - 3) <= 1


def test_the_very_frame_asked_for_is_analysed(segue, clips):
    for frame, wanted in ((51, "aside"), (29, "query")):
        options = "--exact", "--all", "--at", f"{frame}f"
        assert Path(found(segue, clips, "passing", ["query", "aside"], *options)[0]["path"]).stem == wanted


def test_a_punch_in_is_suggested_and_marked(segue, clips, tmp_path):
    (match,) = found(segue, clips, "query", ["smaller"], "--exact", "--otio", tmp_path / "cuts.otio")
    assert 1.04 < match["reframing"]["zoom"] <= 1.15 and match["reframing"]["across"] < 0
    assert "punch in" in match["why"] and match["why"] in (tmp_path / "cuts.otio").read_text()


def test_a_flop_is_suggested_only_on_request(segue, clips):
    assert found(segue, clips, "aside", ["other side"], "--exact") == []
    (match,) = found(segue, clips, "aside", ["other side"], "--exact", "--flop")
    assert match["reframing"]["flopped"] and "flop it" in match["why"]


def test_quick_results_come_first(segue, clips):
    drafts, options = [], {"kind": "framing", "exact": True}
    request = api.FindRequest(path=str(clips["query"]), within=[str(clips["passing"])], options=options)
    result = connect(segue.home).stream("Find", request, on_draft=drafts.append)
    assert drafts and drafts[0].matches[0].path == result.matches[0].path


@pytest.mark.parametrize("region", ["21,50", "0 0 48 100", "21%, 50%"])
def test_a_region_is_matched_alone(segue, clips, region):
    assert found(segue, clips, "both", ["left", "smaller"]) == []
    (match,) = found(segue, clips, "both", ["left", "smaller"], "--region", region)
    assert Path(match["path"]).stem == "left" and match["why"].startswith("one person")


@pytest.mark.parametrize("region", ["0.3,0.5", "30", "90,10,20,20", "left", "10,10,1,0", "nan,5"])
def test_a_wrong_region_is_refused(segue, clips, region):
    assert "region" in segue.run("find", clips["query"], "--region", region, status=2).stderr


def test_action_matches_under_another_camera_move_and_motion_does_not(segue, tmp_path):
    cup = cv2.resize(sample_frames("box.mp4", (320, 240))[150][20:150, 50:270], (90, 70))

    def acted(name, scene, camera, rise):
        frames = [frame.copy() for frame in pan(sample_frames(f"{scene}.mp4")[0], camera)]
        for number, frame in enumerate(frames):
            top = (len(frame) - 70) // 2 - rise * np.clip(number - 24, -17, 17)
            left = 115 + camera[0] * (number - 24)
            frame[top : top + 70, left : left + 90] = cup
        return encode(tmp_path / f"{name}.mp4", from_arrays(frames))

    query = acted("query", "towers", (3, 0), 3)
    acted("rises", "plant", (-3, 0), 3), acted("falls", "gym_back", (3, 0), -3)
    for kind, wanted in (("action", "rises"), ("motion", "falls")):
        first, *_ = segue.json("find", query, "--by", kind, "--in", tmp_path, "--all")["matches"][:1] or [{}]
        assert Path(first["path"]).stem == wanted


def test_a_point_on_nothing_is_explained_and_auto_does_not_match_its_light(segue, clips):
    asked = "find", clips["smaller"], "--region", "3,5", "--in", clips["query"]
    assert "That region" in segue.json(*asked, "--by", "framing")["note"]
    assert [match["kind"] for match in segue.json(*asked, "--all")["matches"]] in ([], ["subject"])
