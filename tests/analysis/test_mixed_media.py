"""Log pictures, LUTs, burn-ins and cards."""

import shutil
import sqlite3

import cv2
import numpy as np
import pytest

from segue.analysis.cleaning import cleaned
from segue.analysis.contents import contents
from segue.analysis.device import best_device
from segue.analysis.flow import FlowMeter
from segue.analysis.frames import sampled, small_frames
from segue.analysis.grade import Grade
from segue.analysis.grading import graded
from segue.analysis.letterbox import Crop
from segue.analysis.moments import MomentPicker
from segue.analysis.networks import Networks
from segue.analysis.record import Mark, unpack_flow
from segue.analysis.survey import choose_grade
from segue.cli.demo import SAMPLES
from segue.media.video import Video
from segue.service.inspection import inspect
from segue.service.jobs import Footage, Run, Sight
from segue.service.luts import Fault, LutFinder
from segue.service.previews import pictures_of
from tests.footage import cube_rows, difference, encode, from_arrays, sample_frames
from tests.stored import stored
from training.log_curves import CURVES, log_copy

SIZE = (448, 252)
RED, BLUE = (f"LUT_3D_SIZE 2\n{cube_rows(lambda rgb, kept=kept: rgb * kept, 2)}" for kept in np.eye(3)[::2])


@pytest.fixture(scope="module")
def shot():
    return sample_frames("walker.mp4", SIZE)[:12]


def written(rgb, text, place, scale=0.5, opacity=1.0, weight=1):
    inked = cv2.putText(rgb.copy(), text, place, 0, scale, (255, 255, 255), weight, cv2.LINE_AA)
    return cv2.addWeighted(inked, opacity, rgb, 1 - opacity, 0)


def burnt(rgb, number=0):
    return written(written(rgb, f"01:02:03:{number:02}", (170, 240)), "DO NOT COPY", (50, 140), 1.7, 0.4, 3)


def grade_for(path):
    with Video(path) as video:
        return choose_grade(path, video)


def clean(rgb):
    return cleaned(sampled(rgb, Crop(), Grade()), Grade())


@pytest.mark.parametrize("curve", CURVES)
def test_a_log_copy_is_restored_in_spite_of_a_black_head_and_burn_ins(shot, tmp_path, curve):
    film = [shot[0] * 0, *(burnt(log_copy(rgb, curve)) for rgb in [*shot] * 3)]
    grade = grade_for(encode(tmp_path / "log.mp4", from_arrays(film), options={"g": "99", "sc_threshold": "0"}))
    restored = graded(log_copy(shot[0], curve), grade)
    exposure = restored.mean() / shot[0].mean()
    assert exposure == pytest.approx(1, abs=0.2) and difference(restored / exposure, shot[0]) < 6


