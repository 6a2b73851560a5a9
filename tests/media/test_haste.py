"""What indexing's faster decoding leaves as it was."""

import cv2
import numpy as np
import pytest
import torch

from segue.analysis.frames import small_frames
from segue.home import Home
from segue.library.arrayfile import ArrayReader
from segue.media import haste
from segue.media.haste import Haste
from segue.media.video import Video
from segue.service import jobs, worker
from tests.footage import encode, from_arrays, sample_frames


def film(path, size, frames, **options):
    pictures = (cv2.resize(one, size) for one in sample_frames("towers.mp4")[:frames])
    return encode(path, from_arrays(pictures), options={"preset": "superfast", **options})


def signatures(path, how):
    with Video(path, how) as video:
        return np.array([frame.signature for frame in small_frames(video)], float)


@pytest.mark.parametrize(
    ("size", "crf", "is_hastened"), [((3840, 1600), 16, 1), ((3840, 1600), 40, 0), ((640, 360), 16, 0)]
)
def test_only_a_large_rich_picture_skips_the_loop_filter_and_its_signatures_hold(tmp_path, size, crf, is_hastened):
    path = film(tmp_path / "a.mp4", size, 6, crf=str(crf))
    errors = signatures(path, Haste.CPU) - signatures(path, Haste.NONE)
    assert errors.any() == is_hastened and np.abs(errors).max() <= 1


def test_asking_for_the_cards_decoder_gives_the_same_pictures_with_a_card_or_without(tmp_path, monkeypatch):
    monkeypatch.setattr(haste, "_LEAST_BYTES_ON_CUDA", 0)
    path = film(tmp_path / "a.mp4", (640, 360), 24)
    assert np.abs(signatures(path, Haste.CUDA) - signatures(path, Haste.NONE)).max() <= 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpus_analysis_agrees_with_the_cpus(tmp_path, monkeypatch):
    monkeypatch.setattr(haste, "_LEAST_BYTES_ON_CUDA", 0)
    path = film(tmp_path / "a.mp4", (1920, 1080), 48)
    with Video(path, Haste.CUDA) as video:
        assert video._stream.codec_context.is_hwaccel
    for name in ("gpu", "cpu"):
        worker.perform(jobs.Analyse(path, tmp_path / name), Home.of_user().models, 2, lambda _: None)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        worker._networks.cache_clear()
    with ArrayReader(tmp_path / "gpu") as gpu, ArrayReader(tmp_path / "cpu") as cpu:
        for name in ("marks", "shot_starts", "moment_frames"):
            assert np.array_equal(gpu.rows(name), cpu.rows(name))
        assert np.vecdot(gpu.rows("embeddings"), cpu.rows("embeddings"), dtype=float).min() > 0.99
        assert np.mean(gpu.rows("objects") != cpu.rows("objects")) < 0.01
