"""Descriptors at one a second. Row n stands for the middle of second n, and is zero where that shows no footage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import NO_FOOTAGE, Record
from segue.arrays import Array, Floats, Integers, unit_rows
from segue.library.arrayfile import ArrayReader
from segue.media.info import MediaInfo
from segue.sources.spans import Source


@dataclass(frozen=True)
class Scan:
    frames: range
    panes: list[Region]
    descriptors: Floats
    """By pane, and then by second from the first of the frames."""

    @classmethod
    def read(cls, path: Path) -> Self:
        with ArrayReader(path) as record:
            panes = [Region(*pane) for pane in record.rows("panes").tolist()]
            descriptors = record.rows("descriptors").astype(np.float32).swapaxes(0, 1)
            return cls(range(*record.rows("extent").tolist()), panes, descriptors)


def middle_frames(info: MediaInfo) -> Integers:
    rate = float(info.clock.rate)
    middles = (np.arange(max(round(info.frames / rate), 1)) + 0.5) * rate
    return np.minimum(middles.astype(int), info.frames - 1)


def source_grid(source: Source) -> Floats:
    with ArrayReader(source.arrays) as record:
        return resampled(record.rows("embeddings"), record, source.info)


def resampled(descriptors: Array, record: Record, info: MediaInfo) -> Floats:
    """From a row for each moment. Rows are blended within a shot and never across a cut. No moments give no rows."""
    moments, frames, starts = record.rows("moment_frames"), middle_frames(info), record.rows("shot_starts")
    if not len(moments):
        return np.empty((0, 0), np.float32)
    after = np.searchsorted(moments, frames)
    neighbours = np.clip([after - 1, after], 0, len(moments) - 1)
    is_in_shot = np.searchsorted(starts, moments[neighbours], "right") == np.searchsorted(starts, frames, "right")
    is_footage = record.rows("marks")[frames] & NO_FOOTAGE == 0
    weights = is_in_shot * is_footage / (np.abs(moments[neighbours] - frames) + 1e-3)
    return unit_rows((weights[..., None] * descriptors[neighbours]).sum(axis=0))
