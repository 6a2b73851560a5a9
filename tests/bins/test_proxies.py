"""An original and its proxy share one analysis, and other files never do."""

import dataclasses
import hashlib
import shutil
import sqlite3
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np
import opentimelineio as otio
import pytest

from segue.media.identity import Stamp
from segue.media.info import Claims
from segue.media.timecode import Clock
from segue.service.analyser import NewFile
from segue.service.indexing import pairing
from segue.service.indexing.renditions import Rendition, is_proxy_of_raw, may_be_twins
from segue.v1 import segue_pb2 as api
from tests.bins.shelves import analyses, browsed, clip, eventually
from tests.driver import tally
from tests.footage import encode, from_arrays, remux, sample_frames, shown
from tests.hosts.fake_resolve import Resolve
from tests.hosts.resolve import Bench, Menu
from tests.hosts.scenes import PAL, Media

PAN = {"sample": "plant", "speed": (6, 0), "frames": 48}


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def analysed(segue):
    return {name.removesuffix(".npz") for name in analyses(segue)}


def media_of(segue, path):
    return segue.client().stream("Find", api.FindRequest(path=str(path))).query.media_id


def test_the_proxy_is_analysed_and_each_file_is_answered_in_its_own_timecode(own, pans, tmp_path):
    original = clip(tmp_path / "bin" / "A001.mov", **PAN, width=640, timecode="10:00:00:00")
    proxy = clip(tmp_path / "bin" / "Proxy" / "A001.mp4", **PAN)
    assert own.json("index", tmp_path / "bin") == tally(1, 1)
    assert analysed(own) == {digest(proxy)}
    search = ("find", pans[0], "--by", "motion", "--all")
    (by_default,) = own.json(*search, "--otio", tmp_path / "cut.otio")["matches"]
    (by_proxy,) = own.json(*search, "--in", proxy.parent)["matches"]
    frame = by_proxy["frame"]
    seconds = f"{frame // 24:02}:{frame % 24:02}"
    assert (by_proxy["path"], by_proxy["timecode"]) == (str(proxy), f"00:00:{seconds}")
    assert (by_default["path"], by_default["timecode"], by_default["frame"]) == (
        str(original),
        f"10:00:{seconds}",
        frame,
    )
    incoming = list(otio.adapters.read_from_file(str(tmp_path / "cut.otio")).find_clips())[1]
    assert (incoming.media_reference.target_url, incoming.source_range.start_time.value) == (
        original.as_uri(),
        864_000 + frame,
    )
    assert own.json("find", original, "--at", "10:00:01:02")["query"]["frame"] == 26
    assert own.json("shots", original)["start_timecode"] == "10:00:00:00"
    # The original goes on a shelf, and then comes back elsewhere while the proxy is deleted.
    moved = original.rename(tmp_path / "moved.mov")
    assert [(one["path"], one["offline"]) for one in own.json(*search)["matches"]] == [(str(proxy), False)]
    proxy.unlink()
    assert own.json("index", moved)["reused"] == 1
    assert own.json("find", moved, "--region", "20,20,50,50")["query"]["timecode"] == "10:00:01:00"
    assert len(analysed(own)) == 2


def test_a_proxy_that_comes_later_is_known_by_reel_and_timecode(own, tmp_path):
    labels = {"timecode": "14:02:11:08", "reel": "A001R1AB"}
    original = clip(tmp_path / "A001C003.mov", **PAN, width=640, **labels)
    own.run("index", original)
    assert own.json("index", proxy := clip(tmp_path / "12A-3.mov", **PAN, **labels))["reused"] == 1
    assert media_of(own, proxy) == digest(original) and list(browsed(own, tmp_path)) == [original.name]


def test_namesakes_and_jam_synced_cameras_get_their_own_proxies_or_none(own, tmp_path):
    folder, labels = tmp_path / "bin", {"timecode": "09:00:00:00", "reel": "001"}
    first, second = (
        clip(folder / f"card {name}" / "C0001.MP4", sample, width=640, **labels)
        for name, sample in ((1, "plant"), (2, "towers"))
    )
    proxy = clip(folder / "Proxies" / "C0001.mov", "towers", **labels)
    other_camera = clip(folder / "B cam" / "B0001.mov", "rooftop", **labels)
    # The first card's set-up, panned the other way.
    other_take = clip(folder / "card 3" / "Proxy" / "C0001.MP4", "plant", (-2, 0), **labels)
    assert own.json("index", folder) == tally(4, 1)
    assert analysed(own) == set(map(digest, (first, proxy, other_camera, other_take)))
    assert media_of(own, second) == digest(proxy)


