"""The events for what has no source."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np

from segue.analysis.geometry import Region
from segue.analysis.record import NO_FOOTAGE, sample_step
from segue.arrays import Bytes
from segue.sources.fitting import spread
from segue.sources.panes import area, overlap, part_of
from segue.sources.pieces import Piece
from segue.sources.scan import Scan, runs
from segue.sources.spans import Event, Status
from segue.sources.walking import LEAST_FRAMES

_NO_SOURCE, _NO_FOOTAGE = "no source was found", "it is a title, bars or blank"
_BLANK_LEVELS = 2
_BLURRED = 0.4


def missing_frames(scan: Scan, taken: list[range]) -> Iterator[Event]:
    """Footage to be hunted for is kept apart from titles, unless nothing at all was found."""
    for gap in _between(scan.frames, taken):
        shots = scan.shots_in(gap)
        whys = [_why_missing(shot, scan) for shot in shots]
        if not taken:
            yield Event(gap, Status.MISSING, why=_NO_SOURCE if _NO_SOURCE in whys else _NO_FOOTAGE)
            return
        for why, alike in itertools.groupby(zip(whys, shots, strict=True), lambda pair: pair[0]):
            run = [shot for _, shot in alike]
            yield Event(range(run[0].start, run[-1].stop), Status.MISSING, why=why)


def missing_parts(scan: Scan, pieces: list[Piece]) -> Iterator[Event]:
    """The largest first, since the lines within one may be the scene's."""
    taken = [(piece.pane, piece.frames) for piece in pieces]
    parts = [
        (pane, piece.frames) for piece in pieces if not _is_on_a_backdrop(piece, scan) for pane in piece.finding.beside
    ]
    for pane, frames in sorted(parts, key=lambda part: -area(part[0])):
        for gap in _between(frames, [some for other, some in taken if overlap(other, pane) > 0.5]):
            if len(gap) >= LEAST_FRAMES:
                taken.append((pane, gap))
                yield Event(gap, Status.MISSING, why=f"{_NO_SOURCE} for this part of the split screen", pane=pane)


def _between(frames: range, taken: list[range]) -> list[range]:
    is_open = np.ones(len(frames), bool)
    for some in taken:
        is_open[max(some.start - frames.start, 0) : max(some.stop - frames.start, 0)] = False
    return runs(is_open, frames.start)


def _why_missing(shot: range, scan: Scan) -> str:
    """Only samples are looked at for titles, and burn-ins keep black from being marked as blank."""
    step = sample_step(scan.clock)
    frames = spread(np.array(shot[(scan.frames.start - shot.start) % step :: step] or shot), 24)
    is_blank = (
        np.ma.std(np.ma.array(scan.lumas(frames), mask=scan.hidden(frames) > 0), axis=(1, 2)).filled(0) < _BLANK_LEVELS
    )
    return _NO_FOOTAGE if (is_blank | (scan.marks(frames) & NO_FOOTAGE > 0)).mean() > 0.7 else _NO_SOURCE


def _is_on_a_backdrop(piece: Piece, scan: Scan) -> bool:
    """As when a wide picture lies over a blurred copy of itself, to fill a tall frame."""
    pane = piece.finding.trace.placement.shown()
    if not piece.finding.beside or max(abs(pane.left + pane.right - 1), abs(pane.top + pane.bottom - 1)) > 0.04:
        return False
    (luma,) = scan.lumas(np.array([piece.finding.trace.middle]))
    return all(_sharpness(luma, other) < _BLURRED * _sharpness(luma, pane) for other in piece.finding.beside)


def _sharpness(luma: Bytes, pane: Region) -> float:
    return float(np.quantile(np.abs(cv2.Laplacian(part_of(luma, pane), cv2.CV_32F)[2:-2, 2:-2]), 0.8))
