"""Fits the map from embeddings to subjects: python -m training.train_subjects PEOPLE_FOLDER WORK_FILE

The teacher is Google's SigLIP, which learnt from captions and so groups pictures by what they are of.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.numpy import save_file
from transformers import SiglipVisionModel

from segue.analysis.device import Device, best_device
from segue.analysis.networks import Networks
from segue.analysis.subjects import SUBJECTS_FILE
from segue.arrays import Bytes, Floats, unit_rows
from segue.home import Home
from training.photos import load_split

TEACHER = "google/siglip-base-patch16-224"
_RIDGE_A_PICTURE, _WHITENING, _TAUGHT_AXES = 0.003, 0.25, 128
# The photos show few of the world's subjects. The others would all look alike without the embedding itself.
_UNTAUGHT = 0.7


@torch.inference_mode()
def taught(photos: list[Bytes], device: Device) -> Floats:
    teacher = SiglipVisionModel.from_pretrained(TEACHER, dtype=device.dtype).to(device.name)
    squares = torch.from_numpy(np.stack([cv2.resize(one, (224, 224), interpolation=cv2.INTER_AREA) for one in photos]))
    batches = (squares.permute(0, 3, 1, 2) / 127.5 - 1).split(device.batch_size)
    return (
        torch.cat([teacher(one.to(device.name, device.dtype)).pooler_output for one in batches]).float().cpu().numpy()
    )


def fitted(embeddings: Floats, wanted: Floats) -> dict[str, Floats]:
    """Ridge regression, and then its main axes, with the commonest subjects given a little less say."""
    mean, wanted = embeddings.mean(axis=0), unit_rows(unit_rows(wanted) - unit_rows(wanted).mean(axis=0))
    centred = embeddings - mean
    ridge = _RIDGE_A_PICTURE * len(centred) * np.eye(len(mean))
    weights = np.linalg.solve(centred.T @ centred + ridge, centred.T @ wanted)
    _, spreads, axes = np.linalg.svd(centred @ weights, full_matrices=False)
    weights = weights @ axes[:_TAUGHT_AXES].T / spreads[:_TAUGHT_AXES] ** _WHITENING
    weights /= np.linalg.norm(centred @ weights, axis=1).mean()
    axes, scales, _ = np.linalg.svd(np.hstack([weights, _UNTAUGHT * np.eye(len(mean))]), full_matrices=False)
    return {"mean": mean, "axes": axes * scales}


def wide_crop(rgb: Bytes, random: np.random.Generator) -> Bytes:
    height = int(min(len(rgb), rgb.shape[1] * 9 / 16) * random.uniform(0.8, 1))
    width = height * 16 // 9
    top, left = int(random.uniform(0, 0.7) * (len(rgb) - height)), int(random.uniform() * (rgb.shape[1] - width))
    return np.ascontiguousarray(rgb[top : top + height, left : left + width][:, ::-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with photos/ and COCO's labels.json")
    parser.add_argument("work", type=Path, help="a .npy file that keeps the teacher's answers")
    options, device, random = parser.parse_args(), best_device(), np.random.default_rng(0)
    photos = [photo.rgb for photo in load_split(options.people, "train")]
    if not options.work.exists():
        np.save(options.work, taught(photos, device))
    networks = Networks(Home.of_user().models, device)
    pictures = [*photos, *(wide_crop(one, random) for one in photos)]
    embeddings = np.array([networks.describe([one])[0].embedding for one in pictures])
    weights = fitted(embeddings, np.tile(np.load(options.work), (2, 1)))
    save_file({name: np.ascontiguousarray(one, np.float16) for name, one in weights.items()}, SUBJECTS_FILE)


if __name__ == "__main__":
    main()
