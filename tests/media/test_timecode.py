import contextlib
import math
from fractions import Fraction

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import OutOfRangeError, WrongCallError
from segue.media.timecode import (
    STANDARD_RATES,
    Clock,
    host_frame,
    otio_seconds,
    parse_rate,
    rate_text,
    seconds_ticks,
    snap_rate,
    ticks_seconds,
)

FILM, NTSC, NTSC_60 = Fraction(24000, 1001), Fraction(30000, 1001), Fraction(60000, 1001)
rates = st.sampled_from([*STANDARD_RATES, Fraction(25, 2), Fraction(179, 6), Fraction(1, 2)])
clocks = st.builds(Clock, rates, st.integers(0, 80_000)) | st.builds(
    Clock, st.sampled_from([NTSC, NTSC_60]), st.integers(0, 2_589_407), st.just(True)
)


@pytest.mark.parametrize(
    ("declared", "exact"),
    [("23.98", FILM), ("23.976", FILM), ("29.97", NTSC), ("19001/317", NTSC_60), ("24", 24), ("12.5", Fraction(25, 2))],
)
def test_rounded_rates_become_exact(declared, exact):
    assert snap_rate(Fraction(declared)) == exact


def test_fault_5_an_hour_of_ntsc_film_does_not_drift():
    assert Clock(FILM).timecode(86_400) == "01:00:00:00"
    assert Clock(FILM).locate("3603.6s", 100_000) == 86_400


@given(clocks, st.integers(0, 80_000))
def test_a_frames_timecode_locates_it(clock, frame):
    assert clock.locate(clock.timecode(frame), 80_001) == frame


@given(clocks, st.integers(0, 80_000))
def test_a_clock_that_starts_at_a_label_carries_on_from_it(clock, frame):
    assert Clock.starting_at(clock.rate, clock.timecode(frame)).timecode(77) == clock.timecode(frame + 77)


@given(st.sampled_from([(NTSC, True), (NTSC, False), (NTSC_60, True), (FILM, False), (25, False)]), st.integers(0, 2e6))
def test_labels_agree_with_opentimelineio(kind, frame):
    rate, drop_frame = kind
    expected = otio.opentime.to_timecode(otio.opentime.RationalTime(frame, float(rate)), float(rate), drop_frame)
    assert Clock(Fraction(rate), 0, drop_frame).timecode(frame) == expected


@given(clocks, st.integers(0, 10**8))
def test_seconds_and_frames_make_a_round_trip(clock, frame):
    assert clock.frame_on_screen(clock.seconds(frame)) == clock.first_frame_from(clock.seconds(frame)) == frame


@given(clocks, rates, st.integers(0, 10**6), st.integers(1, 500), st.booleans())
def test_a_fitted_range_stays_inside_its_frames_and_shows_the_cut_frame(clock, rate, start, length, keep_end):
    fitted = clock.fitted_range(range(start, start + length), Clock(rate), keep_end)
    first = fitted.start - clock.start_count
    assert start <= first and first + fitted.duration <= start + length
    assert first + fitted.duration > start + length - 1 if keep_end else first == start
    on_timeline = fitted.duration / fitted.rate * rate
    assert on_timeline < 1 or on_timeline == pytest.approx(round(on_timeline))


@given(
    clocks, st.integers(0, 10**7), st.integers(0, 999), st.sampled_from(["{}{}", " {} {}\n", "0{}{}"]), st.booleans()
)
def test_typed_frames_and_seconds_mean_the_frame_then_on_screen(clock, whole, thousandths, form, is_shouted):
    frames, seconds = (form.format(*one) for one in ((whole, "f"), (f"{whole}.{thousandths:03}", "s")))
    assert clock.locate(frames.upper() if is_shouted else frames, 10**10) == whole
    assert clock.locate(seconds, 10**10) == math.floor((whole + Fraction(thousandths, 1000)) * clock.rate)


@given(clocks, st.tuples(*(st.integers(0, most) for most in (25, 61, 61, 62))))
def test_a_label_is_either_refused_or_the_label_of_its_frame(clock, fields):
    label = "{:02}:{:02}:{:02}:{:02}".format(*fields)
    hours, minutes, seconds, frames = fields
    is_skipped = clock.drop_frame and minutes % 10 and not seconds and frames < round(clock.rate) // 15
    if hours > 23 or max(minutes, seconds) > 59 or frames >= max(math.floor(clock.rate + 0.5), 1) or is_skipped:
        with pytest.raises(WrongCallError):
            clock.frame_labelled(label)
    else:
        assert clock.timecode(clock.frame_labelled(label)).replace(";", ":") == label


@given(clocks, st.text(max_size=30) | st.text("0123456789:;./,-+eEfFsSpd \u0663\u00b2", max_size=30))
def test_any_text_is_a_frame_of_the_clip_or_a_plain_refusal(clock, text):
    with contextlib.suppress(WrongCallError):
        assert 0 <= clock.locate(text, 1000) < 1000
    with contextlib.suppress(WrongCallError):
        assert 1 <= parse_rate(text) <= 1000


@given(st.sampled_from(STANDARD_RATES), st.integers(2, 12), st.sampled_from(".,"), st.sampled_from(["", "p", " FPS"]))
def test_a_rate_survives_however_it_is_rounded_and_spelt(rate, places, point, unit):
    assert parse_rate(f"{float(rate):.{places}f}{unit}".replace(".", point)) == parse_rate(rate_text(rate)) == rate


@given(st.sampled_from(STANDARD_RATES), st.integers(0, 10**7))
def test_ticks_and_otio_times_come_back_to_their_frame(rate, frame):
    assert host_frame(ticks_seconds(seconds_ticks(frame / rate)), rate) == frame
    assert host_frame(otio_seconds(float(frame), round(float(rate), 3)), rate) == frame


@pytest.mark.parametrize(
    ("typed", "frame"),
    [("48f", 48), (" 48 F ", 48), ("2.5s", 60), (".5s", 12), ("0s", 0), ("01:00:02:00", 48), ("1:00:00:10", 10)],
)
def test_times_as_typed(typed, frame):
    assert Clock.starting_at(Fraction(24), "01:00:00:00").locate(typed, 100) == frame


def test_drop_frame_may_be_typed_with_colons_or_as_premiere_shows_it():
    clock = Clock.starting_at(NTSC, "00:00:59;28")
    assert [clock.locate(typed, 60) for typed in ("00:01:00;02", "00;01;00;02", "00:01:00:02")] == [2, 2, 2]
    with pytest.raises(WrongCallError, match="skips"):
        clock.locate("00:01:00;00", 60)


def test_a_clip_may_run_past_midnight():
    assert Clock.starting_at(Fraction(25), "23:59:59:20").locate("00:00:00:05", 100) == 10


@pytest.mark.parametrize("typed", ["100f", "-1f", "4.2s", "00:00:02:00", "01:00:04:04"])
def test_a_time_outside_the_clip_gives_the_range(typed):
    with pytest.raises(OutOfRangeError, match="01:00:00:00 to 01:00:04:03, 0f to 99f"):
        Clock.starting_at(Fraction(24), "01:00:00:00").locate(typed, 100)


@pytest.mark.parametrize(
    "typed", ["", "48", "1:30", "2,5s", "nans", "1e9s", "00:00:00:24", "00:61:00:00", "00:00:01;00"]
)
def test_a_mistyped_time_is_refused(typed):
    with pytest.raises(WrongCallError):
        Clock(Fraction(24)).locate(typed, 10**6)
