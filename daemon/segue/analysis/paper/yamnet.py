"""YAMNet in torch, from the Keras weights that Google publishes."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal.windows import hann
from torch import nn

from segue.analysis.paper.catalogue import REPRESENTATIONS
from segue.analysis.paper.weights import Tensors, loaded
from segue.arrays import Floats
from segue.errors import ModelError

SAMPLE_RATE = 16_000
_WINDOW, _HOP, _TRANSFORM = 400, 160, 512
_PATCH_ROWS, _PATCH_HOP = 96, 48
_PATCH_SAMPLES, _HOP_SAMPLES = _WINDOW + (_PATCH_ROWS - 1) * _HOP, _PATCH_HOP * _HOP
_BANDS, _LOWEST_HERTZ, _HIGHEST_HERTZ, _FLOOR = 64, 125, 7500, 0.001
_STRIDES_AND_WIDTHS = ((1, 64), (2, 128), (1, 128), (2, 256), (1, 256), (2, 512), *[(1, 512)] * 5, (2, 1024), (1, 1024))


def _mel(hertz: Floats | float) -> Floats:
    return np.log1p(np.divide(hertz, 700))


_FILTERS = np.array(
    [
        np.interp(_mel(np.fft.rfftfreq(_TRANSFORM, 1 / SAMPLE_RATE)), edges, (0, 1, 0))
        for edges in sliding_window_view(np.linspace(_mel(_LOWEST_HERTZ), _mel(_HIGHEST_HERTZ), _BANDS + 2), 3)
    ]
).T


class Yamnet:
    def __init__(self, models: Path, device: str) -> None:
        network, self._device = architecture(), device
        self._network = loaded(network, REPRESENTATIONS["yamnet"], models, lambda path: _read(path, network)).to(device)

    @torch.inference_mode()
    def __call__(self, blocks: Iterable[Floats]) -> Floats:
        """The mean embedding of some mono sound. Silence has none, or all mute shots would match."""
        total, count, is_heard = np.zeros(_STRIDES_AND_WIDTHS[-1][1], np.float32), 0, False
        for samples in _whole_patches(blocks):
            patches = torch.from_numpy(log_mel_patches(samples)[:, None]).to(self._device)
            total += self._network(patches).sum(dim=0).cpu().numpy()
            count, is_heard = count + len(patches), is_heard or bool(samples.any())
        return total * np.float32(is_heard / max(count, 1))


def architecture() -> nn.Sequential:
    layers, width = _convolution(1, 32, 3, 2), 32
    for stride, wider in _STRIDES_AND_WIDTHS:
        layers += [*_convolution(width, width, 3, stride, groups=width), *_convolution(width, wider, 1, 1)]
        width = wider
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())


def log_mel_patches(samples: Floats) -> Floats:
    windows = sliding_window_view(samples, _WINDOW)[::_HOP] * hann(_WINDOW, sym=False)
    rows = np.log(np.abs(np.fft.rfft(windows, _TRANSFORM)) @ _FILTERS + _FLOOR)
    return sliding_window_view(rows, _PATCH_ROWS, axis=0)[::_PATCH_HOP].swapaxes(1, 2).astype(np.float32)


def _convolution(inputs: int, outputs: int, kernel: int, stride: int, groups: int = 1) -> list[nn.Module]:
    """Where the padding is odd, TensorFlow puts the extra at the end."""
    before, after = (kernel - stride) // 2, kernel // 2
    return [
        nn.ZeroPad2d((before, after, before, after)),
        nn.Conv2d(inputs, outputs, kernel, stride, groups=groups, bias=False),
        nn.BatchNorm2d(outputs, eps=1e-4),
        nn.ReLU(),
    ]


def _whole_patches(blocks: Iterable[Floats]) -> Iterator[Floats]:
    """Stretches that overlap as their patches do. The last is filled up with silence."""
    held: Floats = np.empty(0, np.float32)
    heard = 0
    for block in blocks:
        held = np.concatenate([held, block])
        if len(held) >= _PATCH_SAMPLES:
            yield held
            held = held[((len(held) - _PATCH_SAMPLES) // _HOP_SAMPLES + 1) * _HOP_SAMPLES :]
            heard = _PATCH_SAMPLES - _HOP_SAMPLES
    if len(held) > heard:
        yield np.pad(held, (0, _PATCH_SAMPLES - len(held)))


def _read(path: Path, network: nn.Sequential) -> Tensors:
    """By their order in the file, as Keras does. Its norms have no scale, and the last layer is not wanted."""
    try:
        import h5py
    except ImportError:
        raise ModelError("YAMNet's weights need h5py. Install Segue with its `learning` extra.") from None
    with h5py.File(path) as file:
        layers = [file[name] for name in file.attrs["layer_names"]]
        stored = iter([torch.from_numpy(one[name][()]) for one in layers for name in one.attrs["weight_names"]])
    tensors = network.state_dict()
    for number, layer in enumerate(network):
        if isinstance(layer, nn.Conv2d):
            tensors[f"{number}.weight"] = next(stored).permute((3, 2, 0, 1) if layer.groups == 1 else (2, 3, 0, 1))
        elif isinstance(layer, nn.BatchNorm2d):
            tensors |= {f"{number}.{name}": next(stored) for name in ("bias", "running_mean", "running_var")}
    return tensors
