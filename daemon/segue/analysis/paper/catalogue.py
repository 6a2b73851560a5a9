"""The paper's representations of a shot: how each is sampled, what it costs, and whose weights make it."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

from segue.analysis.paper import sampling
from segue.analysis.record import MAKERS
from segue.errors import ModelError

MASK_SIZE = (128, 72)
FIELD_SIZE = (64, 36)
_FULL_HD, _SMALL = 1920 * 1080, 640 * 360
_WEIGHTS_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin", ".h5")


@dataclass(frozen=True)
class Weights:
    url: str
    megabytes: int
    digest: str = ""
    """How its SHA-256 begins, if its maker says."""

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]


def _hub(repository: str, revision: str, digest: str, megabytes: int, file: str = "model.safetensors") -> Weights:
    return Weights(f"https://huggingface.co/{repository}/resolve/{revision}/{file}", megabytes, digest)


def _torchvision(stem: str, megabytes: int) -> Weights:
    return Weights(f"https://download.pytorch.org/models/{stem}.pth", megabytes, stem.rpartition("-")[2])


_MOBILENET = _hub("timm/mobilenetv3_large_100.ra_in1k", "96f46a1c52932f27492dff66c72378eb99b443a7", "f425af34", 22)
_RESNET = _hub("timm/resnet50.tv_in1k", "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa", "5d061a3c", 102)
_CLIP = _hub(
    "timm/vit_base_patch32_clip_224.openai",
    "a6f597a30f7b82c51704746581f9a4e41421e878",
    "e6d1bd77",
    605,
    "open_clip_model.safetensors",
)
_EFFICIENTNET = _torchvision("efficientnet_b7_lukemelas-c5b4e57e", 267)
_R2PLUS1D = _torchvision("r2plus1d_18-91a641e6", 126)
_SWIN = _torchvision("swin3d_b_22k-7c6ae6fa", 382)
_MASK_RCNN = _torchvision("maskrcnn_resnet50_fpn_coco-bf2d0c1e", 178)
_RAFT = _torchvision("raft_large_C_T_V1-22a6c225", 21)
_YAMNET = Weights("https://storage.googleapis.com/audioset/yamnet.h5", 15)


@dataclass(frozen=True)
class Representation:
    """A row of numbers for each shot."""

    name: str
    title: str
    dimensions: int
    sample: sampling.Sampling
    pixels: int
    """The most that a picture is decoded at."""
    seconds: float
    """Roughly what one CPU core takes over each sampled frame."""
    weights: Weights | None = None
    version: str = "1"
    """A change to what its rows hold needs a new one."""

    def supplied_weights(self, models: Path) -> Path | None:
        """The file in its own folder of `models`; of several, the one with the published name."""
        if not self.weights:
            return None
        if (published := models / self.name / self.weights.file_name).is_file():
            return published
        files = [one for one in published.parent.glob("[!.]*") if one.suffix.lower() in _WEIGHTS_SUFFIXES]
        if files[1:]:
            raise ModelError(f"{published.parent} holds {len(files)} files of weights. Leave only the one to use.")
        return files[0] if files else None

    def maker(self, models: Path) -> str:
        """Rows that other weights made are never compared with these."""
        if supplied := self.supplied_weights(models):
            status = supplied.stat()
            return f"{self.version} {digest_of(supplied, status.st_size, status.st_mtime_ns)[:8]}"
        return f"{self.version} {self.weights.digest if self.weights else ''}"


@functools.cache
def digest_of(path: Path, *_stamp: int) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error


_ENCODERS = (
    Representation("clip", "CLIP", 512, sampling.centre, _FULL_HD, 0.15, _CLIP),
    Representation("resnet50", "ResNet-50", 2048, sampling.centre, _FULL_HD, 0.15, _RESNET),
    Representation("efficientnetb7", "EfficientNet-B7", 2560, sampling.centre, _FULL_HD, 2.5, _EFFICIENTNET),
    Representation("r2plus1d", "R(2+1)D", 512, sampling.every_fourth, _SMALL, 0.08, _R2PLUS1D),
    Representation("swin", "Video Swin", 1024, sampling.four_views, _SMALL, 0.4, _SWIN),
    Representation("clip4clip", "CLIP4Clip", 512, sampling.each_second, _SMALL, 0.15, _CLIP),
    Representation("yamnet", "YAMNet", 1024, sampling.each_sound_patch, 0, 0.005, _YAMNET),
)
_MASK_CELLS, _FIELD_CELLS = MASK_SIZE[0] * MASK_SIZE[1], 2 * FIELD_SIZE[0] * FIELD_SIZE[1]
REPRESENTATIONS = {
    one.name: one
    for one in (
        *_ENCODERS,
        Representation("mobilenet", "MobileNet", 960, sampling.centre, _FULL_HD, 0.04, _MOBILENET),
        Representation("faces", "Segue's face points", 1, sampling.centre, _SMALL, 0.15, version=MAKERS["points"]),
        Representation("mask-rcnn", "Mask R-CNN", _MASK_CELLS, sampling.centre, _FULL_HD, 6, _MASK_RCNN),
        Representation("farneback", "Farnebäck flow", _FIELD_CELLS, sampling.every_fourth, _SMALL, 0.06),
        Representation("raft", "RAFT", _FIELD_CELLS, sampling.every_fourth, _SMALL, 4, _RAFT),
    )
}
_JOINED = {f"yamnet-{one.name}": (REPRESENTATIONS["yamnet"], one) for one in _ENCODERS if one.name != "yamnet"}


def parts_of(name: str) -> tuple[Representation, ...]:
    """Whose rows are laid end to end."""
    return _JOINED.get(name) or (REPRESENTATIONS[name],)


def maker_of(name: str, models: Path) -> str:
    return ", ".join(part.maker(models) for part in parts_of(name))


ENCODERS = {
    name: sum(part.dimensions for part in parts_of(name)) for name in (*(one.name for one in _ENCODERS), *_JOINED)
}
"""The length of each one's vectors, by the name that Netflix's released embeddings have."""
