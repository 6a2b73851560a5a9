"""Makes snapshots look like frames of a film."""

from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from numpy.random import Generator

from segue.analysis.pose import MIRRORED_POINTS, POINT_COUNT
from segue.arrays import Array, Bytes, Floats
from training.photos import CROWD, OWNER, Photo

Size = tuple[int, int]
Window = tuple[float, float, float]
"""The centre (x, y) and the height of the part of a photo that is shown."""


OBJECT, OBJECT_UNKNOWN, POSE_UNKNOWN = 1, 2, 4
# What things stand on or in front of is no shape to cut on.
_SCENERY = {"dining table", "bed", "couch", "refrigerator", "oven", "sink"}


@dataclass
class Scene:
    rgb: Bytes
    labels: Bytes
    """As in `Photo.parts`."""
    flags: Bytes
    points: Floats
    """For each person, COCO's rows of (x, y, whether it is in view)."""


class FilmFrames:
    def __init__(self, photos: list[Photo], random: Generator) -> None:
        self._random = random
        self._peopled = [photo for photo in photos if _people(photo.labels)]
        self._empty = [photo for photo in photos if not photo.labels.any()]
        self._singles = [photo for photo in self._peopled if len(_people(photo.labels)) == 1]
        self._groups = [photo for photo in self._peopled if len(_people(photo.labels)) > 1]
        self._with_objects = [photo for photo in photos if large_objects(photo)]
        self._flags = {id(photo): _flags(photo) for photo in photos}

    def make(self, size: Size) -> Scene:
        """`size` is (width, height)."""
        shares = {self._whole: 0.3, self._group: 0.17, self._close: 0.12, self._wide: 0.04, self._two_shot: 0.07}
        shares |= {self._crowded: 0.15, self._nobody: 0.07, self._object: 0.08}
        scene = list(shares)[self._random.choice(len(shares), p=list(shares.values()))](size)
        scene.rgb = self._grade(scene.rgb)
        return scene

    def make_for_objects(self, size: Size) -> Scene:
        framings = (self._object, self._nobody, self._whole, self._in_focus, self._cut_out)
        scene = framings[self._random.choice(len(framings), p=(0.25, 0.12, 0.18, 0.15, 0.3))](size)
        scene.rgb = self._grade(scene.rgb)
        return scene

    def _pick(self, photos: list[Photo]) -> Photo:
        return photos[self._random.integers(len(photos))]

    def _whole(self, size: Size) -> Scene:
        return self._loose_crop(self._pick(self._peopled), size, 0.65, 1.15)

    def _group(self, size: Size) -> Scene:
        return self._loose_crop(self._pick(self._groups), size, 0.5, 1.1)

    def _wide(self, size: Size) -> Scene:
        return self._loose_crop(self._pick(self._peopled), size, 1.3, 2.4)

    def _nobody(self, size: Size) -> Scene:
        return self._loose_crop(self._pick(self._empty), size, 0.35, 1.1)

    def _object(self, size: Size) -> Scene:
        photo = self._pick(self._with_objects)
        masks = large_objects(photo)
        rows, columns = np.nonzero(masks[self._random.integers(len(masks))])
        extent = max(np.ptp(rows), np.ptp(columns) * size[1] / size[0]) * self._random.uniform(1, 2.5)
        height = min(max(extent, 110), 1.2 * len(photo.rgb))
        x, y = self._random.normal((columns.mean(), rows.mean()), 0.15 * height)
        return self._show(photo, _inside(photo, (x, y, height), size), size)

    def _in_focus(self, size: Size) -> Scene:
        """A shallow depth of field, which snapshots seldom have. What is out of focus is no subject."""
        scene = self._object(size) if self._random.random() < 0.6 else self._whole(size)
        blobs = cv2.connectedComponents(scene.flags & OBJECT)[1]
        return self._over(
            scene.rgb, blobs == np.bincount(blobs.ravel(), minlength=2)[1:].argmax() + 1, self._defocused(scene)
        )

    def _cut_out(self, size: Size) -> Scene:
        """An object at any angle, or a scrap of any picture: an outline must not need to be of a known thing."""
        front, between = self._object(size) if self._random.random() < 0.7 else self._whole(size), self._random.uniform
        mask = front.flags & OBJECT
        if self._random.random() < 0.35 or mask.mean() > 0.5:
            turns = np.sort(between(0, 2 * np.pi, self._random.integers(4, 12)))
            corners = np.stack([np.cos(turns), np.sin(turns)], axis=1) * between(0.25, 0.5, (len(turns), 1)) * min(size)
            mask = np.asarray(cv2.fillPoly(np.zeros_like(mask), [(corners + np.divide(size, 2)).astype(np.int32)], 1))
        matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), between(-180, 180) * between(), between(0.45, 1))
        matrix[:, 2] = matrix[:, 2] + between(-0.22, 0.22, 2) * size
        rgb, cover = (cv2.warpAffine(one, matrix, size) for one in (front.rgb, mask))
        back = self._nobody(size) if self._random.random() < 0.6 else self._whole(size)
        return self._over(rgb, cover > 0, back if self._random.random() < 0.25 else self._defocused(back))

    def _defocused(self, scene: Scene) -> Scene:
        blurred = np.asarray(cv2.GaussianBlur(scene.rgb, (0, 0), np.exp(self._random.uniform(1, 3))), np.uint8)
        return Scene(blurred, scene.labels, np.zeros_like(scene.flags), scene.points)

    def _over(self, rgb: Array, mask: Array, back: Scene) -> Scene:
        alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), self._random.uniform(0.5, 1.2))[..., None]
        back.rgb, back.flags[mask] = (rgb * alpha + back.rgb * (1 - alpha)).astype(np.uint8), OBJECT
        return back

    def _close(self, size: Size) -> Scene:
        photo = self._pick(self._peopled)
        label = max(_people(photo.labels), key=lambda person: int((photo.labels == person).sum()))
        x, y, head = _head(photo, label)
        height = max(head * self._random.uniform(1.1, 4), 70)
        width = height * size[0] / size[1]
        centre = x + width * self._random.uniform(-0.3, 0.3), y + height * self._random.uniform(0, 0.25)
        return self._show(photo, _inside(photo, (*centre, height), size), size)

    def _two_shot(self, size: Size) -> Scene:
        """Single people pasted side by side at a like scale, often overlapping, as in an over-the-shoulder shot."""
        scene = self._nobody(size) if self._random.random() < 0.6 else self._whole(size)
        if self._random.random() < 0.5:
            scene.rgb = np.asarray(cv2.GaussianBlur(scene.rgb, (0, 0), self._random.uniform(0.6, 3)))
        count = 1 if scene.labels.any() else self._random.choice((2, 2, 2, 3))
        heads_high = self._random.uniform(2, 7)
        for place in self._random.permutation(count):
            photo = self._pick(self._singles)
            (label,) = _people(photo.labels)
            x, y, head = _head(photo, label)
            height = max(head * heads_high * self._random.uniform(0.8, 1.25), 80)
            across = (place + self._random.uniform(0.25, 0.85 if place == 0 else 0.75)) / count - 0.5
            # Keep the photo's lower edge out of frame, or people cut off by it would float.
            middle = min(y + height * self._random.uniform(0.1, 0.3), photo.rgb.shape[0] - height / 2)
            window = (x - across * height * size[0] / size[1], middle, height)
            person = self._show(photo, window, size, cv2.BORDER_CONSTANT, may_flip=False)
            _paste(person, label, scene, int(place))
        return scene

    def _crowded(self, size: Size) -> Scene:
        """Strangers at any size over any scene, and then perhaps a thing in front of them."""
        scene = self._group(size) if self._random.random() < 0.4 else self._whole(size)
        for place in range(self._random.integers(1, 4)):
            photo = self._pick(self._singles)
            (label,) = _people(photo.labels)
            _paste(self._anywhere(photo, photo.labels == label, size), label, scene, place)
        if self._random.random() < 0.5:
            photo = self._pick(self._with_objects)
            mask = large_objects(photo)[0] & (photo.labels == 0)
            if mask.any():
                thing = self._anywhere(photo, mask, size)
                _cover(scene, thing, (thing.flags == OBJECT) & (thing.labels == 0))
        return scene

    def _anywhere(self, photo: Photo, mask: Array, size: Size) -> Scene:
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        shown = max(max(height, width) / self._random.uniform(0.25, 0.9), 110)
        across, down = self._random.uniform((-0.45, -0.35), (0.45, 0.15)) * shown * (size[0] / size[1], 1)
        return self._show(photo, (left + width / 2 + across, top + height / 2 + down, shown), size, cv2.BORDER_CONSTANT)

    def _loose_crop(self, photo: Photo, size: Size, least: float, most: float) -> Scene:
        rows, columns = photo.labels.shape
        height = min(rows, columns * size[1] / size[0]) * self._random.uniform(least, most)
        # Heads are near the top of a snapshot, and a film's frame keeps them in.
        window = (columns * self._random.uniform(0.2, 0.8), rows * self._random.uniform(0.15, 0.7), height)
        return self._show(photo, _inside(photo, window, size), size)

    def _show(
        self, photo: Photo, window: Window, size: Size, border: int = cv2.BORDER_REPLICATE, may_flip: bool = True
    ) -> Scene:
        x, y, height = window
        tilt = self._random.normal(0, 7) if self._random.random() < 0.3 else 0
        # Drawn at twice the size and shrunk, because a warp alone would alias.
        matrix = cv2.getRotationMatrix2D((x, y), tilt, 2 * size[1] / height)
        matrix[:, 2] += np.subtract(size, (x, y))
        large = (2 * size[0], 2 * size[1])
        rgb = cv2.warpAffine(photo.rgb, matrix, large, flags=cv2.INTER_LINEAR, borderMode=border)
        labels = cv2.warpAffine(photo.parts, matrix, large, flags=cv2.INTER_NEAREST)
        # A person smeared out past the photo's edge is neither right nor wrong.
        smeared = cv2.warpAffine(photo.parts, matrix, large, flags=cv2.INTER_NEAREST, borderMode=border)
        labels[smeared != labels] = CROWD
        flags = cv2.warpAffine(
            self._flags[id(photo)], matrix, large, flags=cv2.INTER_NEAREST, borderValue=(OBJECT_UNKNOWN,)
        )
        points = np.reshape(list(photo.keypoints.values()), (-1, POINT_COUNT, 3)).astype(np.float32)
        points[..., :2] = (points[..., :2] @ matrix[:, :2].T + matrix[:, 2]) / 2
        points[..., 2] = (points[..., 2] > 0) & ((points[..., :2] >= 0) & (points[..., :2] < size)).all(axis=2)
        maps = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), labels[::2, ::2], flags[::2, ::2]
        step = -1 if may_flip and self._random.random() < 0.5 else 1
        if step < 0:
            points = points[:, MIRRORED_POINTS] * np.array((-1, 1, 1), np.float32) + np.array(
                (size[0], 0, 0), np.float32
            )
        rgb, labels, flags = (np.ascontiguousarray(one[:, ::step], np.uint8) for one in maps)
        return Scene(rgb, labels, flags, points)

    def _grade(self, rgb: Bytes) -> Bytes:
        chance, between = self._random.random, self._random.uniform
        picture: Array = rgb.astype(np.float32) / 255
        if chance() < 0.3:
            return rgb
        luma = picture @ np.array([0.299, 0.587, 0.114], np.float32)
        saturation = 0 if chance() < 0.17 else between(0.4, 1.3)
        picture = (luma[..., None] + saturation * (picture - luma[..., None])).clip(0, 1)
        if saturation and chance() < 0.6:  # split toning, such as teal shadows under orange highlights
            shadows, highlights = self._random.normal(0, 0.05, 3), self._random.normal(0, 0.12, 3)
            picture = (picture * (1 + highlights) + shadows * (1 - picture)).clip(0, 1)
        if chance() < 0.3:  # night
            picture = picture ** between(1, 1.9) * between(0.25, 0.8)
        elif chance() < 0.15:  # log
            picture = between(0.08, 0.2) + picture ** between(0.6, 1) * between(0.45, 0.65)
        if chance() < 0.17:
            picture = cv2.GaussianBlur(picture, (0, 0), between(0.5, 1.8))
        elif chance() < 0.12:
            picture = cv2.blur(picture, (int(self._random.choice((3, 5, 9))), 1))
        if chance() < 0.2:
            picture = picture + self._random.normal(0, between(0.004, 0.025), (*luma.shape, 1))
        return (picture.clip(0, 1) * 255).round().astype(np.uint8)


