"""Each real architecture, loaded from a folder with random weights, against its maker's own way of running it."""

import os
import shutil

import cv2
import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from torchvision import models
from torchvision.transforms.functional import to_pil_image

from segue.analysis.grade import Grade
from segue.analysis.letterbox import Crop
from segue.analysis.paper import mask_rcnn, weights
from segue.analysis.paper.catalogue import REPRESENTATIONS
from segue.analysis.paper.encoders import DESIGNS, Encoder
from segue.analysis.paper.flow import Raft, mean_flow
from segue.analysis.paper.shots import ShotReader
from segue.analysis.paper.yamnet import Yamnet
from segue.errors import ModelError
from tests import footage
from tests.paper import stand_ins

PUBLISHED = {
    "efficientnetb7": models.EfficientNet_B7_Weights.IMAGENET1K_V1,
    "r2plus1d": models.video.R2Plus1D_18_Weights.KINETICS400_V1,
    "swin": models.video.Swin3D_B_Weights.KINETICS400_IMAGENET22K_V1,
    "mask-rcnn": models.detection.MaskRCNN_ResNet50_FPN_Weights.COCO_V1,
    "raft": models.optical_flow.Raft_Large_Weights.C_T_V1,
}


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setattr(torch.hub, "download_url_to_file", refuse)
    monkeypatch.setattr(weights, "hf_hub_download", refuse)
    yield
    shutil.rmtree(tmp_path)  # the weights come to a gigabyte


@pytest.fixture(scope="module")
def pictures():
    return list(footage.sample_frames("walker.mp4", (320, 180))[:24:12])


def encoder(name, folder):
    return Encoder(REPRESENTATIONS[name], folder, "cpu")


def test_the_addresses_are_torchvisions():
    assert {name: REPRESENTATIONS[name].weights.url for name in PUBLISHED} == {
        name: one.url for name, one in PUBLISHED.items()
    }


@pytest.mark.parametrize(
    ("name", "last_layer"), [("efficientnetb7", "classifier"), ("r2plus1d", "fc"), ("swin", "head")]
)
def test_torchvisions_encoders_give_what_their_last_layer_is_given(name, last_layer, pictures, tmp_path):
    network, seen = stand_ins.seeded(DESIGNS[name].build), []
    assert sum(one.numel() for one in network.parameters()) == PUBLISHED[name].meta["num_params"]
    torch.save(network.state_dict(), stand_ins.place(tmp_path, name))
    getattr(network, last_layer).register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0].numpy()))
    pictures = pictures[:1] if name == "efficientnetb7" else pictures
    given = torch.tensor(np.stack(pictures)).movedim(3, 1).contiguous() if pictures[1:] else to_pil_image(pictures[0])
    with torch.inference_mode():
        network(PUBLISHED[name].transforms()(given)[None])
    vector = encoder(name, tmp_path)(pictures)
    assert vector.shape == (REPRESENTATIONS[name].dimensions,)
    assert np.abs(vector - seen[0]).max() < 1e-3 * np.abs(seen[0]).max()


def test_pictures_are_prepared_as_each_maker_says(pictures):
    from transformers import CLIPImageProcessor

    ours = {name: DESIGNS[name].prepare(pictures[:1])[0] for name in ("clip", "mobilenet", "resnet50")}
    for name, model in (("mobilenet", "mobilenetv3_large_100.ra_in1k"), ("resnet50", "resnet50.tv_in1k")):
        assert model in REPRESENTATIONS[name].weights.url
        transform = timm.data.create_transform(
            **timm.data.resolve_data_config({}, timm.get_pretrained_cfg(model).to_dict())
        )
        assert torch.equal(ours[name], transform(to_pil_image(pictures[0])))
    theirs = CLIPImageProcessor()(pictures[0], return_tensors="pt")["pixel_values"][0]
    assert (ours["clip"] - theirs).abs().mean() < 0.002


def test_clip4clip_is_the_mean_direction_of_clips_vectors(pictures, tmp_path):
    tensors = stand_ins.clip_tensors()
    save_file({name: one.clone() for name, one in tensors.items()}, stand_ins.place(tmp_path, "clip"))
    checkpoint = stand_ins.place(tmp_path, "clip4clip").with_name("pytorch_model.bin")
    torch.save({f"clip.{name}": one for name, one in tensors.items()}, checkpoint)
    clip = encoder("clip", tmp_path)
    vectors = np.array([clip([one]) for one in pictures])
    expected = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(axis=0)
    assert vectors.shape == (2, 512)
    assert np.allclose(encoder("clip4clip", tmp_path)(pictures), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("seconds", "by_tensorflow"),
    [
        (0.3, [0.1932, 0.1610, 0.1703, 0.1713, 0.1706, 0.1980, 0.1603, 0.2300]),
        (2.2, [0.1877, 0.1586, 0.1726, 0.1704, 0.1678, 0.1955, 0.1566, 0.2280]),
    ],
)
def test_yamnet_agrees_with_tensorflow(seconds, by_tensorflow, tmp_path):
    """The figures are the mean of each eighth of the embedding by Keras and tf.signal on the same file and sound."""
    stand_ins.save_yamnet(tmp_path)
    yamnet, sound = Yamnet(tmp_path, "cpu"), stand_ins.chirp(seconds)
    for blocks in (1, 7):
        assert yamnet(np.array_split(sound, blocks)).reshape(8, -1).mean(axis=1) == pytest.approx(
            by_tensorflow, abs=2e-4
        )
    assert not yamnet([]).any()
    assert not yamnet([0 * sound]).any()


