"""A folder that installs Segue where there is no network: its wheels, the model and the install scripts."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from segue.analysis.checkpoints import backbone_file, supplied_backbone
from segue.errors import SegueError, WrongCallError
from segue.home import Home
from segue.shipped import INSTALLERS

_PYTHON_FILE = "python-version"


def gather(folder: Path, home: Home, source: str, pip_options: Sequence[str]) -> None:
    """For computers with this one's system, processor and version of Python."""
    if folder.exists() and not (folder / _PYTHON_FILE).exists() and (folder.is_file() or any(folder.iterdir())):
        raise WrongCallError(f"{folder} holds something else. Name a new or empty folder.")
    source, model = source or _origin(), backbone_file(home.models)
    shutil.rmtree(folder / "wheels", ignore_errors=True)
    supplied_backbone(folder / "models").parent.mkdir(parents=True, exist_ok=True)
    (folder / _PYTHON_FILE).write_text("{}.{}\n".format(*sys.version_info), encoding="ascii")
    command = [sys.executable, "-m", "pip", "wheel", "--wheel-dir", str(folder / "wheels"), *pip_options, source]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise SegueError("pip could not gather the wheels. Check the connection, or name Segue's folder with --from.")
    shutil.copyfile(model, supplied_backbone(folder / "models"))
    for script in INSTALLERS.glob("install.*"):
        shutil.copy(script, folder)


def take_model(models: Path, home: Home) -> None:
    """From a bundle's `models` folder."""
    model, place = backbone_file(models, may_download=False), supplied_backbone(home.models)
    if not (place.exists() and place.samefile(model)):
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(model, draft := place.with_suffix(".new"))
        draft.replace(place)


def _origin() -> str:
    """What Segue was installed from. Its name alone could fetch a stranger's package."""
    origin = json.loads(metadata.distribution("segue").read_text("direct_url.json") or "{}")
    if "url" not in origin:
        raise WrongCallError("Segue does not know where it was installed from. Name its folder or wheel with --from.")
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