def _paste(person: Scene, label: int, scene: Scene, place: int) -> None:
    pasted = person.labels & OWNER == label
    person.labels[pasted] += OWNER - 1 - place - label
    _cover(scene, person, pasted)
    scene.points = np.concatenate([scene.points, person.points])


def _cover(scene: Scene, front: Scene, mask: Array) -> None:
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)[..., None]
    scene.rgb = (front.rgb * alpha + scene.rgb * (1 - alpha)).astype(np.uint8)
    scene.labels[mask], scene.flags[mask] = front.labels[mask], front.flags[mask]
    columns, rows = scene.points[..., :2].clip(0, np.subtract(mask.shape[::-1], 1)).astype(int).transpose(2, 0, 1)
    scene.points[..., 2] *= ~mask[rows, columns]


def large_objects(photo: Photo) -> list[Array]:
    return [mask for name, mask in photo.objects if name not in _SCENERY and mask.mean() > 0.01]


def _flags(photo: Photo) -> Bytes:
    flags = np.full(photo.labels.shape, 0 if photo.has_all_objects else OBJECT_UNKNOWN, np.uint8)
    for name, mask in photo.objects:
        flags[mask] = 0 if name == "dining table" else OBJECT_UNKNOWN
    for mask in large_objects(photo):
        flags[mask] = OBJECT
    flags[photo.labels > 0] = OBJECT | POSE_UNKNOWN
    flags[np.isin(photo.labels, list(photo.keypoints))] = OBJECT
    return flags


def _people(labels: Bytes) -> list[int]:
    return [int(label) for label in np.flatnonzero(np.bincount(labels.ravel())) if 0 < label < CROWD]


def _head(photo: Photo, label: int) -> tuple[float, float, float]:
    """The rough centre and height of a person's head."""
    rows, columns = np.nonzero(photo.labels == label)
    face = [point[:2] for point in photo.keypoints.get(label, np.zeros((5, 3)))[:5] if point[2]]
    if len(face) >= 3:
        x, y = np.mean(face, axis=0)
        return x, y, 1.6 * float(np.ptp(face, axis=0).max())
    height = np.sqrt(len(rows)) / 2.5
    return float(columns[rows < rows.min() + height].mean()), rows.min() + height / 2, height


def _inside(photo: Photo, window: Window, size: Size) -> Window:
    """Slide a window into the photo or, where it is the larger, around it."""
    x, y, height = window
    rows, columns = photo.labels.shape
    width = height * size[0] / size[1]
    return median((x, width / 2, columns - width / 2)), median((y, height / 2, rows - height / 2)), height
