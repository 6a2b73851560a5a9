"""A large library, made of a small one's shots in disguise."""

import hashlib
import itertools
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from segue.analysis.record import MAKERS, sample_step
from segue.analysis.sound import BANDS, ROWS_PER_SECOND
from segue.arrays import Array, unit_rows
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


def disguised(shot: Shot, random: Generator) -> Shot:
    shift, scale = random.integers(-4, 5), random.uniform(0.7, 1, 2) * random.choice((-1, 1), 2)
    return shot | {
        **{name: np.roll(shot[name], 3 * shift, axis=2) for name in ("people", "heads", "objects")},
        "points": shot["points"] + np.array([shift / 32, 0, 0], np.float16),
        "colours": np.roll(shot["colours"], shift, axis=2),
        "flow": (shot["flow"] * scale).astype(np.int8),
        "cameras": (shot["cameras"] * scale).astype(np.float16),
        "sound": np.roll(shot["sound"], shift, axis=1),
        "embeddings": unit_rows(shot["embeddings"] + unit_rows(random.normal(size=384))).astype(np.float16),
    }


def shuffled(shots: list[Shot], seconds: int, random: Generator) -> list[Shot]:
    return [disguised(shots[pick], random) for pick in random.integers(len(shots), size=seconds // SHOT_SECONDS)]


def add_film(library: Library, film: list[Shot], number: int) -> None:
    """It has no file, and so is offline."""
    seconds = SHOT_SECONDS * len(film)
    frames = CLOCK.frames_in(seconds)
    media = Media(hashlib.sha256(str(number).encode()).hexdigest(), MediaInfo(CLOCK, frames, 1920, 1080, True, ""))
    with library.draft() as draft:
        with ArrayWriter(draft) as writer:
            for name in film[0]:
                writer.append(name, np.concatenate([shot[name] for shot in film]))
            writer.append("marks", np.zeros(frames, np.uint8))
            writer.append("flow_known", np.ones(6 * seconds, bool))
            writer.append("moment_frames", np.arange(0, frames, FRAMES_A_SECOND))
            writer.append("shot_starts", np.arange(0, frames, FRAMES_A_SECOND * SHOT_SECONDS))
        library.add(media, draft, MAKERS)
    library.place([Place(str(draft.with_name(f"film {number}.mov")), media.id, Stamp(0, 0), media.id)])
