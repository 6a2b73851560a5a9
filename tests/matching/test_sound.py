import itertools
import subprocess
import sys
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from segue.analysis.sound import BANDS, SAMPLE_RATE, log_mel, sound_rows
from segue.library.catalogue import Media
from segue.matching.clip import Clip, Side
from segue.matching.kind import product
from segue.matching.match import GOOD_SCORE
from segue.matching.reel import Reel
from segue.matching.sound import Sound
from segue.media.info import MediaInfo
from segue.media.timecode import Clock
from tests.analysis.test_sound import write
from tests.matching.made_up import why

SOUND = Sound()
TIMES = np.arange(SAMPLE_RATE) / SAMPLE_RATE
_names = itertools.count()


@dataclass
class Stored:
    sound: np.ndarray

    edition = 0

    def rows(self, name, start=0, stop=None):
        rows = self.sound[start:stop]
        return rows if len(rows) else np.empty(0, np.int32)


def reel_of_rows(rows, rate=25, cuts=(), frames=None):
    frames = frames or round(len(rows) / 50 * rate)
    media = Media(str(next(_names)), MediaInfo(Clock(Fraction(rate)), frames, 16, 9, True, ""))
    return Reel(Clip(media, np.array([0, *cuts, frames]), np.array([0, *cuts]), 0), Stored(rows))


def reel_of(samples, **options):
    return reel_of_rows(next(log_mel([[samples[None].astype(np.float32)]])), **options)


def noise(seed, low=50, high=7000, seconds=1):
    white = np.random.default_rng(seed).normal(size=seconds * SAMPLE_RATE)
    samples = sosfilt(butter(2, (low, high), "bandpass", fs=SAMPLE_RATE, output="sos"), white)
    return 0.1 * samples / samples.std()


def tone(hertz, seed=0):
    gains = np.random.default_rng(seed).uniform(0.6, 1, 5)
    return sum(0.1 * gain / order * np.sin(2 * np.pi * order * hertz * TIMES) for order, gain in enumerate(gains, 1))


SOUNDS = {
    "a low hit": lambda seed: 2 * noise(seed, 60, 300) * np.exp(-TIMES / 0.06),
    "a high hit": lambda seed: 2 * noise(seed, 2500, 7000) * np.exp(-TIMES / 0.06),
    "a tone or voice": lambda seed: tone(700, seed),
    "a low tone or voice": lambda seed: tone(200, seed),
    "a low pulsing sound": lambda seed: noise(seed, 60, 400) * (1 + np.cos(2 * np.pi * 8 * TIMES)) ** 2 / 2,
}


def scene(*events, seconds=4, seed=9):
    samples = 0.01 * noise(seed, seconds=seconds)
    for second, sound in events:
        room = samples[round(second * SAMPLE_RATE) :][: len(sound)]
        room += sound[: len(room)]
    return samples


def cue(reel, frame, side):
    return SOUND.cues(reel, np.array([frame]), side).details


def going(name):
    return cue(reel_of(scene((1, SOUNDS[name](1)))), 31 if "hit" in name else 45, Side.OUTGOING)


def coming(sound):
    return cue(reel_of(scene((1, sound), seed=8)), 25, Side.INCOMING)


def scores(query, others):
    return product(SOUND.calibrated_parts(query, others))


@pytest.mark.parametrize("name", SOUNDS)
def test_a_sound_matches_its_like_and_no_other(name):
    others = np.concatenate([coming(make(2)) for make in SOUNDS.values()])
    found, own = scores(going(name), others), list(SOUNDS).index(name)
    assert np.flatnonzero(found >= GOOD_SCORE).tolist() == [own]
    assert why(SOUND, going(name), others[own : own + 1]).startswith(f"{name} into another")


def test_the_same_pitch_and_the_same_rate_win_and_are_named():
    in_tune, sharp = coming(tone(700, 2)), coming(tone(790, 2))
    assert scores(query := going("a tone or voice"), in_tune) > scores(query, sharp)
    assert "same pitch" in why(SOUND, query, in_tune)
    assert "same pitch" not in why(SOUND, query, sharp)
    steady = coming(SOUNDS["a low pulsing sound"](2))
    slower = coming(noise(2, 60, 400) * (1 + np.cos(2 * np.pi * 4.5 * TIMES)) ** 2 / 2)
    assert scores(query := going("a low pulsing sound"), steady) > scores(query, slower)
    assert "same rate" in why(SOUND, query, steady)


@settings(max_examples=15)
@given(st.sampled_from(list(SOUNDS)), st.floats(-35, 6))
def test_gain_does_not_matter(name, decibels):
    samples = scene((1, SOUNDS[name](2)))
    plain, scaled = (cue(reel_of(samples * gain), 25, Side.INCOMING) for gain in (1, 10 ** (decibels / 20)))
    assert scores(going(name), scaled) == pytest.approx(
        scores(going(name), plain), abs=0.12
    )  # levels are stored in steps of 2 dB


@pytest.mark.parametrize("name", ["a low hit", "a tone or voice"])
def test_a_codec_does_not_matter(tmp_path, name):
    samples = scene((1, SOUNDS[name](2)))
    path = write(tmp_path / "a.mp4", [samples[None]], "aac", SAMPLE_RATE)
    coded = reel_of_rows(np.vstack([one["sound"] for one in sound_rows(path, Fraction(0))]))
    found = [scores(going(name), cue(reel, 25, Side.INCOMING)) for reel in (reel_of(samples), coded)]
    assert found[1] == pytest.approx(found[0], abs=0.1)


