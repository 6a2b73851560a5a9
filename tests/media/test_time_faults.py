"""Faults of time and seeking that similar tools have had, each on a small file of the kind that caused it."""

from fractions import Fraction

import av
import numpy as np
import pytest

from segue.media.render import Renderer
from segue.media.video import Video
from tests.footage import AB, A, add_tone, difference, encode, filtered, from_arrays, remux, shown


def assert_seeks_are_exact(path, every=1):
    frames, info = shown(path)
    with Video(path) as video:
        renderer = Renderer(video.geometry, (160, 90))
        for number in [*range(0, info.frames, every), info.frames - 1, 0]:
            assert np.array_equal(renderer.rgb(video.frame(number, info.seekable)), frames[number]), number


@pytest.mark.parametrize("name", ["vfr.mp4", "vfr.mkv"])
def test_fault_1_variable_rate_is_counted_at_the_nominal_rate(segue, tmp_path, name):
    path = encode(tmp_path / name, f"{AB},select='gte(n,96)+not(mod(n,4))'")
    result = segue.json("shots", path)
    assert (result["rate"], result["frames"], segue.cuts(path)) == ("24/1", 192, [96])
    frames, _ = shown(path)
    assert np.array_equal(frames[4], frames[7]) and not np.array_equal(frames[3], frames[4])
    assert_seeks_are_exact(path, every=5)


@pytest.mark.parametrize("name", ["late.mp4", "late.mkv", "late.ts"])
def test_fault_2_frames_count_from_the_first_picture(segue, ab, tmp_path, name):
    path = remux(ab, tmp_path / name, shift_seconds=10)
    assert (segue.json("shots", path)["frames"], segue.cuts(path)) == (192, [96])
    assert_seeks_are_exact(path, every=7)


def test_fault_3_an_edit_list_hides_frames_and_is_no_damage(segue, ab, tmp_path):
    path = remux(ab, tmp_path / "editlist.mp4", shift_seconds=-0.5)
    with av.open(str(path)) as container:
        assert container.streams.video[0].frames == 192
    result = segue.json("shots", path)
    assert (result["frames"], result["failed"], segue.cuts(path)) == (180, [], [84])
    assert np.array_equal(shown(path)[0][0], shown(ab)[0][12])
    assert_seeks_are_exact(path, every=7)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("opengop.mp4", "libx265", {"x265-params": "keyint=12:min-keyint=12:open-gop=1:log-level=none"}),
        ("opengop.ts", "libx264", {"x264-params": "open-gop=1"}),
        ("program.mpg", "mpeg2video", {"bf": "2"}),
        ("bframes.avi", "libx264", {}),
        ("mpeg4.avi", "mpeg4", {"bf": "2"}),
        ("bare.h264", "libx264", {}),
    ],
)
def test_fault_4_every_seek_gives_the_frame_of_a_straight_decode(tmp_path, name, codec, options):
    path = encode(tmp_path / name, A, codec, options=options)
    frames, info = shown(path)
    assert (info.frames, info.clock.rate, info.defect) == (96, 24, "")
    assert len({frame.tobytes() for frame in frames}) == 96
    assert_seeks_are_exact(path)


def test_b_frames_that_are_timed_in_decoding_order_keep_their_places(a, tmp_path):
    def forget_display_time(packet):
        packet.pts = packet.dts

    path = remux(a, tmp_path / "no_offsets.mp4", shift_seconds=1, retime=forget_display_time)
    assert np.array_equal(shown(path)[0], shown(a)[0])


@pytest.mark.parametrize("name", ["ntsc.mp4", "ntsc.mkv"])
def test_fault_5_ntsc_rates_stay_exact(segue, tmp_path, name):
    path = encode(tmp_path / name, AB.replace("r=24:d=4", "r=24000/1001:d=4.004"), rate="24000/1001")
    result = segue.json("shots", path)
    assert (result["rate"], result["frames"], segue.cuts(path)) == ("24000/1001", 192, [96])
    assert len({frame.tobytes() for frame in shown(path)[0][:96]}) == 96


