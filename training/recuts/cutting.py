"""Choosing an edit's shots, and what is done to each."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from segue.analysis.geometry import Region
from segue.sources.spans import Span
from training.recuts import framing
from training.recuts.framing import TALL, WIDE, Framing
from training.recuts.halves import Role
from training.recuts.looks import Grade, Logo, words
from training.recuts.recut import Layer, Recut, Screen
from training.recuts.reels import visibly_differ
from training.recuts.stock import Stock, Take
from training.recuts.truth import BLACK, CUT, DISSOLVE, JUMP_CUT, WHITE, Shot, Transition

RATES = (Fraction(24), Fraction(25), Fraction(30), Fraction(24000, 1001))
SHORTEST_FRAMES, LONGEST_SECONDS = 6, 4
_ROLES = {Role.COPY: 0.81, Role.OTHER_TAKE: 0.1, Role.WITHHELD: 0.035, Role.TITLE: 0.04, Role.BLANK: 0.015}
_TRIES = 300


@dataclass(frozen=True)
class Style:
    """What holds for a whole edit."""

    is_vertical: bool = False
    has_timecode: bool = False
    has_logo: bool = False
    is_crushed: bool = False
    is_trailer: bool = False
    """Of short shots, many of which dip at both ends."""
    matte: str = ""
    caption_share: float = 0.08
    plain_share: float = 0


STYLES = (
    Style(plain_share=0.5),
    Style(has_timecode=True),
    Style(is_vertical=True, caption_share=0.6),
    Style(is_trailer=True),
    Style(is_crushed=True),
    Style(plain_share=0.5),
    Style(has_logo=True, caption_share=0.3),
    Style(matte="letterbox", has_timecode=True),
    Style(is_vertical=True, has_logo=True),
    Style(plain_share=0.5),
)


def plan(stock: Stock, seed: int, number: int, shots: int = 30, style: Style | None = None) -> Recut:
    """An edit of about that many shots. Unless one is given, the styles take turns by its number."""
    random = np.random.default_rng((seed, number))
    style = style or STYLES[number % len(STYLES)]
    recut = Recut(
        stock,
        f"recut-{seed}-{number:02}",
        RATES[(seed + number) % len(RATES)],
        TALL if style.is_vertical else WIDE,
        int(random.integers(35, 39) if style.is_crushed else random.integers(20, 26)),
        float(random.choice((0.08, 0.9))) if style.has_timecode else None,
        Logo.any(random) if style.has_logo else None,
    )
    _Cutter(recut, style, random).cut(shots)
    return recut


@dataclass(frozen=True)
class _Slot:
    frames: range
    head: Transition
    tail: Transition

    @property
    def shortest(self) -> int:
        """Two frames at least are clear of both transitions."""
        return max(SHORTEST_FRAMES, self.head.frames + self.tail.frames + 2)


class _Cutter:
    def __init__(self, recut: Recut, style: Style, random: np.random.Generator) -> None:
        self._recut, self._stock, self._style, self._random = recut, recut.stock, style, random
        self._last_take: Take | None = None
        made = {"timecode": style.has_timecode, "logo": style.has_logo, "heavy compression": style.is_crushed}
        self._changes = tuple(name for name, is_made in made.items() if is_made)

    def cut(self, shots: int) -> None:
        start, head, screens = 0, Transition(), self._recut.screens
        while shots > 0:
            tail = self._transition() if shots > 1 else Transition()
            slot = _Slot(range(start, start + self._length()), head, tail)
            slot = replace(slot, frames=range(start, start + max(len(slot.frames), slot.shortest)))
            screens.append(screen := self._screen(slot, shots))
            start, head, shots = screen.layers[0].shot.frames.stop, tail, shots - len(screen.layers)
            if tail.kind in (BLACK, WHITE) and (held := int(self._random.choice((0, 1, 2, 4, 12)))):
                blank = Shot(range(start, start := start + held), Role.BLANK)
                screens.append(Screen([Layer(blank)], (255 * (tail.kind == WHITE),) * 3))

    def _transition(self) -> Transition:
        shares = (0.35, 0.05, 0.42, 0.18) if self._style.is_trailer else (0.77, 0.14, 0.06, 0.03)
        kind = str(self._random.choice((CUT, DISSOLVE, BLACK, WHITE), p=shares))
        lengths = (2, 3, 4, 6) if self._style.is_trailer else (3, 4, 6, 8, 12)
        return Transition(kind, 0 if kind == CUT else int(self._random.choice(lengths)))

    def _length(self) -> int:
        if self._random.random() < 0.1:
            return int(self._random.integers(SHORTEST_FRAMES, 9))
        longest = float(self._recut.rate) * (1.3 if self._style.is_trailer else LONGEST_SECONDS)
        return round(math.exp(self._random.uniform(math.log(10), math.log(longest))))

    def _screen(self, slot: _Slot, shots_left: int) -> Screen:
        random = self._random
        role = list(_ROLES)[random.choice(len(_ROLES), p=list(_ROLES.values()))]
        if role in (Role.TITLE, Role.BLANK):
            self._last_take = None
            card = [Layer(Shot(slot.frames, role, None, self._changes, slot.head, slot.tail))]
            if role is Role.BLANK:
                return Screen(card)
            return Screen(card, tuple(random.integers(0, random.choice((1, 120)), 3).tolist()), words(random).upper())
        caption = words(random) if random.random() < self._style.caption_share else ""
        if shots_left > 4 and not (slot.head.handle or slot.tail.handle) and random.random() < 0.06:
            screen = self._split_screen(slot)
        else:
            jump = self._jump_cut(slot) if role is Role.COPY and random.random() < 0.16 else None
            screen = Screen([jump or self._layer(role, slot)])
        short = ("under 9 frames",) * (len(screen.layers[0].shot.frames) < 9)
        changes = self._changes + ("caption",) * bool(caption) + short
        layers = [_amended(layer, changes=layer.shot.changes + changes) for layer in screen.layers]
        return replace(screen, layers=layers, caption=caption)

    def _split_screen(self, slot: _Slot) -> Screen:
        random = self._random
        gutter = int(random.choice((0, 0, 4, 10)))
        panes = framing.split(self._recut.size, gutter, random)
        slot = replace(slot, frames=range(slot.frames.start, slot.frames.start + max(len(slot.frames), 18)))
        stranger = random.integers(len(panes)) if random.random() < 0.35 else None
        layers: list[Layer] = []
        for track, pane in enumerate(panes):
            role = (Role.WITHHELD, Role.OTHER_TAKE)[random.integers(2)] if track == stranger else Role.COPY
            layers.append(_amended(self._layer(role, slot, pane, layers), track=track))
        self._last_take = None
        return Screen(layers, (int(random.choice((0, 0, 255))),) * 3)

    def _layer(self, role: Role, slot: _Slot, pane: Region | None = None, beside: list[Layer] | None = None) -> Layer:
        """A whole frame's shot is shortened to fit its take. A part of a split screen has to last."""
        random = self._random
        is_plain, may_rest = (random.random(2) < (self._style.plain_share, 0.06)).tolist()
        is_graded, is_flopped = ((random.random(2) < (0.22, 0.12)) & (not is_plain)).tolist()
        speed = 1 if is_plain else self._speed()
        shown = {layer.shot.origin.media_id for layer in beside or () if layer.shot.origin}
        for attempt in range(_TRIES):
            if attempt == _TRIES // 2:  # no such take is long enough
                role, speed = Role.COPY, 1
            take = self._stock.any_take(role, random)
            reel = self._stock.reels[take.name]
            if pane:
                framed = framing.part_of_split(reel, self._recut.size, pane, random)
            else:
                matte = self._style.matte or ("pillarbox" if random.random() < 0.04 else "")
                framed = framing.whole_frame(reel, self._recut.size, matte, is_plain, random)
            if not framed or take == self._last_take or take.name in shown:
                continue
            shot = self._piece(take, slot, framed, speed)
            if not shot or not shot.origin or (pane and shot.frames != slot.frames):
                continue
            if shot.is_moving != may_rest or (shot.is_moving and attempt > 12):
                self._last_take, grade = take, Grade.any(random) if is_graded else None
                changes = shot.changes + ("flop",) * is_flopped + ((grade.name,) if grade else ())
                return Layer(replace(shot, origin=replace(shot.origin, is_flopped=is_flopped), changes=changes), grade)
        raise SystemExit("The footage has too few takes that move. Give more of it.")

    def _jump_cut(self, slot: _Slot) -> Layer | None:
        """The take goes on from a third of a second or more later, as it was framed and graded."""
        take, screens = self._last_take, self._recut.screens
        if not take or take.role is not Role.COPY or slot.head.kind != CUT:
            return None
        before = screens[-1].layers[0]
        span, reel = before.shot.origin, self._stock.reels[take.name]
        if not span or span.step <= 0:
            return None
        left_at = span.source_frame(span.frames.stop)
        rest = range(left_at + round(reel.rate / 3), min(take.frames.stop, left_at + round(5 * reel.rate)))
        kept = tuple(name for name in before.shot.changes if name not in (*_OF_ONE_SHOT, *self._changes))
        shot = self._piece(replace(take, frames=rest), slot, Framing(span.pane, span.window, kept), 1)
        if not shot or not shot.origin or not shot.is_moving:
            return None
        if not visibly_differ(reel.glances[left_at], reel.glances[int(shot.origin.position)], span.window):
            return None
        screens[-1].layers[0] = _amended(before, tail=Transition(JUMP_CUT))
        origin = replace(shot.origin, is_flopped=span.is_flopped)
        return Layer(replace(shot, origin=origin, head=Transition(JUMP_CUT)), before.grade)

    def _speed(self) -> float:
        random = self._random
        any_speed = float(random.choice((0.5, 0.75, 1.25, 1.5, 2, *2 ** random.uniform(-1, 1, 5))))
        return float(random.choice((1, any_speed, -1, -any_speed, 0), p=(0.73, 0.17, 0.045, 0.02, 0.035)))

    def _piece(self, take: Take, slot: _Slot, framed: Framing, speed: float) -> Shot | None:
        reel = self._stock.reels[take.name]
        ratio = float(reel.rate / self._recut.rate)
        stride = ratio * (abs(speed) or 1)
        room = math.floor((len(take.frames) - 2) / stride) - slot.head.handle - slot.tail.handle
        frames = slot.frames[: max(room, 0)]
        if len(frames) < slot.shortest:
            return None
        low = take.frames.start + 1 + slot.head.handle * stride + self._random.random() * (room - len(frames)) * stride
        position = low if speed >= 0 else take.frames.start + take.frames.stop - low - 1e-6
        moving = Span(frames, take.name, position, math.copysign(stride, speed), 1, framed.pane, framed.window)
        first, middle, last = (reel.glances[moving.source_frame(frames[at])] for at in (0, len(frames) // 2, -1))
        is_moving = visibly_differ(first, middle, framed.window) and visibly_differ(middle, last, framed.window)
        made = (0 < abs(speed) < 1, abs(speed) > 1, speed < 0, speed == 0, ratio != 1)
        changes = framed.changes + tuple(name for name, is_made in zip(_RETIMES, made, strict=True) if is_made)
        origin = moving if speed else replace(moving, step=0)
        return Shot(frames, take.role, origin, changes, slot.head, slot.tail, is_moving)


_RETIMES = ("slow", "fast", "reverse", "freeze", "another rate")
_OF_ONE_SHOT = (*_RETIMES, "caption", "under 9 frames")


def _amended(layer: Layer, **fields: object) -> Layer:
    return replace(layer, shot=replace(layer.shot, **fields))  # type: ignore[arg-type]
