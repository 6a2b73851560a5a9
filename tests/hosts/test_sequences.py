"""Image sequences under the playhead, and as keepers that the project lacks."""

import pytest

from tests.footage import images, shown
from tests.hosts.fake_resolve import Resolve
from tests.hosts.scenes import PAL, SIZE, Media
from tests.hosts.test_playhead import find  # noqa: F401
from tests.hosts.test_premiere import found  # noqa: F401
from tests.hosts.test_resolve import both_scripts


@pytest.fixture(scope="module")
def rendered(suite, media, tmp_path_factory):
    """The first images of the take and of its match, at a rate that their headers do not give."""
    folder = tmp_path_factory.mktemp("renders")
    sources = {"take": media.takes[PAL], "match": media.match}
    yield [
        images(folder / name, name + ".{}.png", shown(one.path, SIZE)[0][:60], start=1001)[0]
        for name, one in sources.items()
    ]
    suite.run("forget", folder)


def test_the_frame_under_the_playhead_is_found(find, media, rendered, request):  # noqa: F811
    is_premiere = request.node.callspec.params["find"] == "Premiere"
    path = rendered[0] if is_premiere else rendered[0].with_name("take.[1001-1060].png")
    scene = media.scene()
    scene.tracks[0].clips[0].media = scene.pool[0] = Media(path, frames=60, type="Images", shows=media.takes[PAL])
    seen = find(scene)
    assert (seen.label, seen.matches) == (f"{path.name} 00:00:01:19", ("match.mov",))  # frame 43, at 24 fps


@both_scripts
def test_resolve_imports_a_keeper_whole(bench, media, rendered, script):
    bench.page.choose(within=[str(rendered[1].parent)])
    try:
        pair = bench.find(app := Resolve(media.scene()), script).pairs[0]
        bench.page.send()
    finally:
        bench.page.choose()
    *_, imported = app.pool.items.values()
    assert (imported.media.name, list(imported.markers)) == ("match.[1001-1060].png", [pair.b.frame])


def test_premiere_imports_a_keeper_as_numbered_stills(found, media, rendered, fresh):  # noqa: F811
    fresh.run("index", rendered[1].parent)
    scene = media.scene()
    del scene.pool[1]
    panel = found(scene, home=fresh.home, importable=[Media(rendered[1], frames=60, type="Images")])
    panel.page.select_option("#scope", label="Whole library")
    panel.sentence()
    assert panel.press("Marker") == "Marked 1 cut." and panel.state("items")[-1]["path"] == str(rendered[1])
