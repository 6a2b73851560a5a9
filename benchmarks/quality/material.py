"""The photos and clips of one half."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.quality.geometry import GRID, Placement
from benchmarks.quality.subjects import PHOTO_COUNT, PLAINLY
from segue.arrays import Array, Bytes, Flags
from training.photos import CROWD, load_split

HALVES = ("tuning", "report")
_OTHER_SIDE = [0, *(point + (1 if point % 2 else -1) for point in range(1, 17))]
_SMALLEST_THING_PIXELS = 1200
_SURFACES = {"dining table", "bed"}


@dataclass(frozen=True, eq=False)
class Picture:
    source: int
    """The photo's number, as in `subjects`, or a higher one for a clip."""
    rgb: Bytes
    people: Bytes
    keypoints: dict[int, Array] = field(default_factory=dict)
    objects: list[tuple[str, Flags]] = field(default_factory=list)

    @property
    def size(self) -> complex:
        return complex(*self.people.shape[::-1])

    @functools.cached_property
    def flopped(self) -> "Picture":
        width = self.size.real - 1
        points = {label: one[_OTHER_SIDE] * (-1, 1, 1) + (width, 0, 0) for label, one in self.keypoints.items()}
        objects = [(name, mask[:, ::-1]) for name, mask in self.objects]
        return Picture(self.source, self.rgb[:, ::-1].copy(), self.people[:, ::-1].copy(), points, objects)

    @functools.cached_property
    def defocused(self) -> "Picture":
        soft = 0.6 * cv2.GaussianBlur(self.rgb, (0, 0), 10) + 0.4 * self.rgb.mean(axis=(0, 1))
        return Picture(self.source, soft.astype(np.uint8), np.zeros_like(self.people))

    @functools.cached_property
    def outlines(self) -> list[tuple[str, Flags]]:
        people = [("person", self.people == label) for label in np.unique(self.people) if 0 < label < CROWD]
        return [(name, mask) for name, mask in people + self.objects if name not in _SURFACES and mask.any()]

    def share_inside(self, placement: Placement) -> float:
        """How much of the screen the photo fills. The rest shows its mirror image."""
        points, size = placement.undo(GRID), self.size
        return float(((abs(points.real / size.real - 0.5) < 0.5) & (abs(points.imag / size.imag - 0.5) < 0.5)).mean())


@dataclass(frozen=True, eq=False)
class Thing:
    """A person or an object that is whole and in one piece, and so can be cut out."""

    picture: Picture
    category: str
    mask: Flags

    @functools.cached_property
    def centre(self) -> complex:
        return complex(*np.argwhere(self.mask).mean(axis=0)[::-1])

    @functools.cached_property
    def girth(self) -> float:
        return float(np.sqrt(self.mask.sum()))

    @functools.cached_property
    def alpha(self) -> Bytes:
        return np.asarray(cv2.blur(cv2.erode(self.mask * np.uint8(255), np.ones((2, 2), np.uint8)), (2, 2)))


@dataclass(frozen=True)
class Material:
    photos: list[Picture]
    clips: list[Path]

    @classmethod
    def of_half(cls, people: Path, footage: Path, half: str) -> "Material":
        photos = load_split(people, "test") + load_split(people, "validation")
        if len(photos) != PHOTO_COUNT:
            raise SystemExit(f"The suite's labels are for {PHOTO_COUNT} held-out photos; {people} has {len(photos)}.")
        side = HALVES.index(half)
        # Photos of a subject are dealt in twos, so that each half has pairs.
        sides = {
            one: (row + rank // 2) % 2 for row, ones in enumerate(PLAINLY.values()) for rank, one in enumerate(ones)
        }
        pictures = [
            Picture(number, one.rgb, one.labels, one.keypoints, one.objects)
            for number, one in enumerate(photos)
            if sides.get(number, number % 2) == side
        ]
        # Clips whose names start alike are from one shoot.
        shoots = {path.name.partition("_")[0]: path for path in sorted((footage / "clips").iterdir())}
        return cls(pictures, list(shoots.values())[side::2])

    @functools.cached_property
    def empty_photos(self) -> list[Picture]:
        return [one for one in self.photos if (one.people > 0).mean() < 0.04]

    @functools.cached_property
    def scenes(self) -> list[Picture]:
        """Pictures with enough detail all over to show how the camera moves."""
        stills = [_first_frame(path, PHOTO_COUNT + number) for number, path in enumerate(self.clips)]
        return [one for one in self.photos + stills if _detailed_share(one.rgb) > 0.7]

    @functools.cached_property
    def things(self) -> list[Thing]:
        return [thing for one in self.photos for thing in _things_in(one)]


def _things_in(picture: Picture) -> list[Thing]:
    """Figures that show from head to knee, and the largest object of each category."""
    figures = [label for label, rows in picture.keypoints.items() if rows[:5, 2].any() and rows[13:15, 2].all()]
    objects = sorted((one for one in picture.outlines if one[0] != "person"), key=lambda one: one[1].sum())
    outlines = [("person", picture.people == label) for label in figures]
    outlines += {name: mask for name, mask in objects if _is_whole(mask)}.items()
    return [Thing(picture, name, mask) for name, mask in outlines if _is_whole(mask)]


def _is_whole(mask: Flags) -> bool:
    if mask.sum() < _SMALLEST_THING_PIXELS or mask.sum() - mask[3:-3, 3:-3].sum() > 60:
        return False
    return bool(cv2.connectedComponents(mask.astype(np.uint8))[0] == 2)


def _detailed_share(rgb: Bytes) -> float:
    edges = abs(cv2.Laplacian(cv2.blur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (3, 3)), cv2.CV_32F))
    return float((cv2.resize(edges, (10, 10), interpolation=cv2.INTER_AREA) > 1.5).mean())


def _first_frame(clip: Path, source: int) -> Picture:
    with av.open(str(clip)) as container:
        frame = next(container.decode(video=0))
        rgb = frame.reformat(480, 480 * frame.height // frame.width, "rgb24").to_ndarray().astype(np.uint8)
    return Picture(source, rgb, np.zeros(rgb.shape[:2], np.uint8))
