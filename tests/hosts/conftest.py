import pytest

from tests.hosts.premiere import Panel
from tests.hosts.resolve import Bench, Menu


@pytest.fixture(scope="module")
def bench(suite, tmp_path_factory):
    made = Bench(suite, Menu(suite.home, tmp_path_factory.mktemp("Scripts")))
    yield made
    made.close()


@pytest.fixture
def open_panel(suite, page, tmp_path):
    return lambda scene, home=suite.home, **options: Panel(page, home, scene, tmp_path / "panel", **options)
