"""Synthetic burn-ins: timecode, clip names, subtitles, lower thirds, logos and watermarks."""

import functools
import string
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from segue.analysis.frames import shrink
from segue.arrays import Array, Bytes, Flags

_FAMILIES = ("DejaVuS", "Liberation", "NotoSans-", "NotoSansDisplay-", "NotoSerifDisplay-")
_HELD_OUT_FAMILIES = ("NotoSerif-", "NotoSansMono-", "NotoMono-")
_WORDS = (
    "property of do not copy distribute confidential for review only preview sample draft dailies studio pictures "
    "scene take roll camera director the and you we never said it was here what is going to be work in progress"
).split()
_DRAWN_SIZE = 48


@dataclass(frozen=True)
class Overlay:
    colour: Bytes
    opacity: Bytes
    covered: Flags


def find_fonts(folder: Path, held_out: bool = False) -> list[Path]:
    families = _HELD_OUT_FAMILIES if held_out else _FAMILIES
    return sorted(path for path in folder.rglob("*.ttf") if path.name.startswith(families))


def lay_over(rgb: Bytes, covered: Flags, overlay: Overlay, left: int, top: int) -> None:
    """In place. The overlay may reach outside the picture."""
    rows, columns = overlay.opacity.shape
    here = np.s_[max(top, 0) : max(top + rows, 0), max(left, 0) : max(left + columns, 0)]
    if not rgb[here].size:
        return
    there = tuple(
        slice(max(-at, 0), max(-at, 0) + size) for at, size in zip((top, left), rgb[here].shape, strict=False)
    )
    opacity = overlay.opacity[there].astype(np.float32) / 255
    rgb[here] = cv2.blendLinear(overlay.colour[there], rgb[here], opacity, 1 - opacity)
    covered[here] |= overlay.covered[there]


