"""Finding the networks' weights."""

import hashlib
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from segue.errors import ModelError

BACKBONE_REPOSITORY = "facebook/dinov2-small"
BACKBONE_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
BACKBONE_FILE = "model.safetensors"
HEADS_FILE = Path(__file__).parent / "weights" / "people.safetensors"
OBJECTS_FILE = HEADS_FILE.with_name("objects.safetensors")
ADAPTER_FILE = HEADS_FILE.with_name("adapter.safetensors")
OVERLAYS_FILE = HEADS_FILE.with_name("overlays.safetensors")
TONE_FILE = HEADS_FILE.with_name("tone.safetensors")
# The heads were trained on exactly these tensors, and would answer nonsense on any others.
_BACKBONE_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"


def supplied_backbone(models_folder: Path) -> Path:
    return models_folder / "dinov2-small" / BACKBONE_FILE


def backbone_file(models_folder: Path, may_download: bool = True) -> Path:
    """The copy in `models_folder` if there is one, else Hugging Face's, downloaded once."""
    supplied = supplied_backbone(models_folder)
    remedy = f"download {BACKBONE_FILE} from huggingface.co/{BACKBONE_REPOSITORY} and put it at {supplied}"
    if supplied.exists():
        path = supplied
    elif isinstance(
        cached := try_to_load_from_cache(BACKBONE_REPOSITORY, BACKBONE_FILE, revision=BACKBONE_REVISION), str
    ):
        path = Path(cached)
    elif not may_download:
        raise ModelError(f"The model is not here yet. Index any clip while online, or {remedy}")
    else:
        try:
            path = Path(hf_hub_download(BACKBONE_REPOSITORY, BACKBONE_FILE, revision=BACKBONE_REVISION))
        except Exception as error:  # The hub's client passes on those of its own HTTP library.
            raise ModelError(
                f"The model {BACKBONE_REPOSITORY} could not be downloaded ({type(error).__name__}). "
                f"Check the connection, or on any other computer {remedy}"
            ) from error
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != _BACKBONE_SHA256:
            raise ModelError(f"{path} is damaged or is not {BACKBONE_REPOSITORY}; {remedy}")
    return path
