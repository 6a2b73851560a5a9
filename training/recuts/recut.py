"""An edit that has been planned, and its pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from segue.arrays import Bytes
from segue.media.timecode import Clock
from segue.sources.panes import part_of
from training.recuts.encoding import encode
from training.recuts.framing import Size
from training.recuts.looks import Grade, Logo, write
from training.recuts.stock import Stock
from training.recuts.truth import DISSOLVE, WHITE, Shot, Truth


@dataclass(frozen=True)
class Layer:
    shot: Shot
    grade: Grade | None = None


@dataclass(frozen=True)
class Screen:
    """What is seen between two edit points: one shot, or the parts of a split screen."""

    layers: list[Layer]
    background: tuple[int, ...] = (0, 0, 0)
    title: str = ""
    caption: str = ""


@dataclass
class Recut:
    stock: Stock
    name: str
    rate: Fraction
    size: Size
    crf: int
    timecode_place: float | None
    logo: Logo | None
    screens: list[Screen] = field(default_factory=list)

    @property
    def truth(self) -> Truth:
        return Truth(self.name, self.rate, [layer.shot for screen in self.screens for layer in screen.layers])

    def pictures(self) -> Iterator[Bytes]:
        """Each frame in RGB, before compression."""
        clock = Clock.starting_at(self.rate, "01:00:00:00")
        for number, screen in enumerate(self.screens):
            for frame in screen.layers[0].shot.frames:
                rgb = self._mixed(number, frame)
                if self.logo:
                    self.logo.draw(rgb)
                if self.timecode_place:
                    write(rgb, clock.timecode(frame), self.timecode_place, 0.8, is_boxed=True)
                yield rgb

    def save(self, folder: Path) -> None:
        """As NAME.mp4, and then NAME.json."""
        encode(self.pictures(), folder / f"{self.name}.mp4", self.rate, self.size, self.crf)
        self.truth.save(folder / f"{self.name}.json")

    def _mixed(self, number: int, frame: int) -> Bytes:
        shot, rgb = self.screens[number].layers[0].shot, self._drawn(self.screens[number], frame)
        ends = (shot.head, frame - shot.frames.start, number - 1), (shot.tail, shot.frames[-1] - frame, number + 1)
        for (kind, frames), inside, neighbour in ends:
            if inside < frames:
                if kind == DISSOLVE:
                    share, other = (frames + inside + 1) / (2 * frames + 1), self._drawn(self.screens[neighbour], frame)
                else:
                    share, other = (inside + 1) / (frames + 1), np.full_like(rgb, 255 * (kind == WHITE))
                rgb = np.asarray(cv2.addWeighted(rgb, share, other, 1 - share, 0))
        return rgb

    def _drawn(self, screen: Screen, frame: int) -> Bytes:
        rgb = np.empty((*self.size[::-1], 3), np.uint8)
        cv2.rectangle(rgb, (0, 0), self.size, screen.background, -1)
        for layer in screen.layers:
            if span := layer.shot.origin:
                pane = part_of(rgb, span.pane)
                seen = part_of(self.stock.reels[span.media_id].rgb(span.source_frame(frame)), span.window)
                method = cv2.INTER_AREA if len(seen) > 1.5 * len(pane) else cv2.INTER_LINEAR
                seen = cv2.resize(seen, pane.shape[1::-1], interpolation=method)
                seen = cv2.flip(seen, 1) if span.is_flopped else seen
                pane[:] = layer.grade(np.asarray(seen)) if layer.grade else seen
        if screen.title:
            write(rgb, screen.title, 0.5, self.size[0] / 560)
        if screen.caption:
            write(rgb, screen.caption, 0.78, 0.85)
        return rgb
