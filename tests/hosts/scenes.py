"""Edits for the fake hosts to hold, and the truth about them, worked out apart from Segue's own arithmetic."""

import functools
import math
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from segue.media.sequence import first_image
from tests import footage

NTSC_FILM, PAL, NTSC = Fraction(24000, 1001), Fraction(25), Fraction(30000, 1001)
FRAMES = 120
SIZE = (480, 270)


@dataclass(eq=False)
class Media:
    path: Path | None
    """None for a title, a compound clip and the like."""
    rate: Fraction = PAL
    frames: int = FRAMES
    start_count: int = 0
    type: str = "Video"
    shows: "Media | None" = None
    """What the host draws for media that Segue cannot read."""
    proxy: Path | None = None
    channels: int = 0
    bin: tuple = ()
    title: str = ""

    @property
    def name(self):
        return self.title or (self.path.name if self.path else self.type)

    @property
    def is_offline(self):
        return self.path is not None and not Path(first_image(str(self.path))).exists()


@dataclass(eq=False)
class Clip:
    media: Media | None
    start: int
    length: int
    source_in: int = 0
    """The earliest frame that it uses."""
    speed: Fraction = Fraction(1)
    is_enabled: bool = True
    zoom: float = 1
    is_flopped: bool = False
    opacity: float = 100
    is_screened: bool = False
    is_ramped: bool = False
    quirk: str = ""

    @property
    def end(self):
        return self.start + self.length

    @property
    def name(self):
        return self.media.name if self.media else "Text"


@dataclass
class Track:
    clips: list = field(default_factory=list)
    is_enabled: bool = True
    is_locked: bool = False


@dataclass
class Scene:
    rate: Fraction
    tracks: list
    pool: list
    playhead: int = 0
    audio: list = field(default_factory=list)
    has_matte: bool = False

    @property
    def start_count(self):
        """01:00:00:00, which is drop-frame at 29.97."""
        return 107_892 if self.rate == NTSC else 3600 * round(self.rate)

    def timecode(self, frame):
        count, base = self.start_count + frame, round(self.rate)
        if self.rate == NTSC:
            tens, rest = divmod(count, 17_982)
            count += 18 * tens + 2 * max((rest - 2) // 1798, 0)
        seconds, frames = divmod(count, base)
        separator = ";" if self.rate == NTSC else ":"
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frames:02}"

    def source_frame(self, clip, frame):
        elapsed = Fraction(frame - clip.start if clip.speed >= 0 else clip.end - 1 - frame)
        if clip.is_ramped:
            elapsed = elapsed**2 / clip.length
        return clip.source_in + math.floor(elapsed * abs(clip.speed) * clip.media.rate / self.rate)

    def still(self, frame):
        """The timeline's picture as a PNG: graded, and with a watermark in its corner."""
        rgb = np.zeros((*SIZE[::-1], 3), np.uint8)
        for clip in (one for track in self.tracks if track.is_enabled for one in track.clips):
            is_picture = clip.media and clip.media.type != "Overlay" and (clip.media.shows or clip.media.path)
            if clip.is_enabled and is_picture and clip.opacity == 100 and clip.start <= frame < clip.end:
                rgb = _pictures((clip.media.shows or clip.media).path)[self.source_frame(clip, frame)]
                zoom = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), 0, clip.zoom)
                rgb = cv2.warpAffine(np.ascontiguousarray(rgb[:, :: -1 if clip.is_flopped else 1]), zoom, SIZE)
        graded = (255 * (rgb / 255) ** (0.8, 0.85, 1.1)).astype(np.uint8)
        cv2.putText(graded, "WORK IN PROGRESS", (20, 60), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 255))
        if self.has_matte:
            graded[:34] = graded[-34:] = 0
        return cv2.imencode(".png", graded[..., ::-1])[1].tobytes()


@functools.cache
def _pictures(path):
    return footage.shown(path, SIZE)[0]


def take(path, sample, frame, rate=PAL, timecode=None, start_count=0, is_flopped=False, has_sound=False):
    """One frame of a demo clip, held, with two lights that travel so that no two frames are alike."""
    picture = footage.sample_frames(sample, SIZE)[frame]
    if sample == QUERY[0]:  # so that a punch-in on the match helps
        picture = cv2.resize(picture[8:-14, 32:-8], SIZE)
    picture = picture[:, :: -1 if is_flopped else 1]

    def lit(number):
        canvas = picture.copy()
        for centre in ((24, 55 + number * 11 % 160), (456, 45 + number * 3 // 2)):
            cv2.circle(canvas, centre, 22, (0, 0, 0), -1)
            cv2.circle(canvas, centre, 13, (255, 255, 255), -1)
        return canvas

    silent = path.with_name(f"silent{path.suffix}")
    footage.encode(silent, footage.from_arrays(map(lit, range(FRAMES)), rate), rate=rate)
    footage.remux(
        silent, path, tags={"timecode": timecode} if timecode else None, tone_seconds=has_sound * FRAMES / rate
    )
    silent.unlink()
    return Media(path, rate, FRAMES, start_count, channels=int(has_sound))


def matte(path):
    bars = np.zeros((*SIZE[::-1], 4), np.uint8)
    bars[:34, :, 3] = bars[-34:, :, 3] = 255
    path.write_bytes(cv2.imencode(".png", bars)[1].tobytes())
    return Media(path, frames=1, type="Overlay")


@dataclass
class Bin:
    takes: dict
    """One set-up at each rate, with embedded timecode."""
    match: Media
    """Another set-up, framed alike."""
    flopped_take: Media
    matte: Media

    @classmethod
    def make(cls, folder):
        labels = {NTSC_FILM: ("14:00:00:00", 1_209_600), PAL: ("10:00:00:00", 900_000), NTSC: ("04:18:37;25", 465_069)}
        takes = {
            rate: take(folder / f"take {float(rate):.5g}.mov", *QUERY, rate, *label) for rate, label in labels.items()
        }
        match = take(folder / "match.mov", *MATCH, PAL, "02:00:00:00", 180_000, has_sound=True)
        match.bin = ("Dailies", "Day 1")
        return cls(takes, match, take(folder / "mirror.mov", *QUERY, is_flopped=True), matte(folder / "matte.png"))

    def scene(self, rate=PAL, media_rate=None, playhead=1820, **settings):
        """A trimmed clip from frame 1790 to 1830, across the first minute's dropped labels."""
        media = self.takes[media_rate or rate]
        clip = Clip(media, **{"start": 1790, "length": 40, "source_in": 13, **settings})
        return Scene(rate, [Track([clip]), Track()], [media, self.match], playhead, [Track(), Track()])


QUERY, MATCH, OTHER_TAKE = ("astronaut.mp4", 0), ("face.mp4", 0), ("face.mp4", 36)
