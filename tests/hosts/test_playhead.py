"""Every bridge finds the same frame under the playhead."""

import shutil
from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np
import pytest

from segue.media.timecode import Clock
from tests.driver import wait_until
from tests.hosts.fake_resolve import Resolve
from tests.hosts.scenes import NTSC, NTSC_FILM, PAL, Clip, Media, Track


@dataclass
class Seen:
    label: str = ""
    is_approximate: bool = False
    matches: tuple = ()
    stills: int = 0
    sentence: str = ""


@pytest.fixture(params=["Find Match", "Lua", "Premiere"])
def find(request, capsys):
    """Presses Find Match in one of the hosts."""

    def in_resolve(scene, refuses_stills=False, is_refused=False, version=(20, 3)):
        bench, app, parked = request.getfixturevalue("bench"), Resolve(scene, version), scene.playhead
        app.refused |= {"ExportCurrentFrameAsStill"} if refuses_stills else set()
        if is_refused:
            sentence = bench.start(app, request.param).result(30) or capsys.readouterr().out.strip()
            wait_until(lambda: bench.page.state.notice == sentence)
            return Seen(sentence=sentence)
        audition = bench.find(app, request.param)
        assert scene.playhead == parked
        names = tuple(pair.b.path.rpartition("/")[2] for pair in audition.pairs)
        return Seen(audition.label, audition.approximate, names, app.stills, audition.note)

    def in_premiere(scene, refuses_stills=False, is_refused=False, version=None):
        panel = request.getfixturevalue("open_panel")(scene)
        panel.set(stillMode="false" if refuses_stills else "doubled")
        sentence = panel.press("Find Match")
        if is_refused:
            return Seen(sentence=sentence)
        assert panel.page.locator("#query .name").count(), sentence
        label, names = panel.page.text_content("#query .name"), panel.page.locator(".match .name").all_text_contents()
        return Seen(label, "approximate" in panel.query, tuple(names), panel.state("stills"), sentence)

    return in_premiere if request.param == "Premiere" else in_resolve


def label(scene, frame, clip=None):
    clip = clip or scene.tracks[0].clips[0]
    media = clip.media
    clock = Clock(media.rate, media.start_count, media.rate == NTSC)
    return f"{media.name} {clock.timecode(scene.source_frame(clip, frame))}"


@pytest.mark.parametrize(
    ("rate", "expected"),
    [
        (NTSC_FILM, "take 23.976.mov 14:00:01:19"),
        (PAL, "take 25.mov 10:00:01:18"),
        (NTSC, "take 29.97.mov 04:18:39;08"),
    ],
)
def test_a_trimmed_clip_needs_no_still(find, media, rate, expected):
    assert find(media.scene(rate, quirk="one low")) == Seen(expected, False, ("match.mov",))


@pytest.mark.parametrize(
    "settings",
    [
        {"speed": Fraction(2), "source_in": 14},
        {"speed": Fraction(2), "source_in": 14, "quirk": "unscaled"},
        {"speed": Fraction(1, 2)},
        {"speed": Fraction(-1)},
        {"speed": Fraction(0)},
        {"speed": Fraction(2), "is_ramped": True},
        {"speed": Fraction(2), "quirk": "from XML"},
        {"rate": PAL, "media_rate": NTSC, "quirk": "one low"},
        {"rate": NTSC, "media_rate": NTSC_FILM},
    ],
    ids=str,
)
def test_retimes_and_mixed_rates_are_settled_to_the_frame(find, media, settings):
    scene = media.scene(**settings)
    seen = find(scene)
    assert (seen.label, seen.is_approximate) == (label(scene, 1820), False)


def test_a_matte_in_the_still_does_not_hide_the_frame(find, media):
    scene = media.scene(speed=Fraction(2))
    scene.has_matte = True
    seen = find(scene, version=(21, 1))
    assert (seen.label, seen.is_approximate) == (label(scene, 1820), False)


def test_without_a_still_a_retimed_frame_is_approximate(find, media):
    scene = media.scene(speed=Fraction(2), source_in=14)
    seen = find(scene, refuses_stills=True)
    assert (seen.label, seen.is_approximate) == (label(scene, 1820), True)


@pytest.mark.parametrize("has_next_clip", [True, False])
@pytest.mark.parametrize("speed", [Fraction(1), Fraction(2)])
def test_on_a_cut_or_just_past_the_end_it_is_the_outgoing_frame(find, media, has_next_clip, speed):
    scene = media.scene(playhead=1830, speed=speed)
    scene.tracks[0].clips += [Clip(media.match, 1830, 30)] * has_next_clip
    assert find(scene).label == label(scene, 1829)


