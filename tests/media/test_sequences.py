import os
import shutil
import struct
from fractions import Fraction

import numpy as np
import pytest

from segue.errors import MediaError
from segue.media import probe
from segue.media.identity import Stamp, content_id, fingerprint
from segue.media.scan import existing, list_media
from segue.media.video import Video
from tests.footage import IMAGE_CODECS, difference, images, sample_frames, shown

SIZE = (160, 90)


@pytest.fixture(scope="module")
def pictures():
    return sample_frames("cockatoo.mp4", SIZE)[:24]


def names(folder):
    return [path.name for path in list_media([folder]).files]


def identity(path):
    return content_id(path, lambda _: None)


@pytest.mark.parametrize("suffix", IMAGE_CODECS)
def test_numbered_images_are_one_clip_whose_every_frame_can_be_reached(pictures, tmp_path, suffix):
    first, *_ = images(tmp_path / "100%d 東京", f"50%s.{{:04}}{suffix}", pictures, start=1001)
    listing = list_media([tmp_path])
    assert listing.stamps == {first: Stamp.of(first)}
    frames, info = shown(first, SIZE)
    assert (info.frames, info.clock.rate, info.defect, probe.claims(first).frames) == (24, 24, "", 24)
    assert difference(frames, pictures) < 4
    with Video(first) as video:
        in_order = [picture.decoded.to_ndarray(format="rgb24") for picture in video.pictures()]
    with Video(first) as video:
        for number in (23, 0, 17, 1):
            assert np.array_equal(video.frame(number).to_ndarray(format="rgb24"), in_order[number])


@pytest.mark.parametrize(("name", "start"), [("{}.png", 1), ("f{:02}.png", 90), ("{:07}.PNG", 0), ("v2_{:03}.png", 7)])
def test_numbers_may_be_padded_or_outgrow_their_padding(pictures, tmp_path, name, start):
    first, *_ = images(tmp_path, name, pictures, start)
    assert names(tmp_path) == [first.name] and shown(first)[1].frames == 24


@pytest.mark.parametrize("name", ["IMG_{:04}.JPG", "IMG_{:04}.PNG", "DSC{:05}.jpg", "_MG_{:04}.tif", "P100{:04}.JPG"])
def test_a_cameras_photos_stay_stills_even_from_a_burst(pictures, tmp_path, name):
    paths = images(tmp_path, name, pictures)
    assert names(tmp_path) == [path.name for path in paths] and shown(paths[0])[1].is_still


def test_unlike_pictures_and_short_runs_stay_stills(pictures, tmp_path):
    clips = ("box.mp4", "cup.mp4", "face.mp4", "plant.mp4", "towers.mp4")
    photos = [sample_frames(name, SIZE)[0] for name in clips] * 3
    paths = [*images(tmp_path, "Wedding-{:03}.jpg", photos), *images(tmp_path, "logo v{}.png", pictures[:9])]
    assert names(tmp_path) == [path.name for path in paths]


def test_a_gap_parts_two_clips_and_an_image_from_the_middle_is_a_still(pictures, tmp_path):
    paths = images(tmp_path, "shot.{:04}.dpx", pictures)
    paths[6].unlink()
    assert names(tmp_path) == [paths[0].name, paths[7].name]
    for start, stop in ((0, 6), (7, 24), (10, 11)):
        frames, info = shown(paths[start], SIZE)
        assert (info.frames, info.defect) == (stop - start, "") and difference(frames, pictures[start:stop]) < 1


@pytest.mark.parametrize("spelling", ["shot.[0998-1021].exr", "shot.%04d.exr", "shot.####.exr", "shot.0998.exr"])
def test_it_may_be_named_as_other_programs_name_it(pictures, tmp_path, spelling):
    first, *_ = images(tmp_path, "shot.{:04}.exr", pictures[:3], start=998)
    assert existing(tmp_path / spelling) == first


