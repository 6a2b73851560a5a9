"""Faults of the picture that similar tools have had, each on a small file of the kind that caused it."""

import os
import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc
from PIL import Image, ImageOps

from segue.analysis.frames import small_frames
from segue.errors import MediaError
from segue.media.video import Video
from tests.footage import AB, A, B, add_tone, difference, encode, filtered, from_arrays, remux, shown


@pytest.mark.parametrize(
    ("degrees", "mirrored", "baked"),
    [(-90, False, "transpose=clock"), (90, False, "transpose=cclock"), (180, False, "hflip,vflip"), (0, True, "hflip")],
)
def test_fault_8_a_turned_picture_matches_one_with_the_turn_baked_in(tmp_path, degrees, mirrored, baked):
    flagged = encode(tmp_path / "flag.mp4", A, prepare=lambda stream: stream.set_display_rotation(degrees, mirrored))
    (frames, info), (expected, upright) = shown(flagged), shown(encode(tmp_path / "baked.mp4", f"{A},{baked}"))
    assert (info.width, info.height) == (upright.width, upright.height)
    assert difference(frames, expected) < 5


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_follows_its_exif_orientation(a, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(shown(a, (320, 180))[0][0]).save(path := tmp_path / "photo.jpg", exif=exif, quality=95)
    expected = ImageOps.exif_transpose(Image.open(path))
    frames, info = shown(path, expected.size)
    assert (info.width, info.height) == expected.size
    assert difference(frames[0], np.asarray(expected)) < 6


def test_fault_9_anamorphic_pixels_are_made_square(a, tmp_path):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    frames, info = shown(encode(tmp_path / "anam.mp4", f"{A},scale=160:180", prepare=squeeze))
    assert (info.width, info.height) == (320, 180)
    assert difference(frames, shown(a)[0]) < 6


@pytest.mark.parametrize("height", [180, 576])
def test_fault_10_only_one_field_reaches_the_analysis(tmp_path, height):
    fields = f"testsrc2=s=320x{height // 2}:r=50:d=2,scroll=h=0.03"
    woven = encode(tmp_path / "inter.mkv", f"{fields},weave", rate=25, options={"flags": "+ildct+ilme"})
    first_fields = encode(tmp_path / "clean.mkv", f"{fields},framestep=2,scale=320:{height}", rate=25)
    info = shown(woven)[1]
    assert (info.frames, info.clock.rate) == (50, 25)
    with Video(woven) as video, Video(first_fields) as clean:
        for frame, expected in zip(small_frames(video), small_frames(clean), strict=True):
            assert difference(frame.signature, expected.signature) < 2
            assert frame.sample is None or difference(frame.sample.rgb, expected.sample.rgb) < 6


def ten_bit(path, signal, transfer, primaries):
    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, primaries

    frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), np.multiply(signal, 65535), np.uint16), format="rgb48le")
    matrix = "bt2020" if primaries == ColorPrimaries.BT2020 else "itu601"
    frame = frame.reformat(format="yuv420p10le", dst_colorspace=matrix, dst_color_range=ColorRange.MPEG)
    frame.pts, frame.time_base = 0, Fraction(1, 24)
    options = {"x265-params": "log-level=none:lossless=1:bframes=0"}
    return shown(encode(path, [frame], "libx265", pix_fmt="yuv420p10le", options=options, prepare=tag))[0][0, 0, 0]


@pytest.mark.parametrize(("transfer", "white"), [(ColorTrc.ARIB_STD_B67, 0.75), (ColorTrc.SMPTE2084, 0.58)])
def test_fault_11_hdr_is_mapped_to_sdr(tmp_path, transfer, white):
    """ITU-R BT.2408 puts a grey card at 38% in both systems. In SDR it is near 42%, and white near the top."""
    grey, paper, peak, red = (
        ten_bit(tmp_path / f"{number}.mp4", signal, transfer, ColorPrimaries.BT2020).astype(int)
        for number, signal in enumerate([0.38, white, 1.0, (0.5, 0.4, 0.4)])
    )
    assert np.allclose(grey, 108, atol=4) and np.all(paper > 220) and np.all(peak > paper)
    assert red[0] - red[1] > 1.5 * 0.1 * 255


def test_fault_11_ten_bit_sdr_is_left_alone(tmp_path):
    assert np.allclose(ten_bit(tmp_path / "sdr.mp4", 0.75, ColorTrc.BT709, ColorPrimaries.BT709), 191, atol=2)


def test_fault_12_full_range_looks_like_limited(a, tmp_path):
    def full_range(stream):
        stream.codec_context.color_range = ColorRange.JPEG

    options = {"crf": "10", "deadline": "realtime", "chroma_sample_location": "left"}
    path = encode(tmp_path / "full.webm", f"{A},scale=out_range=pc", "libvpx-vp9", options=options, prepare=full_range)
    assert difference(shown(path)[0], shown(a)[0]) < 2


