"""What the Resolve scripts do to a project."""

import ast
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest

from segue.shipped import PLUGINS
from segue.v1 import segue_pb2 as api
from tests.driver import Segue, wait_until
from tests.hosts.fake_resolve import Resolve
from tests.hosts.resolve import Menu
from tests.hosts.scenes import MATCH, NTSC, NTSC_FILM, PAL, Clip, Media, Track, take

both_scripts = pytest.mark.parametrize("script", ["Find Match", "Lua"])
EDITORS = {"color": "Green", "name": "Mine", "note": "Segue was right", "duration": 1, "customData": ""}


@pytest.fixture
def choose(bench):
    yield bench.page.choose
    bench.page.choose()


def notes(owner):
    return {frame: marker["note"].splitlines() for frame, marker in owner.markers.items()}


@both_scripts
@pytest.mark.parametrize("rate", [NTSC_FILM, PAL, NTSC])
def test_fault_24_keepers_are_marked_once_at_the_playhead_and_on_the_match(bench, media, script, rate):
    app = Resolve(media.scene(rate))
    audition = bench.find(app, script)
    for _ in range(2):
        assert bench.page.send(nudge_b=7).startswith("Marked 1")
    pair = audition.pairs[0]
    verdict = f"(framing {pair.score:.2f}): {pair.why}"
    frame = pair.b.frame + 7
    cut_to = f"match.mov 02:00:{frame // 25:02}:{frame % 25:02} {verdict}"
    assert notes(app.timeline) == {1820: [f"From {audition.label}", cut_to, "[Segue keep]"]}
    assert notes(app.item_of(media.match)) == {frame: [f"Cuts from {audition.label} {verdict}", "[Segue keep]"]}


def test_the_lua_script_marks_the_best_matches_at_once(bench, media):
    app = Resolve(media.scene())
    for _ in range(2):
        bench.find(app, "Lua")
        wait_until(lambda: app.timeline.markers)
    wait_until(lambda: [one["name"] for one in app.timeline.markers.values()] == ["Segue: 1 framing match"])
    assert list(app.timeline.markers) == [1820]


@both_scripts
def test_the_editors_marker_is_stepped_around_and_outlives_clearing(bench, media, script, capsys):
    app = Resolve(media.scene())
    app.timeline.markers[1820] = dict(EDITORS)
    bench.find(app, script)
    bench.page.send()
    assert sorted(app.timeline.markers) == [1819, 1820]
    bench.menu.choose("Clear Segue Markers", app)
    assert (app.timeline.markers, app.item_of(media.match).markers) == ({1820: EDITORS}, {})
    assert "Removed 2" in capsys.readouterr().out


@both_scripts
def test_keepers_add_up_and_a_nudge_moves_the_marker(bench, media, script):
    app = Resolve(media.scene(playhead=1830))
    bench.find(app, script)
    bench.page.send()
    app.timeline.markers[1829].update(name="Use this", color="Red", duration=9)
    first = notes(app.timeline)[1829]
    for nudges in ({"nudge_b": 1}, {}, {"nudge_a": -5}):
        bench.page.send(**nudges)
    assert {frame: len(lines) for frame, lines in notes(app.timeline).items()} == {1829: 4, 1825: 3}
    assert [notes(app.timeline)[1829][index] for index in (0, 1, 3)] == first
    assert [app.timeline.markers[1829][key] for key in ("name", "color", "duration")] == ["Use this", "Red", 9]


@both_scripts
def test_earlier_keepers_outlive_a_note_that_resolve_refuses(bench, media, script):
    app = Resolve(media.scene())
    bench.find(app, script)
    bench.page.send()
    before, add = notes(app.timeline), app.timeline.AddMarker
    app.timeline.AddMarker = lambda *values: values[3].count("\n") < 3 and add(*values)
    assert "dialog" in bench.page.send(nudge_b=1)
    assert notes(app.timeline) == before


@both_scripts
def test_a_clip_behind_a_link_is_marked_and_not_imported_again(bench, media, tmp_path, script):
    (tmp_path / "drive").symlink_to(media.match.path.parent)
    scene = media.scene()
    scene.pool[1] = Media(tmp_path / "drive" / "match.mov")
    bench.find(app := Resolve(scene), script)
    bench.page.send()
    assert (len(app.pool.items), len(app.item_of(scene.pool[1]).markers)) == (2, 1)


def test_a_verdict_on_a_still_is_recalled_and_its_picture_is_kept(bench, suite, media):
    scene, client = media.scene(), suite.client()
    scene.tracks[0].clips[0].media = Media(None, type="Multicam", shows=media.takes[PAL])
    kept = client.call("Judge", api.Cut(pair=bench.find(Resolve(scene)).pairs[0], verdict="keep"))
    assert client.call("Recall", api.RecallRequest(pairs=bench.find(Resolve(scene)).pairs)).cuts[0].verdict == "keep"
    (still,) = (suite.home.stills / "kept").glob("*.png")
    assert still.as_uri().encode() in client.call("Export", api.Cuts(cuts=[kept])).otio


