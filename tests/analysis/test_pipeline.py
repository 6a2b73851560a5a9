import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.letterbox import Crop, find_crop
from segue.analysis.record import MAKERS, pack_flow, unpack_flow
from segue.cli.demo import SAMPLES
from tests.footage import encode, from_arrays, pan, sample_frames
from tests.stored import array_file, stored


@pytest.fixture(scope="module")
def towers():
    return sample_frames("towers.mp4")[0]


def test_every_array_is_stored_with_a_row_for_each_of_its_things(segue):
    path = SAMPLES / "cockatoo.mp4"
    shots = segue.json("shots", path)
    rows = {name: len(stored(segue, path, name)) for name in MAKERS}
    assert rows["signatures"] == rows["marks"] == shots["frames"] == 280
    assert rows["flow"] == rows["flow_known"] == 93
    assert rows["tone"] == 1
    assert rows["shot_starts"] == len(shots["shots"])
    assert {rows[name] for name in ("crops", "thumbnails", "embeddings", "people", "heads")} == {rows["moment_frames"]}
    assert rows["moment_frames"] > 10
    thumbnail = cv2.imdecode(np.frombuffer(stored(segue, path, "thumbnails")[3], np.uint8), cv2.IMREAD_COLOR)
    assert thumbnail.shape == (117, 208, 3)


def test_restless_footage_is_stored_in_under_100_mb_an_hour(segue, tmp_path):
    film = np.concatenate([sample_frames(name)[::2] for name in ("cockatoo.mp4", "towers.mp4", "walker.mp4")])
    path = encode(tmp_path / "restless.mp4", from_arrays(film))
    segue.run("index", path)
    assert array_file(segue, path).stat().st_size / len(film) * 24 * 3600 < 100e6


def test_moments_follow_change(segue, towers, tmp_path):
    film = [*pan(towers, (0, 0), frames=120), *pan(towers, (4, 0), frames=120)]
    segue.run("index", path := encode(tmp_path / "wait_then_pan.mp4", from_arrays(film)))
    moments = stored(segue, path, "moment_frames")
    assert (moments < 120).sum() == 1 and (moments >= 120).sum() >= 5


@pytest.mark.parametrize(("rate", "step"), [(24, (5, 0)), (60, (2, 0)), (24, (0, -3))])
def test_flow_is_in_picture_heights_a_second(segue, towers, tmp_path, rate, step):
    path = encode(tmp_path / "pan.mp4", from_arrays(pan(towers, step), rate), rate=rate)
    segue.run("index", path)
    measured = np.median(stored(segue, path, "cameras")[:, 0], axis=0)
    assert measured == pytest.approx(np.array(step) * rate / 180, abs=0.01)
    assert np.abs(unpack_flow(stored(segue, path, "flow"))).mean() < 0.01


@given(st.floats(-6, 6))
def test_packed_flow_keeps_its_value(speed):
    assert unpack_flow(pack_flow(np.array(speed))) == pytest.approx(speed, rel=0.04, abs=0.006)


@pytest.mark.parametrize(("side", "top"), [(0, 0), (0, 40), (70, 0), (50, 30)])
def test_bars_are_cropped_even_under_a_subtitle(towers, side, top):
    picture = np.maximum(towers[..., 1], 30)
    boxed = np.pad(picture, [(top, top), (side, side)])
    boxed[-20:-10, 200:300] = 255
    inside = find_crop(boxed, Crop()).apply(boxed)
    assert inside.min() >= 30 and np.allclose(inside.shape, picture.shape, atol=2)


def test_darkness_is_not_a_bar_and_does_not_end_one():
    candle = cv2.circle(np.zeros((252, 448), np.uint8), (224, 126), 60, 200, -1)
    assert find_crop(candle, Crop()) == Crop()
    assert find_crop(candle, Crop(0, 0.12)) == Crop(0, 0.12)


@pytest.mark.parametrize("black", [0, 24, 32])
@pytest.mark.parametrize("line", [14, 24, 32])
def test_bars_are_cropped_with_burn_ins_in_both_and_a_watermark_across(towers, black, line):
    picture = np.maximum(towers[..., 1], 60)
    boxed = np.pad(picture, [(40, 40), (0, 0)], constant_values=black)
    cv2.putText(boxed, "A001_C002_0714AB   SCENE 12 TAKE 3   01:00:00:00", (10, line), 0, 0.55, 255, 2)
    cv2.putText(boxed, "I told you that we should never have come here", (20, 310 + line + 2), 0, 0.55, 255, 2)
    cv2.line(boxed, (100, 350), (380, 0), 120, 14)
    inside = find_crop(boxed, Crop(), is_flat=black > 0).apply(boxed)
    assert inside.min() >= 60 and np.allclose(inside.shape, picture.shape, atol=2)