class Overlays:
    """Sizes are in the pixels of a picture about 252 high."""

    def __init__(self, fonts: list[Path], random: Generator) -> None:
        self._fonts, self._random = fonts, random

    def any(self) -> Overlay:
        makers = (self.caption, self.watermark, self.logo)
        return makers[self._random.choice(3, p=(0.42, 0.47, 0.11))]()

    def caption(self) -> Overlay:
        random = self._random
        size = np.exp(random.uniform(np.log(6), np.log(28)))
        ink = np.pad(self.lettering(size, lines=random.choice((1, 1, 1, 1, 2, 3))), random.integers(2, 8))
        colour, backing, style = self._ink_colour(), np.zeros(3), random.random()
        if style < 0.4:
            behind = np.full_like(ink, random.choice((255, int(random.integers(90, 255)))))
            if random.random() < 0.2 or colour.max() < 100:
                backing = random.uniform(0, 255, 3) if colour.max() > 100 else np.full(3, 235.0)
        elif style < 0.6:
            behind = np.asarray(cv2.dilate(ink, np.ones((3, 3), np.uint8)))
        else:
            behind = np.roll(ink, (1, 1), (0, 1)) * np.uint8(style < 0.7)
        return _layered(ink, colour, behind, backing, random.choice((1, 1, random.uniform(0.5, 1))), gap=4)

    def watermark(self) -> Overlay:
        random = self._random
        size = np.exp(random.uniform(np.log(14), np.log(110)))
        ink = self.lettering(size, lines=random.choice((1, 1, 1, 2)), longest=int(900 / size))
        if size < 35 and random.random() < 0.3:
            ink = np.tile(np.pad(ink, random.integers(8, 30)), (3, 2))
        if random.random() < 0.55:
            turned = Image.fromarray(ink).rotate(random.uniform(-45, 50), Image.Resampling.BILINEAR, expand=True)
            ink = np.asarray(turned)
        ink = np.pad(ink, 3)
        edge = cv2.dilate(ink, np.ones((3, 3), np.uint8)) * np.uint8(random.random() < 0.12)
        opacity = random.uniform(0.17, 0.65) if random.random() < 0.8 else 1
        return _layered(ink, self._ink_colour(), edge, np.zeros(3), opacity, gap=1)

    def logo(self) -> Overlay:
        random = self._random
        shape = np.zeros((128, 128), np.uint8)
        corners = random.choice((3, 4, 4, 6, 10, 40, 40))
        angles = np.arange(corners) * 2 * np.pi / corners + random.choice((0, np.pi / 4))
        radii = 56 * np.where((np.arange(corners) % 2 == 1) & (corners == 10), 0.45, 1)
        outline = (64 + radii * np.stack([np.cos(angles), np.sin(angles)])).T.astype(np.int32)
        if random.random() < 0.6:
            cv2.fillPoly(shape, [outline], 255)
        else:
            cv2.polylines(shape, [outline], True, 255, int(random.integers(3, 14)))
            cv2.polylines(shape, [random.integers(25, 103, (random.integers(1, 7), 2), np.int32)], False, 255, 5)
        ink = np.zeros_like(shape)
        ink[42:86, 28:100] = cv2.resize(self.lettering(40, longest=int(random.integers(1, 4))), (72, 44))
        height = int(random.integers(20, 100))
        size = round(height * random.choice((1, 1, 1.6))), height
        ink, shape = (shrink(one, size) for one in (ink, shape))
        colours = self._ink_colour(), random.choice((0, 60, 200, 255), random.choice((1, 3))) * np.ones(3)
        return _layered(ink, colours[0], shape, colours[1], random.choice((1, random.uniform(0.35, 1))), gap=2)

    def credits(self) -> Overlay:
        """Line upon line, centred, ranged left or filling the page."""
        random = self._random
        size, width = np.exp(random.uniform(np.log(4.5), np.log(17))), int(random.integers(110, 330))
        lines = [self.lettering(size, longest=int(random.integers(8, 30)))[:, :width] for _ in range(5)]
        rows: list[Array] = []
        layout, leading = random.integers(3), max(round(size * random.uniform(0.15, 0.9)), 1)
        while len(rows) < 6 or sum(map(len, rows)) < 130:
            line = np.pad(lines[random.integers(5)], [(0, leading + round(size) * (random.random() < 0.1)), (0, 0)])
            if layout == 0:
                line = np.roll(np.tile(np.pad(line, [(0, 0), (0, 5)]), 40), random.integers(200), axis=1)[:, :width]
            left = (width - line.shape[1]) // 2 * (layout == 1)
            rows.append(np.pad(line, [(0, 0), (left, width - line.shape[1] - left)]))
        ink = np.vstack(rows)
        return _layered(ink, self._ink_colour(), np.zeros_like(ink), np.zeros(3), random.uniform(0.7, 1), gap=4)

    def lettering(self, size: float, lines: int = 1, longest: int = 40) -> Bytes:
        """The coverage of some text."""
        random = self._random
        texts = [self._text()[:longest].strip() or "A" for _ in range(lines)]
        canvas = np.zeros((_DRAWN_SIZE * 2 * lines, _DRAWN_SIZE * (max(map(len, texts)) + 1)), np.uint8)
        if random.random() < 0.15:
            face, weight = int(random.choice((0, 2, 3))), int(random.integers(1, 6))
            for line, text in enumerate(texts, start=1):
                cv2.putText(canvas, text, (8, 60 * line), face, 1.5, 255, weight, cv2.LINE_AA)
        else:
            image, font = Image.fromarray(canvas), _font(self._fonts[random.integers(len(self._fonts))])
            ImageDraw.Draw(image).text((8, 0), "\n".join(texts), 255, font, align="center")
            canvas = np.asarray(image)
        left, top, width, height = cv2.boundingRect(canvas)
        scale = size / _DRAWN_SIZE
        scaled = max(round(width * scale * random.uniform(0.85, 1.15)), 2), max(round(height * scale), 2)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(canvas[top : top + height, left : left + width], scaled, interpolation=method))

    def _text(self) -> str:
        random = self._random
        kind = random.random()
        if kind < 0.2:
            return str(random.choice(("", "", "TC ", "SRC "))) + ":".join(f"{n:02}" for n in random.integers(0, 60, 4))
        if kind < 0.35:
            return "".join(random.choice(list(string.ascii_uppercase + string.digits * 3 + "___"), 14))
        words = " ".join(random.choice(_WORDS, random.integers(1, 7)))
        return words.upper() if kind < 0.7 else words.capitalize()

    def _ink_colour(self) -> Array:
        random = self._random
        choices = [(255,) * 3, (random.uniform(150, 255),) * 3, (0, 0, 0), (255, 235, 30), random.choice((20, 240), 3)]
        return np.array(choices[random.choice(5, p=(0.6, 0.17, 0.07, 0.06, 0.1))], float)


@functools.cache
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, _DRAWN_SIZE, layout_engine=ImageFont.Layout.BASIC)


def _layered(ink: Array, colour: Array, behind: Array, backing: Array, opacity: float, gap: int) -> Overlay:
    """Ink on a backing. Gaps of up to `gap` pixels between letters count as covered."""
    front = ink.astype(np.float32) / 255
    both = front + behind.astype(np.float32) / 255 * (1 - front)
    mix = (255 * front / np.maximum(both, 1e-3)).astype(np.uint8)
    ramp = np.linspace(backing, colour, 256).astype(np.uint8)
    covered = cv2.morphologyEx((both > 0.12).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((gap | 1, gap | 1), np.uint8))
    return Overlay(ramp[mix], (255 * opacity * both).astype(np.uint8), covered > 0)
