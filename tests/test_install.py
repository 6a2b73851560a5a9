"""The built package, away from the checkout. Its dependencies are those that the tests run with."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from segue.cli.demo import SAMPLES
from tests.driver import Segue

ROOT = Path(__file__).parent.parent
NO_HUB = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "/nowhere"}


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, encoding="utf-8", **options).stdout


def assert_demo_runs(scripts, tmp_path):
    environment = Segue(tmp_path / "home").environment
    assert "face.mp4" in run(shutil.which("segue", path=scripts), "demo", cwd=tmp_path, env=environment)
    assert {"framing.jpg", "framing.otio"} <= {path.name for path in (tmp_path / "segue-demo").iterdir()}


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    return shutil.which("python", path=paths["scripts"]), Path(paths["scripts"]), Path(paths["purelib"])


def test_the_demo_the_bridges_and_the_page_come_from_a_wheel(tmp_path, page):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT)
    python, scripts, packages = new_environment(tmp_path / "venv")
    run(python, "-m", "pip", "install", "--no-deps", "--no-index", *(tmp_path / "dist").glob("*.whl"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert Path(run(python, "-c", "import segue; print(segue.__path__[0])").strip()).samefile(packages / "segue")
    assert_demo_runs(scripts, tmp_path)
    driver, command = Segue(tmp_path / "home", {"HOME": str(tmp_path), "XDG_CONFIG_HOME": ""}), scripts / "segue"
    try:
        run(command, "install", env=driver.environment)
        assert len(list(tmp_path.glob("**/Scripts/Utility/Segue/*"))) == 7
        page.goto(json.loads(run(command, "audition", "--json", env=driver.environment))["address"])
        page.get_by_text("Nothing is indexed yet").wait_for()
    finally:
        driver.stop()


def test_a_bundle_has_a_wheel_a_model_and_the_scripts(tmp_path, suite):
    bundle, offline = (
        tmp_path / "bundle",
        Segue(tmp_path / "home", {"HOME": str(tmp_path), "XDG_CONFIG_HOME": "", **NO_HUB}),
    )
    suite.run("bundle", bundle, "--", "--no-deps", "--no-build-isolation")
    assert [path.name.partition("-")[0] for path in (bundle / "wheels").iterdir()] == ["segue"]
    assert {path.suffix for path in bundle.glob("install.*")} == {".sh", ".ps1", ".cmd"}
    assert "holds something else" in suite.refusal("bundle", tmp_path)
    try:
        offline.run("install", "--models", bundle / "models")
        assert offline.json("index", SAMPLES / "plant.mp4")["indexed"] == 1
    finally:
        offline.stop()


@pytest.mark.soak
def test_a_bundle_installs_without_an_index_or_a_hub(tmp_path, suite):
    suite.run("bundle", tmp_path / "bundle")
    settings = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", "PIP_FIND_LINKS": "", **NO_HUB}
    driver = Segue(tmp_path / "home", settings)
    try:
        run(tmp_path / "bundle" / "install.sh", env=driver.environment)
        assert "1 indexed" in run(tmp_path / ".local/bin/segue", "index", SAMPLES / "plant.mp4", env=driver.environment)
    finally:
        driver.stop()


@pytest.mark.soak
def test_the_demo_runs_from_a_git_url_with_only_the_declared_dependencies(tmp_path):
    python, scripts, _ = new_environment(tmp_path / "venv")
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}")
    assert_demo_runs(scripts, tmp_path)
