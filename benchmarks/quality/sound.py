"""Sound cases: another take of the sound that goes out, which starts at the planted frame.

The recordings come from six Debian 12 packages, unpacked into one folder with `apt-get download` and `dpkg -x`:
megaglest-data, wesnoth-1.16-data, minetest-data, lincity-ng-data, tuxpaint-stamps-default and scratch. The films'
sound tracks are distractors too. Takes are the files that a game numbers as variants of one sound, and the planted
one is tuned to the query by up to five semitones. Which other
recordings are of the same sort, and so are not searched, is model-labelled from their names.
"""

import functools
import itertools
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import correlate, resample_poly

from benchmarks.quality import staging
from benchmarks.quality.material import HALVES, Material, Picture
from benchmarks.quality.shots import SOUND_RATE, Shot
from benchmarks.quality.staging import Draft, pick
from segue.arrays import Floats
from segue.media.sound import read_sound

_METAL = "anvil|blacksmith|metal|sword-|_mine|knife|steel"
_KNOCK = "wood|chop|/axe\\.|cracky|_mine|hammer|club|staff|hatchet|node"
_CRUNCH = "footstep|gravel|crumbly|_ice_"
_HISS = "lava|extinguish|hiss|snake|smoke|naga|fuse|ignite|gunpowder"
_BLAST = "explo|_fall|catapult|tower_|air_|ground_attack|stick(-miss)?\\.|cave-in|rumble|lightning|raze|rocket|gunshot"
_CATTLE = "cow|bull|bison|bovines|farm"
_SHRIEK = "eagle|hawk|gryphon|vulture|seagull|bat-hit"
_ROAR = "growl|behemoth|daemon|lion|tiger|bear|drake-|dragon_a|troll|ogre|yeti|zombie|mummy|orc-|tusker"
_WOMAN = "female|valkyrie|summoner|princess|cudgel|mermaid"
_MAN = (
    "(man|guard|warrior|fighter|thrower|archer|worker|technician|dwarf|human|old|elf|mermen)[-_](die|hit|attack)|-male"
)
# The takes' names, and the names of all that is of their sort. The halves take turns.
_SOUNDS = {
    "anvil?": _METAL,
    "default_metal_footstep.?": _METAL,
    "default_dig_choppy.?": _KNOCK,
    "worker_harvest_wood?": _KNOCK,
    "arrow_hit?": "arrow|bow|dart|spear\\.",
    "default_dig_cracky.?": _KNOCK,
    "default_break_glass.?": "glass|bottle",
    "default_ice_dig.?": f"glass|{_CRUNCH}",
    "default_gravel_footstep.?": _CRUNCH,
    "default_snow_footstep.?": _CRUNCH,
    "skeleton-hit-?": "skeleton",
    "default_tool_breaks.?": f"breaks|{_KNOCK}",
    "tower_hit?": _BLAST,
    "tech_building_fall?": _BLAST,
    "throw-?": "throw-|throwing|miss|swish|archer_attack",
    "water?": "water|plunge|ripples|lake",
    "snake_attack?": _HISS,
    "default_cool_lava.?": _HISS,
    "horseman_walk?": "horseman_walk|canter|gallop",
    "catapult_walk?": "catapult_walk|creak|cart",
    "carts_cart_moving.?": "cart|train|catapult_walk",
    "machine_walk?": "machine",
    "cow_ack?": _CATTLE,
    "bull_ack?": _CATTLE,
    "sheep?": "sheep|goat|/ram|farm",
    "pig_ack?": "pig|tusker|farm",
    "chicken_ack?": "chicken|/hen|rooster|turkey|farm",
    "horse-hit-?": "horse[-.]|horseman_die|zebra|donkey",
    "gryphon-hit-?": _SHRIEK,
    "bat-hit-?": _SHRIEK,
    "ele?": "/ele",
    "bee?": "/bee[.0-9]|hornet|mosquito",
    "wolf-growl-?": _ROAR,
    "behemoth_ack?": _ROAR,
    "horn-?": "horn-|trumpet|fanfare",
    "minarett?": "minarett|singer",
    "valkyrie_die?": _WOMAN,
    "human-female-hit-?": _WOMAN,
    "dwarf-hit-?": _MAN,
    "human-old-die-?": _MAN,
}
_HITS = 14
_FILMS = (("sintel_trailer.mp4", 50), ("big_buck_bunny.mp4", 600)), (("tears_of_steel_battle_71s.webm", 70),)
_DISTRACTORS, _FROM_FILMS = 440, 40
_LONGEST_SECONDS = 3
_SAME_RECORDING = 0.5
_SEMITONES = np.arange(76)
_ENVELOPE_SAMPLES = SOUND_RATE // 100


@dataclass(frozen=True)
class Pair:
    going: Path
    coming: Path
    semitones: int

    @property
    def speed(self) -> float:
        return 2 ** (self.semitones / 12)

    def tuned(self) -> Floats:
        return resample_poly(_take(self.coming), 100, round(100 * self.speed))