def test_ordinary_and_dark_pictures_are_left_alone(shot, tmp_path):
    dark = encode(tmp_path / "dark.mp4", from_arrays(shot // 4))
    assert not any(grade_for(path).changes_pictures for path in [dark, *SAMPLES.glob("*.mp4")])


def test_burn_ins_are_painted_out_and_the_shot_is_no_card(shot):
    picture = clean(marked := burnt(shot[0]))
    assert np.array_equal(picture.shown, marked) and not picture.is_card
    assert picture.hidden[np.abs(marked.astype(int) - shot[0]).max(axis=2) > 25].mean() > 0.8
    assert picture.hidden.mean() < 0.15
    for part in (np.s_[:200], np.s_[200:]):
        assert difference(picture.rgb[part], shot[0][part]) < 0.6 * difference(marked[part], shot[0][part])


def test_a_green_screen_and_a_plain_shape_are_not_burn_ins(shot):
    screen = np.full_like(shot[0], (20, 200, 50))
    screen[40:, 170:280] = shot[0][40:, 170:280]
    moon = cv2.circle(np.full_like(screen, 30), (200, 120), 20, (255, 255, 255), -1)
    assert all(picture.hidden is None and not picture.is_card for picture in map(clean, (screen, moon)))


@pytest.mark.parametrize("ground", [(0, 0, 0), (20, 40, 120)])
@pytest.mark.parametrize("lines", [1, 7])
def test_cards_give_no_moments_and_the_shot_after_does(shot, tmp_path, ground, lines):
    card = np.full_like(shot[0], ground)
    for line in range(lines):
        card = written(card, f"Scene {line} of The Long Way", (120, 130 - 12 * lines + 24 * line))
    path = encode(tmp_path / "titled.mp4", from_arrays([*[card] * 22, *map(burnt, shot, range(12))]))
    marks = np.zeros(34, np.uint8)
    marks[22] = Mark.CUT
    with Video(path) as video:
        picked = MomentPicker(video.clock, Grade()).pick(list(small_frames(video)), marks)
    assert [moment.number for moment in picked.moments] == [24]
    assert np.flatnonzero(picked.marks & Mark.CARD.value).tolist() == list(range(22))
    assert [mask is not None for mask in picked.hidden[22:26]] == [False, False, True, True]


def test_credits_that_thin_out_over_a_glow_stay_a_card_and_a_shot_after_a_slate_does_not(shot):
    down, across = np.mgrid[: SIZE[1], : SIZE[0]]
    glow = np.dstack([30 + 110 * np.exp(-((across - 250) ** 2 + (down - 150) ** 2) / 16000)] * 3).astype(np.uint8)
    thin = written(written(glow, "PRODUCED BY", (150, 90)), "The Long Way Company", (130, 130))
    for picture, is_card in ((thin, True), (burnt(shot[0]), False)):
        assert not clean(picture).is_card
        assert cleaned(sampled(picture, Crop(), Grade()), Grade(), follows_a_card=True).is_card == is_card


def test_what_moves_behind_a_watermark_is_followed(shot, tmp_path):
    patch = cv2.resize(sample_frames("astronaut.mp4")[0], (90, 70))

    def frame(number):
        rgb = shot[0].copy()
        rgb[95:165, 130 + 3 * number : 220 + 3 * number] = patch
        return burnt(rgb, number)

    with Video(encode(tmp_path / "marked.mp4", from_arrays(map(frame, range(13))))) as video:
        frames, marks = list(small_frames(video)), np.zeros(13, np.uint8)
        hidden = MomentPicker(video.clock, Grade()).pick(frames, marks).hidden
        fields = unpack_flow(FlowMeter(video.clock).measure(frames, marks, hidden)["flow"])
    assert hidden[0][105:149, 140:200].mean() > 0.3
    assert np.median(fields[1, 8:10, 11:16, 0]) == pytest.approx(3 * 24 / 252, rel=0.2)


def test_a_frame_decoded_again_is_what_indexing_saw(shot, tmp_path):
    boxed = [np.pad(burnt(log_copy(rgb, "V-Log")), [(42, 42), (0, 0), (0, 0)]) for rgb in shot]
    grade = grade_for(path := encode(tmp_path / "boxed.mp4", from_arrays(boxed)))
    with Video(path) as video:
        indexed = cleaned(list(small_frames(video, grade))[8].sample, grade)
    footage = Footage("boxed", path, True, (indexed.sample.crop.side, indexed.sample.crop.top), b"", grade)
    networks = Networks(tmp_path, best_device())
    (inspected,) = inspect((Sight(footage, 8, None),), networks, 1)
    assert np.array_equal(inspected["embeddings"], contents([indexed.rgb], networks)["embeddings"])
    (preview,) = pictures_of(Run(footage, (8,)))
    assert grade.changes_pictures and footage.crop[1] > 0.1
    assert difference(cv2.resize(preview, indexed.shown.shape[1::-1]), indexed.shown) < 6


def test_the_nearest_lut_inside_the_bin_is_offered(tmp_path):
    (card := tmp_path / "bin" / "day" / "card").mkdir(parents=True)
    (card / "a.mov").touch(), (card / "b.mov").touch()

    def offer():
        return LutFinder({tmp_path / "bin"}).for_copies([card / "a.mov"])

    (tmp_path / "outside.cube").write_text(RED)
    (card / "b.cube").write_text(RED), (card / "._show.cube").touch()
    assert offer() is None
    (tmp_path / "bin" / "show.CUBE").write_text(RED)
    assert not (red := offer()).is_own
    (card.parent / "day.cube").write_text(BLUE)
    assert offer().table != red.table
    (card.parent / "night.cube").write_text(RED)
    assert isinstance(offer(), Fault) and "day.cube, night.cube" in offer().reason
    (card / "A.cube").write_text(RED)
    assert offer().is_own and offer().table == red.table


def test_a_change_of_lut_or_maker_has_just_those_clips_analysed_again(fresh, shot, tmp_path):
    (card := tmp_path / "bin" / "card").mkdir(parents=True)
    log = encode(card / "log.mp4", from_arrays(log_copy(rgb, "S-Log3") for rgb in shot))
    finished, lut = encode(card / "finished.mp4", from_arrays(shot)), card.parent / "show.cube"

    def analysed(path=card.parent):
        return fresh.json("index", path)["indexed"]

    def channels(path):
        thumbnail = cv2.imdecode(np.frombuffer(stored(fresh, path, "thumbnails")[0], np.uint8), cv2.IMREAD_COLOR_RGB)
        return (thumbnail.mean(axis=(0, 1)) > 20).tolist()

    assert analysed() == 2
    lut.write_text(RED)
    assert analysed() == 1 and channels(log) == [True, False, False] and all(channels(finished))
    assert analysed(log) == analysed(shutil.copy(log, tmp_path)) == analysed() == 0
    lut.write_text(BLUE)
    assert analysed() == 1 and channels(log) == [False, False, True]
    lut.write_text("LUT_3D_SIZE 2")
    result = fresh.json("index", card.parent, status=1)
    assert result["indexed"] == 1 and [one["path"] for one in result["failed"]] == [str(lut)] and all(channels(log))
    lut.unlink()
    (card / "finished.cube").write_text(RED)
    assert analysed() == 1 and channels(finished) == [True, False, False]
    fresh.stop()
    with sqlite3.connect(fresh.home.library / "catalogue.sqlite") as database:
        database.execute("UPDATE arrays SET maker = 'older' WHERE name = 'flow'")
    database.close()
    assert analysed() == 2 and analysed() == 0
