"""The audition page, in Chromium."""

import os
from concurrent.futures import ThreadPoolExecutor

import opentimelineio as otio
import pytest
from playwright.sync_api import expect

from segue.cli.demo import SAMPLES
from segue.matching.kinds import KINDS
from segue.v1 import segue_pb2 as api
from tests.driver import Segue, wait_until
from tests.hosts.fake_resolve import Resolve
from tests.hosts.page import search_from, wait_for_video
from tests.hosts.resolve import Menu
from tests.hosts.scenes import PAL

ODD_NAME = "<img src=x onerror=document.title='run'>.mov"


@pytest.fixture(scope="module")
def library(tmp_path_factory, media):
    folder = tmp_path_factory.mktemp("page")
    os.link(media.match.path, folder / ODD_NAME)
    driver = Segue(folder / "home")
    driver.run("index", folder / ODD_NAME, media.takes[PAL].path)
    yield driver
    driver.stop()


@pytest.fixture
def opened(library, page):
    address, addresses = library.json("audition")["address"], []
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    page.goto(address)
    yield page
    assert all(one.startswith((address.partition("#")[0], "data:")) for one in addresses)


def test_a_clip_is_scrubbed_and_searched_from_and_its_cut_plays(opened):
    opened.locator("#clips button", has_text="take 25").click()
    opened.keyboard.press("ArrowRight")
    expect(opened.locator("#scrubber output")).to_have_text("10:00:02:11")
    opened.keyboard.press("Enter")
    expect(opened.locator("#subject")).to_have_text("From take 25.mov 10:00:02:11")
    wait_for_video(opened, "video.loop && !video.paused && video.currentTime > 0.2")
    expect(opened.locator("#list strong")).to_have_text(ODD_NAME)
    assert opened.input_value("#kind") == "auto" and opened.text_content("#list .kind") in KINDS
    assert opened.is_checked("#exact")
    assert opened.title() == "Segue" and "ticket" not in opened.url


def test_the_transport_keys(opened):
    search_from(opened, 60)
    press = opened.keyboard.press
    press("k")
    wait_for_video(opened, "video.paused")
    opened.evaluate("() => { document.querySelector('video').currentTime = 1.02 }")
    press("ArrowRight")
    wait_for_video(opened, "Math.abs(video.currentTime - 1.06) < 0.001")
    press("j")
    wait_for_video(opened, "video.currentTime < 0.9")
    for key, condition in (("l", "video.playbackRate === 1"), ("l", "video.playbackRate === 2"), (" ", "video.paused")):
        press(key)
        wait_for_video(opened, condition)
    press("o")
    expect(opened.locator("#onion-b")).to_be_visible()
    opened.wait_for_function(
        "() => [...document.querySelectorAll('#onion img')].every(image => image.naturalHeight === 432)"
    )


def test_keepers_are_saved_as_nudged(opened):
    search_from(opened, 70)
    first = opened.text_content("#side-b output")
    for key in ("[", "[", ".", "Enter"):
        opened.keyboard.press(key)
    expect(opened.locator("#side-a output")).to_have_text("10:00:02:18 (-2)")
    with opened.expect_download() as download:
        opened.get_by_role("button", name="Save 1 as OTIO").click()
    timeline = otio.adapters.read_from_string(download.value.path().read_text(encoding="utf-8"))
    outgoing, incoming = (clip.source_range for clip in timeline.find_clips())
    assert outgoing.end_time_inclusive().to_timecode() == "10:00:02:18"
    assert incoming.start_time.value == otio.opentime.from_timecode(first, 25).value + 1


def test_verdicts_outlast_the_daemon(library, page):
    for is_first_visit in (True, False):
        page.goto(library.json("audition")["address"])
        search_from(page, 80)
        if is_first_visit:
            page.keyboard.press("x")
        expect(page.locator(".verdict")).to_have_text("Rejected")
        library.stop()
        expect(page.locator("#notice")).to_contain_text("Segue has stopped")


def test_keepers_go_back_to_resolve_which_listens_until_the_page_closes(library, opened, media, tmp_path):
    app = Resolve(media.scene())
    expect(opened.locator("#count")).to_contain_text("clips")
    with ThreadPoolExecutor(1) as thread:
        script = thread.submit(Menu(library.home, tmp_path).choose, "Find Match", app)
        try:
            expect(opened.locator("#subject")).to_have_text("From take 25.mov 10:00:01:18")
            opened.select_option("#kind", "motion")
            expect(opened.locator("#note")).to_contain_text("motion")
            opened.select_option("#kind", "framing")
            expect(opened.locator("#list strong")).to_have_text("match.mov")
            opened.click("summary")
            opened.select_option("#length", "2")
            wait_until(lambda: library.client().call("Watch", api.WatchRequest()).audition.length == 2)
            opened.wait_for_function("() => document.querySelector('video').currentTime > 0.5")
            opened.keyboard.press("Enter")
            opened.keyboard.press("s")
            expect(opened.locator("#notice")).to_have_text("Marked 1 cut.")
            opened.get_by_role("button", name="Place as clips").click()
            expect(opened.locator("#notice")).to_have_text("Placed 1 cut.")
            opened.get_by_role("button", name="Place as clips").click()
            expect(opened.locator("#notice")).to_contain_text("all placed")
            assert not script.done()
        finally:
            opened.close()
    library.stop()  # or later pages would open on this audition
    assert (list(app.timeline.markers), len(app.scene.tracks[1].clips), script.exception()) == ([1820], 1, None)


def test_a_folder_is_indexed_and_its_best_pairs_are_played(opened, tmp_path):
    for name in ("cup.mp4", "cockatoo.mp4"):
        (tmp_path / name).write_bytes((SAMPLES / name).read_bytes())
    (tmp_path / "broken.mov").write_bytes(b"not a film")
    opened.fill("#add input", f'"{tmp_path}"')
    opened.keyboard.press("Enter")
    expect(opened.locator("#work")).to_be_visible()
    expect(opened.locator("#failures")).to_contain_text("broken.mov: unreadable")
    opened.fill("#words", "CUP")
    expect(opened.locator("#clips strong")).to_have_text(["cup.mp4"])
    opened.get_by_role("button", name="Best pairs").click()
    expect(opened.locator("#list li").first).to_contain_text("→")
    wait_for_video(opened, "video.currentTime > 0")


@pytest.mark.parametrize("width", [360, 1600])
def test_nothing_spills_sideways(opened, width):
    opened.set_viewport_size({"width": width, "height": 800})
    search_from(opened, 60)
    assert opened.evaluate("() => document.documentElement.scrollWidth") == width
    expect(opened.locator("#keep")).to_be_in_viewport()


def test_a_used_address_says_how_to_get_another(library, page):
    library.client()
    page.goto(f"http://{library.home.endpoint().http_address}/#ticket=used")
    expect(page.locator("#notice")).to_contain_text("Press Find Match, or run `segue audition`")
