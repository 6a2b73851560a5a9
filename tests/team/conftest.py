import pytest

from tests.driver import Segue
from tests.team.production import make_clips, results, rigged


@pytest.fixture(scope="package")
def clips(tmp_path_factory):
    return make_clips(tmp_path_factory.mktemp("rushes"), 4)


@pytest.fixture(scope="package")
def finished(tmp_path_factory, clips):
    """A stopped daemon that indexed the clips undisturbed, and its results."""
    segue = Segue(tmp_path_factory.mktemp("undisturbed") / "home")
    try:
        segue.run("index", clips[0].parent)
        return segue, results(segue, clips)
    finally:
        segue.stop()


@pytest.fixture(scope="package")
def undisturbed(finished):
    return finished[1]


@pytest.fixture
def machine(tmp_path):
    """Makes daemons with rigged workers, and stops them afterwards."""
    made = []

    def make(**variables):
        made.append(rigged(tmp_path / f"machine-{len(made)}", **variables))
        return made[-1]

    yield make
    for segue, _ in made:
        segue.stop()
