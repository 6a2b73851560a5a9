"""Cards, MXF, camera raw, links and names, as a production's storage has them."""

import errno
import os
import shutil
import sys
import unicodedata
from pathlib import Path

import av
import pytest

from segue.errors import MediaError, NoDecoderError, NotFoundError
from segue.media import probe
from segue.media.identity import Stamp
from segue.media.scan import existing, list_media
from segue.media.video import Video
from segue.seal import sealed
from tests.footage import difference, encode, remux, shown

# A star marks what is footage.
CARDS = """
*sony/XDROOT/Clip/C0001.MXF sony/XDROOT/Clip/C0001M01.XML sony/XDROOT/Clip/C0001R01.BIM sony/XDROOT/MEDIAPRO.XML
*sony/XDROOT/Sub/C0001S03.MP4 sony/XDROOT/Thmbnl/C0001T01.JPG sony/XDROOT/General/Sony/Planning/P.BIN
*alpha/PRIVATE/M4ROOT/CLIP/C0001.MP4 alpha/PRIVATE/M4ROOT/THMBNL/C0001T01.JPG *alpha/DCIM/100MSDCF/DSC00001.JPG
*ex/BPAV/CLPR/001_0001_01/001_0001_01.MP4 ex/BPAV/CLPR/001_0001_01/001_0001_01.SMI ex/BPAV/CLPR/001_0001_01/I01.PPN
*canon/CONTENTS/CLIPS001/AA0001/AA000101.MXF canon/CONTENTS/CLIPS001/AA0001/AA0001.CIF canon/CONTENTS/CLIPS001/INDEX.MIF
canon/CONTENTS/CLIPS001/AA0001/AA0001.THM *eos/DCIM/100CANON/MVI_0001.MOV eos/DCIM/CANONMSC/M0100.CTG
*p2/CONTENTS/VIDEO/0001AB.MXF p2/CONTENTS/ICON/0001AB.BMP p2/CONTENTS/CLIP/0001AB.XML p2/CONTENTS/VOICE/0001AB00.WAV
p2/LASTCLIP.TXT *avchd/PRIVATE/AVCHD/BDMV/STREAM/00000.MTS avchd/PRIVATE/AVCHD/BDMV/CLIPINF/00000.CPI
avchd/PRIVATE/AVCHD/BDMV/PLAYLIST/00000.MPL avchd/PRIVATE/AVCHD/BDMV/INDEX.BDM avchd/PRIVATE/AVCHD/AVCHDTN/THUMB.TDT
*red/A001.RDM/A001_C001.RDC/A001_C001_001.R3D red/A001.RDM/A001_C001.RDC/A001_C001_002.R3D
red/A001.RDM/A001_C001.RDC/A001_C001.RMD red/A001.RDM/A001_C001.RDC/A001_C001.rtn *red/lone/B001_C001_002.R3D
*arri/A001R1AB/A001C001/A001C001.0086400.ari arri/A001R1AB/A001C001/A001C001.0086401.ari arri/A001R1AB/A001R1AB_AVID.ale
*gopro/DCIM/100GOPRO/GX010001.MP4 *gopro/DCIM/100GOPRO/GX020001.MP4 gopro/DCIM/100GOPRO/GL010001.LRV
gopro/DCIM/100GOPRO/GX010001.THM *dji/DCIM/100MEDIA/DJI_0001.MP4 dji/DCIM/100MEDIA/DJI_0001.LRF
dji/DCIM/100MEDIA/DJI_0001.SRT dji/MISC/THM/100/DJI_0001.SCR sound/T01.WAV *graphics/icon/logo.png *general/wide.mov
.Trashes/501/old.mov .DS_Store ._take.mov Thumbs.db $RECYCLE.BIN/old.mov @eaDir/take.mov/SYNOPHOTO_THUMB_M.jpg
#snapshot/monday/take.mov take.mov.part CacheClip/0001.mov
""".split()
PAL = "testsrc2=s=720x576:r=25:d=0.6"


def make(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"some bytes")
    return [folder / name for name in names]


def label(stream):
    stream.container.metadata.update(timecode="10:00:00:05", reel_name="A001")


