"""What the Premiere panel does to a project."""

import json
import os
import re

import pytest

from segue.home import Home
from segue.shipped import PLUGINS
from segue.v1 import segue_pb2 as api
from tests.driver import wait_until
from tests.hosts.pointing import BOX, drag, requests_to
from tests.hosts.premiere import TICKS, ticks
from tests.hosts.scenes import NTSC, NTSC_FILM, PAL, Clip, Media, Track


@pytest.fixture
def found(open_panel):
    def find(scene, **options):
        panel = open_panel(scene, **options)
        panel.press("Find Match")
        return panel

    return find


@pytest.mark.parametrize("rate", [NTSC_FILM, PAL, NTSC])
def test_a_marker_lands_once_at_the_playhead_and_on_the_match_in_one_undo_step(found, media, rate):
    panel = found(media.scene(rate))
    assert [panel.press("Marker") for _ in range(2)] == ["Marked 1 cut."] * 2
    (on_sequence,), (on_clip,) = panel.state("markers"), panel.item(media.match)["markers"]
    assert (on_sequence["start"], on_clip["start"]) == (ticks(1820, rate), ticks(panel.match_frame, PAL))
    assert re.fullmatch(
        r"From take .*\nmatch.mov 02:00:0\d:\d\d \(framing 0.\d\d\): one person.*\n\[Segue keep\]",
        on_sequence["comments"],
    )
    assert panel.state("undo") == ["Add Segue markers"]


def test_clearing_leaves_the_editors_markers(found, media):
    panel = found(media.scene())
    mine = {"name": "Segue: cut to", "comments": "ask Segue", "start": ticks(1820, PAL), "guid": "mine", "colour": 0}
    panel.set(markers=[mine])
    panel.press("Marker")
    assert "Removed 2" in panel.press("Clear Segue Markers")
    assert (panel.state("markers"), panel.item(media.match)["markers"]) == ([mine], [])


def test_mark_timeline_replaces_its_own_markers_and_no_keepers(found, media):
    panel = found(media.scene(NTSC))
    panel.press("Marker")
    assert [panel.press("Mark Timeline") for _ in range(2)] == ["Marked 1 of 1 clip."] * 2
    assert sorted(one["start"] for one in panel.state("markers")) == [ticks(1820, NTSC), ticks(1829, NTSC)]


def test_the_source_monitor_goes_to_the_frame_as_the_clip_is_interpreted(found, media):
    panel = found(media.scene())
    panel.page.evaluate(f"fake.items.find(item => item.id === '{id(media.match)}').rate = 50")
    assert panel.press("Open").startswith("The Source Monitor is at 02:00")
    monitor = panel.state("monitor")
    assert (monitor["item"], monitor["position"]) == (str(id(media.match)), ticks(panel.match_frame, 50))


