"""The one place where frames become timecode, seconds, Premiere's ticks or OTIO time, and back.

Frames are integers counted from 0 at the first displayed picture. Rates are exact fractions.
"""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from segue.errors import OutOfRangeError, WrongCallError

STANDARD_RATES = (
    *(Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60, 120, 240)),
    *(Fraction(rate) for rate in (24, 25, 30, 48, 50, 60, 90, 100, 120, 240)),
)
# Wide enough to take 23.98 for 24000/1001, and narrow enough to tell that from 24.
_ROUNDED_RATE_TOLERANCE = Fraction(1, 4000)
TICKS_PER_SECOND = 254_016_000_000
# Hosts write 23.976 for 24000/1001, so a frame's own start can come out a hair before it.
_HAIR = Fraction(1, 1000)
_RATE = re.compile(r"(\d{1,4}(?:[.,]\d{1,20})?|\d{1,6}/[1-9]\d{0,3}) ?(?:fps|p)? ?(?:n?df)?", re.ASCII)
_TIMECODE = re.compile(r"(\d{1,2})[:;](\d\d)[:;](\d\d)[:;](\d{2,3})", re.ASCII)
_FRAME = re.compile(r"(-?\d{1,12}) ?f", re.ASCII)
_SECONDS = re.compile(r"(-?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})) ?s", re.ASCII)


def snap_rate(rate: Fraction, tolerance: Fraction = _ROUNDED_RATE_TOLERANCE) -> Fraction:
    nearest = min(STANDARD_RATES, key=lambda standard: abs(standard - rate))
    return nearest if abs(nearest - rate) <= nearest * tolerance else rate


def timeline_rate(rate: Fraction) -> Fraction:
    """The nearest rate that NLEs offer for a timeline."""
    return min((standard for standard in STANDARD_RATES if standard <= 60), key=lambda standard: abs(standard - rate))


def rate_text(rate: Fraction) -> str:
    return f"{rate.numerator}/{rate.denominator}"


def parse_rate(text: str) -> Fraction:
    """A rate as people and hosts write it: 25, 23.98, 30000/1001, "29.97 DF", or Resolve's 23 for 23.976."""
    match = _RATE.fullmatch(text.strip().lower())
    rate = Fraction(match[1].replace(",", ".")) if match else 0
    if not 1 <= rate <= 1000:
        raise WrongCallError(f"{text[:40]!r} is not a frame rate. Give one such as 23.976, 25 or 29.97.")
    return Fraction((rate + 1) * 1000, 1001) if rate in (23, 29, 47, 59) else snap_rate(Fraction(rate))


def float_rate(rate: float) -> Fraction:
    return snap_rate(Fraction(rate).limit_denominator(10_000))


def otio_seconds(value: float, rate: float) -> Fraction:
    return Fraction(value).limit_denominator(1_000_000) / float_rate(rate)


def ticks_seconds(ticks: str) -> Fraction:
    return Fraction(int(ticks), TICKS_PER_SECOND)


def seconds_ticks(seconds: Fraction) -> str:
    return str(math.ceil(seconds * TICKS_PER_SECOND))


def host_frame(seconds: Fraction, rate: Fraction) -> int:
    """The frame on screen at a time that a host has given. This is the one place where such a time is rounded."""
    return math.floor(seconds * rate + _HAIR)


def check_time(text: str) -> str:
    """A user's time, tidied, if it has one of the three forms. This much can be told before a file is read."""
    typed = text.strip().lower()
    if not any(form.fullmatch(typed) for form in (_TIMECODE, _FRAME, _SECONDS)):
        raise WrongCallError(
            f"{text[:40]!r} is not a time. Give the file's own timecode (01:00:12:05), a frame (48f) or seconds "
            "(2.5s). Type drop-frame with colons, or quote its semicolon."
        )
    return typed


@dataclass(frozen=True)
class SourceRange:
    """In OTIO's terms: frames at `rate`, counted from timecode zero."""

    start: float
    duration: float
    rate: float


