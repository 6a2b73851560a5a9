"""Find Source in each bridge, and the page's Sources view."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import opentimelineio as otio
import pytest
from playwright.sync_api import expect

from segue.errors import SegueError
from segue.v1 import segue_pb2 as api
from tests.conform.edit import FRAMES, pictures, save, scaled
from tests.conform.test_command import conform, index, scans
from tests.driver import wait_until
from tests.hosts.fake_resolve import Resolve
from tests.hosts.premiere import Panel, ticks
from tests.hosts.resolve import Bench, Menu
from tests.hosts.scenes import PAL, Clip, Media, Scene, Track

expect.set_options(timeout=30_000)

RATE = Fraction(24)
FOUND = "cut.mov 10:00:02:02 is from cup.mov 02:00:01:04 (exact; flopped)."


def scene(edit, playhead=140):
    """The cut from its frame 10, a hundred frames in. The playhead is on its frame 50, which is the cup's 28."""
    flattened = Media(edit.cut, RATE, 96, 864_000)
    pool = [flattened, Media(edit.rushes / "cup.mov", RATE, FRAMES, 172_800)]
    return Scene(RATE, [Track([Clip(flattened, 100, 80, 10)]), Track()], pool, playhead, [Track()])


@pytest.fixture
def bench(cutting_room, tmp_path):
    made = Bench(cutting_room, Menu(cutting_room.home, tmp_path / "Scripts"))
    yield made
    made.close()


def find(bench, app, script="Find Source"):
    before, run = bench.page.state.finding.id, bench.start(app, script)
    wait_until(lambda: bench.page.state.finding.id != before or run.done())
    assert bench.page.state.finding.id != before, (run.result(), bench.page.state.notice)
    return bench.page.state.finding


def send(segue, finding, place):
    request = api.SendRequest(audition=finding.id, source=finding.sources[0], place=place)
    return segue.client().call("Send", request).outcome


@pytest.mark.parametrize("script", ["Find Source", "Find Source (free edition)"])
def test_resolve_marks_the_source_and_places_it_in_step_over_the_editors_work(cutting_room, bench, edit, script):
    whole, app = conform(cutting_room, edit.cut), Resolve(scene(edit))
    app.scene.tracks[1].clips.append(theirs := Clip(None, 150, 5))
    finding = find(bench, app, script)
    assert finding.summary == FOUND
    outcome = send(cutting_room, finding, place=True)
    assert app.timeline.markers[140]["note"].splitlines() == [
        *("Source of cut.mov 10:00:02:02", "cup.mov 02:00:01:04 (exact; flopped)", "[Segue keep]")
    ]
    assert list(app.item_of(app.scene.pool[1]).markers) == [28] and app.scene.tracks[1].clips == [theirs]
    if script == "Find Source":
        (placed,) = app.scene.tracks[2].clips
        assert (placed.media, placed.start, placed.length, placed.source_in) == (app.scene.pool[1], 132, 30, 20)
        assert outcome == "Placed cup.mov on V3. Apply by hand: flopped."
    assert (
        cutting_room.client().call("OpenReference", api.OpenReferenceRequest(id=whole.reference.id)).events
        == whole.events
    )


def test_on_a_timeline_at_another_rate_the_placed_source_covers_its_shot(cutting_room, bench, edit):
    app = Resolve(dataclasses.replace(scene(edit), rate=PAL))
    finding = find(bench, app)
    assert "(approximate) is from cup.mov" in finding.summary and send(cutting_room, finding, place=True)
    shot, (placed,) = app.scene.tracks[0].clips[0], app.scene.tracks[1].clips
    for frame in (placed.start, 140, placed.end - 1):
        assert abs(app.scene.source_frame(placed, frame) - (app.scene.source_frame(shot, frame) - 22)) <= 1
    assert placed.length in (31, 32)


def test_on_a_cut_the_incoming_frame_is_traced_and_a_title_has_no_source(bench, edit):
    assert "is from box.mov 03:00:00:10 (exact; 200% speed)" in find(bench, Resolve(scene(edit, 162))).summary
    finding = find(bench, Resolve(scene(edit, 125)))
    assert "has no source in the library" in finding.summary and not finding.sources