@pytest.mark.parametrize("last_marks_win", [False, True])
@pytest.mark.parametrize("rate", [NTSC_FILM, PAL, NTSC])
def test_placing_overwrites_neither_picture_nor_sound(found, media, rate, last_marks_win):
    scene = media.scene(rate)
    scene.tracks[1].clips.append(Clip(media.match, 1850, 10))
    scene.tracks.append(Track())
    scene.audio[0].clips.append(Clip(media.match, 1800, 99))
    panel = found(scene)
    panel.set(lastMarksWin=last_marks_win)
    before = panel.state("video")[:2], panel.state("audio")[0]
    assert panel.press("Place") == "Placed on V3."
    assert (panel.state("video")[:2], panel.state("audio")[0]) == before
    (placed,) = panel.state("video")[2]["clips"]
    assert (placed["start"], int(placed["in"]) * 25 // TICKS) == (ticks(1821, rate), panel.match_frame)
    panel.state("pressUndo()")
    assert (panel.state("video")[2]["clips"], panel.state("audio")[1]["clips"]) == ([], [])
    panel.state("pressUndo()")
    assert "marks" not in panel.item(media.match)


def test_the_sound_of_a_silent_proxys_original_overwrites_nothing(found, media, tmp_path):
    scene = media.scene()
    scene.pool[1] = Media(tmp_path / "A001.braw", proxy=media.match.path, channels=8)
    scene.audio = [Track(), Track([Clip(media.match, 1800, 99)]), Track()]
    panel = found(scene)
    before = panel.state("audio")[:2]
    assert (panel.press("Place"), panel.state("audio")[:2]) == ("Placed on V2.", before)


def test_stacked_clips_that_end_together_share_a_marker(open_panel, media):
    scene = media.scene()
    scene.tracks[1].clips.append(Clip(media.takes[PAL], 1820, 10, 70))
    panel = open_panel(scene)
    assert panel.press("Mark Timeline") == "Marked 2 of 2 clips."
    (marker,) = panel.state("markers")
    assert re.findall(r"From .* (.*)|\[Segue", marker["comments"]) == ["10:00:03:04", "10:00:02:02", ""]


@pytest.mark.parametrize("offset", [0, 30])
def test_a_clip_that_may_be_a_subclip_is_checked_against_a_still(open_panel, media, offset):
    scene = media.scene(source_in=13 + offset)
    scene.tracks[0].clips[0].media = scene.pool[0] = Media(media.takes[PAL].path, title="12A-1")
    panel = open_panel(scene)
    panel.page.evaluate(f"Object.assign(fake.video[0].clips[0], {{in: '{ticks(13, PAL)}', out: '{ticks(53, PAL)}'}})")
    panel.press("Find Match")
    assert panel.query == f"Cutting from12A-1 {'10:00:02:23' if offset else '10:00:01:18'}"


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("fake.video.pop()", "add a video track"),
        ("fake.audio.forEach(track => track.clips.push(fake.video[0].clips[0]))", "add an audio track"),
        ("fake.ignoresMarks = true", "nothing was placed"),
        ("fake.guid = 'another'", "another sequence"),
    ],
)
def test_a_clip_that_cannot_be_placed_changes_nothing(found, media, trouble, words):
    panel = found(media.scene())
    panel.page.evaluate(trouble)
    before = panel.state("video"), panel.state("audio")
    assert words in panel.press("Place")
    assert (panel.state("video"), panel.state("audio")) == before


def test_a_locked_track_is_reported_and_one_undo_takes_the_sound_back(found, media):
    panel = found(media.scene())
    panel.page.evaluate("fake.video[1].locked = true")
    before = panel.state("audio")
    assert "undo, unlock V2" in panel.press("Place")
    panel.state("pressUndo()")
    assert panel.state("audio") == before


def test_a_transaction_that_does_nothing_is_reported(found, media):
    panel = found(media.scene())
    panel.set(dropsEdits=True)
    assert "did not take a marker" in panel.press("Marker")


def test_the_bins_and_the_library_can_be_chosen_and_a_clip_is_imported_once(found, media, fresh):
    fresh.run("index", media.match.path)
    scene = media.scene()
    scene.pool[1] = Media(media.takes[NTSC].path, bin=("Selects", "Old"))
    panel = found(scene, home=fresh.home, importable=[media.match])
    assert not panel.page.locator(".match").count()
    panel.page.select_option("#scope", label="Whole library")
    assert panel.page.locator("#scope option").all_text_contents() == [
        "All bins",
        "Selects",
        "Selects / Old",
        "Whole library",
    ]
    panel.sentence()
    assert (panel.press("Place"), panel.press("Marker")) == ("Placed on V2.", "Marked 1 cut.")
    assert len(panel.state("items")) == 3
    for scope, count in (("Selects", 0), ("All bins", 1)):
        panel.page.select_option("#scope", label=scope)
        panel.sentence()
        assert panel.page.locator(".match").count() == count