def test_mask_rcnn_is_the_network_that_torchvision_loads_its_weights_into(monkeypatch):
    ours = mask_rcnn.architecture()
    monkeypatch.setattr(models._api, "load_state_dict_from_url", lambda *_, **__: ours.state_dict())
    theirs = models.detection.maskrcnn_resnet50_fpn(weights=PUBLISHED["mask-rcnn"])
    assert repr(ours) == repr(theirs)


def test_only_people_are_kept_and_the_largest_comes_first():
    class Detector(torch.nn.Module):
        def forward(self, _):
            masks = torch.tensor([[0.9, 0.9, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1], [0, 0.6, 0.6, 0.6, 0.6, 0.4]])
            return [{"masks": masks[:, None, None], "labels": torch.tensor([1, 18, 1])}]

    assert mask_rcnn.MaskRcnn(Detector(), "cpu")(np.zeros((1, 6, 3), np.uint8), (6, 1)).tolist() == [[2, 2, 1, 1, 1, 0]]
    assert not mask_rcnn.labelled(np.zeros((0, 1, 6), bool), (6, 1)).any()


def test_raft_gives_its_last_estimate_of_pictures_between_minus_one_and_one(pictures, tmp_path):
    network, small = stand_ins.save_raft(tmp_path), [cv2.resize(one, (128, 128)) for one in pictures]
    with torch.inference_mode():
        expected = network(*(torch.tensor(one).movedim(2, 0)[None] / 127.5 - 1 for one in small))[-1][0].movedim(0, 2)
    assert np.allclose(Raft(tmp_path, "cpu")(*small), expected, atol=0.01)


def test_mean_flow_is_in_pixels_a_step_and_a_still_shot_has_none(pictures):
    field = mean_flow(footage.pan(pictures[0], (2, -1), frames=3), size=(320, 180))
    assert np.median(field, axis=(0, 1)) == pytest.approx((2, -1), abs=0.3)
    assert not mean_flow(pictures[:1] * 3).any()
    assert not mean_flow(pictures[:1]).any()


@pytest.mark.parametrize("name", ["mobilenet", "raft"])
def test_missing_weights_say_what_to_put_where(name, tmp_path):
    with pytest.raises(ModelError, match="could not be downloaded") as raised:
        weights.loaded(torch.nn.Linear(1, 1), REPRESENTATIONS[name], tmp_path)
    assert f"download {REPRESENTATIONS[name].weights.url} and put it in {tmp_path / name}" in str(raised.value)


def test_weights_are_downloaded_once_and_checked(monkeypatch, tmp_path):
    published, asked = torch.nn.Linear(1, 1), []

    def download(url, path, hash_prefix, progress):
        asked.append((url, hash_prefix))
        torch.save(published.state_dict(), path)

    monkeypatch.setattr(torch.hub, "download_url_to_file", download)
    for _ in range(2):
        assert weights.loaded(torch.nn.Linear(1, 1), REPRESENTATIONS["raft"], tmp_path).weight == published.weight
    assert asked == [(PUBLISHED["raft"].url, "22a6c225")]


def test_a_file_with_code_or_other_tensors_is_refused(tmp_path):
    class Code:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for content in ({"weight": Code()}, {"weight": torch.ones(1, 1)}):
        torch.save(content, path := stand_ins.place(tmp_path, "raft"))
        with pytest.raises(ModelError, match="is damaged, or holds something other than RAFT"):
            weights.loaded(torch.nn.Linear(1, 1), REPRESENTATIONS["raft"], tmp_path)
    assert not (tmp_path / "ran").exists()
    for other in ("._copy.pth", "raft (1).PTH"):
        shutil.copy(path, path.with_name(other))
    assert REPRESENTATIONS["raft"].supplied_weights(tmp_path) == path
    path.unlink()
    assert REPRESENTATIONS["raft"].supplied_weights(tmp_path).name == "raft (1).PTH"
    path.with_name("another.pt").touch()
    with pytest.raises(ModelError, match="Leave only the one to use"):
        REPRESENTATIONS["raft"].supplied_weights(tmp_path)


@pytest.mark.parametrize("seekable", [True, False])
def test_the_reader_gives_the_frames_that_are_asked_for(seekable, tmp_path):
    greys = (np.full((36, 64, 3), 2 * number, np.uint8) for number in range(120))
    path = footage.encode(tmp_path / "ramp.mp4", footage.from_arrays(greys), options={"crf": "1"})
    with ShotReader(path, seekable, Grade(), lambda _: None) as reader:
        for frames in ([3, 7], [7, 100, 119], [10, 50, 10, 0]):
            read = list(reader.pictures(np.array(frames), Crop(0, 0.25), 10_000))
            assert [one.mean() / 2 for one in read] == pytest.approx(frames, abs=0.8)
            assert read[0].shape == (18, 64, 3)


def test_the_reader_gives_a_shots_own_sound(tmp_path):
    mute = footage.encode(tmp_path / "mute.mp4", "color=s=64x36:r=24:d=20")
    with ShotReader(
        footage.remux(mute, tmp_path / "tone.mp4", tone_seconds=18), True, Grade(), lambda _: None
    ) as reader:
        sound = np.concatenate(list(reader.sound(range(72, 480), 16_000)))
    assert len(sound) == 17 * 16_000
    assert sound[: 14 * 16_000].reshape(14, -1).std(axis=1) == pytest.approx([0.125 / 2**0.5] * 14, abs=0.005)
    assert not sound[round(15.2 * 16_000) :].any()
