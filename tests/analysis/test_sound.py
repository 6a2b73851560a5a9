import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.analysis.sound import BAND_HERTZ, BANDS, ROWS_PER_SECOND, SAMPLE_RATE, log_mel, sound_rows
from segue.library.arrayfile import ArrayWriter
from segue.media.sound import read_sound
from segue.media.video import Video
from tests import footage

RATE = 48_000


def beeps(*starts, seconds=3, hertz=1000, rate=RATE):
    times = np.arange(round(seconds * rate)) / rate
    is_on = sum((start <= times) & (times < start + 0.2) for start in starts)
    return (0.5 * np.sin(2 * np.pi * hertz * times) * is_on)[None]


def write(path, tracks, codec="pcm_s16le", rate=RATE, shift=0, edit=None, languages=(), picture="mpeg2video"):
    """`shift` delays the picture and the sound alike. `edit` may change or drop each packet of sound."""
    with av.open(str(path), "w") as output:
        video = output.add_stream(picture, 25, width=64, height=48, pix_fmt="yuv420p")
        layouts = [{1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(samples)] for samples in tracks]
        streams = [output.add_stream(codec, rate, layout=layout) for layout in layouts]
        for stream, language in zip(streams, languages, strict=False):
            stream.metadata["language"] = language
        output.start_encoding()
        packets = []
        for frame in footage.filtered(f"testsrc2=s=64x48:r=25:d=3,setpts=PTS+{shift}/TB"):
            packets += video.encode(frame)
        packets += video.encode()
        for stream, samples, layout in zip(streams, tracks, layouts, strict=True):
            own = []
            for start in range(0, samples.shape[1], rate // 25):
                packed = samples[:, start : start + rate // 25].T.astype(np.float32).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(packed), "flt", layout)
                frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), start + shift * rate
                own += stream.encode(frame)
            packets += filter(None, map(edit or (lambda packet: packet), own + stream.encode()))
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def rows_of(path):
    with Video(path) as video:
        return np.vstack([np.empty((0, BANDS), np.uint8), *(one["sound"] for one in sound_rows(path, video.origin))])


def onsets(rows):
    is_loud = np.append(False, rows.max(axis=1) > 51)
    return (np.flatnonzero(is_loud[1:] & ~is_loud[:-1]) / ROWS_PER_SECOND).tolist()


def at(*seconds):
    return pytest.approx(list(seconds), abs=0.025)


def seconds_of(packet):
    return packet.pts * packet.time_base


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.mov", "pcm_s16le", 96_000), ("a.mp4", "aac", 44_100), ("a.mkv", "flac", 8000), ("a.ts", "mp2", 48_000)],
)
def test_a_beep_has_its_time_pitch_and_level_in_any_format(tmp_path, name, codec, rate):
    rows = rows_of(write(tmp_path / name, [beeps(1, 2.5, rate=rate)], codec, rate))
    assert onsets(rows) == at(1, 2.5)
    assert BAND_HERTZ[rows[55].argmax()] == pytest.approx(1000, rel=0.05)
    assert 2 * int(rows[55].max()) - 120 == pytest.approx(-6, abs=2)


def test_time_counts_from_the_first_picture(tmp_path):
    assert onsets(rows_of(write(tmp_path / "a.mkv", [beeps(1)], shift=600))) == at(1)


def test_no_track_gives_no_rows_and_silence_gives_zeros(tmp_path):
    assert len(rows_of(write(tmp_path / "none.mov", []))) == 0
    silent = rows_of(write(tmp_path / "silent.mov", [0 * beeps(1)]))
    assert len(silent) >= 3 * ROWS_PER_SECOND
    assert not silent.any()


