import pytest

from tests.driver import Segue
from tests.hosts.fake_resolve import Resolve
from tests.hosts.premiere import Panel
from tests.hosts.resolve import Bench, Menu
from tests.hosts.scenes import OTHER_TAKE, PAL, take


@pytest.fixture(scope="module")
def bench(suite, media, tmp_path_factory):
    made = Bench(suite, Menu(suite.home, tmp_path_factory.mktemp("Scripts")))
    made.find(Resolve(media.scene()))
    made.page.choose("framing")
    yield made
    made.close()


@pytest.fixture(scope="session")
def other_take(tmp_path_factory):
    """Of the match's set-up."""
    return take(tmp_path_factory.mktemp("selects") / "other take.mov", *OTHER_TAKE, PAL, "03:00:00:00", 270_000)


@pytest.fixture(scope="module")
def dailies(tmp_path_factory, media, other_take):
    """A daemon in whose library the match has two takes."""
    driver = Segue(tmp_path_factory.mktemp("dailies") / "home")
    driver.run("index", media.takes[PAL].path, media.match.path, other_take.path)
    yield driver
    driver.stop()


@pytest.fixture
def open_panel(suite, page, tmp_path):
    return lambda scene, home=suite.home, **options: Panel(page, home, scene, tmp_path / "panel", **options)
