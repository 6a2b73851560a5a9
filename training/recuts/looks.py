"""Grades, lettering and logos. They owe nothing to the burn-ins that Segue's own network learned to paint out."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from segue.arrays import Bytes, Floats

_WORDS = "this summer one last chance nobody saw it coming every story has two sides now showing wait for me".split()
_LUMA = (0.299, 0.587, 0.114)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


@dataclass(frozen=True)
class Grade:
    name: str
    mix: Floats
    curve: Bytes

    @classmethod
    def any(cls, random: Generator) -> "Grade":
        is_monochrome = random.random() < 0.25
        saturation = 0 if is_monochrome else random.uniform(0.6, 1.4)
        tint = np.ones(3) if is_monochrome else random.uniform(0.82, 1.18, 3)
        mix = tint[:, None] * (saturation * np.eye(3) + (1 - saturation) * np.array(_LUMA))
        gamma, contrast = np.exp(random.uniform(-0.4, 0.4)), random.uniform(0.75, 1.3)
        curve = 255 * ((np.linspace(0, 1, 256) ** gamma - 0.4) * contrast + 0.4)
        return cls("monochrome" if is_monochrome else "regrade", mix, curve.clip(0, 255).round().astype(np.uint8))

    def __call__(self, rgb: Bytes) -> Bytes:
        return np.asarray(cv2.LUT(cv2.transform(rgb, self.mix), self.curve))


@dataclass(frozen=True)
class Logo:
    across: float
    down: float
    radius: int
    colour: list[int]
    opacity: float

    @classmethod
    def any(cls, random: Generator) -> "Logo":
        across, down = random.choice((0.14, 0.86), 2)
        colour = random.integers(60, 256, 3).tolist()
        return cls(across, down, int(random.integers(22, 46)), colour, float(random.choice((0.5, 0.8, 1))))

    def draw(self, rgb: Bytes) -> None:
        x, y, radius = round(self.across * rgb.shape[1]), round(self.down * rgb.shape[0]), self.radius
        under = rgb[y - radius : y + radius, x - radius : x + radius]
        over = under.copy()
        cv2.circle(over, (radius, radius), radius - 1, self.colour, -1, cv2.LINE_AA)
        write(over, "TV9", 0.5, radius / 40)
        under[:] = cv2.addWeighted(over, self.opacity, under, 1 - self.opacity, 0)


def words(random: Generator) -> str:
    return " ".join(random.choice(_WORDS, random.integers(2, 5)))


def write(rgb: Bytes, text: str, down: float, scale: float, is_boxed: bool = False) -> None:
    """Centred, in white, and in place."""
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, 2)
    x, y = (rgb.shape[1] - width) // 2, round(down * rgb.shape[0] + height / 2)
    if is_boxed:
        cv2.rectangle(rgb, (x - 6, y - height - 2), (x + width + 6, y + 6), (0, 0, 0), -1)
    for shift, level in ((2, 0), (0, 255)):
        cv2.putText(rgb, text, (x + shift, y + shift), _FONT, scale, (level,) * 3, 2, cv2.LINE_AA)