@dataclass(frozen=True)
class Clock:
    """How one file's frames are timed and labelled."""

    rate: Fraction
    start_count: int = 0
    """Frames from timecode 00:00:00:00 to the file's frame 0."""
    drop_frame: bool = False

    @classmethod
    def starting_at(cls, rate: Fraction, timecode: str) -> "Clock":
        """Only a semicolon makes a label drop-frame; the rate alone never does."""
        drop_frame = ";" in timecode and rate.denominator == 1001 and round(rate) % 30 == 0
        return cls(rate, cls(rate, 0, drop_frame)._count(timecode), drop_frame)

    def timecode(self, frame: int) -> str:
        count = (self.start_count + frame) % self._frames_a_day
        tens, within_ten = divmod(count, self._frames_in_ten_minutes)
        short_minutes = max(within_ten - self._dropped, 0) // (60 * self._base - self._dropped)
        seconds, frames = divmod(count + self._dropped * (9 * tens + short_minutes), self._base)
        separator = ";" if self.drop_frame else ":"
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frames:02}"

    def frame_labelled(self, timecode: str) -> int:
        return (self._count(timecode) - self.start_count) % self._frames_a_day

    def frames_in(self, seconds: float | Fraction) -> int:
        """The nearest whole number of frames, and at least one."""
        return max(round(seconds * self.rate), 1)

    def frame_on_screen(self, seconds: Fraction) -> int:
        return math.floor(seconds * self.rate)

    def first_frame_from(self, seconds: Fraction) -> int:
        return math.ceil(seconds * self.rate)

    def seconds(self, frames: int) -> Fraction:
        return frames / self.rate

    def source_range(self, frames: range) -> SourceRange:
        return SourceRange(float(self.start_count + frames.start), float(len(frames)), float(self.rate))

    def fitted_range(self, frames: range, timeline: "Clock", keep_end: bool, most_frames: int = 10**9) -> SourceRange:
        """`frames` cut down to whole frames of the timeline, and to `most_frames` of them, at the end that is not kept.

        Each clip is rounded once and on its own, so no error builds up along a track.
        """
        whole = min(timeline.frame_on_screen(self.seconds(len(frames))), most_frames)
        duration = timeline.seconds(whole) * self.rate if whole else len(frames)
        # The start stays on a whole frame, so a kept end falls within the last frame and not always at its close.
        start = frames.stop - math.ceil(duration) if keep_end else frames.start
        return SourceRange(float(self.start_count + start), float(duration), float(self.rate))

    def locate(self, text: str, frames: int) -> int:
        """The frame that a user means by a timecode, `48f` or `2.5s` in a file of that many frames."""
        typed = check_time(text)
        if match := _FRAME.fullmatch(typed):
            frame = int(match[1])
        elif match := _SECONDS.fullmatch(typed):
            frame = self.frame_on_screen(Fraction(match[1]))
        elif ";" in typed and not self.drop_frame:
            raise WrongCallError(f"{typed} is drop-frame, and this file is not. {self._extent(frames)}")
        else:
            frame = self.frame_labelled(typed)
        if not 0 <= frame < frames:
            raise OutOfRangeError(f"{typed} is outside the clip. {self._extent(frames)}")
        return frame

    def _extent(self, frames: int) -> str:
        last_seconds = math.floor(self.seconds(frames) * 1000 - 1) / 1000
        return f"Give {self.timecode(0)} to {self.timecode(frames - 1)}, 0f to {frames - 1}f, or 0s to {last_seconds}s."

    def _count(self, timecode: str) -> int:
        match = _TIMECODE.fullmatch(timecode)
        if not match:
            raise WrongCallError(f"{timecode[:40]!r} is not a timecode such as 01:00:12:05.")
        hours, minutes, seconds, frames = map(int, match.groups())
        if hours > 23 or minutes > 59 or seconds > 59 or frames >= self._base:
            raise WrongCallError(
                f"{timecode} is not a timecode of this file: hours run to 23, minutes and seconds to 59, "
                f"and frames to {self._base - 1}."
            )
        if minutes % 10 and seconds == 0 and frames < self._dropped:
            raise WrongCallError(
                f"{timecode} is a label that drop-frame timecode skips; "
                f"that minute starts at {hours:02}:{minutes:02}:00;{self._dropped:02}."
            )
        all_minutes = 60 * hours + minutes
        return (60 * all_minutes + seconds) * self._base + frames - self._dropped * (all_minutes - all_minutes // 10)

    @property
    def _base(self) -> int:
        return max(math.floor(self.rate + Fraction(1, 2)), 1)

    @property
    def _dropped(self) -> int:
        """Labels skipped at the start of each minute but every tenth."""
        return self._base // 15 if self.drop_frame else 0

    @property
    def _frames_in_ten_minutes(self) -> int:
        return 600 * self._base - 9 * self._dropped

    @property
    def _frames_a_day(self) -> int:
        return 144 * self._frames_in_ten_minutes