def test_a_least_length_leaves_out_matches_that_end_too_soon(found, media):
    panel = found(media.scene())
    panel.page.select_option("#length", "4")
    panel.sentence()
    assert panel.match_frame <= 120 - 4 * 25
    panel.page.evaluate("document.querySelector('#length').add(new Option('5', '5'))")
    panel.page.select_option("#length", "5")
    assert "Allow shorter shots" in panel.sentence()


@pytest.mark.parametrize("rate", [NTSC_FILM, PAL, NTSC])
def test_cutting_into_a_frame_places_the_match_so_that_it_ends_at_the_playhead(found, media, rate):
    panel = found(media.scene(rate))
    panel.choose("#direction", "into")
    assert panel.query.startswith("Cutting into") and panel.page.text_content(".match .name") == "match.mov"
    assert (panel.press("Place"), panel.press("Marker")) == ("Placed on V2.", "Marked 1 cut.")
    (placed,), (marker,) = panel.state("video")[1]["clips"], panel.state("markers")
    last_shown = (int(placed["out"]) - int(ticks(1, rate))) * 25 // TICKS
    assert (placed["end"], last_shown) == (ticks(1820, rate), panel.match_frame)
    assert marker["start"] == ticks(1820, rate) and re.match(r"Into take .*\nCut from match.mov", marker["comments"])
    assert panel.item(media.match)["markers"][0]["start"] == ticks(panel.match_frame, PAL)


def test_exact_frames_are_the_default_and_a_marker_gives_the_punch_in(found, media):
    panel = found(media.scene(), is_plain=False)
    assert panel.page.input_value("#kind") == "auto"
    panel.choose("#kind", "framing")
    assert panel.page.text_content(".match .kind") == "framing"
    advice = re.search(r"punch in \d+%.*", panel.page.text_content(".match .why"))[0]
    panel.press("Marker")
    assert advice in panel.state("markers")[0]["comments"]


def test_refining_leaves_a_row_that_has_been_used(found, media):
    panel = found(media.scene())
    panel.press("Marker")
    before = panel.page.text_content("#matches")
    panel.choose("#exact", True)
    assert panel.page.text_content("#matches") == before


def test_another_take_is_opened_and_placed(found, media, dailies, other_take):
    scene = media.scene()
    scene.pool.append(other_take)
    panel = found(scene, home=dailies.home)
    panel.press("1 other take")
    panel.page.locator(".take").get_by_role("button", name="Place").click()
    assert panel.sentence() == "Placed on V2."
    names = panel.page.locator(".match .name").all_text_contents()
    assert sorted(names) == ["match.mov", "other take.mov"] and panel.state("video")[1]["clips"][0]["name"] == names[1]


def test_what_the_sequence_uses_is_left_out(found, media):
    scene = media.scene()
    scene.tracks[0].clips.append(Clip(media.match, 0, 120))
    panel = found(scene)
    assert panel.page.locator(".match").count()
    assert "No good framing match" in panel.choose("#unused", True)
    assert panel.page.text_content("#more") == "Options (1)"


def test_a_region_is_drawn_outlasts_other_choices_and_is_cleared(open_panel, media, page):
    sent = requests_to(page, "FindAtPlayhead")
    panel = open_panel(media.scene())
    panel.press("Find Match")
    drag(page, ".picture", (0.2, 0.1), (0.8, 0.9))
    panel.sentence()
    panel.choose("#flop", True)
    assert sent[-1]["options"]["flop"] and page.is_visible(".region")
    assert sent[-1]["options"]["region"] == pytest.approx(BOX, abs=0.02)
    panel.press("Match the whole picture")
    assert "region" not in sent[-1]["options"] and not page.is_visible(".region")


def test_it_follows_the_parked_playhead(open_panel, media):
    panel = open_panel(media.scene())
    panel.page.check("#follow")
    panel.page.get_by_text("take 25.mov 10:00:01:18").wait_for()
    panel.set(playhead=ticks(1800, PAL))
    panel.page.get_by_text("take 25.mov 10:00:00:23").wait_for()


