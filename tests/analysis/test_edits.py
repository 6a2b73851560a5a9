"""Shot detection, through the daemon, on made patterns and on edits of real footage."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.edits import shot_starts
from segue.analysis.record import Mark
from segue.media.timecode import Clock
from tests.footage import AB, A, B, encode, from_arrays, sample_frames
from tests.stored import stored


@pytest.fixture(scope="module")
def takes():
    return [sample_frames(name, (320, 180))[:72] for name in ("towers.mp4", "face.mp4", "box.mp4", "cup.mp4")]


def test_fault_16_a_flash_is_no_cut(segue, tmp_path):
    path = encode(tmp_path / "flash.mp4", f"{AB},lutyuv=y=val+204:enable='between(n,48,49)'")
    assert segue.cuts(path) == [96]
    assert 48 not in stored(segue, path, "moment_frames")


def test_fault_17_a_short_shot_is_kept(segue, tmp_path):
    path = encode(tmp_path / "quick.mp4", f"{A}[p];{B},trim=end_frame=8[x];{A}[q];[p][x][q]concat=n=3")
    assert segue.cuts(path) == [96, 104]


@pytest.mark.parametrize("second", [B, "mandelbrot=s=320x180:r=24,trim=duration=4,format=yuv420p"])
@pytest.mark.parametrize("transition", ["fade", "fadewhite", "fadeblack"])
def test_fault_18_a_dissolve_is_one_boundary_and_no_cut_point(segue, tmp_path, transition, second):
    graph = f"{A}[a];{second}[b];[a][b]xfade=transition={transition}:duration=1:offset=3"
    path = encode(tmp_path / "dissolve.mp4", graph)
    (boundary,) = segue.cuts(path)
    assert 72 <= boundary <= 96
    assert [frame for frame in stored(segue, path, "moment_frames") if 72 < frame < 96] == []


@pytest.mark.parametrize("grade", ["colour", "monochrome", "dark", "letterboxed"])
def test_cuts_in_real_footage_are_exact(segue, takes, tmp_path, grade):
    lengths = [40, 6, 72, 61, 9, 72, 72, 30]  # long enough to cross the seams between blocks
    film = np.concatenate([takes[number % 4][:length] for number, length in enumerate(lengths)])
    if grade == "monochrome":
        film = film[..., [1, 1, 1]]
    elif grade == "dark":
        film = film // 5
    elif grade == "letterboxed":
        film = np.pad(film, [(0, 0), (30, 30), (0, 0), (0, 0)])
    assert segue.cuts(encode(tmp_path / "edit.mp4", from_arrays(film))) == np.cumsum(lengths)[:-1].tolist()


@pytest.mark.parametrize("length", [8, 24, 48])
def test_a_dissolve_in_real_footage_is_found(segue, takes, tmp_path, length):
    share = np.linspace(0, 1, length + 2)[1:-1, None, None, None]
    mixed = (takes[0][-length:] * (1 - share) + takes[1][:length] * share).astype(np.uint8)
    film = np.concatenate([takes[0][:-length], mixed, takes[1][length:]])
    (boundary,) = segue.cuts(encode(tmp_path / "edit.mp4", from_arrays(film)))
    assert abs(boundary - (72 - length / 2)) <= length / 4


def test_black_and_bars_give_no_moments(segue, tmp_path):
    graph = f"color=black:s=320x180:r=24:d=1[k];{B}[b];smptehdbars=s=320x180:r=24:d=1[h];{A}[a];[k][b][h][a]concat=n=4"
    path = encode(tmp_path / "leader.mp4", graph)
    assert "colour bars" in segue.json("find", path, "--at", "2s")["note"]
    assert stored(segue, path, "moment_frames")[0] == 144


@given(st.lists(st.sampled_from([0, 0, 0, Mark.CUT, Mark.BLEND, Mark.BLANK, Mark.CUT | Mark.BLANK]), min_size=1))
def test_shots_cover_every_frame_once(marks):
    starts = shot_starts(np.array(marks, np.uint8), Clock(Fraction(24)))
    assert starts[0] == 0 and starts[-1] < len(marks) and (np.diff(starts) > 0).all()
