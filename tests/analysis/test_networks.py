import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from segue.analysis.backbone import TAPPED_LAYERS, Backbone, fit_input, normalise
from segue.analysis.checkpoints import BACKBONE_REPOSITORY, BACKBONE_REVISION, backbone_file
from segue.analysis.device import Device, best_device
from segue.analysis.networks import Networks
from segue.analysis.people import label_people, mark_heads
from segue.analysis.record import PEOPLE_SIZE
from tests.footage import sample_frames

EXACT = Device("cpu", torch.float32, batch_size=4)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def pictures():
    sizes = {"face": (448, 252), "gym_pair": (290, 388), "towers": (448, 252), "walker": (336, 336)}
    return {name: sample_frames(f"{name}.mp4", size)[24] for name, size in sizes.items()}


def people(networks, pictures):
    return [label_people(one.person_chance, one.person_tags, PEOPLE_SIZE) for one in networks.describe(list(pictures))]


def test_the_backbone_is_the_makers(models, pictures):
    from transformers import Dinov2Model

    pixels = normalise(torch.from_numpy(fit_input(pictures["face"])[None]), EXACT)
    reference = Dinov2Model.from_pretrained(BACKBONE_REPOSITORY, revision=BACKBONE_REVISION).eval()
    with torch.inference_mode():
        embeddings, features = Backbone(load_file(backbone_file(models)), EXACT)(pixels)
        expected = reference(pixels, output_hidden_states=True)
        tapped = torch.cat([reference.layernorm(expected.hidden_states[layer]) for layer in TAPPED_LAYERS], dim=2)
    assert torch.cosine_similarity(embeddings, expected.pooler_output).item() > 0.99999
    assert torch.allclose(features.flatten(1, 2), tapped[:, 1:], atol=2e-3)


def test_people_are_found_and_told_apart(models, pictures):
    found = dict(zip(pictures, people(Networks(models, best_device()), pictures.values()), strict=True))
    prominent = {name: (np.bincount(labels.ravel())[1:] > 0.03 * labels.size).sum() for name, labels in found.items()}
    assert prominent == {"face": 1, "gym_pair": 2, "towers": 0, "walker": 1}
    assert found["face"][10:46, 44:50].all() and not found["face"][:30, :25].any()


def test_the_head_is_found(models, pictures):
    (face,) = Networks(models, best_device()).describe([pictures["face"]])
    head = mark_heads(face.head_chance, label_people(face.person_chance, face.person_tags, PEOPLE_SIZE))
    assert head[14:32, 44:50].all() and not head[44:].any()


def test_two_people_who_touch_are_two(models, pictures):
    face = pictures["face"][:, 140:310]
    (labels,) = people(Networks(models, best_device()), [np.hstack([face, face[:, ::-1] // 2])])
    assert {labels[24, 24], labels[24, 72]} == {1, 2}


needs_gpu = pytest.mark.skipif(best_device().name == "cpu", reason="needs a GPU")


@pytest.mark.parametrize("device", [Device("cpu", torch.bfloat16, 4), pytest.param(best_device(), marks=needs_gpu)])
def test_low_precision_agrees_with_float32(models, pictures, device):
    exact, quick = Networks(models, EXACT), Networks(models, device)
    for one, other in zip(*(networks.describe(list(pictures.values())) for networks in (exact, quick)), strict=True):
        assert one.embedding @ other.embedding > 0.995
        assert np.mean((one.person_chance > 0.5) != (other.person_chance > 0.5)) < 0.01