@pytest.mark.parametrize(("size", "tag"), [((320, 180), 1), ((1280, 720), 2)])
def test_fault_12_bt709_and_untagged_hd_use_the_bt709_matrix(tmp_path, size, tag):
    def tagged(stream):
        stream.codec_context.colorspace = tag

    (green,) = from_arrays([np.full((size[1], size[0], 3), (30, 200, 40), np.uint8)])
    green = green.reformat(format="yuv420p", dst_colorspace="itu709", dst_color_range=ColorRange.MPEG)
    assert np.allclose(shown(encode(tmp_path / "hd.mp4", [green], prepare=tagged))[0], (30, 200, 40), atol=3)


def test_a_matrix_that_the_scaler_lacks_is_taken_as_untagged(a, tmp_path):
    def constant_luminance(stream):
        stream.codec_context.colorspace = 10

    assert difference(shown(encode(tmp_path / "odd.mp4", A, prepare=constant_luminance))[0], shown(a)[0]) < 1


def test_half_a_photo_is_refused(a, tmp_path):
    Image.fromarray(shown(a, (320, 180))[0][0]).save(path := tmp_path / "photo.jpg")
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(MediaError, match="unreadable"):
        shown(path)


def test_fault_13_a_change_of_size_is_indexed_at_one_size(segue, tmp_path):
    parts = [
        remux(encode(tmp_path / f"{start}.mp4", graph, options={"bf": "0"}), tmp_path / f"{start}.ts", start)
        for graph, start in ((A, 1.5), (f"{A},scale=640:360", 6))
    ]
    path = tmp_path / "resize.ts"
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert segue.json("shots", path)["frames"] == 108 + 96
    frames, _ = shown(path)
    assert difference(frames[108:], frames[:96]) < 4


def mux_still(output, codec, pix_fmt):
    stream = output.add_stream(codec, rate=24)
    stream.width, stream.height, stream.pix_fmt = 640, 360, pix_fmt
    return stream, lambda: output.mux([*stream.encode(next(filtered(f"{B},scale=640:360"))), *stream.encode()])


def test_fault_14_cover_art_is_no_picture(segue, tmp_path):
    with av.open(str(path := tmp_path / "song.m4a"), "w", format="mp4") as output:
        cover, write_cover = mux_still(output, "mjpeg", "yuvj420p")
        cover.disposition = Disposition.attached_pic
        output.mux(add_tone(output, seconds=2))
        write_cover()
    with av.open(str(path)) as container:
        assert container.streams.video
    (failure,) = segue.json("index", path, status=1)["failed"]
    assert failure["reason"].startswith("no picture")


def test_fault_14_the_moving_stream_wins_over_a_larger_still(a, tmp_path):
    with av.open(str(a)) as original, av.open(str(path := tmp_path / "motion_photo.mp4"), "w") as output:
        _, write_still = mux_still(output, "libx264", "yuv420p")
        moving = output.add_stream_from_template(original.streams.video[0])
        write_still()
        for packet in original.demux(video=0):
            if packet.size:
                packet.stream = moving
                output.mux(packet)
    assert np.array_equal(shown(path)[0], shown(a)[0])


def test_fault_15_truncated_files_are_named_and_the_rest_is_indexed(fresh, a, ab, tmp_path):
    (bin_ := tmp_path / "bin").mkdir()
    half = remux(ab, bin_ / "half.mp4", muxer={"movflags": "+faststart"})
    os.truncate(half, half.stat().st_size // 2)
    (bin_ / "no_index.mp4").write_bytes(ab.read_bytes()[:20_000])
    shutil.copy(a, bin_)
    for counts in ((1, 0), (0, 1)):
        result = fresh.json("index", bin_, status=1)
        assert (result["indexed"], result["reused"]) == counts
        reasons = {failure["path"]: failure["reason"].partition(":")[0] for failure in result["failed"]}
        assert reasons == {str(half): "incomplete", str(bin_ / "no_index.mp4"): "unreadable"}
    shots = fresh.json("shots", half)
    assert 30 < shots["frames"] < 60 and shots["shots"][-1]["end_frame"] == shots["frames"]
    assert shots["failed"][0]["searchable"]
    assert np.array_equal(shown(half)[0], shown(ab)[0][: shots["frames"]])
    assert "outside the clip" in fresh.refusal("find", half, "--at", f"{shots['frames']}f")


@pytest.mark.parametrize(
    ("name", "codec", "muxer", "kept"),
    [
        ("a.mkv", "libx264", {}, 0.5),
        ("a.avi", "mpeg4", {}, 0.5),
        ("a.mxf", "mpeg2video", {}, 0.5),
        *(("a.mov", "libx264", {"movflags": "+faststart"}, kept) for kept in (0.3, 0.45, 0.6, 0.75, 0.9, 0.9999)),
    ],
)
def test_truncation_is_noticed_and_only_good_frames_are_kept(tmp_path, name, codec, muxer, kept):
    path = encode(tmp_path / name, AB, codec, muxer=muxer)
    whole, info = shown(path)
    assert not info.defect
    os.truncate(path, int(path.stat().st_size * kept))
    frames, info = shown(path)
    assert info.defect.startswith("incomplete")
    assert np.array_equal(frames, whole[: len(frames)])