def test_the_lua_script_ends_when_the_daemon_dies(fresh, media, tmp_path):
    fresh.client()
    app = Resolve(media.scene())
    with ThreadPoolExecutor(1) as thread:
        script = thread.submit(Menu(fresh.home, tmp_path / "Scripts").choose, "Lua", app)
        wait_until(lambda: app.timeline.markers)
        fresh.daemon().kill()
        assert script.result(30) == ""


@pytest.mark.parametrize("end_is_inclusive", [False, True])
def test_placing_finds_a_free_track_and_overwrites_nothing(bench, media, end_is_inclusive):
    scene = media.scene(NTSC_FILM)
    scene.tracks[1].clips.append(Clip(media.match, 1830, 10))
    scene.tracks.append(Track(is_locked=True))
    app, before = Resolve(scene), [list(track.clips) for track in scene.tracks]
    app.end_is_inclusive = end_is_inclusive
    pair = bench.find(app).pairs[0]
    assert bench.page.send(place=True) == "Placed 1 cut."
    *old, (placed,) = [track.clips for track in scene.tracks]
    assert (old, placed.media, placed.start, placed.source_in) == (before, media.match, 1821, pair.b.frame)


@pytest.mark.parametrize("rate", [NTSC_FILM, PAL, NTSC])
def test_cutting_into_a_frame_places_the_match_so_that_it_ends_at_the_playhead(bench, media, choose, rate):
    choose(into=True)
    pair = bench.find(Resolve(scene := media.scene(rate))).pairs[0]
    assert bench.page.send(place=True, nudge_a=-3) == "Placed 1 cut."
    (placed,) = scene.tracks[1].clips
    assert (placed.media, placed.end, scene.source_frame(placed, 1819)) == (media.match, 1820, pair.a.frame - 3)


def test_a_match_is_shortened_to_fit_after_the_timelines_start(bench, media, choose):
    choose(into=True)
    pair = bench.find(Resolve(scene := media.scene(start=0, playhead=9))).pairs[0]
    bench.page.send(place=True)
    (placed,) = scene.tracks[1].clips
    assert (placed.start, placed.end, scene.source_frame(placed, 8)) == (0, 9, pair.a.frame)


@both_scripts
def test_on_a_cut_the_frame_to_cut_into_is_the_incoming_one(bench, media, choose, script):
    scene = media.scene(playhead=1830)
    scene.tracks[0].clips.append(Clip(media.takes[PAL], 1830, 20, 75))
    bench.find(Resolve(scene), script)
    assert "press Find Match again" in choose(into=True).note
    audition = bench.find(app := Resolve(scene), script)
    bench.page.send(nudge_b=2)
    assert (audition.label, audition.note) == ("take 25.mov 10:00:03:00", "")
    assert notes(app.timeline)[1832][0] == "Into take 25.mov 10:00:03:02"
    assert notes(app.item_of(media.match))[audition.pairs[0].a.frame][0].startswith("Cuts into take 25.mov")


@both_scripts
def test_a_marker_gives_the_punch_in_and_find_match_never_waits_for_one(bench, media, choose, script):
    bench.find(app := Resolve(media.scene()), script)
    zoom = choose(exact=True).pairs[0].b.reframing.zoom
    bench.page.send()
    assert zoom > 1 and re.search(f"punch in {zoom - 1:.0%}", notes(app.timeline)[1820][1])
    assert not bench.find(app, script).exact


@both_scripts
def test_what_the_timeline_uses_is_left_out(bench, media, choose, script):
    scene = media.scene()
    scene.tracks[0].clips.insert(0, Clip(media.match, 0, 120))
    assert bench.find(Resolve(scene), script).pairs
    choose(unused_only=True)
    assert not bench.find(Resolve(scene), script).pairs


def test_mark_timeline_searches_a_flopped_clip_as_it_is_seen(bench, media):
    scene = media.scene(is_flopped=True)
    (clip,) = scene.tracks[0].clips
    clip.media = media.flopped_take
    bench.menu.choose("Mark Timeline", app := Resolve(scene))
    assert notes(app.timeline.item_of(clip))[52][1].startswith("1. match.mov")


@both_scripts
def test_a_write_that_fails_in_silence_is_reported(bench, media, script):
    app = Resolve(media.scene())
    app.refused.add("AddMarker")
    bench.find(app, script)
    assert "close any open dialog" in bench.page.send()


def test_a_dead_item_is_no_placement(bench, media):
    app = Resolve(scene := media.scene())
    bench.find(app)
    append = app.pool.AppendToTimeline
    app.pool.AppendToTimeline = lambda wishes: (scene.tracks[1].clips.append(Clip(None, 1800, 99)), append(wishes))[1]
    assert "did not place the clip on V2" in bench.page.send(place=True)


