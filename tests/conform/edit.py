"""Rushes made from the demo's clips, and cuts of them."""

import functools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tests import footage

SIZE, FRAMES = (320, 180), 96
HOURS = {"cockatoo": 1, "cup": 2, "box": 3}


@functools.cache
def pictures(sample):
    return footage.sample_frames(f"{sample}.mp4", SIZE)[::2][:FRAMES]


def save(path, frames, timecode="00:00:00:00", rate=24, **options):
    path.parent.mkdir(parents=True, exist_ok=True)

    def label(stream):
        stream.metadata["timecode"] = timecode

    return footage.encode(path, footage.from_arrays(frames, rate), rate=rate, prepare=label, options=options)


def scaled(frames, size):
    return [cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in frames]


def title(frames):
    card = np.full((*SIZE[::-1], 3), 20, np.uint8)
    cv2.putText(card, "THIS SUMMER", (50, 100), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    return [card] * frames


@dataclass(frozen=True)
class Edit:
    rushes: Path
    """`cockatoo.mov`, `cup.mov` and `box.mov`, an hour apart in timecode. The cup has a proxy, with none."""
    cut: Path
    """From 10:00:00:00: the cockatoo from its frame 30, a title, the cup flopped from 20, the box from 10 at 200%."""

    @classmethod
    def make(cls, folder):
        for sample, hour in HOURS.items():
            save(folder / "rushes" / f"{sample}.mov", pictures(sample), f"{hour:02}:00:00:00")
        save(folder / "rushes" / "Proxy" / "cup_Proxy.mov", scaled(pictures("cup"), (256, 144)))
        shots = pictures("cockatoo")[30:60], title(12), pictures("cup")[20:50, :, ::-1], pictures("box")[10:58:2]
        return cls(folder / "rushes", save(folder / "cut.mov", np.concatenate(shots), "10:00:00:00"))
