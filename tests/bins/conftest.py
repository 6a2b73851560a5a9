import shutil

import pytest

from segue.v1 import segue_pb2 as api
from tests.bins.shelves import clip
from tests.driver import Segue


@pytest.fixture(scope="session")
def assistant(tmp_path_factory):
    """One daemon, which scans its watched bins twice a second."""
    driver = Segue(tmp_path_factory.mktemp("assistant") / "home", {"SEGUE_SCAN_SECONDS": "0.5"})
    yield driver
    driver.stop()


@pytest.fixture
def own(assistant, tmp_path):
    """That daemon, with an empty library of its own and its workers still warm."""
    if not assistant.home.endpoint():
        assistant.run("library")  # a daemon that the command starts has its variables
    assistant.client().call("ChooseLibrary", api.ChooseLibraryRequest(action="new", folder=str(tmp_path / "title")))
    assistant.title = tmp_path / "title"
    yield assistant
    assistant.client().call("ChooseLibrary", api.ChooseLibraryRequest(action="open"))


@pytest.fixture(scope="session")
def pans(tmp_path_factory):
    """Three pictures that pan alike, and so match by motion."""
    folder = tmp_path_factory.mktemp("pans")
    return [clip(folder / f"{sample}.mp4", sample, (6, 0), 48) for sample in ("towers", "plant", "rooftop")]


@pytest.fixture
def card(pans, tmp_path):
    return shutil.copytree(pans[0].parent, tmp_path / "card")
