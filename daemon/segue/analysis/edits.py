"""Where the edits are. PySceneDetect proposes cuts; the signatures confirm them and find flashes and dissolves."""

from collections.abc import Iterable, Iterator

import numpy as np
from scenedetect import FrameTimecode
from scenedetect.detectors import AdaptiveDetector

from segue.analysis.frames import Frame
from segue.analysis.record import Mark
from segue.analysis.signatures import brightness, contrast, is_blank, unlikeness
from segue.arrays import Array, Bytes, Flags, Floats, Integers
from segue.media.timecode import Clock

_FLASH_SECONDS = 1 / 6
_HALF_BLEND_SECONDS = (0.1, 0.17, 0.3, 0.5, 0.8, 1.25)
_CONTEXT_SECONDS = 3
_BLOCK_SECONDS = 8


def marked_blocks(frames: Iterable[Frame], clock: Clock) -> Iterator[tuple[list[Frame], Bytes]]:
    """Runs of frames with a `Mark` for each. A run is given out once enough of what follows it has been seen."""
    context, block = clock.frames_in(_CONTEXT_SECONDS), clock.frames_in(_BLOCK_SECONDS)
    # Far laxer than the detector's defaults, which miss cuts in dark, monochrome or fast footage and in short shots.
    # The ratio stays above 2, which is what every new drawing scores in animation on twos.
    detector = AdaptiveDetector(adaptive_threshold=2.05, min_content_val=3, min_scene_len=0, window_width=2)
    proposed: set[int] = set()
    window: list[Frame] = []
    given = 0

    def mark_window() -> Bytes:
        last = window[-1].number
        # The detector says nothing of the frames at a file's very ends.
        proposals = np.array([one.number in proposed or not 2 < one.number < last - 1 for one in window])
        marks = mark_frames(np.stack([one.structure for one in window]), proposals, clock)
        return marks | np.array([Mark.BARS * _shows_bars(one.tiny) for one in window], np.uint8)

    for frame in frames:
        window.append(frame)
        cuts = detector.process_frame(FrameTimecode(frame.number, clock.rate), frame.tiny)
        proposed.update(cut.frame_num for cut in cuts)
        if len(window) == given + block + context:
            yield window[given:-context], mark_window()[given:-context]
            del window[: -2 * context]
            given = context
    yield window[given:], mark_window()[given:]


def mark_frames(structures: Floats, proposals: Flags, clock: Clock) -> Bytes:
    marks = (is_blank(structures) * Mark.BLANK).astype(np.uint8)
    steps = np.append(0, unlikeness(structures[:-1], structures[1:]))
    flash_frames = clock.frames_in(_FLASH_SECONDS)
    jolts = np.abs(np.diff(brightness(structures), prepend=0)) > 8
    for start in np.flatnonzero(steps > np.where(jolts, 0.1, 0.5)).tolist():
        if stop := _flash_end(structures, steps, start, flash_frames):
            marks[start:stop] |= Mark.FLASH.value
            steps[start : stop + 1] = 0
    for frame in np.flatnonzero(proposals & (steps > 0)).tolist():
        if _stands_out(steps, frame, flash_frames):
            marks[frame] |= Mark.CUT.value
    cuts_so_far = np.cumsum(marks & Mark.CUT.value)
    for half in sorted({max(clock.frames_in(seconds), 2) for seconds in _HALF_BLEND_SECONDS}):
        for start in _blend_starts(structures, half):
            if cuts_so_far[start] == cuts_so_far[start + 2 * half]:
                marks[_blended(structures, start, start + 2 * half)] |= Mark.BLEND.value
    return marks