@pytest.mark.parametrize(("name", "key"), [("track.mov", "timecode"), ("container.mkv", "TIMECODE")])
def test_fault_6_embedded_timecode_is_found_wherever_it_is(segue, a, tmp_path, name, key):
    path = remux(a, tmp_path / name, tags={key: "01:00:00:00"})
    assert segue.json("shots", path)["start_timecode"] == "01:00:00:00"
    assert segue.json("find", path, "--at", "01:00:00:10")["query"]["frame"] == 10


@pytest.mark.parametrize(
    ("start", "count", "third"), [("00:00:59;28", 1798, "00:01:00;02"), ("01:00:00:00", 108_000, "01:00:00:02")]
)
def test_fault_7_drop_frame_goes_by_the_label_and_not_the_rate(segue, tmp_path, start, count, third):
    plain = encode(tmp_path / "plain.mp4", "testsrc2=s=320x180:r=30000/1001:d=2", rate="30000/1001")
    path = remux(plain, tmp_path / "labelled.mov", tags={"timecode": start})
    assert shown(path)[1].clock.start_count == count
    assert segue.json("find", path, "--at", "2f")["query"]["timecode"] == third


def test_a_phones_uneven_times_give_its_usual_rate(tmp_path):
    def unevenly(frames):
        ticks = 0
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = ticks, Fraction(1, 120)
            ticks += 5 if number % 7 == 3 else 4
            yield frame

    assert shown(encode(tmp_path / "phone.mp4", unevenly(filtered(A)), rate=120))[1].clock.rate == 30


def test_a_screen_recording_that_declares_no_rate_is_not_counted_in_milliseconds(tmp_path):
    def jittered(frames):
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number * 100 // 3 + number * 7 % 5, Fraction(1, 1000)
            yield frame

    path = encode(tmp_path / "screen.webm", jittered(filtered(A)), "libvpx", rate=1000)
    default_duration = bytes.fromhex("23e383 83 0f4240")
    assert default_duration in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(default_duration, bytes.fromhex("ec 85 0000000000")))
    assert shown(path)[1].clock.rate in (30, Fraction(30000, 1001))


def test_a_timecode_track_at_half_the_pictures_rate_gives_the_same_instant(tmp_path):
    plain = encode(tmp_path / "plain.mp4", "testsrc2=s=320x180:r=50:d=1", rate=50)
    path = remux(plain, tmp_path / "50p.mov", tags={"timecode": "01:00:00:20"})
    assert shown(path)[1].clock.timecode(0) == "01:00:00:20"
    content = path.read_bytes().replace((180_020).to_bytes(4), (90_020).to_bytes(4))
    description = (12800).to_bytes(4) + (256).to_bytes(4) + bytes([50])  # time scale, frame duration, frames a second
    path.write_bytes(content.replace(description, (12800).to_bytes(4) + (512).to_bytes(4) + bytes([25])))
    assert shown(path)[1].clock.timecode(0) == "01:00:00:40"


def test_timestamps_that_restart_are_counted_through(a, tmp_path):
    part = remux(a, tmp_path / "part.ts", shift_seconds=1).read_bytes()
    path = tmp_path / "joined.ts"
    path.write_bytes(part + part)
    frames, info = shown(path)
    assert info.frames == 192 and difference(frames[100], frames[4]) == 0
    assert_seeks_are_exact(path, every=31)


def test_sound_that_outlasts_the_picture_is_no_damage(a, tmp_path):
    path = tmp_path / "long_sound.mkv"
    with av.open(str(a)) as original, av.open(str(path), "w") as output:
        stream = output.add_stream_from_template(original.streams.video[0])
        output.mux(add_tone(output, seconds=9))
        for packet in original.demux(video=0):
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    info = shown(path)[1]
    assert (info.frames, info.defect) == (96, "")


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [("100%d.png", "png", "rgb24"), ("still.jpg", "mjpeg", "yuvj420p"), ("deep.tif", "tiff", "rgb48le")],
)
def test_a_still_is_one_frame(segue, a, tmp_path, name, codec, pix_fmt):
    picture = shown(a, (320, 180))[0][:1]
    path = encode(tmp_path / name, from_arrays(picture), codec, pix_fmt=pix_fmt, muxer={"update": "1"})
    result = segue.json("shots", path)
    assert (result["frames"], len(result["shots"])) == (1, 1)
    assert difference(shown(path, (320, 180))[0], picture) < 6