@pytest.mark.parametrize("missing", [(0, 0.8), (1.4, 2.2)], ids=["late", "gapped"])
def test_missing_sound_is_silence_and_moves_nothing(tmp_path, missing):
    def edit(packet):
        return None if missing[0] <= seconds_of(packet) < missing[1] else packet

    path = write(tmp_path / "a.mkv", [beeps(1, 2.5)], edit=edit)
    assert onsets(rows_of(path)) == at(1, 2.5)
    heard = np.flatnonzero(read_sound(path, Fraction(5, 4), Fraction(3, 2))[0])
    assert heard[0] / RATE == pytest.approx(1.25, abs=0.005)


def test_damaged_packets_cost_only_their_own_time(tmp_path):
    def edit(packet):
        if 1.4 < seconds_of(packet) < 2:
            packet.update(b"\xa5" * packet.size)
        return packet

    assert onsets(rows_of(write(tmp_path / "a.mp4", [beeps(1, 2.5)], "aac", edit=edit))) == at(1, 2.5)


def test_a_file_cut_short_keeps_its_start(tmp_path):
    path = write(tmp_path / "a.mkv", [beeps(0.5, 2.5)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert onsets(rows_of(path)) == at(0.5)


def test_samples_that_are_no_numbers_are_silence(tmp_path):
    samples = beeps(1)
    samples[0, :100] = np.nan
    assert onsets(rows_of(write(tmp_path / "a.mov", [samples], "pcm_f32le"))) == at(1)


def test_streams_joined_end_to_end_run_on_through_a_change_of_format(tmp_path):
    first = write(tmp_path / "1.ts", [beeps(1)], "mp2")
    second = write(tmp_path / "2.ts", [beeps(1, rate=32_000).repeat(2, axis=0)], "mp2", 32_000)
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert onsets(rows_of(joined)) == pytest.approx([1, 4], abs=0.06)


@pytest.mark.parametrize("gains", [(1, -1), (0, 0, 1, 0, 0, 0), (0, 0, 0, 0, 0, 0, 0, 1)], ids=["phase", "5.1", "7.1"])
def test_every_channel_is_heard(tmp_path, gains):
    assert onsets(rows_of(write(tmp_path / "a.mov", [np.array(gains)[:, None] * beeps(1)]))) == at(1)


def test_every_microphone_of_an_mxf_is_heard(tmp_path):
    path = write(tmp_path / "a.mxf", [0 * beeps(0), beeps(1), beeps(2), 0 * beeps(0)], "pcm_s24le")
    assert onsets(rows_of(path)) == at(1, 2)
    assert read_sound(path, Fraction(1), Fraction(1, 10)).std() > 0.2


def test_a_dub_is_not_mixed_in(tmp_path):
    assert onsets(rows_of(write(tmp_path / "a.mkv", [beeps(1), beeps(2)], languages=("eng", "fra")))) == at(1)


@settings(max_examples=15)
@given(st.lists(st.integers(1000, 7000), max_size=4, unique_by=lambda place: place // 2000))
def test_rows_do_not_depend_on_where_blocks_end(ends):
    samples = np.random.default_rng(0).normal(0, 0.1, (2, 16_000)).astype(np.float32)
    blocks = np.split(samples, [end + 1500 * rank for rank, end in enumerate(sorted(ends))], axis=1)
    whole, pieces = (np.vstack(list(log_mel([one]))).astype(int) for one in ([samples], blocks))
    assert np.abs(whole - pieces).max() <= 1


def test_memory_is_constant_and_an_hour_takes_under_ten_megabytes(tmp_path):
    random, minutes = np.random.default_rng(0), 4

    def blocks():
        for _ in range(15 * minutes):
            gains = np.repeat(10 ** random.uniform(-3, -1, 40), SAMPLE_RATE // 10)
            yield (gains * random.normal(size=(1, len(gains)))).astype(np.float32)

    tracemalloc.start()
    with ArrayWriter(tmp_path / "a.npz") as writer:
        for rows in log_mel([blocks()]):
            writer.append("sound", rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
    assert (tmp_path / "a.npz").stat().st_size * 60 / minutes < 10e6
