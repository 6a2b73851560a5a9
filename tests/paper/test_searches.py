"""`--method` and `--people` through the real daemon. MobileNet and ResNet-50 have their published weights."""

import contextlib
import json
import shutil
import signal
from pathlib import Path

import cv2
import numpy as np
import opentimelineio as otio
import pytest
import torch
from distributed import Client

from segue.analysis.paper.encoders import DESIGNS
from segue.analysis.record import MASK_RCNN, OWN_HEADS, people_finder_of
from segue.errors import WrongCallError
from segue.library.label import Label
from segue.service.team import errands
from segue.service.team.folder import run_errand
from segue.service.team.layout import Share
from segue.v1 import segue_pb2 as api
from tests import footage
from tests.driver import Segue, tally, wait_until
from tests.paper import stand_ins
from tests.stored import array_file, stored
from tests.team.production import start
from tests.team.test_farm import Cluster

PANS = {"cup": (-1, 0), "cup-again": (-1, 0), "face": (0, 1), "rooftop": (1, 0), "astronaut": (1, 0)}


@pytest.fixture(scope="module")
def scenes():
    return {name: footage.sample_frames(f"{name}.mp4", (256, 144))[10] for name in PANS if name != "cup-again"}


@pytest.fixture(scope="module")
def rushes(tmp_path_factory, scenes):
    """Six frames each. The cup's two takes have a tone."""
    folder, mute = tmp_path_factory.mktemp("rushes"), tmp_path_factory.mktemp("mute")
    for name, speed in PANS.items():
        scene = cv2.resize(scenes[name.removesuffix("-again")], (340, 200))
        moved = (np.roll(scene, np.multiply(speed, at + 2 * ("again" in name)), (1, 0)) for at in range(6))
        clip = footage.encode(mute / f"{name}.mp4", footage.from_arrays(one[:180, 20:] for one in moved))
        footage.remux(clip, folder / clip.name, tone_seconds=0.25 * ("cup" in name))
    return folder


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, rushes):
    segue = Segue(tmp_path_factory.mktemp("paper") / "home")
    for save in (stand_ins.save_mask_rcnn, stand_ins.save_raft, stand_ins.save_yamnet):
        save(segue.home.models)
    segue.run("index", rushes)
    yield segue
    segue.stop()
    shutil.rmtree(segue.home.models)


@pytest.fixture(scope="module")
def stills(tmp_path_factory, scenes):
    """Square, which is Mask R-CNN's cheapest shape."""
    folder = tmp_path_factory.mktemp("stills")
    for name in ("cup", "rooftop"):
        cv2.imwrite(str(folder / f"{name}.png"), scenes[name][:, 56:200, ::-1])
    return folder


def names(matches):
    return [Path(one["path"]).stem for one in matches]


def pair_names(result):
    return [sorted(names([one["a"], one["b"]])) for one in result["pairs"]]


def kept(segue, clip, name="*"):
    files = segue.home.library.glob(f"shots/{array_file(segue, clip).stem}/{name}/*/*.npz")
    return {one: one.stat().st_mtime_ns for one in files}


def test_h4_matches_the_same_pan_and_drops_another_take(daemon, rushes, tmp_path):
    exports = "--otio", tmp_path / "cuts.otio", "--sheet", tmp_path / "cuts.png"
    found = daemon.json("find", rushes / "rooftop.mp4", "--at", "0f", "--method", " H4", "--in", rushes, *exports)
    best, *others = found["matches"]
    assert (names([best]), best["frame"], best["kind"], found["query"]["frame"]) == (["astronaut"], 3, "h4", 3)
    assert best["score"] == best["parts"]["h4"] > 0.5 > max((one["score"] for one in others), default=0)
    assert {"rooftop", "cup", "cup-again"}.isdisjoint(names(found["matches"]))
    assert found["note"] == "Left out: 1 near-duplicate shot."
    assert len(list(otio.adapters.read_from_file(str(tmp_path / "cuts.otio")).find_clips())) == 2 * (1 + len(others))
    assert cv2.imread(str(tmp_path / "cuts.png")).any()
    into = daemon.json("find", rushes / "cup.mp4", "--method", "h4", "--in", rushes, "--into", "--all", "--top", "1")
    assert names(into["matches"]) == ["cup-again"]
    without = daemon.json("pairs", rushes, "--method", "h4", "--all", "--not-in", rushes / "cup-again.mp4")
    assert pair_names(without)[0] == ["astronaut", "rooftop"]