def test_of_a_long_file_only_the_clips_frames_are_scanned_and_it_becomes_no_reference(cutting_room, bench, tmp_path):
    small = np.array(scaled(pictures("cockatoo"), (256, 144)))
    reel = Media(save(tmp_path / "reel.mov", [*small[::-1]] * 6 + [*small], preset="ultrafast"), RATE, 7 * FRAMES)
    before, client = scans(cutting_room), cutting_room.client()
    finding = find(bench, Resolve(Scene(RATE, [Track([Clip(reel, 0, 40, 6 * FRAMES + 20)])], [reel], playhead=4)))
    (event,), (_,) = finding.excerpt.events, scans(cutting_room).keys() - before.keys()
    assert (event.start_frame, event.end_frame, finding.sources[0].position.frame) == (596, 636, 24)
    assert "reel.mov" not in str(client.call("ListReferences", api.ListReferencesRequest()))
    client.call("Forget", api.ForgetRequest(paths=[str(reel.path)]))
    assert scans(cutting_room) == before
    with pytest.raises(SegueError, match="press Find Source again"):
        client.call("KeepSource", api.KeepSourceRequest(finding=finding.id))


def test_premiere_shows_marks_and_places_the_source(cutting_room, page, edit, tmp_path):
    panel = Panel(page, cutting_room.home, state := scene(edit), tmp_path / "panel", is_plain=False)
    assert panel.press("Find Source") == FOUND
    assert panel.press("Open") == "The Source Monitor is at 02:00:01:04."
    assert panel.state("monitor.position") == ticks(28, RATE)
    panel.press("Marker")
    (marker,), (on_source,) = panel.state("markers"), panel.item(state.pool[1])["markers"]
    assert (marker["start"], on_source["start"]) == (ticks(140, RATE), ticks(28, RATE))
    theirs = panel.state("video[0]")
    assert panel.press("Place").startswith("Placed cup.mov on V2")
    (placed,) = panel.state("video[1].clips")
    assert [placed[key] for key in ("start", "end", "in")] == [ticks(frame, RATE) for frame in (132, 162, 20)]
    assert "add a video track" in panel.press("Place") and panel.state("video[0]") == theirs
    panel.set(playhead=ticks(20, RATE))
    assert "no footage under the playhead" in panel.press("Find Source")


def test_a_source_is_drawn_flopped_cropped_and_retimed_to_line_up(cutting_room, tmp_path):
    changed = scaled(pictures("cockatoo")[70:22:-2, 18:162, 48:304][:, :, ::-1], (320, 180))
    result = conform(cutting_room, save(tmp_path / "changed.mov", (np.array(changed) * 0.7).astype(np.uint8)))
    assert result.events[0].source.changes.startswith("reverse, 200% speed, flopped, punched in to 12")
    comparison = cutting_room.client().call("Compare", api.CompareRequest(reference=result.reference.id))
    assert comparison.source_timecodes[:2] == ["01:00:02:22", "01:00:02:20"]
    (path := tmp_path / "comparison.mp4").write_bytes(comparison.content)
    with av.open(str(path)) as container:
        frames = np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)], float)
    event, source, difference = np.split(frames, 3, axis=2)
    assert len(frames) == 24 and np.corrcoef(event.ravel(), source.ravel())[0, 1] > 0.97
    assert difference.mean() < np.abs(event - source).mean()


def test_the_page_plays_each_event_steps_through_alternatives_and_sends_a_source(cutting_room, page, edit, tmp_path):
    copy = save(tmp_path / "selects" / "<b>box.mov", scaled(pictures("box")[4:70], (256, 144)))
    index(cutting_room, copy)
    address = cutting_room.run("conform", edit.cut, "--open").stderr.split()[1]
    page.goto(address)
    expect(page.locator("#events li .kind")).to_have_text(["exact", "missing", "exact", "exact"], timeout=60_000)
    expect(page.locator("#events li .number")).to_have_text(["1", "2", "3", "4"])
    expect(page.locator("#events li").last).to_contain_text("also in <b>box.mov 00:00:00:06")
    page.locator("#events li").last.click()
    source = page.locator("#source-side")
    expect(source).to_contain_text("box.mov03:00:0")
    page.keyboard.press("End")
    expect(source).to_contain_text("box.mov03:00:02:08")
    page.keyboard.press("a")
    expect(source).to_contain_text("<b>box.mov00:00:02:04")
    page.keyboard.press("d")
    expect(page.locator("#glass")).to_have_class("difference")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the timeline").click()
    assert otio.adapters.read_from_string(download.value.path().read_text()).duration().value == 96

    app = Resolve(scene(edit))
    with ThreadPoolExecutor() as scripts:
        scripts.submit(Menu(cutting_room.home, tmp_path / "Scripts").choose, "Find Source", app)
        try:
            expect(page.locator("#tally")).to_have_text(FOUND, timeout=60_000)
            page.get_by_role("button", name="Place as a clip").click()
            expect(page.locator("#notice")).to_contain_text("Placed cup.mov on V2")
        finally:
            cutting_room.client().call("Forget", api.ForgetRequest(paths=[str(copy)]))
    assert len(app.scene.tracks[1].clips) == 1
    expect(page.locator("#place-source")).to_be_hidden()
