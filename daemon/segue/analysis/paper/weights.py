"""Putting published weights into the paper's networks. No code in a file is ever run."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from segue.analysis.paper.catalogue import Representation, Weights
from segue.errors import ModelError

Tensors = dict[str, torch.Tensor]
Network = TypeVar("Network", bound=torch.nn.Module)

_ON_THE_HUB = re.compile(r"https://huggingface\.co/(.+)/resolve/(\w+)/(.+)")


def read_tensors(path: Path) -> Tensors:
    if path.suffix.lower() == ".safetensors":
        return load_file(path)
    return torch.load(path, map_location="cpu", weights_only=True)


def loaded(
    network: Network, representation: Representation, models: Path, read: Callable[[Path], Tensors] = read_tensors
) -> Network:
    """With the weights in `models` if there are any, and else the published ones, downloaded once."""
    weights, title = representation.weights, representation.title
    assert weights
    remedy = f"download {weights.url} and put it in {models / representation.name}"
    if not (path := representation.supplied_weights(models)):
        try:
            path = _downloaded(weights)
        except Exception as error:  # each client passes on those of its own HTTP library
            raise ModelError(
                f"The weights of {title} could not be downloaded ({type(error).__name__}). "
                f"Check the connection, or on any other computer {remedy}"
            ) from error
    try:
        network.load_state_dict(read(path))
    except ModelError:
        raise
    except Exception as error:  # pickle, zipfile, safetensors and HDF5 have a dozen ways to say it
        raise ModelError(f"{path} is damaged, or holds something other than {title}'s weights; {remedy}") from error
    return network.eval()


def _downloaded(weights: Weights) -> Path:
    if named := _ON_THE_HUB.fullmatch(weights.url):
        return Path(hf_hub_download(named[1], named[3], revision=named[2]))
    path = Path(torch.hub.get_dir(), "checkpoints", weights.file_name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(weights.url, str(path), weights.digest or None, progress=False)
    return path
