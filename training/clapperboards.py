"""Drawn clapperboards, and the signs and stripes that must not pass for them."""

import itertools

import cv2
import numpy as np
from numpy.random import Generator

from segue.arrays import Array, Bytes
from training.overlays import Overlay, Overlays

_WIDTH, _HEIGHT, _MARGIN = 240, 170, 130
_STICK_COLOURS = ((30, 150, 70), (235, 210, 40), (40, 70, 180), (210, 40, 40), (235, 235, 235), (130, 130, 130))


def clapperboard(overlays: Overlays, random: Generator, has_sticks: bool = True, has_board: bool = True) -> Overlay:
    """What it covers is the sticks and the top of the board, and nothing if it lacks either."""
    canvas = np.zeros((_HEIGHT + 2 * _MARGIN, _WIDTH + 2 * _MARGIN, 4), np.uint8)
    label = np.zeros(canvas.shape[:2], np.uint8)
    thickness = int(random.integers(15, 30))
    if has_board:
        canvas[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = _board(overlays, random)
    if has_sticks:
        stick = _stick(thickness, random)
        canvas[_MARGIN - thickness : _MARGIN, _MARGIN:-_MARGIN] = stick
        upper = np.zeros_like(canvas)
        upper[_MARGIN - 2 * thickness : _MARGIN - thickness, _MARGIN:-_MARGIN] = stick[:: random.choice((-1, -1, 1))]
        hinge = cv2.getRotationMatrix2D((_MARGIN, _MARGIN - thickness), max(random.uniform(-25, 30), 0), 1)
        upper = np.asarray(cv2.warpAffine(upper, hinge, canvas.shape[1::-1]))
        canvas = np.where(upper[..., 3:] > 127, upper, canvas)
    label[_MARGIN - 2 * thickness : _MARGIN + _HEIGHT // 2, _MARGIN:-_MARGIN] = has_sticks and has_board
    scale = random.uniform(0.35, 1.3)
    size = round(canvas.shape[1] * scale), round(canvas.shape[0] * scale)
    angle = random.normal(0, 9) + 180 * (random.random() < 0.07)
    pose = np.asarray(cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, 1), float)
    pose[:, :2] += random.normal(0, 0.04, (2, 2))
    posed, label = (
        np.asarray(cv2.warpAffine(cv2.resize(one, size, interpolation=cv2.INTER_AREA), pose, size))
        for one in (canvas, label)
    )
    posed = np.asarray(cv2.GaussianBlur(posed, (0, 0), random.uniform(0.3, 1.5)))
    light = np.linspace(random.uniform(0.55, 1), random.uniform(0.55, 1), size[0])[:, None] * random.uniform(0.85, 1, 3)
    left, top, width, height = cv2.boundingRect(posed[..., 3].copy())
    box = np.s_[top : top + height, left : left + width]
    return Overlay((posed[..., :3] * light).astype(np.uint8)[box], posed[..., 3][box].astype(np.uint8), label[box] > 0)


def _board(overlays: Overlays, random: Generator) -> Array:
    paper, pen = (235, 25) if random.random() < 0.6 else (25, 230)
    ink = np.zeros((_HEIGHT, _WIDTH), np.uint8)
    rules = np.linspace(0, _HEIGHT, random.integers(4, 7)).astype(int).tolist()
    for top, bottom in itertools.pairwise(rules):
        ink[top : top + random.integers(1, 4)] = 255
        cells = random.integers(1, 4)
        for left in range(0, _WIDTH, _WIDTH // cells):
            ink[top:bottom, left : left + 2] = 255
            letters = overlays.lettering(random.uniform(9, bottom - top), longest=int(random.integers(2, 10)))
            cell = ink[top + 5 : bottom, left + 6 : left + _WIDTH // cells][: len(letters), : letters.shape[1]]
            cell |= letters[: len(cell), : cell.shape[1]]
    board = np.full((_HEIGHT, _WIDTH, 4), 255, np.uint8)
    board[..., :3] = (paper + (pen - paper) * (ink / 255))[..., None]
    if random.random() < 0.3:
        digits = cv2.resize(overlays.lettering(40, longest=11), (_WIDTH - 30, 32))
        board[4:48, 6:-6, :3] = 15
        board[10:42, 15:-15, 0] |= digits.astype(np.uint8)
    return board


def _stick(thickness: int, random: Generator) -> Bytes:
    rows, columns = np.mgrid[:thickness, :_WIDTH]
    slant = random.uniform(0.5, 1.2) * random.choice((-1, 1))
    bands = ((columns + slant * rows + random.uniform(40, 100)) // random.uniform(18, 36)).astype(int)
    black_and_white = ((20, 20, 20), (235, 235, 235))
    separated = [one for colour in _STICK_COLOURS for one in (colour, (20, 20, 20))]
    palette = np.array((black_and_white, _STICK_COLOURS, separated)[random.choice(3, p=(0.65, 0.2, 0.15))], np.uint8)
    stick = np.full((thickness, _WIDTH, 4), 255, np.uint8)
    stick[1:-1, :, :3] = palette[bands % len(palette)][1:-1]
    stick[[0, -1], :, :3] = 30
    return stick