def test_overlays_and_disabled_clips_are_passed_over(find, media, tmp_path):
    scene = media.scene()
    cv2.imwrite(str(logo := tmp_path / "logo.jpg"), np.full((1080, 1920, 3), 200, np.uint8))
    above = [
        Track([Clip(Media(logo, frames=1, type="Overlay"), 0, 5000, zoom=0.1)]),
        Track([Clip(media.match, 1800, 50, is_screened=True)]),
        Track([Clip(media.matte, 0, 5000)]),
        Track([Clip(None, 1820, 50)]),
        Track([Clip(media.match, 1800, 50, opacity=30)]),
        Track([Clip(media.match, 1800, 50, is_enabled=False)]),
        Track([Clip(media.match, 1800, 50)], is_enabled=False),
    ]
    scene.tracks += above
    assert find(scene).label == label(scene, 1820)


def test_a_picture_on_a_higher_track_wins(find, media):
    scene = media.scene()
    scene.tracks[1].clips.append(upper := Clip(media.takes[PAL], 1810, 30, 70))
    assert find(scene).label == label(scene, 1820, upper)


@pytest.mark.parametrize("kind", ["Multicam", "raw"])
def test_a_still_stands_in_for_what_is_no_readable_file(find, media, tmp_path, kind):
    (raw := tmp_path / "A001.braw").write_bytes(b"\0" * 999)
    scene = media.scene()
    stand_in = Media(raw, shows=media.takes[PAL]) if kind == "raw" else Media(None, type=kind, shows=media.takes[PAL])
    scene.tracks[0].clips[0].media = stand_in
    seen = find(scene)
    assert (seen.label, seen.matches, seen.stills) == (stand_in.name, ("match.mov",), 1)


@pytest.mark.parametrize("find", ["Find Match", "Lua"], indirect=True)
def test_an_image_sequence_on_a_higher_track_is_the_picture(find, media, tmp_path):
    scene = media.scene()
    sequence = Media(tmp_path / "vfx.[1001-1120].exr", type="Sequence", shows=media.takes[PAL])
    scene.tracks[1].clips.append(Clip(sequence, 1800, 30))
    assert find(scene).label == sequence.name


def test_a_flopped_clip_is_matched_as_it_is_seen(find, media):
    scene = media.scene(is_flopped=True)
    scene.tracks[0].clips[0].media = media.flopped_take
    seen = find(scene)
    assert (seen.label, seen.matches) == (label(scene, 1820), ("match.mov",))


def test_a_punched_in_clip_is_matched_as_it_is_seen(find, media):
    scene = media.scene(zoom=2.4)
    seen = find(scene)
    assert (seen.label, seen.matches, seen.stills) == (label(scene, 1820), (), 1)


def test_only_the_projects_media_is_searched(find, media):
    scene = media.scene()
    scene.pool.remove(media.match)
    seen = find(scene)
    assert not seen.matches and "No good framing match" in seen.sentence


def test_a_new_clip_is_indexed_first(find, media, tmp_path, request):
    fresh_copy = tmp_path / "new.mov"
    fresh_copy.write_bytes(media.takes[PAL].path.read_bytes() + b"\0\0\0\x10free" + request.node.name[-8:].encode())
    scene = media.scene()
    scene.tracks[0].clips[0].media = Media(fresh_copy, start_count=900_000)
    scene.pool.append(Media(shutil.copy(media.match.path, tmp_path / "not yet.mov")))
    seen = find(scene)
    assert (seen.label, seen.matches) == ("new.mov 10:00:01:18", ("match.mov",))
    assert "Not searched: 1 clip" in seen.sentence


def test_a_gap_is_one_sentence(find, media):
    scene = media.scene(playhead=1831)
    scene.tracks[1].clips.append(Clip(media.matte, 0, 5000))
    assert (
        find(scene, is_refused=True).sentence
        == "There is no footage under the playhead, so park it on a clip and try again."
    )


def test_offline_media_is_one_sentence(find, media, tmp_path):
    scene = media.scene()
    scene.tracks[0].clips[0].media = Media(tmp_path / "gone.mov", shows=media.takes[PAL])
    assert (
        find(scene, is_refused=True).sentence == "gone.mov is offline, so connect its drive or relink it and try again."
    )