def test_keepers_never_go_to_another_timeline(bench, media):
    app = Resolve(media.scene())
    bench.find(app)
    app.timeline = other = Resolve(media.scene()).timeline
    assert "another timeline" in bench.page.send()
    assert not other.markers


@both_scripts
@pytest.mark.parametrize("name", ["<img onerror=…>.mov", '"]] take#2 100%.mov'])
def test_names_stay_text(bench, suite, media, tmp_path, script, name):
    odd = Media(tmp_path / name)
    os.link(media.match.path, odd.path)
    scene = media.scene()
    scene.pool[1] = odd
    bench.find(app := Resolve(scene), script)
    bench.page.send()
    assert notes(app.timeline)[1820][1].startswith(f"{name} 02:00:0")
    assert len(app.item_of(odd).markers) == 1 and len(app.pool.items) == 2


def test_mark_timeline_marks_each_last_frame_in_its_owners_units(bench, media, capsys):
    scene = media.scene()
    scene.tracks[0].clips += [Clip(media.takes[PAL], 1830, 20, 30, Fraction(2)), Clip(None, 1850, 10)]
    app = Resolve(scene)
    plain, retimed, _ = map(app.timeline.item_of, scene.tracks[0].clips)
    plain.markers[20] = dict(EDITORS)
    for _ in range(2):
        bench.menu.choose("Mark Timeline", app)
    assert (sorted(plain.markers), retimed.markers, list(app.timeline.markers)) == ([20, 52], {}, [1849])
    assert notes(plain)[52][0] == "From take 25.mov 10:00:02:02"
    assert notes(app.timeline)[1849][0] == "From take 25.mov 10:00:02:18 (approximate)"
    assert capsys.readouterr().out.startswith(
        "Marked 2 of 3 clips; 1 could not be searched, such as Text (no footage)."
    )


def test_index_bins_takes_nested_bins_and_the_proxies_of_camera_raw(bench, media, tmp_path, capsys):
    (raw := tmp_path / "A001.braw").write_bytes(b"\0" * 999)
    proxy = take(tmp_path / "A001.mov", *MATCH, timecode="07:00:00:00")
    scene, known = media.scene(), bench.page.state.media
    scene.pool[1:] = [Media(raw, proxy=proxy.path, bin=("Day 1", "Day 1")), Media(tmp_path / "gone.mov"), Media(None)]
    app = Resolve(scene)
    bench.menu.choose("Index Bins", app)
    assert capsys.readouterr().out == "Segue is indexing 3 clips, and you can keep working.\n"
    wait_until(lambda: bench.page.state.media > known and not bench.page.state.work)
    assert not bench.page.state.failed
    assert bench.find(app).pairs[0].b.path == str(raw)
    bench.page.send()
    assert len(app.item_of(scene.pool[1]).markers) == 1


@both_scripts
@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"has_project": False}, "is open"),
        ({"timeline": None}, "No timeline"),
        ({"has_dialog": True}, "dialog"),
        ({"page": "media"}, "Edit"),
    ],
)
def test_what_is_missing_is_one_sentence(bench, media, capsys, script, state, words):
    app = Resolve(media.scene())
    vars(app).update(state)
    (sentence,) = (bench.start(app, script).result(30) or capsys.readouterr().out).splitlines()
    assert words in sentence and sentence.count(". ") == 0
    assert app.has_dialog == ("has_dialog" in state)


def test_studio_shows_the_sentence_in_a_window(bench, media):
    app = Resolve(media.scene(playhead=0), is_studio=True)
    bench.menu.choose("Find Match", app)
    assert app.windows == ["There is no footage under the playhead, so park it on a clip and try again."]


def test_a_daemon_that_is_not_running(media, tmp_path, capsys):
    stopped = Segue(tmp_path / "home")
    stopped.home.watched.mkdir(parents=True)
    app, sentence = (
        Resolve(media.scene(playhead=0)),
        "Segue is not running, so log out and in again or run `segue doctor`.",
    )
    broken = Menu(stopped.home, tmp_path / "broken", python=Path("/no/such/python"))
    assert broken.choose("Lua", app) == sentence == app.timeline.markers[0]["name"]
    broken.choose("Find Match", app)
    assert capsys.readouterr().out.splitlines()[-1] == sentence
    try:
        Menu(stopped.home, tmp_path / "sound").choose("Find Match", app)
        assert "no footage under the playhead" in capsys.readouterr().out
        assert not list(stopped.home.watched.iterdir())
    finally:
        stopped.stop()


@pytest.mark.parametrize("path", sorted((PLUGINS / "resolve").rglob("*.py")), ids=lambda path: path.name)
def test_the_scripts_need_only_python_3_6_and_its_standard_library(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes(), feature_version=(3, 6))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    assert {module.partition(".")[0] for module in modules} <= {*sys.stdlib_module_names, "segue_resolve"} - {
        "__future__"
    }