def test_the_order_of_naming_files_changes_no_pair(daemon, rushes):
    files = sorted(rushes.iterdir())
    forward, backward = (daemon.json("pairs", *some, "--method", "h4")["pairs"] for some in (files, files[::-1]))
    assert forward == backward != []


def test_h1_matches_the_count_of_faces(daemon, rushes):
    matches = daemon.json("find", rushes / "face.mp4", "--method", "h1", "--in", rushes)["matches"]
    assert "astronaut" in names(matches)
    assert set(names(matches)) <= {"astronaut", "rooftop"}
    assert {(one["score"], one["why"]) for one in matches} == {(1, "one face in each")}
    assert daemon.json("find", rushes / "cup.mp4", "--method", "h1", "--in", rushes)["note"].startswith("No face")


def test_encoders_are_kept_and_joined_and_follow_their_weights(daemon, rushes):
    def pairs(method):
        return daemon.json("pairs", rushes, "--method", method, "--all")

    seen, cup = pairs("resnet50"), rushes / "cup.mp4"
    assert (pair_names(seen)[0], len(seen["pairs"])) == (["cup", "cup-again"], 10)
    assert seen["pairs"][0]["score"] > 0.9 > seen["pairs"][1]["score"]
    assert pair_names(pairs("yamnet")) == [["cup", "cup-again"]]
    before = kept(daemon, cup)
    assert pairs("yamnet-resnet50")["pairs"][0]["score"] > seen["pairs"][0]["score"]
    assert kept(daemon, cup) == before
    stand_ins.save_yamnet(daemon.home.models, seed=1)
    pairs("yamnet")
    assert len(kept(daemon, cup, "yamnet")) == len(kept(daemon, cup).keys() - before.keys()) == 1


