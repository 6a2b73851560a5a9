"""Input past each limit of docs/limits.md is refused by a daemon whose memory and processor time are capped."""

import gzip
import json
import os
import resource
import struct
import subprocess
import sys
import zlib
from fractions import Fraction
from pathlib import Path

import aiohttp
import grpc
import pytest

from segue.errors import MediaError, SegueError, TimelineError
from segue.media.cube import read_cube
from segue.media.probe import MAX_HOURS, MAX_PIXELS, MAX_RATE
from segue.service.calls import LARGEST_REQUEST_BYTES, SERVICE
from segue.timeline.limits import LONGEST_EDL_LINE, MOST_CLIPS, MOST_EDL_LINES, MOST_MEGABYTES, MOST_NESTS
from segue.timeline.marking import Marking
from segue.timeline.reading import read_timeline
from segue.v1 import segue_pb2 as api
from tests.driver import Segue, wait_until
from tests.footage import encode, remux, shown
from tests.service.test_gateway import fetch, over_socket
from tests.timeline.test_round_trips import RATE, xml_clip

# For each process, over the whole of this file. Processor time, unlike the clock, is the same on a busy machine.
MEMORY_BYTES, PROCESSOR_SECONDS = 1500 << 20, 40
TINY = "testsrc2=s=64x36:r=24:d=0.25"
SPAN = {
    "OTIO_SCHEMA": "TimeRange.1",
    **{end: {"OTIO_SCHEMA": "RationalTime.1", "rate": 24, "value": 9} for end in ("start_time", "duration")},
}
CLIP = json.dumps({"OTIO_SCHEMA": "Clip.1", "source_range": SPAN, "media_reference": None})
EVENT = "{:03} A V C 00:00:00:00 00:00:00:01 00:00:00:00 00:00:00:01\n"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    driver = Segue(tmp_path_factory.mktemp("capped") / "home", {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    caps = {resource.RLIMIT_DATA: MEMORY_BYTES, resource.RLIMIT_CPU: PROCESSOR_SECONDS}
    launch = (
        f"import os, resource, sys\nfor kind, most in {caps}.items(): resource.setrlimit(kind, (most, most))\n"
        "os.execv(sys.executable, [sys.executable, '-m', 'segue.service'])"
    )
    with subprocess.Popen([sys.executable, "-c", launch], env=driver.environment) as daemon:
        wait_until(driver.home.endpoint)
        yield driver
        is_the_same = daemon.poll() is None
        driver.stop()
    assert is_the_same


def png(path, side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 16, 6, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**7))) + chunk(b"IEND", b""))


def y4m(path, side=2, rate=24):
    path.write_bytes(b"YUV4MPEG2 W%d H%d F%d:1 C420\n" % (side, side, rate) + (b"FRAME\n" + bytes(6)) * 9)


def lasting(path, hours):
    """Six pictures, of which the last comes that much later."""

    def delay(packet):
        if packet.pts * packet.time_base > Fraction(1, 5):
            packet.pts = packet.dts = int(hours * 3600 / packet.time_base)

    return remux(encode(path.with_stem("short"), TINY, options={"bf": "0"}), path, retime=delay)


def otio(clips, nests=0):
    nest = '{"OTIO_SCHEMA": "Stack.1", "children": [{"OTIO_SCHEMA": "Track.1", "kind": "Video", "children": ['
    return nest * (nests + 1) + ",".join([CLIP] * clips) + "]}]}" * (nests + 1)


def xml(items, nests=0, repeats=1):
    """Each nest holds the one within it that many times: once in full, and then by its id."""
    for level in range(nests + 1):
        sequence = f'<sequence id="s{level}">{RATE}<media><video><track>{items}</track></video></media></sequence>'
        uses = [sequence, *[f'<sequence id="s{level}"/>'] * (repeats - 1)]
        items = "".join(f"<clipitem><start>0</start><end>9</end><in>0</in><out>9</out>{one}</clipitem>" for one in uses)
    return f"<xmeml>{sequence}</xmeml>"


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("large.png", lambda path: png(path, 14_200), f"{MAX_PIXELS:,} pixels"),
        ("vast.png", lambda path: png(path, 2**30), f"{MAX_PIXELS:,} pixels"),
        ("large.y4m", lambda path: y4m(path, 14_200), f"{MAX_PIXELS:,} pixels"),
        ("vast.y4m", lambda path: y4m(path, 60_000), f"{MAX_PIXELS:,} pixels"),
        ("fast.y4m", lambda path: y4m(path, rate=MAX_RATE + 1), f"over {MAX_RATE} frames a second"),
        ("long.mkv", lambda path: lasting(path, MAX_HOURS + 1), f"{MAX_HOURS} hours"),
        ("years.mkv", lambda path: lasting(path, 10**5), f"{MAX_HOURS} hours"),
    ],
)
def test_media(capped, tmp_path, name, make, words):
    make(path := tmp_path / name)
    (failure,) = capped.client().stream("Index", api.IndexRequest(paths=[str(path)])).failed
    assert words in failure.reason