def test_hovering_scrubs_the_cut(found, media):
    page = found(media.scene()).page
    frame, strip = page.locator(".match .frame"), page.locator(".strip")
    frame.hover(position={"x": 3, "y": 9})
    page.wait_for_function("document.querySelector('.strip').naturalWidth === 16 * 224")
    frame.hover(position={"x": 76, "y": 9})
    assert strip.is_visible() and strip.evaluate("strip => strip.style.left") == "-800%"
    page.wait_for_function("[...document.querySelectorAll('.still')].every(image => image.naturalWidth)")


@pytest.mark.parametrize("mode", ["plain", "absent"])
def test_a_still_is_found_under_either_name_or_done_without(open_panel, media, mode):
    panel = open_panel(media.scene(speed=2, source_in=14))
    panel.set(stillMode=mode)
    panel.press("Find Match")
    assert panel.query.endswith("10:00:02:24") and ("approximate" in panel.query) == (mode == "absent")


@pytest.mark.parametrize("name", ["<img onerror=…>.mov", '"]] take#2 100%.mov'])
def test_names_stay_text(found, media, tmp_path, name):
    scene = media.scene()
    scene.pool[1] = Media(tmp_path / name)
    os.link(media.match.path, tmp_path / name)
    panel = found(scene)
    assert panel.page.text_content(".match .name") == name
    panel.press("Marker")
    assert f"\n{name.replace('…', '...')} 02:00" in panel.state("markers")[0]["comments"]


@pytest.mark.parametrize(
    ("switch", "words"), [("hasProject", "No project is open"), ("hasSequence", "No sequence is open")]
)
def test_what_is_missing_is_one_sentence(open_panel, media, switch, words):
    panel = open_panel(media.scene())
    panel.set(**{switch: False})
    assert panel.press("Find Match") == f"{words}, so open one and try again."


@pytest.mark.parametrize("address", [None, "localhost:1"])
def test_it_calls_only_a_running_daemon_at_the_numeric_loopback_address(open_panel, media, page, tmp_path, address):
    home, sockets = Home(tmp_path, tmp_path), []
    if address:
        home.endpoint_file.write_text(json.dumps({"http_address": address, "token": ""}))
    page.on("websocket", lambda socket: sockets.append(socket))
    assert open_panel(media.scene(), home).press("Find Match").startswith("Segue is not running")
    assert not sockets


def test_the_panel_asks_nothing_of_uxp_that_it_lacks(open_panel, media, tmp_path):
    panel = open_panel(media.scene())
    manifest = json.loads((tmp_path / "panel" / "manifest.json").read_bytes())
    assert panel.state("panels") == [point["id"] for point in manifest["entrypoints"]]
    assert manifest["host"] == {"app": "premierepro", "minVersion": "26.3.0"}
    style = re.sub(r"/\*.*?\*/", "", (PLUGINS / "premiere/panel/style.css").read_text())
    assert not re.search(r"grid|gap:|transition|animation|text-transform|[ ;{]font:", style)


def test_a_new_clip_jumps_the_queue_and_shows_its_progress(open_panel, media, fresh, long_take):
    client = fresh.client()
    client.call("QueueIndex", api.QueueIndexRequest(paths=[str(long_take)]))
    wait_until(
        lambda: [
            one
            for one in client.call("Watch", api.WatchRequest()).work
            if one.fraction > 0.05 and one.stage == "indexing"
        ]
    )
    (bin_worker,) = fresh.workers()
    bin_worker.suspend()
    try:
        panel = open_panel(media.scene(), fresh.home)
        panel.page.get_by_role("button", name="Find Match").click()
        panel.page.get_by_text("indexing take 25.mov").wait_for()
        assert "Not searched: 1 clip" in panel.sentence() and panel.query.endswith("10:00:01:18")
    finally:
        bin_worker.resume()