def sound_atom(path):
    with av.open(str(path), "w", "mxf_opatom") as output, av.open("sine=d=1:r=48000", format="lavfi") as tone:
        stream = output.add_stream("pcm_s16le", rate=48000, layout="mono")
        for frame in [*tone.decode(audio=0), None]:
            output.mux(stream.encode(frame))
    return path


def test_cards_give_their_clips_and_nothing_else(tmp_path):
    make(tmp_path, [name.lstrip("*") for name in CARDS])
    listing = list_media([tmp_path])
    assert listing.files == {tmp_path / name[1:]: True for name in CARDS if name.startswith("*")}
    assert listing.stamps == {path: Stamp.of(path) for path in listing.files} and not listing.unreadable


def test_another_titles_library_in_a_bin_is_not_probed(tmp_path):
    make(tmp_path, ["Segue/library/arrays/0a.npz", "Segue/library/catalogue.sqlite", "Segue/.stills/still-0a.png"])
    assert not list_media([tmp_path]).files


def test_links_are_followed_once_and_those_that_lead_nowhere_are_named(tmp_path):
    inside, outside = make(tmp_path, ["bin/day/a.mov", "elsewhere/b.mov"])
    links = {"up": "..", "here": ".", "far": outside.parent, "again.mov": inside, "self.mov": "self.mov"}
    for name, target in {**links, "gone.mov": "nothing", "gone": "nothing", "x": "y", "y": "x"}.items():
        (inside.parent / name).symlink_to(target)
    listing = list_media([tmp_path / "bin", inside.parent])
    assert list(listing.files) == [inside, outside]
    assert {path.name for path in listing.unreadable} == {"gone.mov", "self.mov"}


def test_a_link_that_leads_back_up_brings_in_no_other_title(tmp_path):
    ours, linked, _ = make(tmp_path, ["films/ours/day/a.mov", "stock/b.mov", "films/theirs/c.mov"])
    (ours.parent / "loop").symlink_to("../..")
    (ours.parent / "stock").symlink_to(linked.parent)
    (linked.parent / "back").symlink_to(tmp_path / "films")
    assert list(list_media([tmp_path / "films" / "ours"]).files) == [ours, linked]


@pytest.mark.parametrize("code", [errno.EACCES, errno.EBUSY, errno.EIO])
def test_a_folder_that_cannot_be_read_is_named_and_costs_no_other(tmp_path, monkeypatch, code):
    before, locked, after = make(tmp_path, ["a/1.mov", "b/2.mov", "c/3.mov"])
    scandir = os.scandir

    def refuse(folder):  # no permission stops an administrator, so the failure is made here
        if folder == locked.parent:
            raise OSError(code, os.strerror(code))
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refuse)
    listing = list_media([tmp_path])
    assert list(listing.files) == [before, after] and listing.unreadable[locked.parent].errno == code


def test_known_files_are_not_opened_or_resolved_and_new_exports_are_left_out(tmp_path, monkeypatch):
    known = set(make(tmp_path, [f"take {number}.mp4" for number in range(20)]))
    (sheet := tmp_path / "sheet.jpg").write_bytes(sealed(b"picture"))
    touched = []
    for name in ("open", "resolve", "stat"):
        method = getattr(Path, name)
        monkeypatch.setattr(Path, name, lambda path, *a, real=method, **k: touched.append(path) or real(path, *a, **k))
    assert set(list_media([tmp_path], lambda path, _: path in known).files) == known
    assert set(touched) == {tmp_path, sheet}


@pytest.mark.parametrize("asked", ["NFC", "NFD"])
def test_a_path_is_found_in_any_unicode_form(tmp_path, asked):
    parts = [unicodedata.normalize(form, name) for form, name in (("NFD", "Été"), ("NFC", "한글"), ("NFD", "が"))]
    (path,) = make(tmp_path, ["/".join([*parts, "\u00e9e\u0301 مشهد 🎬.mov"])])
    assert existing(Path(unicodedata.normalize(asked, str(path)))).samefile(path)
    with pytest.raises(NotFoundError):
        existing(tmp_path / "Étè" / "a.mov")


