import signal
import sys

import pytest
from hypothesis import settings

from tests import footage
from tests.browser import chromium
from tests.driver import Segue
from tests.hosts.scenes import Bin

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def segue(tmp_path_factory):
    """One daemon for the tests that can share a library. Its folder's name is one that has broken native code."""
    driver = Segue(tmp_path_factory.mktemp("shared") / "été 東京")
    yield driver
    driver.stop()


@pytest.fixture
def fresh(tmp_path):
    """A daemon with an empty library, for one test."""
    driver = Segue(tmp_path / "home")
    yield driver
    driver.stop()


@pytest.fixture(scope="session")
def a(tmp_path_factory):
    return footage.encode(tmp_path_factory.mktemp("a") / "a.mp4", footage.A)


@pytest.fixture(scope="session")
def ab(tmp_path_factory):
    """192 frames at 24 fps, with one cut, at frame 96."""
    return footage.encode(tmp_path_factory.mktemp("ab") / "ab.mp4", footage.AB)


@pytest.fixture(scope="session")
def long_take(tmp_path_factory):
    """Long enough to be interrupted while it is analysed."""
    graph = "testsrc2=s=160x90:r=24:d=150,rotate=t"
    return footage.encode(tmp_path_factory.mktemp("long") / "long.mp4", graph, options={"preset": "ultrafast"})


@pytest.fixture
def interruptible():
    """Tests run in the background ignore Ctrl-C, and the commands that they start would inherit that."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="session", autouse=True)
def no_real_browser():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROWSER", f'"{sys.executable}" -c pass %s')
        yield


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    return Bin.make(tmp_path_factory.mktemp("bin"))


@pytest.fixture(scope="session")
def suite(tmp_path_factory, media):
    """A daemon that has indexed `media`, for the tests of the bridges, the page and round trips."""
    driver = Segue(tmp_path_factory.mktemp("suite") / "été 東京")
    driver.run("index", *(one.path for one in (*media.takes.values(), media.match, media.flopped_take)))
    yield driver
    driver.stop()


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    opened, errors = browser.new_page(viewport={"width": 1280, "height": 760}), []
    opened.on("pageerror", lambda error: errors.append(str(error)))
    yield opened
    opened.close()
    assert not errors
