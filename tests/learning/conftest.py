import shutil

import pytest

from tests.learning.made_labels import write_labels


@pytest.fixture(scope="session")
def labels(tmp_path_factory):
    return write_labels(tmp_path_factory.mktemp("netflix") / "data")


@pytest.fixture
def own_labels(labels, tmp_path):
    """A copy, for a test to change."""
    return shutil.copytree(labels, tmp_path / "data")
