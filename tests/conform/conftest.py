import pytest

from tests.conform.edit import Edit
from tests.driver import Segue


@pytest.fixture(scope="session")
def edit(tmp_path_factory):
    return Edit.make(tmp_path_factory.mktemp("edit"))


@pytest.fixture(scope="session")
def cutting_room(tmp_path_factory, edit):
    """A daemon that has indexed the rushes, and scans its watched bins twice a second."""
    driver = Segue(tmp_path_factory.mktemp("conform") / "été 東京", {"SEGUE_SCAN_SECONDS": "0.5"})
    driver.run("index", edit.rushes)
    yield driver
    driver.stop()
