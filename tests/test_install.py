"""The built package, away from the checkout. Its dependencies are those that the tests run with."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.driver import Segue

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, encoding="utf-8", **options).stdout


def assert_demo_runs(scripts, tmp_path):
    environment = Segue(tmp_path / "home").environment
    assert "rooftop.mp4" in run(shutil.which("segue", path=scripts), "demo", cwd=tmp_path, env=environment)
    assert {"framing.jpg", "framing.otio"} <= {path.name for path in (tmp_path / "segue-demo").iterdir()}


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    return shutil.which("python", path=paths["scripts"]), Path(paths["scripts"]), Path(paths["purelib"])


def test_the_demo_runs_from_a_wheel(tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT)
    python, scripts, packages = new_environment(tmp_path / "venv")
    run(python, "-m", "pip", "install", "--no-deps", "--no-index", *(tmp_path / "dist").glob("*.whl"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert Path(run(python, "-c", "import segue; print(segue.__path__[0])").strip()).samefile(packages / "segue")
    assert_demo_runs(scripts, tmp_path)


@pytest.mark.soak
def test_the_demo_runs_from_a_git_url_with_only_the_declared_dependencies(tmp_path):
    python, scripts, _ = new_environment(tmp_path / "venv")
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}")
    assert_demo_runs(scripts, tmp_path)
