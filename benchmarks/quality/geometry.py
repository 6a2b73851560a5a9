"""Places and moves. A point is x + iy: in a photo in pixels, on screen in picture heights from the centre."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from segue.arrays import Array

Points = Any
"""One complex number, or an array of them."""

ASPECT = 16 / 9
TIMES = np.linspace(-12, 12, 2401)
"""Seconds from the cut."""
GRID = (np.linspace(-0.47, 0.47, 12) * ASPECT + 1j * np.linspace(-0.47, 0.47, 7)[:, None]).ravel()


@dataclass(frozen=True)
class Placement:
    scale: Points = 1
    """Its angle is the roll."""
    shift: Points = 0

    @classmethod
    def putting(cls, point: Points, at: Points, scale: Points) -> "Placement":
        return cls(scale, at - scale * point)

    def __call__(self, points: Points) -> Points:
        return self.scale * points + self.shift

    def undo(self, points: Points) -> Points:
        return (points - self.shift) / self.scale

    def then(self, other: "Placement") -> "Placement":
        return Placement(self.scale * other.scale, other(self.shift))

    def matrix(self, size: tuple[int, int]) -> Array:
        """From a photo's pixels to those of a picture of this width and height."""
        scale, shift = complex(self.scale) * size[1], self.shift * size[1] + complex(size[0] - 1, size[1] - 1) / 2
        return np.array([[scale.real, -scale.imag, shift.real], [scale.imag, scale.real, shift.imag]])


@dataclass(frozen=True, eq=False)
class Move:
    """Velocities a second at each of `TIMES`. Nothing has moved at the cut."""

    slide: Array
    swell: Array
    """Zoom, plus i times roll."""

    def __add__(self, other: "Move") -> "Move":
        return Move(self.slide + other.slide, self.swell + other.swell)

    def __mul__(self, factor: Points) -> "Move":
        return Move(self.slide * factor, self.swell * factor)

    def later(self, seconds: float) -> "Move":
        return Move(np.interp(TIMES - seconds, TIMES, self.slide), np.interp(TIMES - seconds, TIMES, self.swell))

    def at(self, seconds: Points, pivot: complex = 0) -> Placement:
        slid, swollen = (np.interp(seconds, TIMES, _since_cut(rates)) for rates in (self.slide, self.swell))
        return Placement.putting(pivot, pivot + slid, np.exp(swollen))


def steady(slide: complex = 0, swell: complex = 0) -> Move:
    return Move(np.full(len(TIMES), complex(slide)), np.full(len(TIMES), complex(swell)))


def heading(turns: Points) -> Points:
    return np.exp(2j * np.pi * turns)


def _since_cut(rates: Array) -> Array:
    totals = (rates.cumsum() - rates / 2) * (TIMES[1] - TIMES[0])
    return totals - totals[len(TIMES) // 2]


STILL = steady()
