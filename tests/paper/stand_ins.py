"""Random weights for the paper's networks, saved as their makers publish theirs."""

import itertools

import h5py
import numpy as np
import torch
from torchvision.models.optical_flow import raft_large

from segue.analysis.paper import mask_rcnn
from segue.analysis.paper.catalogue import REPRESENTATIONS


def place(models, name):
    (models / name).mkdir(parents=True, exist_ok=True)
    return models / name / REPRESENTATIONS[name].weights.file_name


def seeded(build):
    torch.manual_seed(0)
    return build().eval()


def save_raft(models):
    torch.save((network := seeded(raft_large)).state_dict(), place(models, "raft"))
    return network


def save_mask_rcnn(models, label=mask_rcnn.PERSON):
    """It takes every picture for one thing of that class, which fills it."""
    tensors = seeded(mask_rcnn.architecture).state_dict()
    box, mask = "roi_heads.box_predictor", "roi_heads.mask_predictor"
    for layer in ("rpn.head.bbox_pred", f"{box}.cls_score", f"{box}.bbox_pred", f"{mask}.mask_fcn_logits"):
        tensors[f"{layer}.weight"].zero_()
        tensors[f"{layer}.bias"].zero_()
    tensors["rpn.head.bbox_pred.bias"].view(-1, 4)[:, 2:] = 4
    tensors[f"{box}.bbox_pred.bias"].view(-1, 4)[:, 2:] = 20
    tensors[f"{box}.cls_score.bias"][label] = tensors[f"{mask}.mask_fcn_logits.bias"][label] = 20
    torch.save(tensors, place(models, "mask-rcnn"))


def clip_tensors():
    """ViT-B/32 by OpenAI's names, in half precision as OpenAI has it."""
    width, generator = 768, torch.Generator().manual_seed(0)

    def random(*shape):
        return (torch.randn(shape, generator=generator) * 0.03).half()

    def norm(name):
        return {f"{name}.weight": 1 + random(width), f"{name}.bias": random(width)}

    block = norm("ln_1") | norm("ln_2")
    shapes = {"attn.in_proj_": (3, 1), "attn.out_proj.": (1, 1), "mlp.c_fc.": (4, 1), "mlp.c_proj.": (1, 4)}
    for layer, (outputs, inputs) in shapes.items():
        block |= {f"{layer}weight": random(outputs * width, inputs * width), f"{layer}bias": random(outputs * width)}
    tensors = {f"transformer.resblocks.{depth}.{name}": one for depth in range(12) for name, one in block.items()}
    tensors |= norm("ln_pre") | norm("ln_post") | {"conv1.weight": random(width, 3, 32, 32)}
    tensors |= {"class_embedding": random(width), "positional_embedding": random(50, width), "proj": random(width, 512)}
    return {f"visual.{name}": one for name, one in tensors.items()} | {"logit_scale": random(1)}


def save_yamnet(models, seed=0):
    random, layers = np.random.RandomState(seed), {}

    def convolution(name, shape, width, inputs):
        layers[name] = {"kernel": random.normal(0, np.sqrt(2 / inputs), shape)}
        shifts, variances = random.normal(0, 0.1, (2, width)), random.uniform(0.8, 1.2, width)
        layers[f"{name}/bn"] = {"beta": shifts[0], "moving_mean": shifts[1], "moving_variance": variances}
        layers[f"{name}/relu"] = {}

    convolution("layer1/conv", (3, 3, 1, 32), 32, 9)
    widths = (32, 64, 128, 128, 256, 256, *[512] * 6, 1024, 1024)
    for number, (width, wider) in enumerate(itertools.pairwise(widths), start=2):
        convolution(f"layer{number}/depthwise_conv", (3, 3, width, 1), width, 9)
        convolution(f"layer{number}/pointwise_conv", (1, 1, width, wider), wider, width)
    layers["logits"] = {"kernel": np.zeros((1024, 521)), "bias": np.zeros(521)}
    with h5py.File(place(models, "yamnet"), "w") as file:
        file.attrs["layer_names"] = np.array(list(layers), "S")
        for layer, weights in layers.items():
            group = file.require_group(layer)
            group.attrs["weight_names"] = np.array([f"{layer}/{name}:0" for name in weights], "S")
            for name, values in weights.items():
                group[f"{layer}/{name}:0"] = values.astype(np.float32)


def chirp(seconds):
    times = np.arange(round(16_000 * seconds)) / 16_000
    return (0.4 * np.sin(2 * np.pi * (200 + 1200 * times) * times)).astype(np.float32)