def test_offline_media_is_searched_as_far_as_it_is_known_and_forgetting_clears_it(daemon, scenes, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    for name, scene in scenes.items():
        cv2.imwrite(str(drive / f"{name}.png"), scene[..., ::-1])
    daemon.run("index", drive)
    daemon.run("pairs", drive / "cup.png", drive / "face.png", drive / "rooftop.png", "--method", "resnet50")
    drive.rename(away := tmp_path / "away")
    result = daemon.json("pairs", drive, "--method", "resnet50", status=1)
    assert sorted(pair_names(result)) == [["cup", "face"], ["cup", "rooftop"], ["face", "rooftop"]]
    assert [(names([one]), one["reason"][:8]) for one in result["failed"]] == [(["astronaut"], "offline:")]
    assert "Connect its drive" in daemon.refusal("find", drive / "astronaut.png", "--method", "resnet50", status=1)
    assert kept(daemon, away / "cup.png")
    daemon.run("forget", drive)
    assert not list(daemon.home.library.rglob(f"{array_file(daemon, away / 'cup.png').stem}*"))


def test_wrong_calls_and_wrong_weights_are_refused(daemon, rushes):
    cup = rushes / "cup.mp4"
    assert "Choose one of h1, h2" in daemon.refusal("pairs", "--method", "h6")
    assert "takes no kind" in daemon.refusal("find", cup, "--method", "h3", "--exact")
    assert "segue or mask-rcnn" in daemon.refusal("index", cup, "--people", "yolo")
    assert daemon.json("index", cup, "--people", "Segue")["failed"] == []
    assert "watched bin" in daemon.refusal("index", rushes, "--people", "mask-rcnn", "--watch")
    with pytest.raises(WrongCallError, match="Only Find and Pairs"):
        daemon.client().stream("Chain", api.ChainRequest(options=api.SearchOptions(method="h4")))
    stand_ins.place(daemon.home.models, "r2plus1d").write_text("<html>Not found</html>")
    assert "is damaged" in daemon.refusal("find", cup, "--method", "r2plus1d", status=1)
    assert not kept(daemon, cup, "r2plus1d")


def test_h2_and_h3_share_mask_rcnns_masks(daemon, stills):
    (by_instance,) = daemon.json("pairs", stills, "--method", "h3")["pairs"]
    masks = kept(daemon, stills / "cup.png", "mask-rcnn")
    (together,) = daemon.json("pairs", stills, "--method", "h2")["pairs"]
    assert together["score"] == by_instance["score"] > 0.9
    assert kept(daemon, stills / "cup.png", "mask-rcnn") == masks != {}


def test_mask_rcnn_stands_in_at_indexing_and_is_shared_only_with_those_who_will_have_it(daemon, stills, tmp_path):
    cup = stills / "cup.png"
    daemon.run("index", stills)
    own = stored(daemon, cup, "people")
    assert daemon.json("index", cup, "--people", MASK_RCNN) == tally(1, 0)
    assert daemon.json("index", cup, "--people", MASK_RCNN) == daemon.json("index", cup) == tally(0, 1)
    assert stored(daemon, cup, "people").mean() > 0.9 > own.mean()

    arrays = array_file(daemon, cup)
    share, label = Share(tmp_path), Label.read(arrays)
    for errand in (errands.Establish(share), errands.Publish(share, label, arrays)):
        run_errand(errand, lambda _: None)
    for people, expected in ((MASK_RCNN, label), ("", label), (OWN_HEADS, None)):
        errand = errands.TakeUp(share, label.media_id, None, people, tmp_path / "draft.npz")
        assert run_errand(errand, lambda _: None) == expected
    assert people_finder_of(label.makers) == MASK_RCNN

    assert daemon.json("index", cup, "--people", OWN_HEADS) == tally(1, 0)
    assert np.array_equal(stored(daemon, cup, "people"), own)


@pytest.mark.usefixtures("interruptible")
def test_a_long_run_says_its_cost_first_and_keeps_what_it_finished(daemon, scenes, tmp_path):
    still, long = tmp_path / "first.png", tmp_path / "long.mp4"
    cv2.imwrite(str(still), scenes["cup"][::-1])
    footage.encode(long, footage.from_arrays(footage.pan(scenes["rooftop"], (1, 0), frames=48)))
    daemon.run("index", still, long)
    with start(daemon, "pairs", still, long, "--method", "h5", "--all") as running:
        notice = next(line for line in running.stderr if not line.startswith("searching"))
        wait_until(lambda: kept(daemon, still, "raft"), 300)
        running.send_signal(signal.SIGINT)
        running.communicate()
    assert notice.startswith("RAFT (21 MB of weights) on up to 2 shots, roughly 1 minute.")
    assert (running.returncode, len(kept(daemon, still, "raft")), kept(daemon, long)) == (130, 1, {})


@pytest.mark.soak
def test_media_that_mask_rcnn_indexed_on_a_farm_is_searchable_after_a_restart(daemon, scenes, tmp_path):
    cv2.imwrite(str(still := tmp_path / "face.png"), scenes["face"][:, 56:200, ::-1])
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path, stack, SEGUE_MODELS=str(daemon.home.models))
        cluster.add_worker()
        with Client(cluster.address) as client:
            client.wait_for_workers(1, 300)
        assert daemon.json("index", still, "--people", MASK_RCNN, "--cluster", cluster.address) == tally(1, 0)
    daemon.stop()
    assert daemon.json("index", still) == tally(0, 1)
    assert stored(daemon, still, "people").mean() > 0.9
    assert json.dumps(daemon.json("pairs", "--by", "light", "--all", "--top", "500")).count(still.name)


@pytest.mark.soak
@pytest.mark.parametrize("method", ["clip", "clip4clip"])
def test_clips_published_weights_know_another_take(daemon, rushes, method):
    first, second, *_ = (result := daemon.json("pairs", rushes, "--method", method, "--all"))["pairs"]
    assert pair_names(result)[0] == ["cup", "cup-again"]
    assert first["score"] > 0.9 > second["score"]


@pytest.mark.soak
@pytest.mark.parametrize("method", ["efficientnetb7", "r2plus1d", "swin", "h5"])
def test_the_heavy_networks_run_from_a_folder(daemon, rushes, method):
    if method in DESIGNS:
        tensors = stand_ins.seeded(DESIGNS[method].build).state_dict()
        if method == "efficientnetb7":
            tensors["features.8.1.weight"] *= 1e12  # untrained, so deep a network lets next to nothing through
        torch.save(tensors, stand_ins.place(daemon.home.models, method))
    (pair,) = daemon.json("pairs", rushes / "cup.mp4", rushes / "cup-again.mp4", "--method", method, "--all")["pairs"]
    assert pair["score"] > 0.5
