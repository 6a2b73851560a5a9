"""`segue forget`, and a library for each title."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from segue.errors import SegueError, WrongCallError
from segue.v1 import segue_pb2 as api
from tests.bins.shelves import analyses, bin_at, browsed, clip, eventually
from tests.driver import Segue, tally
from tests.hosts.fake_resolve import Resolve
from tests.hosts.premiere import Panel
from tests.hosts.resolve import Bench, Menu
from tests.hosts.scenes import PAL


def traces(segue, *words):
    """The files of Segue's that hold any of them, in their names or their bytes."""
    files = [path for top in (segue.folder, segue.title) for path in top.rglob("*") if path.is_file()]
    return [path for path in files if any(one in path.name or one.encode() in path.read_bytes() for one in words)]


def test_nothing_of_a_forgotten_film_is_left_and_the_rest_is_untouched(own, card, tmp_path):
    film = clip(tmp_path / "Unreleased" / "secret take.mp4", "cup", (6, 0), 48).parent
    (film / "secret wreck.mov").write_bytes(bytes(99))
    own.run("index", "--watch", film, status=1)
    own.run("index", card)
    own.run("index", (film / "secret take.mp4").rename(film / "secret renamed.mp4"))
    client, secret = own.client(), browsed(own, film)["secret renamed.mp4"].poster.media_id
    pairs = client.stream("Pairs", api.PairsRequest(options={"kind": "motion", "all": True, "top": 50})).pairs
    doomed, spared = (
        [one for one in pairs if (secret in (one.a.media_id, one.b.media_id)) is has] for has in (True, False)
    )
    for pair in (doomed[0], spared[0]):
        client.call("Judge", api.Cut(pair=pair, verdict="keep"))
    preview = api.DrawRequest(picture="preview", a=doomed[0].a, b=doomed[0].b)
    client.call("Draw", preview)
    with closing(sqlite3.connect(own.home.library / "catalogue.sqlite")) as database:
        database.execute("VACUUM INTO ?", [str(own.home.library / "catalogue.backup-format-2.sqlite")])
    own.home.log.with_suffix(".previous.log").write_text(f"{film} failed")
    words, before = (secret, "secret", "Unreleased"), analyses(own)
    assert len(traces(own, *words)) >= 7
    assert (
        own.run("forget", film, "--dry-run").stdout == "Would forget 1 media and 1 bin.\n" and analyses(own) == before
    )
    away = film.rename(tmp_path / "unplugged")
    assert own.json("forget", film) == {"forgotten": 1, "kept": [], "bins": 1, "warnings": []}
    assert traces(own, *words) == [] and len(list(away.iterdir())) == 2
    with pytest.raises(WrongCallError, match="no longer known"):
        client.call("Draw", preview)
    left = client.stream("Pairs", api.PairsRequest(options={"kind": "motion", "all": True, "top": 50})).pairs
    assert left and secret not in str(left) and len(analyses(own)) == 3
    assert client.call("Recall", api.RecallRequest(pairs=spared[:1])).cuts[0].verdict == "keep"
    assert "holds nothing" in own.refusal("forget", film)


def test_a_copy_that_is_online_keeps_its_media_and_a_watched_file_stays_forgotten(own, card, tmp_path):
    own.run("index", "--watch", card)
    own.run("index", shuttle := shutil.copytree(card, tmp_path / "card 2"))
    assert own.json("forget", shuttle)["kept"] == sorted(map(str, card.iterdir())) and len(analyses(own)) == 3
    assert traces(own, "card 2") == []
    assert own.json("forget", card / "plant.mp4")["forgotten"] == 1
    assert own.json("index", "--watch", card) == tally(0, 2)
    assert traces(own, "plant") == [] and bin_at(own, card).waiting == 0
    assert own.json("find", card / "towers.mp4", "--in", card)["coverage"] == {"searched": 2, "waiting": 0}
    assert own.json("index", card)["indexed"] == 1
    own.run("index", copy := shutil.copy2(card / "towers.mp4", card / "select.mp4"))
    assert own.json("forget", copy)["kept"] == [str(card / "towers.mp4")]
    assert own.json("index", "--watch", card)["reused"] == 3 and "towers.mp4" in browsed(own, card)


def test_what_a_bin_holds_through_links_is_forgotten_with_it(own, pans, tmp_path):
    (selects := tmp_path / "selects").mkdir()
    (selects / "best.mp4").symlink_to(pans[0])
    own.run("index", selects)
    assert own.json("forget", selects)["forgotten"] == 1 and not analyses(own)


def test_a_file_that_a_watched_bin_links_to_stays_forgotten(own, pans, tmp_path):
    (selects := tmp_path / "selects").mkdir()
    (selects / "best.mp4").symlink_to(pans[0])
    own.run("index", "--watch", selects)
    assert own.json("forget", selects / "best.mp4")["forgotten"] == 1
    assert own.json("index", "--watch", selects) == tally(0, 0) and not analyses(own)