def test_a_header_that_understates_the_length_is_found_out(tmp_path):
    content = lasting(tmp_path / "long.mkv", MAX_HOURS + 1).read_bytes()
    start = content.index(b"\x44\x89\x88") + 3  # Matroska's duration, in milliseconds
    (path := tmp_path / "modest.mkv").write_bytes(content[:start] + struct.pack(">d", 250) + content[start + 8 :])
    with pytest.raises(MediaError, match="too long"):
        shown(path)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("many.otio", lambda: otio(MOST_CLIPS + 1), "50,000 clips"),
        ("many.xml", lambda: xml("<clipitem/>" * (MOST_CLIPS + 1)), "50,000 clips"),
        ("unfolding.xml", lambda: xml(xml_clip(0), nests=30, repeats=3), "50,000 clips"),
        ("many.edl", lambda: "".join(map(EVENT.format, range(MOST_CLIPS + 1))), "50,000 clips"),
        ("tall.edl", lambda: EVENT.format(1) + "*\n" * MOST_EDL_LINES, f"{MOST_EDL_LINES:,} lines"),
        ("wide.edl", lambda: EVENT.format(1) + "M2" + " 1" * 10**6, f"{LONGEST_EDL_LINE:,} characters"),
        *((f"{n}.otio", lambda n=n: otio(1, n), "32 nests") for n in (MOST_NESTS + 1, 200, 2000, 100_000)),
        *((f"{n}.xml", lambda n=n: xml(xml_clip(0), n), "32 nests") for n in (MOST_NESTS + 1, 2000)),
        ("itself.xml", lambda: xml('<clipitem><sequence id="s0"/></clipitem>'), "32 nests"),
        ("tags.xml", lambda: xml(xml_clip(0).replace("<name>", "<a>" * 10**5 + "</a>" * 10**5 + "<name>")), "32 nests"),
        (
            "entities.xml",
            lambda: "<!DOCTYPE a [<!ENTITY e0 'ha'>{}]><a>&e12;</a>".format(
                "".join(f"<!ENTITY e{level + 1} '{f'&e{level};' * 10}'>" for level in range(12))
            ),
            "cannot be read",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_timelines(capped, tmp_path, name, content, words):
    (path := tmp_path / name).write_text(content())
    with pytest.raises(SegueError, match=words):
        capped.client().stream("Mark", api.MarkRequest(path=str(path), rate="24"))


@pytest.mark.parametrize("suffix", MOST_MEGABYTES)
def test_timeline_files(capped, tmp_path, suffix):
    (path := tmp_path / f"cut{suffix}").touch()
    os.truncate(path, (MOST_MEGABYTES[suffix] << 20) + 1)  # a hole, which takes no disk
    with pytest.raises(SegueError, match=f"over {MOST_MEGABYTES[suffix]} MB"):
        capped.client().stream("Mark", api.MarkRequest(path=str(path), rate="24"))
    path.unlink()


def test_a_timeline_at_the_limits_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("segue.timeline.limits.MOST_CLIPS", 3)
    for suffix, spell in ((".otio", otio), (".xml", lambda clips, nests: xml(xml_clip(0) * clips, nests))):
        (path := tmp_path / f"cut{suffix}").write_text(spell(3, MOST_NESTS))
        assert len(Marking(read_timeline(path)).timelines[0].placed) == 3
        path.write_text(spell(4, MOST_NESTS))
        with pytest.raises(TimelineError, match="over 3 clips"):
            read_timeline(path)


def test_luts(tmp_path):
    (path := tmp_path / "look.cube").write_text("LUT_3D_SIZE 1e9\n0 0 0\n")
    with pytest.raises(MediaError, match="it has 1"):
        read_cube(path)
    os.truncate(path, (32 << 20) + 1)
    with pytest.raises(MediaError, match="32 MB"):
        read_cube(path)


def test_the_size_of_a_request(capped):
    address, name = f"/{SERVICE.full_name}/Sign", "x" * LARGEST_REQUEST_BYTES
    announced = fetch(capped, address, b"{}", **{"Content-Length": str(10**12)})
    packed = fetch(capped, address, gzip.compress(name.encode() * 3, 1), **{"Content-Encoding": "gzip"})
    for response in (announced, packed, fetch(capped, "/ticket", {"ticket": name[:2000]})):
        assert (response.status, json.loads(response.content)["code"]) == (413, "resource_exhausted")
    client = capped.client()
    with pytest.raises(grpc.RpcError) as refusal:
        client.channel.unary_unary(address)(b"\n" + name.encode(), metadata=client.metadata)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    try:
        assert over_socket(capped, "Sign", {"media_ids": [name]}) == []
    except (aiohttp.ClientError, ConnectionError):  # it was hung up on while it was still sending
        assert fetch(capped, address, {}).status == 200


@pytest.mark.parametrize("depth", [101, 400, 10**6])
def test_the_nesting_of_a_request(capped, depth):
    takes = '{"pairs": [' + '{"takes": [' * depth + "]}" * (depth + 1)
    values = '{"timeline": {"video_tracks": [{"clips": [{"resolve": {"properties": {"a": %s}}}]}]}}'
    for method, body in (("Recall", takes), ("FindAtPlayhead", values % ("[" * depth + "]" * depth))):
        assert fetch(capped, f"/{SERVICE.full_name}/{method}", body.encode()).status == 400


def test_the_docs_state_these_figures():
    page = (Path(__file__).parent.parent / "docs" / "limits.md").read_text(encoding="utf-8")
    figures = [f"{MAX_PIXELS:,} pixels", f"{MAX_HOURS} hours", f"{MAX_RATE:,} frames", f"{MOST_CLIPS:,}"]
    figures += [f"{MOST_NESTS} nests", f"{MOST_EDL_LINES:,} lines", f"{LONGEST_EDL_LINE:,} characters"]
    figures += [f"{size:,} MB" for size in (LARGEST_REQUEST_BYTES >> 20, *MOST_MEGABYTES.values())]
    assert [figure for figure in figures if figure not in page] == []