@dataclass
class Sounds:
    """One half's recordings, and what has been put in each shot."""

    takes: dict[str, list[Path]]
    others: list[Path]
    """One from each family of variants."""
    backgrounds: list[Path]
    films: list[tuple[Path, int]]
    heard: dict[int, list[Path]] = field(default_factory=dict)
    """By the identity of a shot's samples, which restaging keeps."""

    @classmethod
    def of_half(cls, packages: Path, footage: Path, half: str) -> "Sounds":
        side = HALVES.index(half)
        paths = sorted(one for one in packages.rglob("*") if one.suffix in (".ogg", ".wav", ".mp3") and one.is_file())
        # The stamps' names are also read out, in many languages. Games reuse a file under its name.
        named = {one.stem: one for one in paths[::-1] if not re.search("_desc|/symbols/|music", one.as_posix())}
        takes = {glob: sorted(one for one in named.values() if one.match(f"{glob}.???")) for glob in _SOUNDS}
        if missing := [glob for glob, found in takes.items() if len(found) < 2]:
            raise SystemExit(f"{packages} has no takes of {missing[0]}. Unpack the packages that {__name__} names.")
        taken = {_family(one) for found in takes.values() for one in found}
        families = {_family(one): one for one in named.values() if _family(one) not in taken}
        ours = [one for family, one in sorted(families.items()) if zlib.crc32(family.encode()) % 2 == side]
        ours = [one for one in ours if _samples(one).any()]
        backgrounds = [one for one in ours if re.search("day|night|rain|wind\\.|morning", one.name) and _is_long(one)]
        others = [one for one in ours if one not in backgrounds and len(_take(one)) > SOUND_RATE / 10]
        films = [(footage / "films" / name, seconds) for name, seconds in _FILMS[side]]
        return cls(dict(list(takes.items())[side::2]), others, backgrounds, films)

    def mixed(self, shot: Shot, events: list[tuple[float, Floats, Path]], random: Generator) -> Shot:
        """Each event from its second on, over a background 25 to 35 dB down, and all at any gain."""
        background = np.roll(_samples(pick(self.backgrounds, random)), random.integers(SOUND_RATE))
        sound = np.resize(background, round(shot.seconds * SOUND_RATE)) / _envelope(background).max()
        sound *= 10 ** -random.uniform(1.25, 1.75)
        for second, samples, _ in events:
            room = sound[round(second * SOUND_RATE) :][: len(samples)]
            room += samples[: len(room)] / _envelope(samples).max()
        sound *= 10 ** -random.uniform(0.1, 1.2) / np.abs(sound).max()
        self.heard[id(sound)] = [path for _, _, path in events]
        return replace(shot, sound=sound)


def sound_distractors(sounds: Sounds, material: Material, random: Generator) -> list[Shot]:
    pictures, shots = _pictures(material.scenes[: -2 * staging.CASES]), []
    for path in itertools.islice(itertools.cycle(sounds.others), _DISTRACTORS - _FROM_FILMS):
        shot = staging.in_any_format(_still(next(pictures), random), random)
        shots.append(sounds.mixed(shot, [(random.uniform(0.2, 1.4), _take(path), path)], random))
    for path, seconds in itertools.islice(itertools.cycle(sounds.films), _FROM_FILMS):
        shot = staging.in_any_format(_still(next(pictures), random), random)
        start = Fraction(random.uniform(0, seconds - shot.seconds))
        shots.append(replace(shot, sound=read_sound(path, start, Fraction(shot.seconds)).mean(axis=0)))
    return shots


def sound_cases(sounds: Sounds, material: Material, random: Generator) -> Iterator[Draft]:
    own, spare = iter(material.scenes[-2 * staging.CASES :]), _pictures(material.scenes[: -2 * staging.CASES])
    for number, (glob, takes) in enumerate(sounds.takes.items()):
        shots = [_still(next(pictures), random) for pictures in (own, own, spare, spare, spare)]
        yield _draft(glob, _likest(takes), shots, number, sounds, random)


