"""The arrays that analysis makes of one file. They are the stored format, which docs/library.md describes."""

from enum import IntFlag
from typing import Protocol

import numpy as np

from segue.arrays import Array, Floats
from segue.media.timecode import Clock

SIGNATURE_SIZE = (32, 18)
FLOW_SIZE = (32, 18)
PEOPLE_SIZE = (96, 48)
SAMPLES_PER_SECOND = 6
_FASTEST_FLOW = 6.0

MAKERS = {
    "signatures": "luma-1",
    "marks": "edits-1+cards-2",
    "shot_starts": "edits-1",
    **dict.fromkeys(("cameras", "flow", "flow_known"), "dis-3"),
    "sound": "log-mel-1",
    "tone": "tone-1",
    "moment_frames": "moments-2+overlays-1",
    "crops": "letterbox-2",
    "thumbnails": "jpeg-1",
    "colours": "lab-1",
    "palettes": "lab-1",
    "embeddings": "facebook/dinov2-small+adapter-1",
    **dict.fromkeys(("people", "heads", "points", "layouts"), "facebook/dinov2-small+people-3"),
    "objects": "facebook/dinov2-small+objects-2",
}
"""Each array's name, and the model or method that makes it. A change to what an array holds needs a new maker."""
LUT = "lut"
"""An array that only media with a LUT has. Its maker is the LUT's digest."""
OWN_HEADS, MASK_RCNN = "segue", "mask-rcnn"
PEOPLE_FINDERS = {
    OWN_HEADS: {},
    MASK_RCNN: {name: f"{MAKERS[name]}+mask-rcnn-coco-1" for name in ("people", "heads", "points", "layouts")},
}
"""What may outline the people, and the makers that then differ."""


class Mark(IntFlag):
    CUT = 1
    """The first frame after a hard cut."""
    BLEND = 2
    """In a dissolve or a fade."""
    BLANK = 4
    FLASH = 8
    BARS = 16
    CARD = 32
    """A title card, credits or a slate."""


UNSETTLED = Mark.BLEND | Mark.BLANK | Mark.FLASH | Mark.BARS | Mark.CARD
NO_PICTURE = (Mark.BLANK | Mark.BARS).value
NO_FOOTAGE = NO_PICTURE | Mark.CARD.value


class Record(Protocol):
    """One file's stored arrays, each a sequence of rows."""

    @property
    def edition(self) -> int:
        """It changes when they do."""

    def rows(self, name: str, start: int = 0, stop: int | None = None) -> Array: ...


def people_finder_of(makers: dict[str, str]) -> str:
    """Empty unless they are all this Segue's, with whatever LUT."""
    others = {name: maker for name, maker in makers.items() if name != LUT}
    return next((name for name, own in PEOPLE_FINDERS.items() if others == MAKERS | own), "")


def are_current(makers: dict[str, str]) -> bool:
    return bool(people_finder_of(makers))


def sample_step(clock: Clock) -> int:
    """Frames 0, step, 2 x step and so on are the samples. Flow row i runs from sample i to sample i + 1."""
    return clock.frames_in(1 / SAMPLES_PER_SECOND)


def pack_flow(heights_per_second: Floats) -> Array:
    """A square law keeps a slow drift and a whip pan to like precision in one byte."""
    scaled = np.sqrt(np.minimum(np.abs(heights_per_second) / _FASTEST_FLOW, 1))
    return np.round(127 * np.sign(heights_per_second) * scaled).astype(np.int8)


def unpack_flow(packed: Array) -> Floats:
    codes = packed.astype(np.float32)
    return codes * np.abs(codes) * np.float32(_FASTEST_FLOW / 127**2)
