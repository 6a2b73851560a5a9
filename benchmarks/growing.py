"""A large library, made of a small one's shots in disguise."""

import hashlib
import itertools
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.random import Generator

from segue.analysis.palettes import palette_of
from segue.analysis.record import MAKERS, pack_flow, sample_step, unpack_flow
from segue.analysis.sound import BANDS, ROWS_PER_SECOND
from segue.arrays import Array, Floats, unit_rows
from segue.library.arrayfile import ArrayWriter
from segue.library.catalogue import Library, Media
from segue.library.places import Place
from segue.matching.clip import Clip
from segue.media.identity import Stamp
from segue.media.info import MediaInfo
from segue.media.timecode import Clock

FRAMES_A_SECOND = 24
CLOCK = Clock(Fraction(FRAMES_A_SECOND))
SHOT_SECONDS = 4
ROWS_A_SECOND = dict.fromkeys("people heads points layouts objects colours palettes embeddings crops".split(), 1) | {
    "flow": 6,
    "cameras": 6,
    "sound": ROWS_PER_SECOND,
}

_NEUTRAL = np.array([0, 128, 128])

Shot = dict[str, Array]


def real_shots(library: Library, rows_a_second: dict[str, int] = ROWS_A_SECOND) -> list[Shot]:
    """Every shot's rows, repeated or cut to one length with a moment a second."""
    shots = []
    for media in library.all_media():
        with library.arrays(media.id) as record:
            clip, clock = Clip.read(media, record), media.info.clock
            for start, stop in itertools.pairwise(clip.shot_edges.tolist()):
                samples = start // sample_step(clock) + 1, stop // sample_step(clock) - 1
                spans = {
                    1: np.searchsorted(clip.moment_frames, (start, stop)).tolist(),
                    6: samples,
                    FRAMES_A_SECOND: (start, stop),
                    ROWS_PER_SECOND: [round(clock.seconds(frame) * ROWS_PER_SECOND) for frame in (start, stop)],
                }
                shot = {name: record.rows(name, *spans[rate]) for name, rate in rows_a_second.items()}
                shot["sound"] = shot["sound"] if len(shot["sound"]) else np.zeros((1, BANDS), np.uint8)
                if all(map(len, shot.values())):
                    shots.append(
                        {
                            name: np.resize(rows, (SHOT_SECONDS * rows_a_second[name], *rows.shape[1:]))
                            for name, rows in shot.items()
                        }
                    )
    return shots


def disguised(shot: Shot, subject: Array, random: Generator, strength: float = 1) -> Shot:
    """Reframed, regraded, retimed and retuned, and with something of that embedding's subject."""

    def wobble(*reaches: float) -> Floats:
        return (strength * random.uniform(-1, 1, len(reaches)) * reaches).astype(np.float32)

    def reframed(maps: Array) -> Array:
        across, down = (
            ((((np.arange(count) + 0.5) / count - 0.5 - shift) / zoom + 0.5) * count).clip(0, count - 1).astype(int)
            for count, shift in zip(maps.shape[2:0:-1], shifts, strict=True)
        )
        return maps[:, down][:, :, across]

    zoom, shifts, points = 1 + wobble(0.2), wobble(0.15, 0.06), shot["points"].copy()
    points[..., :2] = (points[..., :2] - 0.5) * zoom + 0.5 + shifts
    pace = (1 + wobble(0.4, 0.4)) * np.sign(0.25 * (strength < 1) + wobble(1, 1))
    lab = (reframed(shot["colours"]) - _NEUTRAL) * (1 + wobble(0.3, 0.3, 0.3)) + _NEUTRAL + wobble(20, 9, 9)
    colours = lab.clip(0, 255).astype(np.uint8)
    sound = np.roll(shot["sound"], wobble(7).astype(int), axis=1) * (1 + wobble(0.08))
    embeddings = shot["embeddings"] + 0.8 * strength**0.5 * (subject + unit_rows(random.normal(size=len(subject))))
    return shot | {
        **{name: reframed(shot[name]) for name in ("people", "heads", "objects")},
        "points": points,
        "colours": colours,
        "palettes": np.tile(palette_of(colours[0]), (len(colours), 1)),
        "flow": pack_flow(unpack_flow(reframed(shot["flow"])) * pace),
        "cameras": (shot["cameras"] * pace).astype(np.float16),
        "sound": sound.round().astype(np.uint8),
        "embeddings": unit_rows(embeddings).astype(np.float16),
    }


def shuffled(shots: list[Shot], seconds: int, random: Generator) -> list[Shot]:
    """Set-ups, each in three takes on average."""
    film: list[Shot] = []
    while len(film) < seconds // SHOT_SECONDS:
        shot, other = (shots[pick] for pick in random.integers(len(shots), size=2))
        film.append(first := disguised(shot, other["embeddings"][0], random))
        film += [disguised(first, first["embeddings"][0], random, 0.15) for _ in range(random.geometric(1 / 3) - 1)]
    return film[: seconds // SHOT_SECONDS]


def write_film(film: list[Shot], number: int, arrays: Path) -> Media:
    seconds = SHOT_SECONDS * len(film)
    frames = CLOCK.frames_in(seconds)
    with ArrayWriter(arrays) as writer:
        for name in film[0]:
            writer.append(name, np.concatenate([shot[name] for shot in film]))
        writer.append("marks", np.zeros(frames, np.uint8))
        writer.append("flow_known", np.arange(1, 6 * seconds + 1) % (6 * SHOT_SECONDS) > 0)
        writer.append("moment_frames", np.arange(0, frames, FRAMES_A_SECOND))
        writer.append("shot_starts", np.arange(0, frames, FRAMES_A_SECOND * SHOT_SECONDS))
    return Media(film_id(number), MediaInfo(CLOCK, frames, 1920, 1080, True, ""))


def film_id(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()


def catalogue_film(library: Library, media: Media, draft: Path, number: int) -> None:
    """It has no file, and so is offline."""
    library.add(media, draft, MAKERS)
    path = library.folder.with_name("unplugged") / f"film {number}.mov"
    library.place([Place(str(path), media.id, Stamp(0, 0), media.id)])


def add_film(library: Library, film: list[Shot], number: int) -> None:
    with library.draft() as draft:
        catalogue_film(library, write_film(film, number, draft), draft, number)