@settings(max_examples=25)
@given(st.sampled_from(list(SOUNDS)), st.sampled_from([Fraction(24000, 1001), 25, 30, 50]), st.integers(30, 60))
def test_a_cue_and_the_best_frame_are_where_the_sound_starts(name, rate, frame):
    reel = reel_of(scene((float(frame / rate), SOUNDS[name](2))), rate=rate)
    assert np.abs(SOUND.cue_frames(reel)[Side.INCOMING] - frame).min() <= 1
    frames = np.arange(frame - 18, frame + 19)
    cues = SOUND.cues(reel, frames, Side.INCOMING)
    starts = frame + float(rate) / 8 * np.arange(8 if "pulsing" in name else 1)  # each beat is a start
    assert np.abs(frames[cues.positions[scores(going(name), cues.details).argmax()]] - starts).min() <= 1


def test_cutting_into_a_hit_leaves_just_after_another():
    reel = reel_of(scene((2, SOUNDS["a low hit"](1))))
    cues = SOUND.cues(reel, frames := SOUND.cue_frames(reel)[Side.OUTGOING], Side.OUTGOING)
    found = scores(coming(SOUNDS["a low hit"](2)), cues.details)
    assert found.max() >= GOOD_SCORE
    assert 50 < frames[cues.positions[found.argmax()]] < 62


@pytest.mark.parametrize("band", [(50, 7000), (30, 200), (2000, 7000)], ids=["hiss", "room tone", "tape"])
def test_plain_noise_is_no_match_for_plain_noise(band):
    first, second = (reel_of(0.1 * noise(seed, *band, seconds=8)) for seed in (1, 2))
    others = SOUND.cues(second, np.arange(0, 200, 2), Side.INCOMING).details
    for frame in (40, 100, 199):
        assert scores(cue(first, frame, Side.OUTGOING), others).max() < GOOD_SCORE


def test_music_running_on_under_two_shots_is_no_match():
    music = np.tile(tone(440), 12)
    film, other = reel_of(music, cuts=(100, 200)), reel_of(music)
    query, later = cue(film, 99, Side.OUTGOING), cue(film, 200, Side.INCOMING)
    assert scores(query, later) < GOOD_SCORE < scores(query, cue(other, 200, Side.INCOMING))
    assert "running on" in why(SOUND, query, later)


def test_two_hits_in_one_film_are_a_match():
    hit = SOUNDS["a low hit"]
    film = reel_of(scene((1, hit(1)), (6, hit(2)), seconds=8), cuts=(32, 100))
    assert scores(cue(film, 31, Side.OUTGOING), cue(film, 150, Side.INCOMING)) >= GOOD_SCORE


def test_the_next_shots_sound_is_not_this_ones():
    samples = np.concatenate([np.zeros(2 * SAMPLE_RATE), np.tile(tone(440), 2)])
    assert len(cue(reel_of(samples), 40, Side.INCOMING))
    assert not len(cue(reel_of(samples, cuts=(48,)), 40, Side.INCOMING))


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("rows", [0, 200], ids=["no track", "silence"])
def test_without_sound_there_are_no_cues(rows, side):
    reel = reel_of_rows(np.zeros((rows, BANDS), np.uint8), frames=100)
    assert not len(SOUND.cue_frames(reel)[side])
    assert not SOUND.cues(reel, np.arange(100), side)


@pytest.mark.parametrize(("speed", "count"), [(1.001, 1), (2, 0), (-1, 0), (0, 0)])
def test_retimed_sound_has_no_cues(speed, count):
    assert len(cue(replace(reel_of(np.tile(tone(440), 2)), speed=speed), 30, Side.OUTGOING)) == count


@pytest.mark.parametrize("name", ["a tone or voice", "a low pulsing sound", "a low hit"])
def test_cues_are_sparse_but_never_far_apart(name):
    rows = reel_of(np.tile(SOUNDS[name](0), 10)).record.sound
    frames = SOUND.cue_frames(reel_of_rows(np.tile(rows, (20, 1))))[Side.INCOMING]
    assert len(frames) <= 1.2 * 200
    assert np.diff([0, *frames, 5000]).max() <= 3 * 25


@pytest.mark.filterwarnings("error")
@settings(max_examples=30)
@given(st.integers(0, 99), st.integers(1, 150), st.sets(st.integers(1, 59), max_size=6), st.sampled_from(Side))
def test_any_rows_give_sound_scores_at_every_frame(seed, count, cuts, side):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 70, (count, BANDS), np.uint8) * (random.random((count, 1)) < random.random())
    reel = reel_of_rows(rows, cuts=sorted(cuts), frames=60)
    assert set(SOUND.cue_frames(reel)[side]) <= set(range(60))
    cues, query = SOUND.cues(reel, np.arange(60), side), going("a low hit")
    assert not cues or SOUND.chart(cues.details).codes().any(axis=1).all()
    for name, part in SOUND.parts(query, cues.details).items():
        assert ((part >= 0) & (part <= 1 + 1e-6)).all()
        assert part == pytest.approx(SOUND.parts(cues.details, query.repeat(len(cues)))[name], abs=1e-5)
    for place in cues.positions[:1]:
        assert scores(query, cue(reel, place, side)) == pytest.approx(scores(query, cues.details[:1]), abs=1e-3)
        assert why(SOUND, query, cues.details[:1])


def test_matching_sound_loads_no_decoder():
    code = "import sys, segue.analysis.sound; sys.exit(bool({'av', 'cv2', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