def test_it_is_known_by_its_content_and_a_change_to_any_image_shows(pictures, tmp_path):
    paths = images(tmp_path / "a", "shot.{:04}.dpx", pictures)
    first, stamp = paths[0], Stamp.of(paths[0])
    (tmp_path / "b").mkdir()
    copy, *_ = [tmp_path / "b" / f"plate_{1001 + number}.dpx" for number in range(24)]
    for number, path in enumerate(paths):
        shutil.copy2(path, copy.with_name(f"plate_{1001 + number}.dpx"))
    assert (Stamp.of(copy), fingerprint(copy, stamp), identity(copy)) == (
        stamp,
        fingerprint(first, stamp),
        identity(first),
    )
    shutil.copy(paths[0], paths[11])
    os.utime(paths[11], (1e9, 1e9))
    assert Stamp.of(first).size == stamp.size and Stamp.of(first) != stamp and identity(first) != identity(copy)


def test_links_may_number_part_of_a_run_afresh(pictures, tmp_path):
    (links := tmp_path / "links").mkdir()
    for number, path in enumerate(images(tmp_path / "scan", "{:07}.dpx", pictures)[5:9], 1001):
        (links / f"plate.{number}.dpx").symlink_to(path)
    (first,) = list_media([links]).files
    assert first == existing(links / "plate.1001.dpx") and difference(shown(first, SIZE)[0], pictures[5:9]) < 1


@pytest.mark.parametrize(
    ("frame", "kept", "defect"), [(9, 0.5, "damaged"), (23, 0.5, "damaged"), (20, 0, "incomplete")]
)
def test_a_broken_image_is_reported_and_moves_no_other(pictures, tmp_path, frame, kept, defect):
    paths = images(tmp_path, "shot.{:04}.dpx", pictures)
    os.truncate(paths[frame], int(paths[frame].stat().st_size * kept))
    frames, info = shown(paths[0], SIZE)
    sound = [number for number in range(info.frames) if number != frame]
    assert info.defect.startswith(defect) and len(sound) >= 20 and difference(frames[sound], pictures[sound]) < 1


def test_a_broken_first_image_does_not_shift_the_rest(pictures, tmp_path):
    first, *_ = images(tmp_path, "shot.{:04}.dpx", pictures)
    os.truncate(first, 3000)
    with pytest.raises(MediaError, match="unreadable"):
        shown(first)


@pytest.mark.parametrize(
    ("rate", "packed", "exact", "timecode"),
    [
        (25, 0x10203024, 25, "10:20:30:24"),
        (29.97, 0x01000042, Fraction(30000, 1001), "01:00:00;02"),
        (float("nan"), 0xFFFFFFFF, 24, "00:00:00:00"),
    ],
)
def test_a_dpx_header_gives_the_rate_and_timecode(pictures, tmp_path, rate, packed, exact, timecode):
    paths = images(tmp_path, "{:04}.dpx", pictures[:3])
    for path in paths:  # FFmpeg writes only the generic header
        content = bytearray(path.read_bytes())
        order = ">" if content.startswith(b"SDPX") else "<"
        content[1664:1664] = b"\xff" * 384
        for layout, offset, value in (("I", 4, 2048), ("f", 1724, rate), ("I", 1920, packed)):
            struct.pack_into(order + layout, content, offset, value)
        path.write_bytes(content)
    frames, info = shown(paths[0], SIZE)
    assert (info.clock.rate, info.clock.timecode(0)) == (exact, timecode) and difference(frames, pictures[:3]) < 1
    assert probe.claims(paths[0]).clock == info.clock


def test_an_exr_header_gives_the_rate_and_timecode(pictures, tmp_path):
    paths = images(tmp_path, "{:04}.exr", pictures[:3])
    attributes = b"timeCode\0timecode\0" + struct.pack("<III", 8, 0x01004115, 0)
    attributes += b"framesPerSecond\0rational\0" + struct.pack("<IiI", 8, 24000, 1001)
    for path in paths:
        content = path.read_bytes()
        table = content.index(b"lavc\0") + 5
        offsets = np.frombuffer(content, "<u8", SIZE[1], table) + len(attributes)
        parts = content[:8], attributes, content[8:table], offsets.tobytes(), content[table + offsets.nbytes :]
        path.write_bytes(b"".join(parts))
    frames, info = shown(paths[0], SIZE)
    assert (info.clock.rate, info.clock.timecode(0)) == (Fraction(24000, 1001), "01:00:41:15")
    assert difference(frames, pictures[:3]) < 2
