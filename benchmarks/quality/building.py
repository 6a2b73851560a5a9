"""Making a half's cases and media, once."""

import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.quality import staging
from benchmarks.quality.cases import Case, CaseSet, Filmed
from benchmarks.quality.filming import film
from benchmarks.quality.framing import framing_cases
from benchmarks.quality.geometry import Placement, heading
from benchmarks.quality.light import light_cases
from benchmarks.quality.material import Material
from benchmarks.quality.movement import action_cases, motion_cases
from benchmarks.quality.pool import distractors
from benchmarks.quality.shape import shape_cases
from benchmarks.quality.shots import SOUND_RATE, Shot
from benchmarks.quality.sound import Sounds, sound_cases, sound_distractors
from benchmarks.quality.staging import Draft
from benchmarks.quality.subject import subject_cases

MAKERS: dict[str, Callable[[Material, Generator], Iterator[Draft]]] = {
    "framing": framing_cases,
    "motion": motion_cases,
    "action": action_cases,
    "shape": shape_cases,
    "light": light_cases,
    "subject": subject_cases,
}
KINDS = (*MAKERS, "sound")
_CASES_WITH_TAKES = (3, 10)
_TAKES = 50
_TAKE_SECONDS = 0.72
_CASES_WITH_COPIES = range(0, 16, 2)


def built(people: Path, footage: Path, packages: Path, folder: Path, half: str, kinds: list[str]) -> list[CaseSet]:
    if missing := [kind for kind in kinds if not (folder / f"{kind}.json").exists()]:
        material = Material.of_half(people, footage, half)
        pool = {f"pool/{rank:03}.mp4": one for rank, one in enumerate(distractors(material, _seeded(half, "pool")))}
        for kind in missing:
            print(f"Building the {kind} cases", file=sys.stderr)
            random = _seeded(half, kind)
            if kind == "sound":
                sounds = Sounds.of_half(packages, footage, half)
                heard = enumerate(sound_distractors(sounds, material, random))
                own_pool = {f"sound/pool/{rank:03}.mp4": one for rank, one in heard}
                case_set, shots = _planned(kind, list(sound_cases(sounds, material, random)), own_pool, random)
            else:
                case_set, shots = _planned(kind, list(MAKERS[kind](material, random)), pool, random)
            for name, shot in shots.items():
                if name not in pool or not (folder / name).exists():
                    film(shot, folder / name)
            case_set.save(folder / f"{kind}.json")
    return [CaseSet.load(folder / f"{kind}.json") for kind in kinds]


def _seeded(half: str, purpose: str) -> Generator:
    return np.random.default_rng(zlib.crc32(f"{half} {purpose}".encode()))


def _planned(
    kind: str, drafts: list[Draft], pool: dict[str, Shot], random: Generator
) -> tuple[CaseSet, dict[str, Shot]]:
    stems = [f"{kind}/{number:03}" for number in range(len(drafts))]
    look_alikes = [
        {f"{stem} {name}.mp4": staging.in_any_format(one, random) for name, one in draft.look_alikes.items()}
        for stem, draft in zip(stems, drafts, strict=True)
    ]
    searched = pool | {f"{stem} planted.mp4": draft.planted for stem, draft in zip(stems, drafts, strict=True)}
    searched |= {name: one for some in look_alikes for name, one in some.items()}
    cases, shots = [], dict(searched)
    for number, (stem, draft) in enumerate(zip(stems, drafts, strict=True)):
        query, planted = f"{stem} query.mp4", f"{stem} planted.mp4"
        takes = [f"{stem} take {take:02}.mp4" for take in range(_TAKES * (number in _CASES_WITH_TAKES))]
        shots |= {query: draft.query, **{name: _another_take(draft.query, random) for name in takes}}
        copies: dict[str, str] = {}
        for look in ("log", "burnt-in") if number in _CASES_WITH_COPIES else ():
            copies[look] = f"{stem} {look}.mp4"
            shots[copies[look]] = replace(draft.query, look=look)
        rivals = [name for name, shot in searched.items() if name != planted and draft.is_rival(shot)]
        alike = list(look_alikes[number])
        cases.append(Case(draft.about, query, planted, draft.has_exact_frame, alike, takes, copies, rivals))
    return CaseSet(kind, cases, list(pool), {name: _filmed(one) for name, one in shots.items()}), shots


def _another_take(query: Shot, random: Generator) -> Shot:
    """It starts just before the cut, so that it would match the query better than anything else does."""
    wobble = Placement(random.uniform(0.97, 1.03), random.uniform(0, 0.025) * heading(random.random()))
    mark, exposure = int(random.integers(3)), random.uniform(0.94, 1.06)
    start = (query.mark - mark) * SOUND_RATE // query.rate
    sound = None if query.sound is None else query.sound[start : start + round(_TAKE_SECONDS * SOUND_RATE)]
    return replace(staging.reframed(query, wobble), seconds=_TAKE_SECONDS, mark=mark, exposure=exposure, sound=sound)


def _filmed(shot: Shot) -> Filmed:
    bar_rows = (shot.format.frame[1] - shot.format.picture[1]) // 2
    return Filmed(shot.source, len(shot.times), shot.mark, bar_rows, shot.look == "burnt-in")
