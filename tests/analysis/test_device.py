"""No GPU is needed: torch's own errors are raised in its place."""

import multiprocessing
import threading

import numpy as np
import pytest
import torch

from segue.analysis import networks as networks_module
from segue.analysis.device import Batches, Device
from segue.errors import ModelError
from segue.service import jobs, worker
from tests.footage import sample_frames

DEVICE = Device("cpu", torch.float32, batch_size=4)


def failing(error):
    def compute(_):
        raise error

    return compute


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("MPS backend out of memory")]
)
def test_a_batch_that_does_not_fit_is_halved_and_gives_the_same_answers(tmp_path, monkeypatch, error):
    networks, pictures = networks_module.Networks(tmp_path, DEVICE), list(sample_frames("face.mp4")[:50:10])
    expected, tried, normalise = networks.describe(pictures), [], networks_module.normalise

    def cramped(batch, device):
        tried.append(len(batch))
        return normalise(batch, device) if len(batch) <= 2 else failing(error)(batch)

    monkeypatch.setattr(networks_module, "normalise", cramped)
    found = networks.describe(pictures)
    assert tried == [4, 2, 2, 1]
    assert np.allclose([one.embedding for one in found], [one.embedding for one in expected], atol=1e-4)


def test_no_room_for_one_picture_is_a_clear_error_and_other_errors_pass():
    with pytest.raises(ModelError, match="no memory left"):
        Batches(DEVICE).run(failing(torch.OutOfMemoryError()), torch.zeros(9))
    with pytest.raises(RuntimeError, match="another"):
        Batches(DEVICE).run(failing(RuntimeError("another")), torch.zeros(9))


def test_an_idle_worker_hands_memory_back(tmp_path, monkeypatch):
    near, far = multiprocessing.Pipe()
    released = threading.Event()
    serving = threading.Thread(target=worker.serve, args=(far, tmp_path, 1))
    serving.start()
    with near:
        near.send(jobs.LoadModels())
        while near.recv()[0] == "progress":
            pass
        monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
        monkeypatch.setattr(torch.cuda, "empty_cache", released.set)
        assert released.wait(60)
    serving.join()
