"""`segue train`, through the daemon, and searching by what it makes."""

import importlib.util
import sys

import numpy as np
import pytest

from benchmarks.planted import planted_shot
from segue.errors import SegueError
from segue.service.handlers.learning import _check_experiment
from segue.v1 import segue_pb2 as api
from tests.driver import Segue
from tests.footage import encode, from_arrays, sample_frames

SILHOUETTES, SHOT_FRAMES = (1, 10, 10, 1), 12
LABELLED = [(0, 3, "yes"), (1, 2, "yes"), (0, 1, "no"), (2, 3, "no")]


@pytest.fixture(scope="module")
def trainer(tmp_path_factory):
    driver = Segue(tmp_path_factory.mktemp("training") / "home")
    yield driver
    driver.stop()


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("films"), np.random.default_rng(0)
    frames, rows = sample_frames("plant.mp4", (640, 360)), ["A;A at;B;B at;Label"]
    for name in ("één", "two", "three"):
        shots = [planted_shot(frames, one, random) for one in SILHOUETTES]
        encode(folder / f"{name}.mp4", from_arrays(np.repeat(shots, SHOT_FRAMES, axis=0)))
        rows += [f"{name}.mp4;{SHOT_FRAMES * a}f;{name}.mp4;{SHOT_FRAMES * b}f;{label}" for a, b, label in LABELLED]
    (folder / "pairs.csv").write_text("\r\n".join(rows), "utf-8-sig")
    return folder


def test_both_experiments_beat_cosine_on_embeddings_in_netflixs_form(trainer, labels):
    classifiers = ("--classifier", "lr", "--aggregation", "diff", "--aggregation", "mean")
    for name, choices in (("diff", ("--experiment", 1, *classifiers)), ("metric", ("--epochs", 8))):
        result = trainer.json("train", name, labels, "--encoder", "clip", *choices)
        plain, *rows = result["rows"]
        best = max(rows, key=lambda row: row["validation_ap"])
        assert result["chosen"] == best["method"] and name in best["method"] and best["validation_deviation"] > 0
        assert best["test_ap"] > plain["test_ap"] + 0.15
        assert "no better" not in result["note"] and "rough" not in result["note"]
        assert [one["pairs"] - one["random_negatives"] for one in result["splits"]] == [720, 240, 240]
        assert all(one["random_negatives"] for one in result["splits"])
    if sys.platform == "linux":
        runtimes = ("libtorch", "libxgboost", "faiss")
        maps = [" ".join(part.path for part in one.memory_maps()) for one in (trainer.daemon(), *trainer.workers())]
        held = {tuple(runtime for runtime in runtimes if runtime in paths) for paths in maps}
        assert held - {()} == {(runtime,) for runtime in runtimes}


def test_models_from_a_list_and_from_verdicts_are_methods_until_their_media_is_forgotten(trainer, films):
    listed = trainer.json("train", "Listed", films / "pairs.csv", "--epochs", 2)
    assert [(one["pairs"] - one["random_negatives"], one["matches"]) for one in listed["splits"]] == [(4, 2)] * 3
    assert "Only 2 of the test pairs matched" in listed["note"]
    assert listed["rows"][0]["test_ap"] == 1 and "no better than `--method resnet50`" in listed["note"]
    client = trainer.client()
    for entry in client.call("Browse", api.BrowseRequest()).media:
        for *shots, label in LABELLED:
            a, b = (api.Position(media_id=entry.poster.media_id, frame=SHOT_FRAMES * shot) for shot in shots)
            client.call("Judge", api.Cut(pair=api.Pair(a=a, b=b), verdict="keep" if label == "yes" else "reject"))
    choices = ("--experiment", 1, "--classifier", "lr", "--aggregation", "diff")
    printed = trainer.run("train", "judged", *choices).stdout
    assert "Test pairs: 2 yes, 2 no" in printed and "--method judged" in printed
    for name in ("listed", "judged"):
        best, *others = trainer.json("find", films / "two.mp4", "--at", "0f", "--method", name, "--all")["matches"]
        assert (best["kind"], SILHOUETTES[best["frame"] // SHOT_FRAMES]) == (name, SILHOUETTES[0]) and others
    assert trainer.json("pairs", "--method", "listed", "--all")["pairs"][0]["kind"] == "listed"
    assert "--replace" in trainer.refusal("train", "listed", films / "pairs.csv")
    (weights := trainer.home.models / "resnet50" / "tuned.pth").parent.mkdir(parents=True)
    weights.write_text("any others")
    with pytest.raises(SegueError, match="trained with other weights for resnet50"):
        client.stream("Pairs", api.PairsRequest(options=api.SearchOptions(method="listed")))
    weights.unlink()
    asked = (api.ForgetRequest(paths=[str(film)], dry_run=True) for film in films.glob("*.mp4"))
    (taught,) = (one.paths[0] for one in asked if client.call("Forget", one).warnings)
    assert len(trainer.json("forget", taught)["warnings"]) == 2
    assert "not a method" in trainer.refusal("pairs", "--method", "listed")
    assert "at least three films" in trainer.refusal("train", "judged")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"name": "../outside"}, "Name the model"),
        ({"name": "H3"}, "of Segue's own"),
        ({"encoder": "vgg"}, "not an encoder"),
        ({"experiment": 3}, "experiment 1 or 2"),
        ({"classifiers": ["lr"]}, "for --experiment 1"),
        ({"encoder": "swin"}, "Unpack Netflix's embeddings"),
    ],
)
def test_a_wrong_call_is_refused(trainer, labels, fields, words):
    with pytest.raises(SegueError, match=words):
        trainer.client().stream("Train", api.TrainRequest(**{"name": "model", "source": str(labels)} | fields))


def test_a_list_that_names_no_shot_is_refused_by_its_line(trainer, films, tmp_path):
    for name, words in (("two.mp4", "line 2: .* has several shots"), ("none.mp4", "line 2: .*none.mp4")):
        (listing := tmp_path / "pairs.csv").write_text(f"a,b,label\n{films / name},{films / name},yes")
        with pytest.raises(SegueError, match=words):
            trainer.client().stream("Train", api.TrainRequest(name="model", source=str(listing)))


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "xgboost")
    with pytest.raises(SegueError, match="needs xgboost, from the `learning` extra") as refusal:
        _check_experiment(1, api.TrainRequest())
    assert str(refusal.value).endswith(f'"{sys.executable}" -m pip install ".[learning]"')
