"""A playlist or a reference file opens nothing that it names, on the network or on disk."""

import contextlib
import os
import select
import socket
import struct
import threading
from pathlib import Path

import av
import pytest

from segue.errors import MediaError, SegueError
from segue.media import probe
from segue.media.cube import read_cube
from segue.media.video import Video
from segue.timeline.reading import read_timeline
from tests.footage import A, encode, images, remux, sample_frames, shown

HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:4,\n{target}\n#EXT-X-ENDLIST\n"
PLAYLISTS = {
    ".m3u8": HLS,
    ".m3u": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{target}\n",
    ".ffconcat": "ffconcat version 1.0\nfile '{target}'\n",
    ".mpd": '<?xml version="1.0"?><MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" '
    'profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" mediaPresentationDuration="PT4S"><Period>'
    '<AdaptationSet mimeType="video/mp4"><Representation id="1" bandwidth="1"><BaseURL>{target}</BaseURL>'
    "</Representation></AdaptationSet></Period></MPD>",
    ".cpl": '<?xml version="1.0"?><CompositionPlaylist xmlns="http://www.smpte-ra.org/schemas/2067-3/2013">'
    "<ContentTitle>{target}</ContentTitle><MainImageSequence/></CompositionPlaylist>",
    ".sdp": "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=-\nc=IN IP4 127.0.0.1\nt=0 0\n"
    "m=video {port} RTP/AVP 33\na=control:{target}\n",
    ".idx": "# VobSub index file, v7\nsize: 720x480\nid: en, index: 0\ntimestamp: 00:00:00:000, filepos: 000000000\n",
    ".avs": 'DirectShowSource("{target}")',
    ".strm": "{target}",
}


class Tripwires:
    """A loopback listener, and a named pipe outside the bin, that note whoever opens them."""

    def __init__(self, folder):
        self.listener, self.pipe, self.tripped = socket.create_server(("127.0.0.1", 0)), folder / "outside.ts", []
        self.port = self.listener.getsockname()[1]
        os.mkfifo(self.pipe)
        self.is_set = True
        self.thread = threading.Thread(target=self.watch)
        self.thread.start()

    def watch(self):
        while self.is_set:
            if select.select([self.listener], [], [], 0.005)[0]:
                self.tripped.append("network")
                self.listener.accept()[0].close()
            with contextlib.suppress(OSError):  # it opens only while somebody waits to read
                writer = os.open(self.pipe, os.O_WRONLY | os.O_NONBLOCK)
                self.tripped.append("file")
                os.close(writer)


@pytest.fixture
def wires(tmp_path):
    made = Tripwires(tmp_path)
    yield made
    made.is_set = False
    made.thread.join()
    made.listener.close()


def reference_movie(original, target):
    """A QuickTime movie whose data reference is an alias of a file, by its name and its place beside the movie's."""

    def rebuilt(content):
        atoms = b""
        while content:
            size, kind = struct.unpack_from(">I4s", content)
            body, content = content[8:size], content[size:]
            if kind in (b"moov", b"trak", b"mdia", b"minf", b"dinf"):
                body = rebuilt(body)
            elif kind == b"dref":
                path = os.fsencode(f"/{target.name}").replace(b"/", b":")
                alias = bytes(130) + struct.pack(">hh", 2, 1) + bytes(16) + struct.pack(">hH", 2, len(path)) + path
                alias += bytes(len(path) % 2) + struct.pack(">hH", -1, 0)
                body = struct.pack(">III4sI", 0, 1, 12 + len(alias), b"alis", 0) + alias
            atoms += struct.pack(">I4s", 8 + len(body), kind) + body if kind != b"mdat" else b""
        return atoms

    return rebuilt(original.read_bytes())


@pytest.fixture
def playlists(wires, a, tmp_path):
    (folder := tmp_path / "bin").mkdir()
    # Links that FFmpeg's own check of names takes for safe. Segue passes over hidden files.
    (folder / ".near.ts").symlink_to(wires.pipe)
    (folder / "near").symlink_to(wires.pipe)
    targets = [f"http://127.0.0.1:{wires.port}/a.ts", f"tcp://127.0.0.1:{wires.port}", wires.pipe, "../outside.ts"]
    paths = []
    for number, target in enumerate([*targets, f"file:{wires.pipe}", ".near.ts", "near"]):
        for own_suffix, text in PLAYLISTS.items():
            for suffix in (own_suffix, ".mp4", ""):
                paths.append(folder / f"{number}{own_suffix[1:]}{suffix}")
                paths[-1].write_text(text.format(target=target, port=wires.port))
    (folder / "0idx.sub").symlink_to(wires.pipe)
    (folder / "reference.mov").write_bytes(reference_movie(remux(a, tmp_path / "whole.mov"), wires.pipe))
    return [*paths, folder / "reference.mov"]


def test_each_is_refused_unopened(wires, playlists):
    for path in playlists:
        with pytest.raises(MediaError):
            probe.claims(path)
            Video(path)
        assert not wires.tripped, path.name


@pytest.mark.parametrize(
    ("name", "options", "wire"),
    [
        ("0m3u8.m3u8", {"protocol_whitelist": "file,http,tcp"}, "network"),
        ("2m3u8.m3u8", {}, "file"),
        ("6ffconcat.mp4", {}, "file"),
        ("0idx.idx", {}, "file"),
        ("reference.mov", {"enable_drefs": "1", "use_absolute_path": "1"}, "file"),
    ],
)
def test_an_unconfined_ffmpeg_would_open_them(wires, playlists, name, options, wire):
    with contextlib.suppress(av.FFmpegError):
        av.open(str(playlists[0].with_name(name)), container_options=options).close()
    assert wire in wires.tripped


def test_a_bin_of_them_gives_the_daemon_nothing(segue, wires, playlists):
    result = segue.json("index", playlists[0].parent, status=1)
    assert result["indexed"] + result["reused"] == 0 and not wires.tripped
    assert {Path(one["path"]) for one in result["failed"]} >= {path for path in playlists if path.suffix == ".mp4"}


@pytest.mark.parametrize("name", ["%d.png", "%01d.png", "{1,2}*.png", "concat:1.png|2.png", "subfile,,:1.png"])
def test_a_name_is_neither_a_pattern_nor_an_address(tmp_path, name, monkeypatch):
    monkeypatch.chdir(tmp_path)
    images(tmp_path, "{}.png", sample_frames("cup.mp4", (64, 36))[:3], start=0)
    own = encode(tmp_path / "own.png", f"{A},trim=end_frame=1", "png", pix_fmt="rgb24", muxer={"update": "1"})
    info = shown(Path(own.rename(tmp_path / name).name))[1]
    assert (info.frames, info.width) == (1, 320)


def test_a_lut_or_an_xml_entity_is_no_way_out_either(wires, tmp_path):
    (lut := tmp_path / "look.cube").symlink_to(wires.pipe)
    with pytest.raises(MediaError, match="not a file"):
        read_cube(lut)
    for target in (wires.pipe.as_uri(), f"http://127.0.0.1:{wires.port}/"):
        text = f'<!DOCTYPE xmeml SYSTEM "{target}" [<!ENTITY e SYSTEM "{target}">]><xmeml>&e;</xmeml>'
        (timeline := tmp_path / "cut.xml").write_text(text)
        with pytest.raises(SegueError):
            read_timeline(timeline)
    assert not wires.tripped
