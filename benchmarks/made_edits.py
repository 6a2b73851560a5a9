"""Edits with known boundaries, cut from single takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from segue.arrays import Bytes
from segue.media.render import Renderer
from segue.media.video import Video

RATE = 24
SIZE = WIDTH, HEIGHT = 320, 180
TAKE_FRAMES = 240
SHORT_SHOT_FRAMES = 6
CUT, SHORT, DISSOLVE, BLACK, WHITE = KINDS = ("cut", "6-frame shot", "dissolve", "fade: black", "fade: white")
KIND_SHARES = (0.4, 0.12, 0.28, 0.12, 0.08)
BLEND_FRAMES = (6, 8, 12, 18, 24, 36, 48)
FLASH_SHARE = 0.3

SetUps = list[list[Bytes]]
"""The takes of each set-up."""


@dataclass(frozen=True)
class Transition:
    kind: str
    starts: range
    """The frames at which the next shot can be said to start: one for a cut, and any in a blend."""


@dataclass
class Edit:
    pictures: list[Bytes] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)
    flashes: list[range] = field(default_factory=list)


def read_take(path: Path) -> Bytes:
    """The head of a file, cropped to fill the frame. Pictures are dropped to come near the rate, but never repeated."""
    with Video(path) as video:
        geometry = video.geometry
        scale = max(WIDTH / geometry.width, HEIGHT / geometry.height)
        width, height = round(geometry.width * scale), round(geometry.height * scale)
        renderer = Renderer(geometry, (width, height))
        top, left = (height - HEIGHT) // 2, (width - WIDTH) // 2
        step = max(int(video.clock.rate / RATE), 1)
        pictures = islice(video.pictures(), 0, TAKE_FRAMES * step, step)
        take = np.stack([renderer.rgb(one.decoded)[top : top + HEIGHT, left : left + WIDTH] for one in pictures])
    return take[: _first_jump(take)]


def make_edit(set_ups: SetUps, transitions: int, random: np.random.Generator) -> Edit:
    plan = [*_plan(transitions, random), (CUT, 0)]
    edit = Edit()
    kind_in, frames_in, set_up = CUT, 0, -1
    tail: list[Bytes] = []
    for kind_out, frames_out in plan:
        is_short = kind_in == kind_out == SHORT
        clear = SHORT_SHOT_FRAMES if is_short else int(random.integers(18, 49))
        head_frames, tail_frames = _frames_given(kind_in, frames_in), _frames_given(kind_out, frames_out)
        set_up, shot = _shot(set_ups, set_up, head_frames + clear + tail_frames, random)
        if edit.pictures:
            start = len(edit.pictures)
            edit.pictures += _blend(kind_in, tail, shot[:head_frames], random)
            edit.transitions.append(Transition(kind_in, range(start, len(edit.pictures) + 1)))
        start = len(edit.pictures)
        edit.pictures += shot[head_frames : head_frames + clear]
        if not is_short and random.random() < FLASH_SHARE:
            _add_flash(edit, start + int(random.integers(6, clear - 9)), random)
        kind_in, frames_in, tail = kind_out, frames_out, shot[head_frames + clear :]
    return edit


def encode(edit: Edit, path: Path) -> None:
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", RATE, {"preset": "veryfast", "crf": "23", "threads": "1"})
        stream.width, stream.height = SIZE
        for picture in edit.pictures:
            output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        output.mux(stream.encode())


def _first_jump(take: Bytes) -> int:
    """Some files that pass for single takes hold a cut. Plain pixel differences find it, and no detector under test."""
    changes = np.abs(np.diff(take[:, ::4, ::4].astype(np.int16), axis=0)).mean(axis=(1, 2, 3))
    beside = np.maximum(np.append(0, changes)[:-1], np.append(changes, 0)[1:])
    jumps = np.flatnonzero(changes > 4 * (beside + 1))
    return int(jumps[0]) + 1 if len(jumps) else len(take)


def _plan(transitions: int, random: np.random.Generator) -> Iterator[tuple[str, int]]:
    """Each transition's kind and length. A short shot takes two."""
    while transitions > 0:
        kind = str(random.choice(KINDS, p=KIND_SHARES))
        planned = [(kind, 0 if kind in (CUT, SHORT) else int(random.choice(BLEND_FRAMES)))] * (1 + (kind == SHORT))
        yield from planned
        transitions -= len(planned)


def _frames_given(kind: str, blend_frames: int) -> int:
    """How much of a transition each of its shots is seen for."""
    return blend_frames if kind == DISSOLVE else blend_frames // 2


def _shot(set_ups: SetUps, previous: int, frames: int, random: np.random.Generator) -> tuple[int, list[Bytes]]:
    """A piece of another set-up than the one before, reframed and exposed at random so that reuses differ."""
    long_enough = [[take for take in takes if len(take) >= frames] for takes in set_ups]
    choices = [number for number, takes in enumerate(long_enough) if takes and number != previous]
    if not choices:
        raise SystemExit(f"Each half needs two set-ups with a take of {frames} frames. Give more footage.")
    set_up = int(random.choice(choices))
    take = long_enough[set_up][random.integers(len(long_enough[set_up]))]
    start = random.integers(len(take) - frames + 1)
    width, height = (np.array(SIZE) * random.uniform(0.7, 1)).astype(int)
    top, left = random.integers(HEIGHT - height + 1), random.integers(WIDTH - width + 1)
    gain = random.uniform(0.3, 0.5) if random.random() < 0.15 else random.uniform(0.8, 1.1)
    piece = take[start : start + frames, top : top + height, left : left + width]
    return set_up, [np.asarray(cv2.convertScaleAbs(cv2.resize(picture, SIZE), alpha=gain)) for picture in piece]


def _blend(kind: str, tail: list[Bytes], head: list[Bytes], random: np.random.Generator) -> list[Bytes]:
    if kind in (CUT, SHORT):
        return []
    shares = np.linspace(0, 1, len(tail) + 2)[1:-1]
    if random.random() < 0.3:
        shares = shares**2 * (3 - 2 * shares)  # eased in and out
    if kind == DISSOLVE:
        return list(map(_mix, tail, head, shares))
    card = np.full_like(tail[0], 255 * (kind == WHITE))
    cards = [card] * len(tail)
    hold = [card] * int(random.choice([1, 1, 4, 12]))
    return [*map(_mix, tail, cards, shares), *hold, *map(_mix, cards, head, shares)]


def _mix(first: Bytes, second: Bytes, share: float) -> Bytes:
    return np.asarray(cv2.addWeighted(first, 1 - share, second, share, 0))


def _add_flash(edit: Edit, start: int, random: np.random.Generator) -> None:
    """One to three frames of light, steady or dying away, over the whole frame or from one side."""
    flash = range(start, start + int(random.integers(1, 4)))
    strength, decay = random.uniform(0.4, 1), random.choice([0.5, 1])
    reach = np.linspace(random.choice([0.2, 1]), 1, WIDTH, dtype=np.float32)[:, None]
    for age, frame in enumerate(flash):
        light = strength * decay**age * reach
        edit.pictures[frame] = (edit.pictures[frame] * (1 + 2 * light) + 160 * light).clip(0, 255).astype(np.uint8)
    edit.flashes.append(flash)