@pytest.mark.parametrize(
    ("muxer", "codec", "graph", "pix_fmt", "options"),
    [
        ("mxf", "mpeg2video", PAL, "yuv422p", {"bf": "2", "g": "6", "qmax": "4"}),
        ("mxf_opatom", "dnxhd", "testsrc2=s=640x360:r=25:d=0.6,hue=s=0", "yuv422p", {"profile": "dnxhr_lb"}),
    ],
)
def test_mxf_gives_its_frames_timecode_and_reel(tmp_path, muxer, codec, graph, pix_fmt, options):
    path = encode(tmp_path / "a.mxf", graph, codec, 25, pix_fmt, options, prepare=label, form=muxer)
    (frames, info), claims = shown(path), probe.claims(path)
    assert (info.frames, info.clock.timecode(0), info.defect) == (15, "10:00:00:05", "")
    assert (claims.frames, claims.clock, claims.reel, claims.refusal) == (15, info.clock, "A001", "")
    assert difference(frames, shown(encode(tmp_path / "a.mp4", graph, rate=25))[0]) < 8
    with Video(path) as video:
        assert video.frame(11).pts * video.frame(11).time_base - video.origin == info.clock.seconds(11)


def test_a_header_tells_of_sound_and_of_a_copy_that_stopped(a, tmp_path):
    path = remux(a, tmp_path / "a.mp4", muxer={"movflags": "+faststart"}, tone_seconds=1)
    assert [(one.has_sound, one.is_cut_short) for one in map(probe.claims, (a, path))] == [(0, 0), (1, 0)]
    os.truncate(path, path.stat().st_size // 2)
    assert probe.claims(path).is_cut_short


def test_an_atom_of_sound_is_a_failure_only_if_it_was_asked_for(tmp_path):
    path = sound_atom(tmp_path / "0001AB00.MXF")
    with pytest.raises(MediaError, match="no picture") as refusal:
        probe.claims(path)
    assert [list_media([one]).is_failure(path, refusal.value) for one in (tmp_path, path)] == [False, True]


@pytest.mark.parametrize(
    ("name", "head"),
    [("A001_001.R3D", b"\0\0\x02\0RED2"), ("A.ari", b"ARRI\x12\x34\x56\x78"), ("A.dng", b"II*\0"), ("A.nev", b"")],
)
def test_camera_raw_gets_the_advice_of_a_proxy(tmp_path, name, head):
    (path := tmp_path / name).write_bytes(head + bytes(range(256)) * 64)
    assert "Make a proxy" in probe.claims(path).refusal
    with pytest.raises(NoDecoderError, match="camera raw"):
        Video(path)


@pytest.mark.parametrize("name", ["A001.braw", "A001.mov"])
def test_raw_in_a_known_container_still_gives_its_timecode(tmp_path, name):
    content = encode(tmp_path / "plain.mov", PAL, "prores", 25, "yuv422p10le", {"profile": "2"}, prepare=label)
    (path := tmp_path / name).write_bytes(content.read_bytes().replace(b"apcn", b"brxq"))
    claims = probe.claims(path)
    assert "Make a proxy" in claims.refusal and (claims.frames, claims.clock.timecode(0)) == (15, "10:00:00:05")


def test_cards_with_the_same_names_in_any_script_are_indexed_and_found(segue, a, ab, tmp_path):
    folders = [tmp_path / unicodedata.normalize("NFD", name) / "CONTENTS" for name in ("Journée 1", "二日目 ド")]
    for folder, clip in zip(folders, (a, ab), strict=True):
        make(folder, ["ICON/0001AB.BMP", "CLIP/0001AB.XML", "AUDIO/._0001AB00.MXF", "VIDEO/.DS_Store"])
        shutil.copy(clip, folder / "VIDEO" / "0001AB.MP4")
        sound_atom(folder / "AUDIO" / "0001AB00.MXF")
    (raw,) = make(tmp_path, ["A001_C001.RDC/A001_C001_001.R3D"])
    if sys.platform == "linux":  # elsewhere a name must be Unicode
        make(tmp_path, [os.fsdecode(b"caf\xe9.xml")])
    result = segue.json("index", tmp_path, status=1)
    assert result["indexed"] + result["reused"] == 2
    assert [(one["path"], "proxy" in one["reason"]) for one in result["failed"]] == [(str(raw), True)]
    typed = [unicodedata.normalize("NFC", str(folder / "VIDEO" / "0001AB.MP4")) for folder in folders]
    assert [segue.json("shots", path)["frames"] for path in typed] == [96, 192]