def _draft(glob: str, pair: Pair, shots: list[Shot], number: int, sounds: Sounds, random: Generator) -> Draft:
    def is_of_the_sort(path: Path) -> bool:
        return bool(re.search(_SOUNDS[glob], "/" + "/".join(path.parts[-2:]).lower()))

    going, coming = _take(pair.going), pair.tuned()
    query = staging.as_query(shots[0], random)
    energy = np.square(going).cumsum()
    # The cut comes as a short sound dies away, and partway through a long one.
    heard = min(np.searchsorted(energy, 0.9 * energy[-1]) / SOUND_RATE + random.uniform(0.04, 0.12), 1)
    query = sounds.mixed(query, [((query.mark + 1) / query.rate - heard, going, pair.going)], random)

    planted = staging.as_planted(shots[1], query, number, random)
    unrelated = [one for one in sounds.others if not is_of_the_sort(one)]
    start = (planted.mark + random.uniform(0, 0.5)) / planted.rate
    seconds = [one for one in np.arange(0.3, planted.seconds - 1, 1.5).tolist() if not -1.8 < one - start < 2.5]
    events = [(second, _take(one := pick(unrelated, random))[:SOUND_RATE], one) for second in seconds]
    planted = sounds.mixed(planted, [*events, (start, coming, pair.coming)], random)

    other = pick([one for one in unrelated if _is_long(one)], random)
    stand_in = np.resize(_take(other), len(coming))
    steadied = stand_in / (_envelope(stand_in) + 0.05 * _envelope(stand_in).max())
    alike = {
        "an octave away": (resample_poly(coming, *pick(((1, 2), (2, 1)), random)), pair.coming),
        "another sound with the same course": (steadied * _envelope(coming), other),
    }
    if number < _HITS // 2:
        alike["backwards"] = (coming[:SOUND_RATE][::-1], pair.coming)
    look_alikes = {
        name: sounds.mixed(shot, [(1.0, *sound)], random)
        for shot, (name, sound) in zip(shots[2:], alike.items(), strict=False)
    }
    own = {id(one.sound) for one in look_alikes.values()}
    return Draft(
        f"{pair.going.stem} into {pair.coming.stem}",
        query,
        planted,
        look_alikes,
        lambda shot: id(shot.sound) not in own and any(map(is_of_the_sort, sounds.heard.get(id(shot.sound), ()))),
    )


def _likest(takes: list[Path]) -> Pair:
    """Two takes that are not one recording, the second played faster or slower to bring it into tune with the first.

    A game's variants differ on purpose, some by an octave. These are the two whose first seconds then have the
    nearest power spectra and lengths.
    """

    def distance(pair: Pair) -> float:
        (first, one_length), (second, other_length) = _spectrum(pair.going), _spectrum(pair.coming)
        shifted = np.interp(_SEMITONES - pair.semitones, _SEMITONES, second)
        return float(np.std(first - shifted) + abs(np.log(one_length / other_length) + np.log(pair.speed)) / 2)

    pairs = [Pair(*two, shift) for two in itertools.combinations(takes, 2) for shift in range(-5, 6)]
    for pair in sorted(pairs, key=distance):
        first, second = np.diff(_take(pair.going)), np.diff(pair.tuned())  # or any two thuds would correlate
        if np.abs(correlate(first, second)).max() < _SAME_RECORDING * np.linalg.norm(first) * np.linalg.norm(second):
            return pair
    raise SystemExit(f"The takes of {takes[0].name} are all one recording.")


@functools.cache
def _spectrum(path: Path) -> tuple[Floats, int]:
    """The logarithm of the power in each semitone, down to 40 dB under the most, and the length in samples."""
    samples = _take(path)[:SOUND_RATE]
    totals = np.square(np.abs(np.fft.rfft(samples, SOUND_RATE))).cumsum()
    hertz = 100 * 2 ** (_SEMITONES / 12)
    powers = totals[np.round(hertz * 1.06).astype(int)] - totals[np.round(hertz / 1.06).astype(int)]
    return np.log(powers + 1e-4 * powers.max()), len(samples)


def _family(path: Path) -> str:
    return re.sub(r"[-_.]?\d+[a-z]?$", "", path.stem.lower())


@functools.cache
def _samples(path: Path) -> Floats:
    return np.trim_zeros(read_sound(path, Fraction(0), Fraction(_LONGEST_SECONDS))[0], "b").copy()


@functools.cache
def _take(path: Path) -> Floats:
    """From where it first comes within 12 dB of its peak, so that it has a first frame, until it has fallen by 40."""
    levels = _envelope(samples := _samples(path))
    start = max(int(np.argmax(levels >= levels.max() / 4)) - _ENVELOPE_SAMPLES // 2, 0)
    return samples[start : len(samples) - int(np.argmax(levels[::-1] >= levels.max() / 100))]


def _is_long(path: Path) -> bool:
    return len(_take(path)) > 0.9 * _LONGEST_SECONDS * SOUND_RATE


def _envelope(samples: Floats) -> Floats:
    totals = np.pad(np.square(samples, dtype=np.float64), _ENVELOPE_SAMPLES // 2).cumsum()
    return np.sqrt((totals[_ENVELOPE_SAMPLES:] - totals[:-_ENVELOPE_SAMPLES]) / _ENVELOPE_SAMPLES).astype(np.float32)


def _pictures(scenes: list[Picture]) -> Iterator[Picture]:
    """Each comes round again in other colours, so that its crops are not taken for one set-up."""
    for channels in itertools.cycle(itertools.permutations(range(3))):
        yield from (replace(one, rgb=np.ascontiguousarray(one.rgb[..., channels])) for one in scenes)


def _still(picture: Picture, random: Generator) -> Shot:
    return Shot(picture, staging.any_window(picture, random, 0.5, 0.7))