def shot_starts(marks: Bytes, clock: Clock) -> Integers:
    """Hard cuts, and one boundary in each dissolve or dip."""
    starts = set(np.flatnonzero(marks & Mark.CUT.value).tolist())
    between_shots = (marks & (Mark.BLEND | Mark.BLANK).value) > 0
    runs = np.flatnonzero(np.diff(between_shots, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in runs.tolist():
        cuts = (start + np.flatnonzero(marks[start : stop + 1] & Mark.CUT.value)).tolist()
        blank = start + np.flatnonzero(marks[start:stop] & Mark.BLANK.value)
        if cuts and cuts[-1] - cuts[0] <= clock.frames_in(_FLASH_SECONDS):
            starts -= set(cuts[:-1])  # a few white or black frames between two shots are no shot
        elif not cuts and start > 0 and stop < len(marks) and (marks[start:stop] & Mark.BLEND.value).any():
            starts.add(int(blank[-1]) if len(blank) else (start + stop) // 2)
    return np.array(sorted(starts | {0}), np.int32)


def _flash_end(structures: Floats, steps: Array, start: int, longest: int) -> int | None:
    """The frame at which the picture from before `start` comes back, if it does so at once."""
    if not steps[start]:
        return None
    for stop in range(start + 1, min(start + longest + 1, len(steps))):
        departure = min(steps[start], unlikeness(structures[stop - 1], structures[stop]))
        if unlikeness(structures[start - 1], structures[stop]) < 0.45 * departure:
            return stop
    return None


def _stands_out(steps: Array, frame: int, reach: int) -> bool:
    """A new picture with one steadier frame beside it, or a small jump where all around is still."""
    before, after = steps[max(frame - reach, 0) : frame], steps[frame + 1 : frame + 1 + reach]
    steadier = min(np.append(before[-1:], after[:1]))
    busiest = max(np.append(before, after))
    return bool(steps[frame] > max(0.75, 1.9 * steadier) or steps[frame] > 0.12 + min(8 * busiest, 0.3 + 2 * busiest))


def _blend_starts(structures: Floats, half: int) -> Integers:
    """Windows whose ends are unlike, and whose inner frames are mixtures of them.

    A mixture of two pictures has less contrast than either, which tells it from a pan or a passer-by.
    """
    starts = np.flatnonzero(unlikeness(structures[: -2 * half], structures[2 * half :]) > 0.6)
    first, last = structures[starts, :-1], structures[starts + 2 * half, :-1]
    path = last - first
    length = np.square(path).sum(axis=1) + 1e-6
    contrasts = contrast(structures)
    inner = starts + np.array([[half - half // 2], [half], [half + half // 2]])
    moved = structures[inner, :-1] - first
    shares = (moved * path).sum(axis=2) / length
    in_step = (np.abs(shares - [[0.29], [0.5], [0.71]]) < 0.21).all(axis=0)
    stray = (np.square(moved).sum(axis=2) / length - shares**2).mean(axis=0)
    unmixed = (1 - shares) * contrasts[starts] + shares * contrasts[starts + 2 * half]
    dip = (unmixed - contrasts[inner]).sum(axis=0) / np.maximum((shares * (1 - shares)).sum(axis=0) * length, 1e-6)
    # The more the shots move, the more exactly the contrast must dip as a mixture's does.
    return starts[(length > 9) & in_step & (dip > 0.68) & (stray < np.where(dip < 1.4, 0.16, 0.1))]


def _blended(structures: Floats, start: int, stop: int) -> slice:
    """A blend's frames: the window's middle, and outward for as long as the picture keeps changing the same way."""
    path = structures[stop] - structures[start]
    progress = np.diff(structures @ path) * (stop - start) / (path @ path)
    stalls = np.flatnonzero((progress < 0.1) & (np.append(progress[1:], 0) < 0.1))
    quarter = (stop - start) // 4
    earlier, later = stalls[stalls < start + quarter], stalls[stalls >= stop - quarter]
    return slice(earlier[-1] + 2 if len(earlier) else 0, later[0] + 1 if len(later) else len(structures))


def _shows_bars(tiny: Bytes) -> bool:
    """Yellow, cyan, green, magenta, red and blue, in that order, across the middle of the frame."""
    row = tiny[len(tiny) // 2 - 1]
    if np.ptp(row[len(row) // 2 - 3 : len(row) // 2 + 4], axis=1).max() < 120:
        return False
    colours = (row[(np.ptp(row, axis=1) > 120) & (row.min(axis=1) < 40)] > 100) @ (4, 2, 1)
    upper = tiny[len(tiny) // 3].astype(np.int16)
    return list(dict.fromkeys(colours.tolist())) == [6, 3, 2, 5, 4, 1] and np.abs(upper - row).mean() < 6