def test_arrays_that_have_lost_their_catalogue_are_forgotten_too(own, pans):
    own.run("index", pans[0])
    own.run("library", "--default")
    (own.home.library / "catalogue.sqlite").unlink()
    own.run("library", own.title)
    (media_id,) = (path.stem.encode() for path in own.home.library.glob("arrays/*"))
    own.run("forget", pans[0])
    assert not analyses(own) and {media_id in path.read_bytes() for path in own.home.library.glob("cues/*")} == {False}


def test_a_damaged_catalogue_keeps_what_is_watched_and_forgotten_and_costs_no_other_clip(own, card, tmp_path):
    own.run("index", "--watch", card)
    own.run("forget", card / "plant.mp4")
    own.run("index", other := clip(tmp_path / "other" / "cup.mp4", "cup"))
    own.run("library", "--default")
    (own.home.library / "catalogue.sqlite").write_bytes(b"\xa5" * 8192)
    own.run("library", own.title)
    eventually(lambda: len(browsed(own, card)) == 2 and not bin_at(own, card).waiting)
    assert bin_at(own, card).mode == "watched" and sorted(browsed(own, card)) == ["rooftop.mp4", "towers.mp4"]
    assert "1 analysed clip " in own.refusal("forget", card, status=1) and len(analyses(own)) == 3
    assert own.json("index", other)["reused"] == 1
    assert own.json("forget", card)["forgotten"] == 2 and len(analyses(own)) == 1


def test_auditions_and_kept_stills_are_forgotten_with_their_clip(own, media, pans, tmp_path):
    own.run("index", media.match.path, pans[0])
    bench = Bench(own, Menu(own.home, tmp_path / "Scripts"))
    try:
        bench.find(Resolve(media.scene(zoom=1.2)))
        audition = bench.page.choose("framing")
        own.client().call("Judge", api.Cut(pair=audition.pairs[0], verdict="keep"))
        own.run("forget", pans[0])
        assert len(list(own.home.stills.glob("kept/*.png"))) == 1
        own.run("forget", media.takes[PAL].path)
        assert traces(own, "still-", "take 25") == []
        eventually(lambda: not bench.page.state.HasField("audition"))
        with pytest.raises(WrongCallError, match="no longer has that search"):
            own.client().stream("FindAtPlayhead", api.FindAtPlayheadRequest(audition=audition.id))
    finally:
        bench.close()


def test_titles_do_not_mix_and_leave_nothing_in_the_home(own, pans, tmp_path):
    own.run("index", pans[0])
    first = own.title
    assert own.run("library", "--new", second := tmp_path / "second").stdout.count(f"* {second}\n") == 1
    own.run("index", pans[1])
    assert list(browsed(own, pans[0].parent)) == [pans[1].name]
    own.run("library", first)
    assert list(browsed(own, pans[0].parent)) == [pans[0].name]
    assert all(path.is_relative_to(first) for path in traces(own, pans[0].name))
    assert "without --new" in own.refusal("library", "--new", second)
    assert "new or empty" in own.refusal("library", "--new", pans[0].parent)
    assert "no library at" in own.refusal("library", tmp_path / "mistyped")
    assert "in use" in own.refusal("library", "--remove", first)
    assert str(second) not in own.json("library", "--remove", second)["known"] and (second / "library").is_dir()
    other = Segue(tmp_path / "another user")
    try:
        assert "Another Segue" in other.refusal("library", first, status=1) and other.json("library")["current"] == ""
    finally:
        other.stop()


def test_an_unplugged_library_is_waited_for_and_never_made_afresh(fresh, own, pans, tmp_path):
    own.run("index", pans[0])
    own.run("library", "--default")
    (volume := tmp_path / "volume").mkdir()
    fresh.run("library", own.title.rename(volume / "Segue"))
    drawer = volume.rename(tmp_path / "drawer")
    for has_mount_point in (False, True):
        assert "Connect its drive" in fresh.refusal("index", pans[0], status=1)
        assert "Connect its drive" in fresh.client().call("Watch", api.WatchRequest()).notice
        assert volume.exists() is has_mount_point
        volume.mkdir(exist_ok=True)
        fresh.stop()
    with pytest.raises(SegueError, match="Connect its drive"):
        browsed(fresh, tmp_path)
    volume.rmdir()
    drawer.rename(volume)
    assert fresh.json("index", pans[0])["reused"] == 1


def test_the_page_and_the_panel_show_the_library_and_open_another(own, media, page, tmp_path):
    own.run("index", media.match.path)
    page.goto(own.json("audition")["address"])
    expect(page.locator("#clips button")).to_have_count(1, timeout=60_000)
    expect(page.locator("#title")).to_have_value(str(own.title))
    page.select_option("#title", "")
    expect(page.locator("#count")).to_contain_text("Nothing is indexed yet", timeout=60_000)
    assert own.json("library")["current"] == ""
    panel = Panel(page, own.home, media.scene(), tmp_path / "panel")
    page.select_option("#library", str(own.title))
    expect(page.locator("#library")).to_have_value(str(own.title), timeout=60_000)
    assert panel.press("Find Match") is not None and panel.press("Marker") == "Marked 1 cut."
    assert panel.press("Index Bins") == f"Segue is indexing 2 clips into {own.title}, and you can keep working."
