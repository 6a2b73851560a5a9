"""The audition page's choices, and its lists as they are refined."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.footage import encode, from_arrays, sample_frames
from tests.framed import shown as framed
from tests.hosts.fake_resolve import Resolve
from tests.hosts.page import search_from, wait_for_video
from tests.hosts.pointing import BOX, drag, requests_to
from tests.hosts.resolve import Menu
from tests.hosts.scenes import Clip


@pytest.fixture
def opened(dailies, page):
    page.goto(dailies.json("audition")["address"])
    return page


def refine(page):
    page.click("summary")
    page.check("#exact")
    expect(page.locator("#refining")).to_be_hidden()


def preview_after(page, key):
    """The reframings that its address asks for."""
    with page.expect_response(lambda response: "/media/preview/" in response.url and response.ok) as drawn:
        page.keyboard.press(key)
    query = parse_qs(urlsplit(drawn.value.url).query)
    return {side: json.loads(query[side][0]) for side in "ab" if side in query}


def onion(page):
    expect(page.locator("#drawing")).to_be_hidden()
    shown = page.locator("#onion").screenshot()
    return cv2.imdecode(np.frombuffer(shown, np.uint8), cv2.IMREAD_GRAYSCALE).astype(float)


def test_a_suggested_reframing_is_shown_and_can_be_compared(fresh, page, tmp_path):
    her, him = (sample_frames(f"{name}.mp4")[0] for name in ("astronaut", "face"))
    pictures = {"take 25": her, "smaller": framed(him, 0.03, 0.97)}
    fresh.run("index", *(encode(tmp_path / f"{name}.mp4", from_arrays([one] * 48)) for name, one in pictures.items()))
    (opened := page).goto(fresh.json("audition")["address"])
    search_from(opened, 40)
    expect(opened.locator("#reframe")).to_be_hidden()
    refine(opened)
    expect(opened.locator("#list img").first).not_to_have_css("transform", "none")
    opened.keyboard.press("o")
    expect(opened.locator("#drawing")).to_be_hidden()
    assert preview_after(opened, "r") == {}
    as_shot = onion(opened)
    assert preview_after(opened, "r")["b"]["zoom"] > 1
    assert np.abs(onion(opened) - as_shot).mean() > 1


@pytest.mark.parametrize(("frame", "key"), [(41, "x"), (42, ".")])
def test_refining_leaves_a_judged_row_and_its_playback_alone(opened, frame, key):
    search_from(opened, frame)
    with opened.expect_websocket(lambda socket: socket.url.endswith("/Judge")):
        opened.keyboard.press(key)
    expect(opened.locator("#cuts")).to_contain_text("Rejected" if key == "x" else "(+1)")
    opened.wait_for_timeout(200)  # a nudge is drawn once the key has rested
    wait_for_video(opened, "video.currentTime > 0")
    before = opened.text_content("#list"), opened.get_attribute("video", "src")
    refine(opened)
    assert (opened.text_content("#list"), opened.get_attribute("video", "src")) == before


def test_a_take_is_opened_and_kept_and_stays_chosen_through_refining(opened):
    search_from(opened, 46)
    expect(opened.locator("#list li")).to_have_count(1)
    for key in ("t", "ArrowDown", "Enter"):
        opened.keyboard.press(key)
    refine(opened)
    expect(opened.locator(".take[aria-current=true] .verdict")).to_have_text("Kept")
    expect(opened.locator("#side-b strong")).to_have_text(opened.text_content(".take strong"))
    expect(opened.locator("#save")).to_have_text("Save 1 as OTIO")


def test_a_refined_answer_is_ranked_anew_but_never_above_where_the_editor_has_got_to(opened):
    script = """async (hasStarted) => {
        const { refined } = await import("./rows.js");
        const row = (media_id, frame) => ({ cut: { pair: { b: { media_id, frame } } }, takes: [] });
        const rows = [..."abcd"].map((name) => row(name, 0));
        const answer = [..."edba"].map((name) => row(name, 5));
        const listed = refined({ rows, chosen: rows[1], hasStarted }, answer);
        return listed.map(({ cut }) => cut.pair.b.media_id + cut.pair.b.frame);
    }"""
    assert opened.evaluate(script, False) == ["e5", "d5", "b5", "a5"]
    assert opened.evaluate(script, True) == ["a5", "b5", "e5", "d5"]


def test_a_person_is_clicked_and_a_box_is_drawn_and_cleared(dailies, page):
    sent = requests_to(page, "Find")
    page.goto(dailies.json("audition")["address"])
    search_from(page, 44)
    drag(page, "#picture", (0.5, 0.6))
    expect(page.locator("#whole")).to_be_visible()
    assert list(sent[-1]["options"]["region"].values()) == pytest.approx([0.5, 0.6] * 2, abs=0.02)
    page.click("#whole")
    expect(page.locator("#whole")).to_be_hidden()  # once the answer has come
    assert page.locator("#region").is_hidden() and "region" not in sent[-1]["options"]
    drag(page, "#picture", (0.8, 0.9), (0.2, 0.1))
    expect(page.locator("#whole")).to_be_visible()
    page.click("summary")
    page.check("#flop")
    expect(page.locator("#limits")).to_contain_text("flops")
    assert sent[-1]["options"]["flop"] and sent[-1]["options"]["region"] == pytest.approx(BOX, abs=0.02)
    expect(page.locator("#region")).to_be_visible()


def test_a_still_is_searched_from_by_its_path_and_within_a_folder(opened, media, tmp_path):
    (still := tmp_path / "board.png").write_bytes(media.scene().still(1820))
    opened.fill("#add input", str(still))
    opened.click("#from-file")
    expect(opened.locator("#subject")).to_contain_text("From board.png")
    opened.click("summary")
    opened.fill("#within", str(tmp_path / "nowhere"))
    opened.keyboard.press("Enter")
    expect(opened.locator("#notice")).to_contain_text("nowhere")
    opened.fill("#within", str(media.match.path))
    opened.keyboard.press("Enter")
    expect(opened.locator("#limits")).to_contain_text("within match.mov")
    expect(opened.locator("#list strong")).to_have_text("match.mov")
    expect(opened.locator("#list .takes")).to_be_hidden()


def test_a_library_frame_is_cut_into(opened):
    search_from(opened, 45)
    opened.select_option("#direction", "into")
    expect(opened.locator("#subject")).to_have_text("Into take 25.mov 10:00:01:20")
    expect(opened.locator("#side-a strong")).to_have_text(opened.text_content("#list strong"))
    opened.keyboard.press(".")
    expect(opened.locator("#side-b output")).to_have_text("10:00:01:21 (+1)")
    wait_for_video(opened, "video.currentTime > 0")


def test_choices_hold_for_resolve_and_a_refined_match_goes_before_the_playhead(
    dailies, opened, media, other_take, tmp_path
):
    scene, menu = media.scene(), Menu(dailies.home, tmp_path)
    scene.pool.append(other_take)
    scene.tracks[0].clips.insert(0, Clip(other_take, 0, 120))
    app = Resolve(scene)
    expect(opened.locator("#count")).to_contain_text("clips")
    with ThreadPoolExecutor(2) as threads:
        threads.submit(menu.choose, "Find Match", app)
        try:
            expect(opened.locator("#subject")).to_contain_text("From")
            opened.select_option("#kind", "framing")
            expect(opened.locator("#list .takes")).to_be_visible()
            opened.select_option("#direction", "into")
            opened.click("summary")
            expect(opened.locator("#subject")).to_contain_text("Into")
            opened.check("#unused")
            expect(opened.locator("#note")).to_contain_text("Press Find Match again")
            scene.playhead = 1821
            threads.submit(menu.choose, "Find Match", app)
            expect(opened.locator("#subject")).to_have_text("Into take 25.mov 10:00:01:19")
            expect(opened.locator("#list .why")).to_contain_text("punch in")
            expect(opened.locator("#list .takes")).to_be_hidden()
            opened.keyboard.press("Enter")
            opened.click("#place")
            expect(opened.locator("#notice")).to_have_text("Placed 1 cut.")
            seconds, frames = map(int, opened.text_content("#side-a output").split(":")[2:])
        finally:
            opened.close()
    dailies.stop()  # or later pages would open on this audition
    (placed,) = scene.tracks[1].clips
    assert (placed.media, placed.end, scene.source_frame(placed, 1820)) == (media.match, 1821, 25 * seconds + frames)
    assert "punch in" in app.timeline.markers[1821]["note"]