def test_a_graded_proxy_with_a_burn_in_is_paired_and_another_take_of_its_set_up_is_not(own, tmp_path):
    def proxied(rgb):
        small = cv2.resize((255 * (rgb / 255) ** 1.5).astype(np.uint8), (320, 180), interpolation=cv2.INTER_AREA)
        cv2.rectangle(small, (115, 160), (205, 175), (0, 0, 0), -1)
        return cv2.putText(small, "10:00:00:00", (118, 172), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 255))

    pictures = sample_frames("gym_front.mp4", (640, 360))
    takes = {"card 1": pictures[:24], "card 2": pictures[12:36], "Proxy": map(proxied, pictures[12:36])}
    for name, take in takes.items():
        (tmp_path / "bin" / name).mkdir(parents=True)
        takes[name] = encode(tmp_path / "bin" / name / "C0001.MP4", from_arrays(take))
    own.run("index", tmp_path / "bin")
    assert [media_of(own, path) for path in takes.values()] == [
        digest(takes[one]) for one in ("card 1", "Proxy", "Proxy")
    ]


def test_a_silent_proxy_does_not_cost_its_original_the_sound(own, tmp_path):
    original = clip(tmp_path / "bin" / "take.mov", width=640, has_sound=True)
    proxy = clip(tmp_path / "bin" / "take_Proxy.mov")
    own.run("index", tmp_path / "bin")
    assert analysed(own) == {digest(original)} == {media_of(own, proxy)}


def test_the_hosts_link_pairs_files_that_nothing_else_would_unless_the_pictures_differ(own, tmp_path):
    original = clip(tmp_path / "A001.mov", **PAN, width=640, timecode="10:00:00:00")
    proxy = clip(tmp_path / "7f3a.mov", **PAN, timecode="01:00:00:00")
    other, wrong = clip(tmp_path / "A002.mov", "cup", width=640), clip(tmp_path / "9c1b.mov", "rooftop")
    slow, half_rate = clip(tmp_path / "A003.mov", width=640), clip(tmp_path / "A003_Proxy.mov", frames=12, rate=12)
    links = {original: proxy, other: wrong, slow: half_rate}
    items = [api.ProjectItem(id=one.name, path=str(one), proxy_path=str(two)) for one, two in links.items()]
    own.client().call("QueueIndex", api.QueueIndexRequest(project=items))
    eventually(lambda: browsed(own, tmp_path).keys() >= {one.name for one in links})
    assert [media_of(own, one) for one in links] == list(map(digest, (proxy, other, slow)))
    assert digest(half_rate) not in analysed(own)
    assert browsed(own, tmp_path)[original.name].poster.timecode == "10:00:01:00"


def test_resolve_is_answered_with_the_files_that_its_project_uses(own, media, tmp_path):
    take, match = media.takes[PAL], media.match
    pictures = shown(take.path, (320, 180))[0]
    small_take = encode(tmp_path / "small take.mov", from_arrays(pictures, PAL), rate=PAL)
    silent = encode(tmp_path / "silent.mov", from_arrays(shown(match.path, (320, 180))[0], PAL), rate=PAL)
    small_match = remux(silent, tmp_path / "match_Proxy.mov", tone_seconds=match.frames / PAL)
    own.run("index", match.path, small_match)
    scene = media.scene()
    scene.pool[0] = scene.tracks[0].clips[0].media = dataclasses.replace(take, proxy=small_take)
    bench = Bench(own, Menu(own.home, tmp_path / "Scripts"))
    try:
        for used, hour in ((match, "02"), (Media(small_match), "00")):
            scene.pool[1] = used
            bench.find(app := Resolve(scene))
            audition = bench.page.choose("framing")
            assert (audition.label, audition.query.path) == ("take 25.mov 10:00:01:18", str(take.path))
            found = audition.pairs[0].b
            assert (found.path, found.timecode) == (
                str(used.path),
                f"{hour}:00:{found.frame // 25:02}:{found.frame % 25:02}",
            )
            bench.page.send()
            assert list(app.item_of(used).markers) == [found.frame]
    finally:
        bench.close()
    assert analysed(own) == {digest(small_take), digest(small_match)}


def test_camera_raw_is_listed_with_advice_until_it_has_a_proxy_of_its_own(own, tmp_path):
    names = ["A001_08241200_C001.braw", "card 1/C0001.braw", "card 2/C0001.braw"]
    for size, raw in enumerate(raws := [tmp_path / "bin" / name for name in names], start=999):
        raw.parent.mkdir(parents=True, exist_ok=True)
        raw.write_bytes(bytes(size))
    failed = own.json("index", tmp_path / "bin", status=1)["failed"]
    assert len(failed) == 3 and all("proxy" in one["reason"] for one in failed)
    proxy = clip(tmp_path / "bin" / "Proxy" / "A001_08241200_C001.mov", timecode="12:00:00:00")
    clip(tmp_path / "bin" / "Proxy" / "C0001.mov", "cup")
    failed = own.json("index", tmp_path / "bin", status=1)["failed"]
    assert [one["path"] for one in failed] == list(map(str, raws[1:]))
    query = own.json("find", raws[0], "--at", "12:00:00:05", "--region", "20,20,50,50")["query"]
    assert (query["path"], query["frame"], query["media_id"]) == (str(raws[0]), 5, digest(proxy))


