"""Timelines that refer to image sequences, and those that Segue writes of them."""

import unicodedata
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
import opentimelineio as otio
import pytest

from segue.cli.demo import SAMPLES
from segue.media.info import MediaInfo
from segue.media.timecode import Clock
from segue.timeline.events import Event, Nature, Source
from segue.timeline.flatten import Flat
from segue.timeline.paths import native_path
from segue.timeline.relink import Known, Relinker
from segue.timeline.sequences import with_sequence
from tests.footage import difference, encode, from_arrays, images, sample_frames
from tests.service.test_gateway import fetch, post
from tests.timeline.test_marking import span
from tests.timeline.test_round_trips import headings

SIZE = (320, 180)
INFO = MediaInfo(Clock(Fraction(24)), 36, *SIZE, True, "")


@pytest.fixture(scope="module")
def pictures():
    return sample_frames("astronaut.mp4", SIZE)[:36]


@pytest.fixture(scope="module")
def plates(tmp_path_factory, pictures):
    folder = tmp_path_factory.mktemp("plates") / unicodedata.normalize("NFD", "Été 100%")
    return images(folder, "shot #1.{:04}.dpx", pictures, start=1001)


def clip_of(folder, start=1001, first=10, origin=0, rate=24, **others):
    available = span(origin, 1037 - start, rate)
    reference = otio.schema.ImageSequenceReference(
        str(folder), "shot #1.", ".dpx", start, rate=rate, frame_zero_padding=4, available_range=available, **others
    )
    return otio.schema.Clip("plate", reference, span(origin + first, 6, rate))


def event_of(clip):
    return Flat(clip).events[0]


@pytest.mark.parametrize(
    ("start", "origin", "rate"), [(1001, 0, 24), (1001, 87_399, 25), (1009, 0, 30), (1009, 1009, 24)]
)
def test_a_reference_shows_the_image_that_otio_says(plates, start, origin, rate):
    clip = clip_of(unicodedata.normalize("NFC", str(plates[0].parent)), start, 10, origin, rate)
    event = event_of(clip)
    assert event.nature is Nature.FOOTAGE and Path(event.source.path).samefile(plates[0])
    for elapsed in (0, 5):
        number = clip.media_reference.frame_for_time(otio.opentime.RationalTime(origin + 10 + elapsed, rate))
        assert event.frame_at(Fraction(elapsed, rate), INFO) == number - 1001


@pytest.mark.parametrize(("name", "frame"), [("[1001-1036]", 10), ("[1005-1020]", 14), ("%04d", 10), ("####", 10)])
def test_a_path_may_stand_for_a_sequence(plates, name, frame):
    path = str(plates[0].with_name(f"shot #1.{name}.dpx"))
    event = event_of(otio.schema.Clip("", otio.schema.ExternalReference(path, span(0, 16, 24)), span(10, 6, 24)))
    assert (event.source.path, event.frame_at(Fraction(0), INFO)) == (str(plates[0]), frame)


def test_a_host_may_spell_it_with_a_range(plates):
    source = Source(str(plates[0].with_name("shot #1.[1005-1020].dpx")), first=Fraction(2, 25), rate=Fraction(25))
    event = with_sequence(Event("1", Fraction(0), Fraction(1), Nature.FOOTAGE, source=source))
    assert (event.source.path, event.frame_at(Fraction(0), INFO)) == (str(plates[0]), 6)


@pytest.mark.parametrize(("length", "first", "frame"), [(36, 10, 10), (1, 0, 0), (1_036_800, 86_400, 0)])
def test_the_first_image_is_the_sequence_only_if_the_timeline_gives_its_length(plates, length, first, frame):
    reference = otio.schema.ExternalReference(plates[0].as_uri(), span(0, length, 24))
    event = event_of(otio.schema.Clip("", reference, span(first - 5 * bool(first), 20, 24)))
    assert event.frame_at(Fraction(5, 24), INFO) == frame


def test_what_segue_does_not_read_as_that_clip_is_never_taken_for_it(plates, pictures, tmp_path):
    assert event_of(clip_of(plates[0].parent, frame_step=2)).nature is Nature.COMPOSITE
    images(tmp_path, "shot #1.{:04}.dpx", pictures[:1], start=1001)
    assert event_of(clip_of(tmp_path)).nature is Nature.COMPOSITE


def test_it_is_relinked_from_another_machines_path_or_an_edls_name():
    relinker = Relinker([Known("/mnt/vfx/shot #1.1001.dpx", "plate", INFO)])
    event = event_of(clip_of("D:\\vfx", origin=87_399))
    assert (relinker.find(event.source).media_id, event.frame_at(Fraction(0), INFO)) == ("plate", 10)
    assert relinker.find(Source(names=("shot #1.[1001-1036].dpx",), origin=None)).media_id == "plate"


def test_a_sequence_is_indexed_found_drawn_exported_and_marked(segue, plates, pictures, tmp_path):
    movie = encode(tmp_path / "take.mp4", from_arrays(pictures[:, :, ::-1]))
    folder, output = plates[0].parent, tmp_path / "cuts.otio"
    assert segue.json("index", folder)["indexed"] == 1
    assert segue.json("shots", folder / "shot #1.####.dpx")["frames"] == 36
    search = ("--at", "20f", "--by", "light", "--all", "--exact", "--in", folder)
    match = segue.json("find", movie, *search, "--otio", output, "--preview", tmp_path / "cuts.mp4")["matches"][0]
    assert match["path"] == str(plates[0]) and (tmp_path / "cuts.mp4").stat().st_size > 10_000

    key = post(segue, "Sign", media_ids=[match["media_id"]])["keys"][match["media_id"]]
    drawn = cv2.imdecode(np.frombuffer(fetch(segue, f"/media/frame/{key}/29").content, np.uint8), cv2.IMREAD_COLOR_RGB)
    assert np.argmin([difference(cv2.resize(drawn, SIZE, interpolation=cv2.INTER_AREA), one) for one in pictures]) == 29

    incoming = otio.adapters.read_from_file(str(output)).find_clips()[1]
    reference = incoming.media_reference
    shown = reference.frame_for_time(incoming.source_range.start_time) - reference.start_frame
    assert native_path(reference.target_url_for_image_number(shown)) == str(plates[match["frame"]])
    assert reference.number_of_images_in_sequence() == 36 and event_of(incoming.clone()).source.path == str(plates[0])

    theirs = otio.schema.Track(children=[clip_of(unicodedata.normalize("NFC", str(folder)), start=1009)])
    otio.adapters.write_to_file(theirs, str(cut := tmp_path / "cut.otio"))
    report = segue.json("mark", cut, "-o", tmp_path / "marked.otio", "--in", SAMPLES / "face.mp4")
    assert report["skipped"] == [] and report["markers"] == 1
    assert headings(otio.adapters.read_from_file(str(tmp_path / "marked.otio"))) == [
        "From shot #1.1001.dpx 00:00:00:23"
    ]