def test_watched_raw_is_tried_again_only_when_another_file_has_its_name(own, tmp_path):
    (raw := tmp_path / "bin" / "sunset.braw").parent.mkdir()
    raw.write_bytes(bytes(999))
    own.run("index", clip(tmp_path / "stock" / "sunset.mov", "cup"))
    for _ in range(4):
        own.run("index", "--watch", raw.parent, status=1)
    with closing(sqlite3.connect(own.home.library / "catalogue.sqlite")) as database:
        assert database.execute("SELECT tries FROM failures").fetchall() == [(2,)]
    own.run("index", clip(tmp_path / "Proxies" / "sunset.mov"))
    eventually(lambda: "sunset.braw" in browsed(own, raw.parent))


def test_damaged_media_is_made_again_from_the_same_file_so_that_it_keeps_its_id(own, tmp_path):
    original = clip(tmp_path / "bin" / "take.mov", width=640)
    own.run("index", original)
    own.run("index", clip(tmp_path / "bin" / "take_Proxy.mov"))
    own.run("library", "--default")
    shutil.rmtree(own.home.library / "arrays")
    own.run("library", own.title)
    own.run("index", tmp_path / "bin")
    assert analysed(own) == {digest(original)}


@pytest.mark.parametrize(("count", "comparisons"), [(10, 90), (2000, 0)])
def test_a_name_that_every_folder_has_is_not_compared_with_each_other(monkeypatch, count, comparisons):
    monkeypatch.setattr(pairing, "may_be_twins", compare := Mock(return_value=False))
    claims = Claims(Clock(Fraction(24)), 100, 320, 180)
    files = {NewFile(Path(f"/{number}/preview.mov"), Stamp(number, 0), ""): claims for number in range(count)}
    assert pairing.Pairing(None, None, None, None, files, {}).stand_ins() == {} and compare.call_count == comparisons


def rendition(path, start=0, reel="", pixels=1, frames=100, rate=24, is_opaque=False):
    clock = None if is_opaque else Clock(Fraction(rate), start)
    return Rendition(Path(path), len(path) * pixels, clock, 0 if is_opaque else frames, pixels, reel)


@pytest.mark.parametrize(
    ("name", "facts", "expected"),
    [
        ("/x/Sub/C0001S03.MP4", {}, True),
        ("/y/c0001_Proxy.mov", {"start": 0}, True),
        ("/y/C0001.proxy.mov", {"pixels": 4}, True),
        ("/y/scene 4.mov", {"reel": "A001"}, True),
        ("/y/scene 4.mov", {"reel": "C0001"}, True),
        ("/y/scene 4.mov", {}, False),
        ("/y/scene 4.mov", {"reel": "B001"}, False),
        ("/y/scene 4.mov", {"reel": "A001", "start": 0}, False),
        ("/y/C0001.mov", {"start": 501}, False),
        ("/y/C0001.mov", {"frames": 101}, False),
        ("/y/C0001.mov", {"rate": 25}, False),
        ("/render 2/C0001.mov", {"pixels": 4}, False),
    ],
)
def test_what_may_be_a_proxy(name, facts, expected):
    original = rendition("/x/Clip/C0001.MXF", 500, "A001", pixels=4)
    assert may_be_twins(original, rendition(name, **{"start": 500, **facts})) is expected


@pytest.mark.parametrize(
    ("raw", "proxy", "expected"),
    [
        ("/x/A001_C002_0101AB.RDC/A001_C002_0101AB_001.R3D", "/y/A001_C002_0101AB.mov", True),
        ("/x/C0001.braw", "/x/Proxy/C0001.mov", True),
        ("/x/Originals/sunset.braw", "/x/Proxies/sunset.mov", True),
        ("/x/card 2/C0001.braw", "/x/Proxy/C0001.mov", False),
        ("/x/sunset.braw", "/stock/sunset.mov", False),
    ],
)
def test_raw_that_says_nothing_of_itself_needs_a_telling_name_or_place(raw, proxy, expected):
    assert is_proxy_of_raw(rendition(proxy), rendition(raw, is_opaque=True)) is expected
